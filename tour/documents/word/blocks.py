"""Walks one part of a Word file, and gives its paragraphs and tables in order."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tour.documents.word.elements import Element, W, descendant, is_on, outermost, setting, tag_of, whole_number
from tour.documents.word.lists import ListLabel, ListLabels
from tour.documents.word.markup import MERGED_ABOVE, MERGED_LEFT
from tour.documents.word.runs import WordRunReader
from tour.documents.word.spans import PAGE_BREAK, TextRun, as_markdown
from tour.documents.word.styles import ParagraphRole, paragraph_settings, role_of

EMBEDDED_FILE = "[embedded file, not shown]"
_MOST_COLUMNS = 63  # as in Word
_SAME_PAGE = ("continuous", "nextColumn")


class WordParagraph(NamedTuple):
    text: str  # Markdown, unless it is code; with its line breaks and page breaks
    role: ParagraphRole = "text"
    level: int = 0  # of a heading
    label: ListLabel | None = None
    alignment: str = ""


class WordTable(NamedTuple):
    rows: list[list[list["WordBlock"]]]  # each cell has blocks of its own


WordBlock = WordParagraph | WordTable


@dataclass
class BlockReader:
    runs: WordRunReader
    labels: ListLabels

    def blocks_of(self, parent: Element) -> Iterator[WordBlock]:
        carried: list[TextRun] = []  # from paragraphs whose end a tracked change took away
        for element in outermost(parent, "p", "tbl", "altChunk"):
            if tag_of(element) == "p" and _has_lost_its_end(element):
                carried += self.runs.runs_of(element, self.runs.styles.of_paragraph(element))
                continue
            if tag_of(element) == "p":
                yield self._paragraph(element, carried)
            else:
                yield WordParagraph(as_markdown(carried))
                yield self._table(element) if tag_of(element) == "tbl" else WordParagraph(EMBEDDED_FILE)
            carried = []
            yield from self._text_boxes()
        yield WordParagraph(as_markdown(carried))

    def _paragraph(self, paragraph: Element, carried: list[TextRun]) -> WordParagraph:
        style = self.runs.styles.of_paragraph(paragraph)
        own = paragraph_settings(paragraph)
        settings = style.paragraph | own
        runs = [*carried, *self.runs.runs_of(paragraph, style)]
        self.runs.end_paragraph()
        role, level = role_of(style, settings)
        if role == "code" and any(run.look.is_hidden or run.look.is_struck for run in runs):
            role = "text"  # a block of code could not show that
        text = "".join(run.text for run in runs) if role == "code" else as_markdown(runs)
        is_only_a_break = "sectPr" in own and not text.strip()
        label = None if is_only_a_break else self.labels.take_label(own, style)
        if not self.runs.was_laid_out:
            text = _with_forced_breaks(text, paragraph, settings)
        return WordParagraph(text, role, level, label, settings.get("jc", ""))

    def _text_boxes(self) -> Iterator[WordBlock]:
        """They follow the paragraph that they are anchored in."""
        boxes = self.runs.text_boxes
        self.runs.text_boxes = []
        for box in boxes:
            yield from self.blocks_of(box)

    def _table(self, table: Element) -> WordTable:
        rows = [row for row in outermost(table, "tr") if descendant(row, "trPr/del") is None]
        return WordTable([list(self._cells(row)) for row in rows])

    def _cells(self, row: Element) -> Iterator[list[WordBlock]]:
        """One for each column of the grid, so that a merged cell leaves the others in their columns."""
        for _ in range(_columns(row, "trPr/gridBefore", 0)):
            yield []
        for cell in outermost(row, "tc"):
            if setting(cell, "tcPr/vMerge") in ("on", "continue"):
                yield [WordParagraph(MERGED_ABOVE), *self._covered(cell)]
            elif setting(cell, "tcPr/hMerge") in ("on", "continue"):
                yield [WordParagraph(MERGED_LEFT), *self._covered(cell)]
            else:
                yield list(self.blocks_of(cell))
            for _ in range(_columns(cell, "tcPr/gridSpan", 1) - 1):
                yield [WordParagraph(MERGED_LEFT)]

    def _covered(self, cell: Element) -> Iterator[WordBlock]:
        """A cell under a merged one is nearly always empty, and then its paragraph takes no number."""
        if any(text.text for text in cell.iter(W + "t")):
            yield from self.blocks_of(cell)


def _columns(element: Element, path: str, default: int) -> int:
    return min(whole_number(setting(element, path), default), _MOST_COLUMNS)


def _has_lost_its_end(paragraph: Element) -> bool:
    end = descendant(paragraph, "pPr/rPr")
    return descendant(end, "del") is not None or descendant(end, "moveFrom") is not None


def _with_forced_breaks(text: str, paragraph: Element, settings: dict[str, str]) -> str:
    is_first = paragraph.getprevious() is None
    if is_on(settings.get("pageBreakBefore")) and not is_first:
        text = PAGE_BREAK + text
    if "sectPr" in settings and _next_section_type(paragraph) not in _SAME_PAGE:
        text += PAGE_BREAK
    return text


def _next_section_type(paragraph: Element) -> str | None:
    """A section's settings are at its end, and say how it starts."""
    for later in paragraph.itersiblings():
        for section in later.iter(W + "sectPr"):
            return setting(section, "type")
    return None
