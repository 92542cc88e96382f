"""Lays paragraphs and tables out as lines of Markdown."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tour.documents.word.blocks import WordBlock, WordParagraph, WordTable
from tour.documents.word.lists import BULLET, ListLabel
from tour.documents.word.markup import LINE_BREAK, escaped, with_safe_line_starts
from tour.documents.word.spans import PAGE_BREAK, code_span, longest_run_of_ticks

_DEEPEST_HEADING = 6
_MARKDOWN_LABEL = re.compile(r"-|[0-9]{1,9}[.)]")
_LABEL_WIDTH = 2  # the indent under a label that Markdown has no list for
_RULES = {"right": "---:", "end": "---:", "center": ":---:"}
_LINE_END = re.compile(r"[^\S\f]*\n[^\S\f]*")
_PAGE_END = re.compile(r"[^\S\f]*\f[^\S\f]*")


class _OpenItem(NamedTuple):
    depth: int
    text_indent: int


class MarkdownLayout:
    """In `lines`, a page break is a line of its own."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._items: list[_OpenItem] = []
        self._last_item_indent: int | None = None  # if the last block was an item of a Markdown list
        self._code: list[str] = []

    def add(self, block: WordBlock) -> None:
        if isinstance(block, WordParagraph) and block.role == "code" and not block.label:
            self._code.append(block.text)
            return
        self.end_code()
        if isinstance(block, WordTable):
            self._add_block(list(_table_lines(block)))
            return
        text = code_span(block.text) if block.role == "code" else block.text
        core = text.strip()
        breaks_before = text[: len(text) - len(text.lstrip())].count(PAGE_BREAK)
        breaks_after = text.count(PAGE_BREAK) - breaks_before - core.count(PAGE_BREAK)
        self.lines += [PAGE_BREAK] * breaks_before
        if core or (block.label and block.label.text != BULLET):
            self._add_paragraph(block._replace(text=core))
        self.lines += [PAGE_BREAK] * breaks_after

    def add_note(self, line: str) -> None:
        """Under an item it is indented, so that the list goes on after it."""
        self.end_code()
        indent = self._items[-1].text_indent if self._items else 0
        self._add_lines([" " * indent + line])

    def end_code(self) -> None:
        text = "\n".join(self._code)
        self._code = []
        if text.strip():
            fence = "`" * max(3, longest_run_of_ticks(text) + 1)
            self._add_block([fence, *text.replace(PAGE_BREAK, "").split("\n"), fence])
        self.lines += [PAGE_BREAK] * text.count(PAGE_BREAK)

    def _add_paragraph(self, paragraph: WordParagraph) -> None:
        label = paragraph.label
        if paragraph.level:
            self._add_block(_heading_lines(paragraph))
        elif label:
            self._add_item(label, _lines_of(paragraph.text))
        elif paragraph.role == "quote":
            self._add_block(_with_prefix("> ", _lines_of(paragraph.text)))
        else:
            self._add_block(_lines_of(paragraph.text))

    def _add_item(self, label: ListLabel, lines: list[str]) -> None:
        """A label such as "(a)" or "2.1" is followed by a tab, as it is in Word."""
        while self._items and self._items[-1].depth >= label.depth:
            self._items.pop()
        indent = self._items[-1].text_indent if self._items else 0
        is_markdown = bool(_MARKDOWN_LABEL.fullmatch(label.text))
        start = f"{label.text} " if is_markdown else _typed_label(label)
        text_indent = indent + (len(start) if is_markdown else _LABEL_WIDTH)
        self._items.append(_OpenItem(label.depth, text_indent))
        lines = [" " * indent + start + lines[0], *_with_prefix(" " * text_indent, lines[1:])]
        if is_markdown and self._can_follow_at_once(label, indent):
            self.lines += lines
        else:
            self._add_lines(lines)
        self._last_item_indent = indent if is_markdown else None

    def _can_follow_at_once(self, label: ListLabel, indent: int) -> bool:
        """In Markdown, only a list that starts at 1 can begin without a blank line."""
        if self._last_item_indent is None:
            return False
        return indent <= self._last_item_indent or label.text in (BULLET, "1.", "1)")

    def _add_block(self, lines: list[str]) -> None:
        self._items.clear()
        self._add_lines(lines)

    def _add_lines(self, lines: list[str]) -> None:
        """The blank line goes before any page break, so that a page starts with its text."""
        if not lines:
            return
        self._last_item_indent = None
        end_of_text = len(self.lines)
        while end_of_text and self.lines[end_of_text - 1] == PAGE_BREAK:
            end_of_text -= 1
        if end_of_text:
            self.lines.insert(end_of_text, "")
        self.lines += lines


