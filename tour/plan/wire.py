"""A plan as the planner sends it."""

from typing import Any

from pydantic import ConfigDict, ValidationError

from tour.llm.structured import FaultyReply
from tour.schema.errors import suggest
from tour.schema.fields import Data
from tour.schema.reader import explain
from tour.schema.task import CHECKS, Lot

JUDGE = "judge"


class PlannedCriterion(Data):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: str = ""
    check: str = JUDGE
    value: str = ""
    file: str = ""

    def as_written(self) -> dict[str, Any]:
        check = self.check.strip().lower() or JUDGE
        if check not in (JUDGE, *CHECKS):
            raise FaultyReply([f'unknown check "{self.check}"; {suggest(check, (JUDGE, *CHECKS))}'])
        written = {"text": self.text or None, "file": self.file or None}
        default = {"exists": self.file, "links": "true", "cites": "true", "quotes": "true"}.get(check, "")
        return written if check == JUDGE else written | {check: self.value or default}


class PlannedLot(Data):
    id: str
    mission: str
    materials: list[str] = []
    needs: list[str] = []
    tier: str = ""
    why: str = ""
    output: str = ""
    writes: list[str] = []
    for_each: str = ""
    script: str = ""
    allow_missing: bool = False
    web: bool = False
    tools: list[str] = []
    criteria: list[PlannedCriterion] = []

    def as_lot(self) -> Lot:
        try:
            return Lot.model_validate(self.model_dump() | {"criteria": [each.as_written() for each in self.criteria]})
        except ValidationError as error:
            faults = ["; ".join(filter(None, explain(details))) for details in error.errors()]
        except FaultyReply as faulty:
            faults = faulty.faults
        raise FaultyReply([f'lot "{self.id}": {fault}' for fault in faults])


class PlanReply(Data):
    questions: list[str] = []
    assumptions: list[str] = []
    risks: list[str] = []
    lots: list[PlannedLot] = []
    addressed: list[str] = []  # ids of a review's findings
