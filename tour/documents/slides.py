"""A PowerPoint file as text: each slide with its shapes, then its comments and the speaker's notes."""

import io
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel
from pptx.package import Package
from pptx.shapes.group import GroupShape

from tour.documents import marks
from tour.documents.document import Document
from tour.documents.limits import check_page_count, join_within_limit
from tour.documents.sheets.display import displayed
from tour.documents.word.markup import MERGED_ABOVE, MERGED_LEFT

_NO_STRIKE = (None, "noStrike")
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"


def render_slides(data: bytes) -> Document:
    main_part: Any = Package.open(io.BytesIO(data)).main_document_part
    slides = main_part.presentation.slides
    check_page_count(len(slides))
    deck = _Deck()
    text = join_within_limit(deck.lines(slides))
    return Document("rendered", text, notes=tuple(deck.notes))


class _Deck:
    def __init__(self) -> None:
        self.notes: dict[str, None] = {}  # a set that keeps its order

    def lines(self, slides: Any) -> Iterator[str]:
        for number, slide in enumerate(slides, 1):
            yield f"[slide {number}]"
            if slide.element.get("show") in ("0", "false"):
                yield "(this slide is hidden)"
            title = slide.shapes.title
            if title is not None and title.has_text_frame and title.text.strip():
                yield "# " + _on_one_line(title.text_frame)
            for shape in slide.shapes:
                if shape != title:
                    yield from self._shape_lines(shape, slide)
            yield from _alternate_lines(slide.element)
            yield from _comments(slide)
            if slide.has_notes_slide and slide.notes_slide.notes_text_frame is not None:
                yield from (f"(notes) {line}" for line in _paragraphs(slide.notes_slide.notes_text_frame))

    def _shape_lines(self, shape: Any, slide: Any) -> Iterator[str]:
        if isinstance(shape, GroupShape):
            for member in shape.shapes:
                yield from self._shape_lines(member, slide)
        elif shape.has_text_frame:
            yield from _paragraphs(shape.text_frame)
        elif getattr(shape, "has_table", False):
            yield from _table_lines(shape.table)
        elif getattr(shape, "has_chart", False):
            yield from _chart_lines(shape.chart)
        elif shape.element.xpath(".//*[local-name()='relIds']"):
            yield from _diagram_lines(shape, slide)
        elif not shape.element.tag.endswith("}cxnSp"):  # a connector is only a line
            self.notes[marks.PICTURES_NOTE] = None
            yield marks.picture(" ".join(shape.element.xpath("./*/p:cNvPr/@descr")))
        for id in shape.element.xpath("./*/p:cNvPr/a:hlinkClick/@r:id"):
            if id and slide.part.rels[id].is_external:
                yield f"(link: {slide.part.target_ref(id)})"


def _on_one_line(frame: Any) -> str:
    return marks.on_one_line("\n".join(_paragraphs(frame)))


def _paragraphs(frame: Any) -> Iterator[str]:
    numbers: dict[int, int] = {}  # the latest at each level
    for paragraph in frame.paragraphs:
        text = marks.on_one_line(marks.with_strikes_joined("".join(_runs(paragraph))))
        if not text:
            continue
        level = paragraph.level
        numbers = {depth: number for depth, number in numbers.items() if depth <= level}
        numbering = paragraph._p.xpath("./a:pPr/a:buAutoNum")
        if numbering:
            numbers[level] = numbers.get(level, int(numbering[0].get("startAt", 1)) - 1) + 1
            text = f"{_list_label(numbers[level], numbering[0].get('type', ''))} {text}"
        else:
            numbers.pop(level, None)
        yield "  " * level + text


def _list_label(number: int, scheme: str) -> str:
    """`scheme` is such as "alphaLcParenR"."""
    styles = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
    numeral = marks.numeral(number, styles.get(scheme[: len("alphaLc")], "1"))
    if scheme.endswith("ParenBoth"):
        return f"({numeral})"
    return f"{numeral})" if scheme.endswith("ParenR") else f"{numeral}."


