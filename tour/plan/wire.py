"""A plan as the planner sends it.

Structured output needs every field, so an empty string means "none" here. A lot in this form becomes a real one
through the same validation as a lot that the user wrote.
"""

from typing import Any

from pydantic import ConfigDict, ValidationError

from tour.llm.structured import FaultyReply
from tour.schema.criteria import CHECKS
from tour.schema.errors import suggest
from tour.schema.fields import Data
from tour.schema.reader import explain
from tour.schema.task import Lot

JUDGE = "judge"  # in place of a check's name, for a criterion that the verifier judges
_KNOWN_CHECKS = (JUDGE, *CHECKS)
_UNIT_OF_SPLIT = {"rows": "rows", "sections": "words"}
_CHECKS_WITHOUT_VALUE = ("links", "cites", "quotes")


class PlannedCriterion(Data):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: str = ""
    check: str = JUDGE
    value: str = ""
    file: str = ""
    fails_before: bool = False
    junit: str = ""

    def as_written(self) -> dict[str, Any]:
        """The criterion as a task file would have it. Raises FaultyReply if there is no such check."""
        check = self.check.strip().lower() or JUDGE
        if check not in _KNOWN_CHECKS:
            raise FaultyReply([f'unknown check "{self.check}"; {suggest(check, _KNOWN_CHECKS)}'])
        written: dict[str, Any] = {"text": self.text or None, "file": self.file or None}
        written["fails_before"] = self.fails_before
        written["junit"] = self.junit.strip() or None
        if check != JUDGE:
            written[check] = self._value_for(check)
        return written

    def _value_for(self, check: str) -> str:
        """The planner may leave out a value that goes without saying."""
        if self.value:
            return self.value
        if check == "exists":
            return self.file
        if check in _CHECKS_WITHOUT_VALUE:
            return "true"
        return ""


class PlannedColumn(Data):
    name: str
    ask: str
    type: str = ""
    one_of: list[str] = []

    def as_written(self) -> dict[str, Any]:
        return {"ask": self.ask, "type": self.type or None, "one_of": self.one_of}


class PlannedLot(Data):
    id: str
    mission: str
    materials: list[str] = []
    needs: list[str] = []
    tier: str = ""
    why: str = ""
    output: str = ""
    like: str = ""
    writes: list[str] = []
    for_each: str = ""
    split: str = ""  # "rows" or "sections"
    split_size: int = 0  # the rows or words of each piece; 0 for the usual number
    columns: list[PlannedColumn] = []
    script: str = ""
    verify: str = ""
    reading: str = ""
    allow_missing: bool = False
    web: bool = False
    tools: list[str] = []
    criteria: list[PlannedCriterion] = []

    def as_lot(self) -> Lot:
        """Raises FaultyReply, with the lot's id in each fault, if it is not a valid lot."""
        written = self.model_dump(exclude={"split_size"})
        try:
            written["verify"] = self._verify_as_written()
            written["reading"] = self.reading.strip() or None
            written["split"] = self._split_as_written()
            written["columns"] = self._columns_as_written()
            written["criteria"] = [criterion.as_written() for criterion in self.criteria]
            return Lot.model_validate(written)
        except ValidationError as error:
            faults = [with_hint(*explain(details)) for details in error.errors()]
        except FaultyReply as faulty:
            faults = faulty.faults
        raise FaultyReply([f'lot "{self.id}": {fault}' for fault in faults])

    def _verify_as_written(self) -> str | None:
        """The planner may spare a script its verifier. Any other way to verify less is the user's to choose."""
        if self.script and self.verify.strip().lower() == "checks":
            return "checks"
        return None

    def _split_as_written(self) -> str | dict[str, int] | None:
        way = self.split.strip().lower()
        if self.split_size and way in _UNIT_OF_SPLIT:
            return {_UNIT_OF_SPLIT[way]: self.split_size}
        return way or None

    def _columns_as_written(self) -> dict[str, Any]:
        columns = {}
        for column in self.columns:
            if column.name in columns:
                raise FaultyReply([f'the column "{column.name}" is there twice'])
            columns[column.name] = column.as_written()
        return columns


class PlanReply(Data):
    questions: list[str] = []
    assumptions: list[str] = []
    risks: list[str] = []
    lots: list[PlannedLot] = []
    addressed: list[str] = []  # ids of a review's findings


def with_hint(message: str, hint: str) -> str:
    """A fault as the planner is told it."""
    if not hint:
        return message
    return f"{message}; {hint}"


def without_blanks(texts: list[str]) -> list[str]:
    """A model with nothing to list often lists "" or "None."."""
    return [text.strip() for text in texts if not _is_blank(text)]


def _is_blank(text: str) -> bool:
    return text.strip(" .").lower() in ("", "none")
