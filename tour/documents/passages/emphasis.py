"""Finds the marks of Markdown emphasis and inline code, which a reader does not see and a quoter may drop.

The text may as well be source code, so this is stricter than a Markdown parser: a mark that could be an operator or
part of a name, as in `a*b*c` and `__init__`, is no emphasis.
"""

import regex

MARKS = "*_`"
# A character of a script that puts no spaces between words, or its punctuation. Digits are left out.
UNSPACED = r"(?:(?!\d)[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}、-〿・ー])"

_TOKEN = regex.compile(
    r"""
      ^[ \t]* (?P<fence> `{3,}+ | ~{3,}+ ) [^`\n]* \n       # a block of code, to its closing fence
      (?s: .*? ) (?: ^[ \t]* (?P=fence) | \Z )
    | (?P<blank_line> \n [^\S\n]* (?=\n) )
    | (?<!`) (?P<ticks> `++ )                               # inline code, which may wrap once
      [^\n]{1,500}? (?: \n [^\n]{1,500}? )?? (?<!`) (?P=ticks) (?!`)
    | (?P<run> \*+ | _+ )
    """,
    regex.VERBOSE | regex.MULTILINE,
)
_BEFORE_OPENING = regex.compile(
    r"""
    (?<! (?: \w [(\[] | =[ ]? ) [*_]* )  # not in a call, an index or an assignment
    (?<= (?: \A | [\s\p{Ps}\p{Pi}\p{Pf}\p{Pd}"'|>~，：；！？] ) [*_]* )
    """,
    regex.VERBOSE,
)
_AFTER_CLOSING = regex.compile(
    r"""
    [*_]*+
    (?! [ ]?= | \.\w )  # not assigned to, and with no attribute or extension
    (?: \Z | [\s\p{Pe}\p{Pi}\p{Pf}\p{Pd}"'|<~.,:;!?%…（，：；！？] )
    """,
    regex.VERBOSE,
)
_UNSPACED_LETTER = regex.compile(UNSPACED)
_INSIDE_WORD = regex.compile(rf"(?<=\w)(?<!_|{UNSPACED})")
_AFTER_CODE_SYNTAX = regex.compile(r"(?<=\w[(\[]|=[ ]?)")
_CANNOT_START_EMPHASIS = regex.compile(r"[\s./,;)]|\Z")
_SPECIAL_NAME = regex.compile(r"__(?:[a-z0-9_]+|[A-Z0-9_]+)__")
_CODE_SYNTAX = regex.compile(r"[={}]|;$", regex.MULTILINE)
_LONGEST_RUN = 3  # bold and italic at once
_MAX_OPEN_RUNS = 8


def emphasis_offsets(text: str) -> set[int]:
    """The offset of each mark that has its partner in the same paragraph."""
    offsets: set[int] = set()
    open_runs: list[range] = []
    for token in _TOKEN.finditer(text):
        if token["ticks"]:
            offsets.update(_code_marks(text, token))
        elif token["run"]:
            offsets.update(_pair_up(text, range(*token.span()), open_runs))
        else:
            open_runs.clear()
    return offsets


def _code_marks(text: str, code: regex.Match[str]) -> list[int]:
    """A backtick inside a word is an apostrophe, and one in a call or an assignment is a string of some language."""
    start, end = code.span()
    if _INSIDE_WORD.match(text, start) or _AFTER_CODE_SYNTAX.match(text, start):
        return []
    width = len(code["ticks"])
    return [*range(start, start + width), *range(end - width, end)]


def _pair_up(text: str, run: range, open_runs: list[range]) -> list[int]:
    """Close with this run what it can close, and return the marks so paired. Failing that, add it to the open runs."""
    if len(run) > _LONGEST_RUN:
        return []
    paired: list[int] = []
    if _can_close(text, run):
        paired = _close(text, run, open_runs)
    if not paired and _can_open(text, run):
        open_runs.append(run)
        del open_runs[:-_MAX_OPEN_RUNS]
    return paired


def _close(text: str, closing: range, open_runs: list[range]) -> list[int]:
    """A run of three may close two runs, or be closed by two, as in `**a *b***`."""
    paired: list[int] = []
    is_triple = len(closing) == _LONGEST_RUN
    for opening in reversed(open_runs.copy()):
        if not closing:
            break
        is_same_mark = text[opening.start] == text[closing.start]
        widths_fit = is_triple or len(opening) in (len(closing), _LONGEST_RUN)
        if not is_same_mark or not widths_fit:
            continue
        width = min(len(opening), len(closing))
        del open_runs[open_runs.index(opening) :]
        if len(opening) > width:
            open_runs.append(opening[:-width])
        if not _is_code(text[opening.stop - width : closing.start + width], width):
            paired += [*opening[-width:], *closing[:width]]
        closing = closing[width:]
    return paired


def _can_open(text: str, run: range) -> bool:
    if _CANNOT_START_EMPHASIS.match(text, run.stop):
        return False
    if _BEFORE_OPENING.match(text, run.start):
        return True
    return _is_bold_beside_unspaced(text, run, neighbour=run.start - 1)


def _can_close(text: str, run: range) -> bool:
    if run.start == 0 or text[run.start - 1].isspace():
        return False
    if _AFTER_CLOSING.match(text, run.stop):
        return True
    return _is_bold_beside_unspaced(text, run, neighbour=run.stop)


def _is_bold_beside_unspaced(text: str, run: range, neighbour: int) -> bool:
    """Where there are no spaces, emphasis touches the words around it. A single star there may be a product."""
    return text.startswith("**", run.start) and bool(_UNSPACED_LETTER.match(text, neighbour))


def _is_code(marked_text: str, width: int) -> bool:
    """Such as `__init__`, or all that lies between the stars of `*p = 0; char* q`."""
    if width == 1:
        return bool(_CODE_SYNTAX.search(marked_text))
    return bool(_SPECIAL_NAME.fullmatch(marked_text))
