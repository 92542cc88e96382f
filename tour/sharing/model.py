"""All that a shared report can say. This is the allow-list: what has no field here does not reach the archive.

Nothing is copied from the run's own report, and the shared pages are drawn from these fields and the deliverables
alone. Before adding a field, ask whether a model, a command or a material could have written any of its text.
"""

from typing import Literal

from tour.schema.fields import Data
from tour.schema.status import LotStatus
from tour.tables.cells import Standing

FORMAT_VERSION = 1


class SharedQuote(Data):
    """A quoted passage, without the text around it."""

    kind: Literal["deliverable", "source", "unchecked"]  # code cannot look for a quote in an image or a scan
    file: str
    place: str
    quote: str


class SharedCriterion(Data):
    id: str
    text: str  # empty if its wording is left out
    by: Literal["code", "verifier"]
    status: Literal["passed", "failed", "not_run"]
    is_close: bool = False
    quotes: list[SharedQuote] = []


class SharedLot(Data):
    id: str
    status: LotStatus
    attempts: int
    verifier: str  # empty unless it ruled on what the lot delivered
    criteria: list[SharedCriterion]  # none for a lot that delivered nothing


class SharedFile(Data):
    path: str
    lot: str
    status: LotStatus
    sha256: str | None  # None for a file that the run deleted
    bytes: int | None


class SharedCell(Data):
    value: str
    number: int | float | None = None  # the value of a column of numbers
    date: str = ""  # or of dates
    standing: Standing
    is_close: bool = False
    passages: list[tuple[str, str]]  # each a place and a quote


class SharedRow(Data):
    item: str
    own_values: list[str]
    cells: list[SharedCell]


class SharedTable(Data):
    """Only of a table that is delivered as its family made it, so the deliverable holds all this text too."""

    path: str
    own_columns: list[str]
    columns: dict[str, str]  # the question of each; empty if its wording is left out
    standings: dict[Standing, int]  # how many cells have each, in all its rows
    row_count: int
    rows: list[SharedRow]  # as many as a page can show


class SharedDecision(Data):
    kind: Literal["accept", "reject", "revise"]
    lot: str
    cells: int
    has_own_files: bool
    text: str


class SharedReport(Data):
    version: int = FORMAT_VERSION
    run_id: str
    status: str
    headline: str
    goal: str
    caveats: list[str]
    produced: list[SharedFile]
    shown: list[str]  # the deliverables that the page opens on
    tables: list[SharedTable]
    lots: list[SharedLot]
    decisions: list[SharedDecision]
    withheld: list[str]  # what the archive leaves out

    @property
    def quotes(self) -> list[SharedQuote]:
        return [quote for lot in self.lots for criterion in lot.criteria for quote in criterion.quotes]