def _runs(paragraph: Any) -> Iterator[str]:
    """The library's own runs leave out line breaks, and fields such as a date."""
    for element in paragraph._p.content_children:
        text = element.text
        look = element.find("{*}rPr")
        if look is None:
            yield text
            continue
        if float(look.get("baseline", "0").removesuffix("%")) > 0:
            text = marks.raised(text)
        if look.get("strike") not in _NO_STRIKE:
            text = marks.struck_out(text)
        for id in element.xpath("./a:rPr/a:hlinkClick/@r:id"):
            if id and paragraph.part.rels[id].is_external:
                text = marks.linked(text, paragraph.part.target_ref(id))
        yield text


def _table_lines(table: Any) -> Iterator[str]:
    for row in table.rows:
        texts = [_cell_text(cell) for cell in row.cells]
        yield f"| {' | '.join(texts)} |"


def _cell_text(cell: Any) -> str:
    if not cell.is_spanned:
        return _on_one_line(cell.text_frame)
    return MERGED_LEFT if cell._tc.hMerge else MERGED_ABOVE


def _chart_lines(chart: Any) -> Iterator[str]:
    """A chart keeps a copy of the numbers that it draws."""
    title = ""
    if chart.has_title and chart.chart_title.has_text_frame:
        title = _on_one_line(chart.chart_title.text_frame)
    yield f"(chart) {title}".strip()
    for series in chart._chartSpace.xpath(".//c:ser"):
        name = " ".join(series.xpath("./c:tx//c:v/text()"))
        labels = _points(series, "c:cat") or _points(series, "c:xVal")
        values = _points(series, "c:val") or _points(series, "c:yVal")
        pairs = [f"{labels[index]}: {value}" if index in labels else value for index, value in values.items()]
        yield f"| {' | '.join([name, *pairs])} |"


def _points(series: Any, axis: str) -> dict[str, str]:
    """By their indexes. Where labels have several levels, the innermost counts."""
    is_numeric = bool(series.xpath(f"./{axis}//c:numCache | ./{axis}/c:numLit"))
    number_format = "".join(series.xpath(f"./{axis}/*/*/c:formatCode/text()")) or "General"
    points: dict[str, str] = {}
    for point in series.xpath(f"./{axis}//c:pt"):
        text = point.findtext("{*}v") or ""
        points.setdefault(point.get("idx"), _shown(text, number_format) if is_numeric else text)
    return points


def _shown(stored: str, number_format: str) -> str:
    try:
        number = float(stored)
        if is_date_format(number_format):
            return displayed(from_excel(number), number_format)
        return displayed(number, number_format)
    except (ValueError, ArithmeticError):  # such as "#N/A"
        return stored


def _diagram_lines(shape: Any, slide: Any) -> Iterator[str]:
    """SmartArt keeps its words in a part of their own."""
    for id in shape.element.xpath(".//*[local-name()='relIds']/@r:dm"):
        diagram = ElementTree.fromstring(slide.part.related_part(id).blob)
        yield from (f"(diagram) {line}" for line in _plain_paragraphs(diagram))


def _alternate_lines(slide: Any) -> Iterator[str]:
    """The library skips a shape that has a second form for older versions, as one with an equation does."""
    for choice in slide.xpath(".//p:spTree//*[local-name()='Choice']"):
        lines = list(_plain_paragraphs(choice))
        has_equation = choice.find(".//{*}oMath") is not None
        if has_equation:
            lines.append("(the shape above has an equation, which is not shown)")
        yield from lines or [marks.picture()]


def _plain_paragraphs(tree: Any) -> Iterator[str]:
    for paragraph in tree.iterfind(f".//{_DRAWING}p"):
        text = "".join(run.text or "" for run in paragraph.iterfind(f".//{_DRAWING}t"))
        if text.strip():
            yield text


def _comments(slide: Any) -> Iterator[str]:
    for relation in slide.part.rels.values():
        if not relation.reltype.endswith("/comments"):
            continue
        comments = ElementTree.fromstring(relation.target_part.blob)
        older_comments = [comment.text or "" for comment in comments.iterfind(".//{*}text")]
        for text in [*older_comments, *_plain_paragraphs(comments)]:
            yield f"(comment) {marks.on_one_line(text)}"
