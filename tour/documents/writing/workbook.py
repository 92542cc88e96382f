"""A table as an Excel workbook.

Each cell is written with its type named, so no text becomes a formula or a link. Rows go to a temporary file as they
come, and nothing in the workbook depends on the time.
"""

import io
import math
import re
import tempfile
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any, NamedTuple

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from tour.documents.writing import workbook_styles as styles
from tour.documents.writing.errors import CannotWrite
from tour.documents.writing.fields import Field, Heading, Mark, Role
from tour.documents.writing.values import starts_like_formula
from tour.documents.writing.workbook_cells import CellContent, cell_text, content_of
from tour.documents.writing.workbook_sizes import SheetSizes
from tour.schema.rows import Value

MAX_ROWS = 1_048_575  # below the header
MAX_COLUMNS = 16_384
MAX_SHEETS = 100  # each keeps a temporary file open
MAX_COMMENTS = 5_000  # comments stay in memory, and many more make a spreadsheet slow to open

_MAX_NAME_LENGTH = 31
_UNSAFE_IN_NAME = re.compile(r"[^\w .-]|[\U00010000-\U0010ffff]")
_DISPUTES_NAME = "more disputes"
_RESERVED_NAMES = ("", "history", _DISPUTES_NAME)  # Excel keeps "History" for itself
_DISPUTES_HEADINGS = [Heading("item", Role.ITEM), Heading("column", Role.OWN), Heading("reason", Role.OWN)]
_CREATED = datetime(1980, 1, 1)  # the library would write the present time

_COMMENT_WIDTH = 320  # pixels
_COMMENT_LINE_HEIGHT = 16  # pixels
_COMMENT_LINE_LENGTH = 45  # characters
_MAX_COMMENT_LINES = 30
_PAGE_MARGIN = 0.4  # inches
_MAX_PAGE_WIDTH = 350  # characters; more would print too small to read


class PlainSheet(NamedTuple):
    title: str
    headings: list[Heading]
    records: Iterable[list[Field]]


def write_workbook(path: str, title: str, headings: list[Heading], records: Iterable[list[Field]]) -> bytes:
    """A table, whose cells may be disputed."""
    return _write(path, lambda book: _fill(book, path, title, headings, records))


def write_plain_sheets(path: str, sheets: list[PlainSheet]) -> bytes:
    return _write(path, lambda book: _fill_plain(book, path, sheets))


def _write(path: str, fill: Callable[[Any], None]) -> bytes:
    try:
        return _build(fill)
    except (OSError, FileCreateError) as error:
        raise CannotWrite(f"{path} could not be built in the folder for temporary files: {error}") from error


def _build(fill: Callable[[Any], None]) -> bytes:
    file = io.BytesIO()
    with tempfile.TemporaryDirectory(prefix="tour-workbook-") as folder:
        options = {
            "constant_memory": True,
            "tmpdir": folder,
            "use_zip64": True,
            "default_format_properties": styles.FONT,
        }
        with xlsxwriter.Workbook(file, options) as book:
            book.set_properties({"created": _CREATED})
            fill(book)
    return file.getvalue()


def _fill(book: Any, path: str, title: str, headings: list[Heading], records: Iterable[list[Field]]) -> None:
    table = _SheetWriter(book, path, _sheet_name(title), headings)
    disputes = _DisputeWriter(book, path, table)
    for record in records:
        table.add_row(record)
        disputes.add_reasons(record)
    table.finish()
    disputes.finish()


def _fill_plain(book: Any, path: str, sheets: list[PlainSheet]) -> None:
    if len(sheets) > MAX_SHEETS:
        raise CannotWrite(f"{path} would have more than {MAX_SHEETS} sheets")
    titles_by_name: dict[str, str] = {}
    for title, headings, records in sheets:
        name = _sheet_name(title)
        other_title = titles_by_name.setdefault(name.lower(), title)
        if other_title != title:
            raise CannotWrite(f'the sheets "{other_title}" and "{title}" would both be named "{name}"')
        writer = _SheetWriter(book, path, name, headings)
        for record in records:
            writer.add_row(record)
        writer.finish()


def _sheet_name(title: str) -> str:
    name = _UNSAFE_IN_NAME.sub("_", title)[:_MAX_NAME_LENGTH].strip()
    if name.lower() in _RESERVED_NAMES:
        return f"{name} table".strip()
    return name


