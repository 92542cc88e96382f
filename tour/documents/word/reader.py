"""A Word file as Markdown: its pages, with each note under the block that refers to it, then headers and footers."""

from collections.abc import Iterator

from tour.documents.document import MARKER, Document
from tour.documents.limits import join_within_limit
from tour.documents.word.archive import WordArchive
from tour.documents.word.blocks import EMBEDDED_FILE, BlockReader
from tour.documents.word.drawings import Drawings
from tour.documents.word.elements import Element, R, W, descendant, tag_of
from tour.documents.word.layout import MarkdownLayout, on_one_line, without_page_breaks
from tour.documents.word.lists import ListLabels
from tour.documents.word.markup import PICTURE_SCHEME, escaped, without_marks
from tour.documents.word.notes import WordNote, WordNotes
from tour.documents.word.runs import WordRunReader
from tour.documents.word.spans import PAGE_BREAK
from tour.documents.word.styles import style_sheet
from tour.schema.text import distinct, one_line

_FEW_CHARACTERS = 20  # with less text than this, a file that has pictures is taken for a scan
_LONGEST_ANCHOR = 80  # characters of the text that a comment is about


def render_word(data: bytes) -> Document:
    file = _WordFile(data)
    pages = join_within_limit(file.page_lines())
    text = join_within_limit([pages.removesuffix("\n"), *file.margin_lines()])
    warning = ""
    if f"]({PICTURE_SCHEME}" in pages and len(without_marks(MARKER.sub("", pages)).strip()) < _FEW_CHARACTERS:
        warning = "holds pictures and no text, as a scan does; save it as a PDF"
    return Document("rendered", text, warning, notes=tuple(_notes_on(file.body, pages)), is_word_markdown=True)


def _notes_on(body: Element, text: str) -> Iterator[str]:
    if next(body.iter(W + "del", W + "ins", W + "moveFrom"), None) is not None:
        yield "has tracked changes, and is shown as if they were all accepted"
    if EMBEDDED_FILE in text:
        yield "has a file embedded in its text, which is not shown; open it in Word and save it again"


class _WordFile:
    def __init__(self, data: bytes) -> None:
        archive = WordArchive(data)
        self.body: Element = descendant(archive.xml(archive.main), "body")
        if self.body is None:
            raise ValueError("it holds no Word document")
        self._archive = archive
        self._styles = style_sheet(archive.packed(archive.related(archive.main, "styles")))
        self._numbering = archive.xml(archive.related(archive.main, "numbering"))
        self._notes = WordNotes(archive, descendant(self.body, "sectPr"))
        self._was_laid_out = next(self.body.iter(W + "lastRenderedPageBreak"), None) is not None
        self._anchors = _commented_texts(self.body)
        self._readers: dict[str, BlockReader] = {}

    def page_lines(self) -> Iterator[str]:
        layout = MarkdownLayout()
        for block in self._reader(self._archive.main).blocks_of(self.body):
            layout.add(block)
            for line in self._note_lines():
                layout.add_note(line)
        layout.end_code()
        self._notes.refer_to_other_comments()
        for line in self._note_lines():
            layout.add_note(line)

        page = 1
        yield "[page 1]"
        for line in layout.lines:
            if line == PAGE_BREAK:
                page += 1
                line = f"[page {page}]"
            yield line

    def margin_lines(self) -> Iterator[str]:
        lines = []
        for reference in self.body.iter(W + "headerReference", W + "footerReference"):
            relation = self._archive.relations(self._archive.main).get(reference.get(R + "id"))
            margin = self._archive.xml(relation.target) if relation else None
            if relation is None or margin is None:
                continue
            for block in self._reader(relation.target).blocks_of(margin):
                text = without_page_breaks(on_one_line([block]))
                if text:
                    lines.append(f"({relation.kind}) {text}")
        headers_first = sorted(distinct(lines), key=lambda line: line.startswith("(footer)"))
        for line in [*headers_first, *self._note_lines()]:
            yield f"\n{line}"

    def _note_lines(self) -> Iterator[str]:
        for note in iter(self._notes.take_next, None):
            text = without_page_breaks(on_one_line(self._reader(note.part).blocks_of(note.element)))
            yield f"{note.label}: {self._source_of(note)}{text}"

    def _source_of(self, note: WordNote) -> str:
        if tag_of(note.element) != "comment":
            return ""
        source = "comment"
        author = note.element.get(W + "author")
        if author:
            source += f" by {one_line(author)}"
        anchor = self._anchors.get(note.element.get(W + "id"))
        if anchor:
            source += f' on "{one_line(anchor, _LONGEST_ANCHOR)}"'
        return f"({escaped(source)}) "

    def _reader(self, part: str) -> BlockReader:
        if part not in self._readers:
            runs = WordRunReader(self._styles, self._notes, Drawings(self._archive, part), self._was_laid_out)
            self._readers[part] = BlockReader(runs, ListLabels(self._numbering, self._styles))
        return self._readers[part]


def _commented_texts(body: Element) -> dict[str, str]:
    """By the id of the comment."""
    texts: dict[str, str] = {}
    open_ids: set[str] = set()
    for element in body.iter(W + "commentRangeStart", W + "commentRangeEnd", W + "t"):
        if element.tag == W + "commentRangeStart":
            open_ids.add(element.get(W + "id"))
        elif element.tag == W + "commentRangeEnd":
            open_ids.discard(element.get(W + "id"))
        else:
            for id in open_ids:
                texts[id] = (texts.get(id, "") + (element.text or ""))[: 2 * _LONGEST_ANCHOR]
    return texts