def on_one_line(blocks: Iterable[WordBlock]) -> str:
    """For a cell, a note or a header. Its page breaks are still in it."""
    parts = []
    for block in blocks:
        if isinstance(block, WordTable):
            parts += [" | ".join(map(on_one_line, row)) for row in block.rows]
            continue
        text = code_span(block.text) if block.role == "code" and block.text.strip() else block.text
        text = _LINE_END.sub("<br>", text.strip(" \t\n"))
        parts.append(f"{escaped(block.label.text)} {text}".rstrip(" ") if block.label else text)
    breaks = sum(part.count(PAGE_BREAK) for part in parts)
    return "<br>".join(filter(None, map(without_page_breaks, parts))) + PAGE_BREAK * breaks


def without_page_breaks(text: str) -> str:
    return _PAGE_END.sub(" ", text).strip()


def _typed_label(label: ListLabel) -> str:
    return with_safe_line_starts(escaped(label.text)) + "\t"


def _lines_of(text: str) -> list[str]:
    if "\n" not in text and PAGE_BREAK not in text:  # as nearly always
        return [with_safe_line_starts(text)]
    text = re.sub(r"\n+", "\n", _LINE_END.sub("\n", text))
    lines: list[str] = []
    for page in _PAGE_END.split(text):
        if page:
            lines += with_safe_line_starts(page).replace("\n", LINE_BREAK).split("\n")
        lines.append(PAGE_BREAK)
    return lines[:-1] or [""]


def _with_prefix(prefix: str, lines: list[str]) -> list[str]:
    return [line if line == PAGE_BREAK else prefix + line for line in lines]


def _heading_lines(heading: WordParagraph) -> list[str]:
    """The title is underlined, which tells it from a heading of the first level."""
    text = without_page_breaks(_LINE_END.sub("<br>", heading.text))
    breaks = [PAGE_BREAK] * heading.text.count(PAGE_BREAK)
    if heading.label and heading.label.text != BULLET:
        text = f"{escaped(heading.label.text)}\t{text}"
    if heading.role == "title":
        return [with_safe_line_starts(text), "===", *breaks]
    if text.endswith(" #"):
        text = text.removesuffix("#") + "\\#"
    return [f"{'#' * min(heading.level, _DEEPEST_HEADING)} {text}", *breaks]


def _table_lines(table: WordTable) -> Iterator[str]:
    width = max(map(len, table.rows), default=0)
    for index, row in enumerate(table.rows if width else []):
        cells = [on_one_line(cell) for cell in row] + [""] * (width - len(row))
        # Word records a break in each cell of the row, and it is one break.
        yield from [PAGE_BREAK] * max(cell.count(PAGE_BREAK) for cell in cells)
        yield _row([without_page_breaks(cell).replace("|", "\\|") for cell in cells])
        if index == 0:
            yield _row([_rule(table.rows[-1], column) for column in range(width)])


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _rule(row: list[list[WordBlock]], column: int) -> str:
    first_block = row[column][0] if column < len(row) and row[column] else None
    alignment = first_block.alignment if isinstance(first_block, WordParagraph) else ""
    return _RULES.get(alignment, "---")
