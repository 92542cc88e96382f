"""What every reader of workbooks gives for a sheet. Rows and columns count from 1."""

from dataclasses import dataclass, field

from openpyxl.utils import get_column_letter

from tour.documents import marks
from tour.schema.rows import Value

NO_VALUE = Value("")

Position = tuple[int, int]  # the row and the column


@dataclass
class Sheet:
    title: str
    is_hidden: bool
    cells: dict[int, dict[int, Value]] = field(default_factory=dict)  # by row, then by column
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: dict[Position, Position] = field(default_factory=dict)  # the last cell of each range, by its first
    remarks: dict[Position, list[str]] = field(default_factory=dict)  # such as a comment, or the address of a link
    margins: list[str] = field(default_factory=list)  # the lines of its printed headers and footers
    uncomputed: list[Position] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was not read; each reads on from the name of the file

    def put(self, position: Position, value: Value) -> None:
        row, column = position
        self.cells.setdefault(row, {})[column] = value

    def value_at(self, position: Position) -> Value:
        row, column = position
        return self.cells.get(row, {}).get(column, NO_VALUE)

    def add_remark(self, position: Position, remark: str) -> None:
        """Even an empty cell is shown if it has one."""
        self.put(position, self.value_at(position))
        self.remarks.setdefault(position, []).append(marks.on_one_line(remark))


def address_of(position: Position) -> str:
    row, column = position
    return f"{get_column_letter(column)}{row}"
