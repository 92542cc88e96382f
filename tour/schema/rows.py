"""A row of a user's table, as it is read from a CSV, a workbook or JSON, and as it is written into ours."""

from dataclasses import dataclass
from typing import NamedTuple


class Value(NamedTuple):
    """One value of a row. A workbook and JSON keep its type; all else shows its `text`."""

    text: str
    number: int | float | None = None
    moment: str = ""  # a date, or a date and time, in ISO 8601
    place: str = ""  # in a workbook, such as "cell B7"


UNCOMPUTED = Value("(formula without a stored value)")


@dataclass(frozen=True, slots=True)
class SourceRow:
    number: int  # among the data rows, from 1
    place: str  # such as "line 7", "row 7" or "entry 6"
    values: tuple[Value, ...]  # one for each name in the header


@dataclass(frozen=True)
class RowSet:
    """The rows of one piece, as they are kept in a run's store."""

    header: tuple[str, ...]
    rows: tuple[SourceRow, ...]