class _SheetWriter:
    """Writes one sheet from top to bottom."""

    def __init__(self, book: Any, path: str, name: str, headings: list[Heading]) -> None:
        if len(headings) > MAX_COLUMNS:
            raise CannotWrite(f"{path} needs {len(headings):,} columns, and a workbook holds {MAX_COLUMNS:,}; use .csv")
        self.headings = headings
        self._book = book
        self._path = path
        self._sheet = book.add_worksheet(name)
        self._last_row = 0
        self._sizes = SheetSizes(headings)
        self._formats: dict[tuple[Role, str, bool, bool, Mark], Any] = {}
        self._write_header()

    def add_row(self, record: list[Field]) -> None:
        if self._last_row == MAX_ROWS:
            raise CannotWrite(f"{self._path} needs more than the {MAX_ROWS:,} rows that a sheet holds; use .csv")
        self._last_row += 1
        contents = [content_of(field.value) for field in record]
        height = self._sizes.fit_row([content.shown for content in contents])
        self._sheet.set_row(self._last_row, height)
        for column, content in enumerate(contents):
            self._write_cell(column, content, record[column].mark)

    def add_comment(self, column: int, text: str) -> None:
        """To the row that was added last."""
        lines = len(text) // _COMMENT_LINE_LENGTH + text.count("\n") + 2
        height = min(lines, _MAX_COMMENT_LINES) * _COMMENT_LINE_HEIGHT
        options = {"author": "tour", "width": _COMMENT_WIDTH, "height": height, "font_size": 9}
        self._sheet.write_comment(self._last_row, column, cell_text(text), options)

    def finish(self) -> None:
        for column, width in enumerate(self._sizes.widths):
            self._sheet.set_column(column, column, width)
        self._sheet.freeze_panes(1, 1)
        self._sheet.autofilter(0, 0, self._last_row, len(self.headings) - 1)
        self._set_up_printing(sum(self._sizes.widths))

    def _write_header(self) -> None:
        self._sheet.set_row(0, self._sizes.fit_header())
        for column, heading in enumerate(self.headings):
            style = styles.header_style(heading.role) | {"quote_prefix": starts_like_formula(heading.name)}
            self._sheet.write_string(0, column, cell_text(heading.name), self._book.add_format(style))

    def _write_cell(self, column: int, content: CellContent, mark: Mark) -> None:
        cell_format = self._format(self.headings[column].role, content, mark)
        if content.stored == "":
            self._sheet.write_blank(self._last_row, column, None, cell_format)
        elif isinstance(content.stored, str):
            self._sheet.write_string(self._last_row, column, content.stored, cell_format)
        elif isinstance(content.stored, datetime):
            self._sheet.write_datetime(self._last_row, column, content.stored, cell_format)
        else:
            self._sheet.write_number(self._last_row, column, content.stored, cell_format)

    def _format(self, role: Role, content: CellContent, mark: Mark) -> Any:
        is_number = isinstance(content.stored, int | float)
        # The prefix keeps text from turning into a formula when a user edits its cell.
        needs_prefix = isinstance(content.stored, str) and starts_like_formula(content.stored)
        key = (role, content.number_format, needs_prefix, is_number, mark)
        if key not in self._formats:
            style = styles.body_style(role, mark, is_number=is_number)
            style |= {"num_format": content.number_format, "quote_prefix": needs_prefix}
            self._formats[key] = self._book.add_format(style)
        return self._formats[key]

    def _set_up_printing(self, width: int) -> None:
        self._sheet.set_landscape()
        self._sheet.set_margins(left=_PAGE_MARGIN, right=_PAGE_MARGIN)
        self._sheet.fit_to_pages(math.ceil(width / _MAX_PAGE_WIDTH), 0)  # across, and any number down
        self._sheet.repeat_rows(0)
        self._sheet.repeat_columns(0)
        self._sheet.set_footer("&L&A&R&P / &N")  # the sheet's name, and the page of all pages


class _DisputeWriter:
    """Gives each disputed cell its reason as a comment. Past the limit on comments, a second sheet lists them."""

    def __init__(self, book: Any, path: str, table: _SheetWriter) -> None:
        self._book = book
        self._path = path
        self._table = table
        self._comments = 0
        self._overflow: _SheetWriter | None = None

    def add_reasons(self, record: list[Field]) -> None:
        """For the row that was added last."""
        for column, field in enumerate(record):
            if not field.dispute:
                continue
            if self._comments < MAX_COMMENTS:
                self._table.add_comment(column, f"Disputed: {field.dispute}")
                self._comments += 1
            else:
                self._list_reason(record[0].text, self._table.headings[column].name, field.dispute)

    def finish(self) -> None:
        if self._overflow is not None:
            self._overflow.finish()

    def _list_reason(self, item: str, column: str, reason: str) -> None:
        if self._overflow is None:
            self._overflow = _SheetWriter(self._book, self._path, _DISPUTES_NAME, _DISPUTES_HEADINGS)
        self._overflow.add_row([Field(Value(text)) for text in (item, column, reason)])
