"""Reads .xlsx files with openpyxl.

Its read-only sheets leave out what is hidden, merged and linked, and its full ones build every cell of a merged range,
however large. The parser that both use gives all of it in one pass, so it is called here directly.
"""

import datetime
import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.comments.comment_sheet import CommentSheet
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.datetime import from_excel
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser
from openpyxl.xml.functions import fromstring

from tour.documents import marks
from tour.documents.limits import CharacterCount
from tour.documents.sheets.date_formats import counts_elapsed_time, shows_only_time
from tour.documents.sheets.display import value_of
from tour.documents.sheets.number_formats import hides
from tour.documents.sheets.sheet import Position, Sheet
from tour.documents.sheets.xlsx_opening import open_workbook
from tour.schema.rows import UNCOMPUTED

_LAST_COLUMN = 16_384
_SHORTEST_MARKER = len("[A1] ")
_EAST_ASIAN_DATE_FORMATS = {27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58}  # built into Excel, and unknown to openpyxl
_TRUE = ("1", "true")
# Excel keeps a copy of each thread as a plain comment, under a paragraph about older versions.
_THREAD_START = "[Threaded comment]"
_LINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,)]', re.IGNORECASE)
_MARGINS = {f"{pages}{kind}": kind.lower() for kind in ("Header", "Footer") for pages in ("odd", "even", "first")}
_MARGIN_CODE = re.compile(r"&(&|[A-Z]?)")  # a look, or a field such as the page's number
_DRAWINGS = "has charts, pictures or text boxes, which are not read"


def read_xlsx(data: bytes) -> Iterator[Sheet]:
    with closing(open_workbook(data)) as book:
        size = CharacterCount()
        for source in book.worksheets:
            yield _SheetReader(source, size).read()
        for chart in book.chartsheets:
            yield Sheet(chart.title, chart.sheet_state != "visible", notes=[_DRAWINGS])


class _Style(NamedTuple):
    number_format: str
    is_date: bool
    is_struck_out: bool


class _Parser(WorkSheetParser):
    """Gives stored values, and says which cells are formulas that have none."""

    def parse_cell(self, element: Any) -> Any:
        cell: dict[str, Any] = dict(super().parse_cell(element))
        # A formula that gave empty text has no value either, but its cell has the type "str".
        has_no_value = cell["value"] is None and cell["data_type"] != "str"
        formula = element.findtext(FORMULA_TAG)
        cell["is_uncomputed"] = has_no_value and formula is not None
        cell["links"] = _LINK_FORMULA.findall(formula) if formula else ()
        return cell


