"""The arguments of each kind of run. They are frozen at its start, so a resume needs none of them again."""

from typing import Annotated, Literal

from pydantic import Field

from tour.schema.cases import Case
from tour.schema.fields import Data
from tour.schema.variants import Variant


class TaskArguments(Data):
    """Those of a run that starts from a task file."""

    personas: dict[str, str] = {}  # the user's own prompts for the reviewers of a plan, by name
    grid_file: str = ""  # for `plan.yaml` to name
    task_file: str = ""  # from which a resume takes a changed `mount`, `setup` or `env`


class RunArguments(TaskArguments):
    kind: Literal["run"] = "run"
    solo: bool = False


class PlanArguments(TaskArguments):
    kind: Literal["plan"] = "plan"
    plan_file: str


class CalibrateArguments(Data):
    kind: Literal["calibrate"] = "calibrate"
    cases: list[Case]
    variants: list[Variant] = []  # with none, the grid's verifier is measured
    from_runs: bool = False  # the cases are the user's decisions
    notes: list[str] = []  # on the cases, for the result


class DesignArguments(Data):
    """Those of every design command."""

    flags: str = ""  # as the user typed them, for the next command that a report suggests


class DocumentArguments(DesignArguments):
    """Those of a design command that is given one document."""

    document: str  # its path in the snapshot
    place: str  # its absolute path on the disk
    as_typed: str


class CritiqueArguments(DocumentArguments):
    """Those of a command that has reviewers read the document."""

    request: str = ""  # the original ask
    personas: dict[str, str] = {}


class ReviewArguments(CritiqueArguments):
    kind: Literal["review"] = "review"
    stages: list[str]
    interactive: bool = False


class ResolveArguments(CritiqueArguments):
    kind: Literal["resolve"] = "resolve"
    loop: bool = False


class BrainstormArguments(DesignArguments):
    kind: Literal["brainstorm"] = "brainstorm"
    folder: str  # of the feature's documents


class DraftArguments(DocumentArguments):
    kind: Literal["draft"] = "draft"
    folder: str


class BootstrapArguments(DesignArguments):
    kind: Literal["bootstrap"] = "bootstrap"
    top: str  # the folder to document; empty for the root


class DriftArguments(DesignArguments):
    kind: Literal["drift"] = "drift"
    documents: list[str]
    as_typed: str


Arguments = Annotated[
    RunArguments
    | PlanArguments
    | CalibrateArguments
    | ReviewArguments
    | ResolveArguments
    | BrainstormArguments
    | DraftArguments
    | BootstrapArguments
    | DriftArguments,
    Field(discriminator="kind"),
]
