"""The blocks of Markdown, as its parser sees them. A table, a code block and the front matter are each one block."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tour.documents.splitting.blocks import NESTED, PARAGRAPH, SENTENCE, TextBlock
from tour.documents.splitting.text_blocks import blocks_within_paragraph

if TYPE_CHECKING:
    from markdown_it.token import Token

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd")

_FRONT_MATTER = re.compile(
    r"""
      ---[ ]*\n    (?=[^\n]) .*? \n(---|\.\.\.)[ ]*$  # YAML; with a blank line after it, the first line is a rule
    | \+\+\+[ ]*\n           .*? \n\+\+\+[ ]*$        # TOML
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_TABLE_OPENS = re.compile(r"<table[\s>]", re.IGNORECASE)
_TABLE_CLOSES = re.compile(r"</table\s*>", re.IGNORECASE)
_NOT_BLOCKS = {"inline", "thead_open", "tbody_open", "tr_open", "th_open", "td_open"}


def markdown_blocks(lines: list[str]) -> list[TextBlock]:
    text = "\n".join(lines)
    blocks: list[TextBlock] = []
    front_matter = _FRONT_MATTER.match(text)
    if front_matter:
        blocks.append(TextBlock(0, PARAGRAPH))
        blank_lines = "\n" * front_matter[0].count("\n")
        text = blank_lines + text[front_matter.end() :]

    for token in _outside_html_tables(_parse(text)):
        if token.map is None or token.type in _NOT_BLOCKS:
            continue
        start, end = token.map
        is_first_on_its_line = not blocks or start > blocks[-1].start
        if is_first_on_its_line:
            blocks.append(TextBlock(start, _rank(token)))
        if token.type == "paragraph_open":
            for block in blocks_within_paragraph(lines, range(start, end)):
                blocks.append(TextBlock(block.start, max(block.rank, SENTENCE)))  # only the parser names headings
    return blocks


def _parse(text: str) -> list["Token"]:
    from markdown_it import MarkdownIt  # it is slow to import

    parser = MarkdownIt("commonmark", {"inline_definitions": True})
    return parser.enable("table").disable("inline").parse(text)


def _outside_html_tables(tokens: list["Token"]) -> Iterator["Token"]:
    """The parser ends a block of HTML at a blank line, even in the middle of a table."""
    depth = 0
    held: list[Token] = []
    for token in tokens:
        if depth == 0:
            yield token
        else:
            held.append(token)
        if token.type == "html_block":
            opened = len(_TABLE_OPENS.findall(token.content))
            closed = len(_TABLE_CLOSES.findall(token.content))
            depth = max(0, depth + opened - closed)
        if depth == 0:
            held.clear()
    yield from held  # a table that is never closed must not swallow the rest


def _rank(token: "Token") -> int:
    if token.level > 0:
        return NESTED + token.level
    if token.type == "heading_open":
        return int(token.tag.removeprefix("h"))
    return PARAGRAPH
