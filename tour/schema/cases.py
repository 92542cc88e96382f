"""A labelled case, on which `tour calibrate` measures the verifier."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from tour.schema.criteria import Criteria
from tour.schema.fields import AnyCase, Pattern, Sentence, UserFileModel, fault
from tour.schema.task import LotId


class Case(UserFileModel):
    """A mission, a deliverable for it, and the verdict that a sound verifier would give."""

    id: LotId
    mission: Sentence
    sources: dict[Pattern, str] = {}  # the text of each source, by its path
    criteria: Annotated[Criteria, Field(min_length=1)]
    deliverable: str  # its text
    file: Pattern = "deliverable.md"  # the path under which the verifier sees it
    verdict: Annotated[Literal["pass", "fail"], AnyCase]
    fault: str = ""  # the kind of fault that a failing deliverable has
    split: str = ""  # the subset that `--split` selects
    note: str = ""

    @model_validator(mode="after")
    def _needs_no_sandbox(self) -> Self:
        if any(criterion.command for criterion in self.criteria):
            raise fault("a case cannot have a `command` check")
        return self