class _SheetReader:
    def __init__(self, source: Any, size: CharacterCount) -> None:
        self._source = source
        self._archive = source.parent._archive
        self._size = size
        self._styles: dict[int, _Style] = {}
        self._sheet = Sheet(source.title, is_hidden=source.sheet_state != "visible")

    def read(self) -> Sheet:
        with self._source._get_source() as xml:
            parser = _Parser(xml, self._source._shared_strings, data_only=True)
            for _, cells in parser.parse():
                for cell in cells:
                    self._read_cell(cell)
        relations = self._relations()
        self._read_hidden(parser)
        self._read_merged(parser)
        self._read_margins(parser)
        self._read_links(parser, relations)
        for relation in relations.values():
            if relation.Type.endswith("/comments"):
                self._read_comments(relation.target)
            elif relation.Type.endswith("/drawing") and b"Anchor" in self._archive.read(relation.target):
                self._sheet.notes.append(_DRAWINGS)
        return self._sheet

    def _read_cell(self, cell: dict[str, Any]) -> None:
        position = (cell["row"], cell["column"])
        content = cell["value"]
        if cell["is_uncomputed"]:
            self._size.add(_SHORTEST_MARKER + len(UNCOMPUTED.text))
            self._sheet.put(position, UNCOMPUTED)
            self._sheet.uncomputed.append(position)
        if content is None:
            return
        style = self._style(cell["style_id"] or 0)
        number_format = style.number_format
        if style.is_date and cell["data_type"] == "n":
            content, number_format = self._as_time(content, number_format)
        value = value_of(content, number_format)
        self._size.add(_SHORTEST_MARKER + len(value.text))
        if not value.text and value.number is None:
            return
        self._sheet.put(position, value)
        if value.text and hides(cell["value"], number_format):
            self._add_remark(position, "hidden by its format")
        if style.is_struck_out:
            self._sheet.add_remark(position, "struck out")
        for address in cell["links"]:
            if address != value.text:
                self._add_remark(position, f"link: {address}")

    def _style(self, id: int) -> _Style:
        if id not in self._styles:
            cell: Any = ReadOnlyCell(self._source, 1, 1, None, style_id=id)
            number_format = cell.number_format or "General"
            if cell.style_array.numFmtId in _EAST_ASIAN_DATE_FORMATS:
                number_format = "yyyy-mm-dd"
            is_date = is_date_format(number_format) or counts_elapsed_time(number_format)
            self._styles[id] = _Style(number_format, is_date, bool(cell.font.strike))
        return self._styles[id]

    def _as_time(self, days: float, number_format: str) -> tuple[object, str]:
        """A date, a time or a duration, with its format. A number that can be none of these stays a number."""
        try:
            if counts_elapsed_time(number_format) or (days < 0 and shows_only_time(number_format)):
                return datetime.timedelta(days=days), number_format
            return from_excel(days, self._source.parent.epoch), number_format
        except (OverflowError, ValueError):
            return days, "General"

    def _relations(self) -> dict[str, Any]:
        """The sheet's links to other parts of the file, and to the web."""
        path = get_rels_path(self._source._worksheet_path)
        if path not in self._archive.NameToInfo:
            return {}
        return {relation.id: relation for relation in get_dependents(self._archive, path)}

    def _read_hidden(self, parser: Any) -> None:
        for row, settings in parser.row_dimensions.items():
            if settings.get("hidden") in _TRUE:
                self._sheet.hidden_rows.add(int(row))
        for settings in parser.column_dimensions.values():
            if settings.get("hidden") in _TRUE:
                last = min(int(settings.get("max", settings["min"])), _LAST_COLUMN)
                self._sheet.hidden_columns.update(range(int(settings["min"]), last + 1))

    def _read_merged(self, parser: Any) -> None:
        if parser.merged_cells is None:
            return
        for cells in parser.merged_cells.mergeCell:
            self._sheet.merged[cells.min_row, cells.min_col] = (cells.max_row, cells.max_col)

    def _read_margins(self, parser: Any) -> None:
        settings = getattr(parser, "HeaderFooter", None)
        if settings is None:
            return
        for name, kind in _MARGINS.items():
            margin = getattr(settings, name)
            for part in (margin.left, margin.center, margin.right):
                text = _MARGIN_CODE.sub(lambda code: "&" if code[1] == "&" else "", part.text or "")
                if any(character.isalnum() for character in text):
                    self._sheet.margins.append(f"({kind}) {marks.on_one_line(text)}")

    def _read_links(self, parser: Any, relations: dict[str, Any]) -> None:
        for link in parser.hyperlinks.hyperlink:
            address = relations[link.id].Target if link.id in relations else ""
            if link.location:
                address += f"#{link.location}"
            position = _first_cell(link.ref)
            if address and address.removeprefix("mailto:") != self._sheet.value_at(position).text:
                self._add_remark(position, f"link: {address}")

    def _read_comments(self, path: str) -> None:
        comments: Any = CommentSheet.from_tree(fromstring(self._archive.read(path)))
        for comment in comments.commentList:
            text = comment.text.content
            if text.startswith(_THREAD_START):
                text = text.partition("Comment:")[2] or text
            self._add_remark(_first_cell(comment.ref), f"comment: {text}")

    def _add_remark(self, position: Position, remark: str) -> None:
        self._size.add(len(remark))
        self._sheet.add_remark(position, remark)


def _first_cell(reference: str) -> Position:
    column, row, _, _ = range_boundaries(reference)
    return row or 1, column or 1
