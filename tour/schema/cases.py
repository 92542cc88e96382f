"""A labelled case, on which `tour calibrate` measures the verifier."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from tour.schema.criteria import Criteria
from tour.schema.fields import AnyCase, Pattern, Sentence, UserFileModel, fault
from tour.schema.task import LotId


class Case(UserFileModel):
    id: LotId
    mission: Sentence
    sources: dict[Pattern, str] = {}
    criteria: Annotated[Criteria, Field(min_length=1)]
    deliverable: str
    file: Pattern = "deliverable.md"
    verdict: Annotated[Literal["pass", "fail"], AnyCase]
    fault: str = ""
    split: str = ""
    note: str = ""

    @model_validator(mode="after")
    def _needs_no_sandbox(self) -> Self:
        if any(criterion.command for criterion in self.criteria):
            raise fault("a case cannot have a `command` check")
        return self
