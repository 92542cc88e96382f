"""Parses a reply: Markdown with tables and notes, and the marks of `word/markup.py`.

What a browser would not show, such as raw HTML or a link's unused definition, stays text. An indent means a deeper
clause, never code.
"""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from tour.documents.word.markup import PAGE_FIELDS
from tour.documents.writing.errors import CannotWrite
from tour.documents.writing.word.references import LinkReferences

DEEPEST_NESTING = 100
# A label that Markdown has no list for. Anything short will do before a tab; before a space, it must be plain to see.
CLAUSE_LABEL = re.compile(
    r"""
      (?P<before_tab> [^\t\n*<`]{1,24}? ) [ ]* \t \s*
    | (?P<before_space> \( (?: \d{1,2} | [a-z] | [ivx]{2,5} ) \) | [a-z] \)
                      | \d{1,2} (?: \.\d{1,2} )+ \.? (?= [ ]+ \W* [A-Z] ) ) [ ]+
    """,
    re.VERBOSE,
)
_PAGE_MARKER_WITHIN_TEXT = re.compile(r"(?<=[^\s|`=])\n\[page \d+\]\n[ ]*(?![\s|#>]|[-*+] |\d+[.)] |\[)")
_PAGE_MARKER = re.compile(r"^\[page \d+\][ ]*(\n|\Z)", re.MULTILINE)
_NOTE = re.compile(r"\[\^([^\s\[\]]+)\]")
_DEFINITION = re.compile(r"\[[^\]]+\]:\s*\S*(?:[:/#]\S|\.\w)")  # its first word looks like an address
_MARGIN = re.compile(r"\((header|footer)\) ")
_BRACKETED = re.compile(r"\[(hidden|equation): ")


def without_page_markers(text: str) -> str:
    """They say where the pages of the source ended, which is not where the new ones will."""
    return _PAGE_MARKER.sub("", _PAGE_MARKER_WITHIN_TEXT.sub(" ", text))


def parse(text: str) -> list[Token]:
    tokens = _parser().parse(text)
    if any(token.level >= DEEPEST_NESTING - 1 for token in tokens):  # the parser leaves out what lies deeper
        raise CannotWrite("its lists or quotations are nested too deeply")
    return tokens


def parse_inline(text: str, references: LinkReferences) -> list[Token]:
    return _parser().parseInline(text, {"references": references})[0].children or []


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": DEEPEST_NESTING, "inline_definitions": True})
    parser.enable(["table", "strikethrough"])
    parser.disable(["code", "html_block", "text_join"])
    parser.block.ruler.at("reference", _definition)
    parser.block.ruler.before("table", "aside", _aside, {"alt": ["paragraph", "blockquote"]})
    parser.block.ruler.before("paragraph", "clause", _clause, {"alt": ["paragraph"]})
    parser.inline.ruler.after("link", "mark", _mark)
    return parser


def _line_of(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _aside(state: StateBlock, start: int, end: int, is_probe: bool) -> bool:
    """The text of a note, or a line of the header or the footer."""
    line = _line_of(state, start)
    note = _NOTE.match(line)
    margin = _MARGIN.match(line)
    if note and line.startswith(":", note.end()):
        kind, name, text = "note", note[1], line[note.end() + 1 :]
    elif margin:
        kind, name, text = "margin", margin[1], line[margin.end() :]
    else:
        return False
    if is_probe:
        return True
    state.line = start + 1
    while state.line < end and not state.isEmpty(state.line) and state.sCount[state.line] > state.sCount[start]:
        text += " " + _line_of(state, state.line)
        state.line += 1
    token = state.push(kind, "", 0)
    token.info = name
    token.content = text.strip()
    return True


def _definition(state: StateBlock, start: int, end: int, is_probe: bool) -> bool:
    """Markdown would also take a line such as "[Ada]: Yes." for one, or an item of a list."""
    if state.level > 0 or not _DEFINITION.match(_line_of(state, start)):
        return False
    return reference(state, start, end, is_probe)


def _clause(state: StateBlock, start: int, end: int, is_probe: bool) -> bool:
    """It makes no block of its own, but ends the paragraph above, as an item of a list does."""
    follows_line_break = start > 0 and _line_of(state, start - 1).endswith("  ")
    return is_probe and not follows_line_break and CLAUSE_LABEL.match(_line_of(state, start)) is not None


def _mark(state: StateInline, is_probe: bool) -> bool:
    """A probe looks for the end of a link, and must see these as plain brackets."""
    if is_probe or state.src[state.pos] != "[":
        return False
    note = _NOTE.match(state.src, state.pos, state.posMax)
    if note:
        state.push("note_reference", "", 0).info = note[1]
        state.pos = note.end()
        return True
    for name, mark in PAGE_FIELDS.items():
        if state.src.startswith(mark, state.pos, state.posMax):
            state.push("field", "", 0).info = name
            state.pos += len(mark)
            return True
    return _bracketed(state)


def _bracketed(state: StateInline) -> bool:
    opening = _BRACKETED.match(state.src, state.pos, state.posMax)
    if opening is None:
        return False
    closing = state.md.helpers.parseLinkLabel(state, state.pos)
    if closing < 0:
        return False
    if opening[1] == "equation":
        state.push("equation", "", 0).content = state.src[opening.end() : closing]
    else:
        end_of_text = state.posMax
        state.pos = opening.end()
        state.posMax = closing
        state.push("hidden_open", "hidden", 1)
        state.md.inline.tokenize(state)
        state.push("hidden_close", "hidden", -1)
        state.posMax = end_of_text
    state.pos = closing + 1
    return True
