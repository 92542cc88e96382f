"""The marks in our Markdown of a Word file. The reader writes them, and the writer makes Word's own features of them.

Text that would be taken for a mark is escaped, so every mark can be told from what the author typed.
"""

import re
from collections.abc import Iterator

from tour.documents.passages.mapped import MappedText, Replacement
from tour.schema.text import digest

MERGED_LEFT = "[merged with left]"
MERGED_ABOVE = "[merged with above]"
PAGE_FIELDS = {"PAGE": "[page number]", "NUMPAGES": "[page count]"}
COMMENT_LABEL = "comment-"
PICTURE_SCHEME = "picture:"
LINE_BREAK = "  \n"

_MARGIN_LINE = re.compile(r"^\((?:header|footer)\) .*", re.MULTILINE)
_MAY_BE_A_MARK = re.compile(r"[\\*_`~<&\[\]]")  # far quicker than the full rule
_WOULD_BE_A_MARK = re.compile(
    r"""
      \\ (?= [!-/:-@\[-`{-~] | \s | $ )
    | (?<! [ ] ) \* | \* (?! [ ] )
    | (?<! \w ) (?! _{3,}+ (?: [\s.,;:)/] | $ ) ) _+  # not in a name, nor a blank to be filled in
    | ` | ~ (?= ~ | $ ) | (?<! [^~] ) ~
    | < (?= [A-Za-z/!?] )
    | & (?= \#? \w+ ; )
    | \[ (?= \^ | hidden: | equation: | merged[ ]with | page[ ] )
    | (?<= \] ) \(
    """,
    re.VERBOSE,
)
_WOULD_START_A_BLOCK = re.compile(
    r"""
    ^ (?: \d{1,9} (?= [.)] (?: [ \t] | $ ) )
        | (?= \#{1,6} (?: [ \t] | $ ) | > | \| | [-+*] (?: [ \t] | $ ) | [-=_] [-=_ ]* $ )
        | (?= \( (?: header | footer ) \) | \[ (?!\^) [^\]\n]* \] : )
      )
    """,
    re.VERBOSE | re.MULTILINE,
)
_MARK = re.compile(
    r"""
      (?P<ticks> `++ ) (?P<code> (?s: .+? ) ) (?<! ` ) (?P=ticks) (?! ` )
    | \\ (?P<escaped> [!-/:-@\[-`{-~] )
    | (?P<space> <br> )
    | (?<! [ ] ) \*+ | \*+ (?! [ ] ) | </? (?: b | i | u | sup | sub ) >
    | ^ (?: \#{1,6} | > ) [ ]
    | ^ ===$
    | \[ \^ [\w-]+ \]
    | \[ merged [ ] with [ ] \w+ \]
    | !\[ (?: \\. | [^\]\\\n] )* \] \( [^\s)]* \)
    | \[ equation: [ ] (?P<equation> (?: \\. | [^\]\\\n] )* ) \]
    | \[ (?= (?: \\. | [^\[\]\\\n] )* \] \( ) | \] \( [^\s)]* \)
    """,
    re.VERBOSE | re.MULTILINE,
)
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_DIGITS_AS_LETTERS = str.maketrans("0123456789", "ghijklmnop")
_PICTURE_ID_LENGTH = 10


def escaped(text: str, *, in_brackets: bool = False) -> str:
    """The spaces at its ends do not count, since a mark may come between them and the text."""
    if not _MAY_BE_A_MARK.search(text):
        return text
    core = text.strip()
    safe_core = _WOULD_BE_A_MARK.sub(lambda marks: f"\\{marks[0][0]}" * len(marks[0]), core)
    text = text.replace(core, safe_core, 1)
    if in_brackets:
        return re.sub(r"(\\.)|([\[\]])", lambda found: found[1] or f"\\{found[2]}", text)
    return text


def unescaped(text: str) -> str:
    return _ESCAPE.sub(r"\1", text)


def with_safe_line_starts(text: str) -> str:
    """So that a paragraph which starts with "1." or "#" is not taken for a list or a heading."""
    return _WOULD_START_A_BLOCK.sub(r"\g<0>\\", text)


def equation_mark(equation: str) -> str:
    """Nothing in it is emphasis, so only what could end it is escaped."""
    inside = re.sub(r"[\\\[\]`]", r"\\\g<0>", " ".join(equation.split()))
    return f"[equation: {inside}]"


def picture_address(data: bytes) -> str:
    """It depends on the picture alone, so it can be found again in any file. It has no digit to pass for a figure."""
    return PICTURE_SCHEME + digest(data)[:_PICTURE_ID_LENGTH].translate(_DIGITS_AS_LETTERS)


def unmarked(source: MappedText) -> MappedText:
    """The words as Word shows them. Struck-out and hidden text keep their marks, which change what it means."""
    return source.replaced(_without_marks(source.text))


def without_marks(text: str) -> str:
    return unmarked(MappedText.of(text)).text


def without_margins(text: str) -> str:
    """Without its headers and footers, on the same lines."""
    return _MARGIN_LINE.sub("", text)


def _without_marks(text: str) -> Iterator[Replacement]:
    for mark in _MARK.finditer(text):
        if mark["code"]:
            yield Replacement(mark.start(), mark.start("code"), "")
            yield Replacement(mark.end("code"), mark.end(), "")
        elif mark["equation"]:
            yield Replacement(mark.start(), mark.end(), unescaped(mark["equation"]))
        elif mark["space"]:
            yield Replacement(mark.start(), mark.end(), " ")
        else:
            yield Replacement(mark.start(), mark.end(), mark["escaped"] or "")
