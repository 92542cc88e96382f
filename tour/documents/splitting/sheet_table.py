"""The first sheet of a workbook as a table.

A piece is the text that rendering gives for its rows, so each cell keeps the address that it has in the workbook.
"""

import warnings
from bisect import bisect_right
from collections.abc import Iterator

from tour.documents.limits import CharacterCount, TooLarge
from tour.documents.rendering import why_unreadable
from tour.documents.sheets.reading import read_sheets
from tour.documents.sheets.sheet import NO_VALUE, Sheet, address_of
from tour.documents.sheets.text import heading_of, row_line
from tour.documents.splitting.errors import CannotSplit
from tour.documents.splitting.layout import RawRow, find_layout
from tour.schema.rows import SourceRow
from tour.schema.text import count, some


class SheetTable:
    def __init__(self, path: str, data: bytes) -> None:
        self._path = path
        try:
            self._sheet, self._other_titles = _first_sheet(path, data)
            self._layout = find_layout(self._raw_rows(), self._locate, check_row=None)
            self._fill_merged_rows()
        except TooLarge as error:
            raise CannotSplit(f"{path}: it {error}", "save the sheet as CSV") from None
        self.header = tuple(self._layout.names.values())
        self.notes = (*self._layout.notes, *(f"{path}: {note}" for note in self._notes()))

    def __len__(self) -> int:
        return len(self._layout.rows)

    def row(self, index: int) -> SourceRow:
        number = self._layout.rows[index].number
        values = []
        for column in self._layout.names:
            position = (number, column + 1)
            values.append(self._sheet.value_at(position)._replace(place=f"cell {address_of(position)}"))
        return SourceRow(index + 1, f"row {number}", tuple(values))

    def as_file(self, indexes: range) -> bytes:
        rows = [self._layout.header_row, *(self._layout.rows[index] for index in indexes)]
        lines = [heading_of(self._sheet), *(row_line(self._sheet, row.number) for row in rows)]
        return ("\n".join(lines) + "\n").encode(errors="replace")

    def _locate(self, number: int) -> str:
        return f"{self._path}, sheet {self._sheet.title}, row {number}"

    def _raw_rows(self) -> list[RawRow]:
        rows: list[RawRow] = []
        size = CharacterCount()
        for number, values in sorted(self._sheet.cells.items()):
            width = max(values)
            size.add(width)  # empty fields take memory too
            fields = [values.get(column, NO_VALUE).text for column in range(1, width + 1)]
            last_number = rows[-1].number if rows else 0
            row = RawRow(number, fields, follows_blank=number > last_number + 1)
            if row.filled():
                rows.append(row)
        if not rows:
            message = f'{self._path}: its first sheet, "{self._sheet.title}", is empty'
            raise CannotSplit(message, "move the sheet that holds the table to the front")
        return rows

    def _fill_merged_rows(self) -> None:
        """A cell that is merged down over several rows of data belongs to each of them."""
        numbers = [row.number for row in self._layout.rows]
        size = CharacterCount()
        for (first_row, column), (last_row, _) in self._sheet.merged.items():
            value = self._sheet.value_at((first_row, column))
            if first_row < numbers[0] or not value.text:
                continue
            for number in numbers[bisect_right(numbers, first_row) : bisect_right(numbers, last_row)]:
                size.add(len(value.text))
                self._sheet.put((number, column), value)

    def _notes(self) -> Iterator[str]:
        sheet = self._sheet
        if self._other_titles:
            yield f'only the sheet "{sheet.title}" is split; left out: {some(self._other_titles)}'
        if sheet.uncomputed:
            addresses = some([address_of(position) for position in sheet.uncomputed], 5)
            yield f"it has formulas without a stored value ({addresses}); open and save it in a spreadsheet"
        hidden_rows = [str(row.number) for row in self._layout.rows if row.number in sheet.hidden_rows]
        if hidden_rows:
            yield f"{count(len(hidden_rows), 'hidden row')} taken like the others: {some(hidden_rows, 5)}"
        hidden_columns = [name for column, name in self._layout.names.items() if column + 1 in sheet.hidden_columns]
        if hidden_columns:
            yield f"{count(len(hidden_columns), 'hidden column')} taken like the others: {some(hidden_columns, 5)}"
        if sheet.remarks:
            addresses = some([address_of(position) for position in sorted(sheet.remarks)], 5)
            yield f"with `columns`, an item has its values without comments, links and striking out ({addresses})"


def _first_sheet(path: str, data: bytes) -> tuple[Sheet, list[str]]:
    """The first that the user sees, and the titles of the others that hold anything."""
    try:
        with warnings.catch_warnings(action="ignore"):
            sheets = list(read_sheets(data))
        visible = [sheet for sheet in sheets if not sheet.is_hidden]
        first = (visible or sheets)[0]
    except TooLarge:
        raise
    except Exception as error:  # a parser can fail in any way on a damaged file
        raise CannotSplit(f"{path}: it {why_unreadable(data, error)}", "save it again as .xlsx, or as CSV") from None
    return first, [sheet.title for sheet in sheets if sheet is not first and sheet.cells]
