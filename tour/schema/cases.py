"""A labelled case, on which `tour calibrate` measures the verifier."""

from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from tour.schema.criteria import Criteria, Criterion
from tour.schema.families import Columns
from tour.schema.fields import AnyCase, Pattern, Sentence, UserFileModel, fault
from tour.schema.task import LotId


class CellCase(UserFileModel):
    """Makes a case about one cell of a table. The case's `file` is then the item, and its `deliverable` the value."""

    column: str
    columns: Columns  # of the whole table
    quotes: list[str] = []
    row: dict[str, str] = {}  # the item's own values, if it is a row
    settled: dict[str, str] = {}  # the values of its other cells
    demand: str = ""  # what the user had asked of this cell before


class Case(UserFileModel):
    """A mission, a deliverable for it, and the verdict that a sound verifier would give."""

    id: LotId
    mission: Sentence
    sources: dict[Pattern, str] = {}  # the text of each source, by its path
    goal: str = ""  # of the whole task; by default the mission
    constraints: list[Sentence] = []
    cell: CellCase | None = None
    criteria: Criteria = Field(default=[], validate_default=True)
    deliverable: str  # its text
    file: Pattern = "deliverable.md"  # the path under which the verifier sees it
    verdict: Annotated[Literal["pass", "fail"], AnyCase]
    fault: str = ""  # the kind of fault that a failing deliverable has
    split: str = ""  # the subset that `--split` selects
    note: str = ""

    @field_validator("criteria")
    @classmethod
    def _has_something_to_verify(cls, criteria: list[Criterion], info: ValidationInfo) -> list[Criterion]:
        if not criteria and not info.data.get("cell"):
            raise fault('"criteria" is missing or empty')
        return criteria

    @model_validator(mode="after")
    def _has_its_item_and_column(self) -> Self:
        if self.cell and self.file not in self.sources:
            raise fault("a case about a cell needs its item, `file`, among its `sources`")
        if self.cell and self.cell.column not in self.cell.columns:
            raise fault(f'"{self.cell.column}" is not among the `columns`')
        return self

    @model_validator(mode="after")
    def _needs_no_sandbox(self) -> Self:
        if any(criterion.command for criterion in self.criteria):
            raise fault("a case cannot have a `command` check")
        return self
