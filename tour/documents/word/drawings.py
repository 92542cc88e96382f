"""Marks in place what is drawn in a Word file: pictures, charts, diagrams and embedded objects."""

from collections.abc import Iterator
from dataclasses import dataclass

from tour.documents.word.archive import WordArchive
from tour.documents.word.elements import Element, R, outermost, tag_of
from tour.documents.word.markup import escaped, picture_address

_DRAWN_TAGS = ("blip", "imagedata", "chart", "relIds", "OLEObject", "textpath", "txbxContent")
_POINT_TAGS = ("cat", "xVal")
_VALUE_TAGS = ("val", "yVal")


@dataclass
class Drawings:
    """Those of one part of the file."""

    archive: WordArchive
    part: str

    def marks_of(self, drawing: Element) -> str:
        """The text of its text boxes is not among them. A line or a plain shape has none."""
        found = [element for element in outermost(drawing, *_DRAWN_TAGS) if tag_of(element) != "txbxContent"]
        objects = [element for element in found if tag_of(element) == "OLEObject"]
        if objects:  # its picture is only a preview
            return _mark("embedded object, not shown", objects[0].get("ProgID", "").partition(".")[0])
        return " ".join(self._mark_of(element, drawing) for element in found)

    def _mark_of(self, element: Element, drawing: Element) -> str:
        match tag_of(element):
            case "chart":
                chart = self.archive.xml(self._target(element, "id"))
                return _mark("chart", "; ".join(_chart_lines(chart)))
            case "relIds":
                diagram = self.archive.xml(self._target(element, "dm"))
                return _mark("diagram", "; ".join(_paragraphs(diagram)))
            case "textpath":
                return _mark("lettering", element.get("string", ""))
        data = self.archive.read(self._target(element, "embed") or self._target(element, "id"))
        description = escaped(" ".join(_description(drawing).split()), in_brackets=True)
        return f"![{description}]({picture_address(data)})"

    def _target(self, element: Element, attribute: str) -> str:
        relation = self.archive.relations(self.part).get(element.get(R + attribute))
        return relation.target if relation else ""


def _mark(kind: str, detail: str) -> str:
    detail = escaped(" ".join(detail.split()), in_brackets=True)
    return f"[{kind}: {detail}]" if detail else f"[{kind}]"


def _description(drawing: Element) -> str:
    for element in drawing.iter("{*}docPr", "{*}shape"):
        return str(element.get("descr") or element.get("title") or element.get("alt") or "")
    return ""


def _paragraphs(xml: Element | None) -> Iterator[str]:
    for paragraph in [] if xml is None else xml.iter("{*}p"):
        text = "".join(run.text or "" for run in paragraph.iter("{*}t"))
        if text.strip():
            yield text


def _chart_lines(chart: Element | None) -> Iterator[str]:
    """Its titles, and then each series with the values that Word last drew."""
    yield from _paragraphs(chart)
    for series in [] if chart is None else chart.iter("{*}ser"):
        name = " ".join(_points(series, ("tx",)).values())
        labels = _points(series, _POINT_TAGS)
        values = _points(series, _VALUE_TAGS)
        pairs = ", ".join(f"{labels[index]} = {value}" if index in labels else value for index, value in values.items())
        yield f"{name}: {pairs}" if name else pairs


def _points(series: Element, tags: tuple[str, ...]) -> dict[str, str]:
    points: dict[str, str] = {}
    for child in series:
        if tag_of(child) in tags:
            for value in child.iter("{*}v"):
                points.setdefault(value.getparent().get("idx", ""), value.text or "")
    return points
