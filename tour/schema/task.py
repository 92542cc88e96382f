"""The task file: a goal and its lots."""

import codecs
import re
from collections.abc import Container
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator

from tour.schema import paths
from tour.schema.criteria import Criteria, Criterion
from tour.schema.families import Columns, Share, SplitField
from tour.schema.fields import (
    AnyCase,
    Material,
    OneOrMany,
    Pattern,
    Positive,
    Sentence,
    Usd,
    UserFileModel,
    fault,
    listed,
    sentence,
)
from tour.schema.protection import ExistingFiles, Protections
from tour.schema.surroundings import Variables

# The ids of the two lots that code builds.
DONE = "done"
REPAIR = "repair"


def _lot_id(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,120}", text):
        raise fault(f'"{text}" is not a valid id', "use up to 120 ASCII letters, digits, - and _")
    return text


def _shell(command: str) -> str:
    if "\0" in command:
        raise fault("a command cannot hold a NUL")
    return command.strip()


def _file(path: str) -> str:
    if path.endswith("/") or path == "." or "*" in path:
        raise fault(f'"{path}" is not the name of one file', "use `writes` for a folder or a glob")
    return path


def _encoding(name: str) -> str:
    if not name:
        return name
    try:
        b"\xe9".decode(name, "replace")  # Python also has codecs that give no text, such as base64
    except (LookupError, ValueError):
        raise fault(f'"{name}" is not a known encoding', "use a name such as cp1252, latin-2 or shift_jis") from None
    return codecs.lookup(name).name


LotId = Annotated[str, AfterValidator(_lot_id)]
Verification = Literal["always", "checks", "sample"]


class Lot(UserFileModel):
    id: LotId
    mission: Sentence
    materials: Annotated[list[Material], OneOrMany] = Field(default=[], description="Put before the worker.")
    needs: Annotated[list[str], OneOrMany] = Field(
        default=[], description="Lots whose accepted files this one starts from."
    )
    tier: Annotated[str, AnyCase] = Field(default="", description="A tier of the grid; by default the grid's default.")
    why: Annotated[str, BeforeValidator(sentence)] = Field(default="", description="The reason for the tier.")
    output: Annotated[Pattern, AfterValidator(_file)] | None = Field(
        default=None, description="Gets the worker's last reply."
    )
    like: Annotated[Pattern, AfterValidator(_file)] | None = Field(
        default=None, description="A Word file whose styles, headers and page set-up a .docx output takes."
    )
    writes: Annotated[list[Pattern], OneOrMany] = Field(default=[], description="Globs that it may change with tools.")
    for_each: Pattern | None = Field(
        default=None, description="One lot per matching file, with $file and $stem replaced."
    )
    split: SplitField | None = Field(default=None, description="Cut each file of for_each into pieces, a lot for each.")
    columns: Columns = Field(default={}, description="Make one table: each item of for_each gives a row.")
    tolerate: Share | None = Field(default=None, description="The share of a family's items that may stay disputed.")
    verify: Annotated[Verification, AnyCase] | None = Field(default=None, description="In place of the task's.")
    reading: Annotated[Literal["whole", "excerpts"], AnyCase] | None = Field(
        default=None, description="What the verifier is shown of the sources."
    )
    script: str = Field(default="", description="A shell command that does the lot, with no worker.")
    allow_missing: bool = Field(default=False, description="Start with those needs that were verified.")
    web: bool = Field(default=False, description="Give the worker fetch_url and web search; needs --network.")
    tools: Annotated[list[str], OneOrMany] = Field(default=[], description="MCP tools, as server or server.tool.")
    criteria: Criteria = Field(default=[], validate_default=True, description="At least one, unless it has columns.")

    @field_validator("criteria")
    @classmethod
    def _has_something_to_verify(cls, criteria: list[Criterion], info: ValidationInfo) -> list[Criterion]:
        has_no_columns = info.data.get("columns") == {}  # faulty ones have an error of their own
        if has_no_columns and not criteria:
            raise fault('"criteria" is missing or empty')
        return criteria

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        """The planner sends an empty string for a path that it leaves out."""
        if not isinstance(value, dict):
            return value
        left_out = {key: None for key in ("output", "like", "for_each") if value.get(key) == ""}
        return value | left_out

    @property
    def reply_file(self) -> str | None:
        """Where the worker's last reply is saved; for a table, where code writes it."""
        if self.output or self.writes:
            return self.output
        return f"{self.id}.csv" if self.columns else f"{self.id}.md"

    @property
    def writable(self) -> list[str]:
        if self.reply_file:
            return [self.reply_file, *self.writes]
        return self.writes

    @property
    def checked_file(self) -> str | None:
        """The file of a check that names none."""
        if self.reply_file:
            return self.reply_file
        if len(self.writes) == 1 and not paths.is_glob(self.writes[0]):
            return self.writes[0]
        return None

    @property
    def numbered(self) -> dict[str, Criterion]:
        return {f"c{number}": criterion for number, criterion in enumerate(self.criteria, 1)}

    @property
    def judged(self) -> list[Criterion]:
        """The criteria that only a verifier can rule on."""
        return [criterion for criterion in self.criteria if not criterion.check]

    @property
    def commands(self) -> list[str]:
        return [criterion.command for criterion in self.criteria if criterion.command]

    @property
    def can_wait(self) -> bool:
        """Whether its calls suit batches. A lot with tools of its own takes many turns, and each could take a day."""
        return not (self.writes or self.web or self.tools)

    @property
    def needs_sandbox(self) -> bool:
        """A worker that edits can do without `run`; a script or a `command` check cannot."""
        return bool(self.script or self.commands)

    @property
    def mechanical(self) -> bool:
        """Whether code alone can tell that the lot meets its criteria."""
        return not self.writes and not self.columns and not self.judged


class Limits(UserFileModel):
    turns: Positive = Field(default=100, description="Model calls in one attempt.")
    attempt_seconds: Positive = Field(default=3600, description="Time in model calls and commands in one attempt.")
    command_seconds: Positive = 600
    command_memory_mb: Positive = Field(default=4096, description="For each process of a command.")
    searches: Positive = Field(default=20, description="Web searches in one attempt.")
    call_seconds: Positive = Field(default=1800, description="One model call, from request to last byte.")
    outage_seconds: Positive = Field(
        default=600, description="How long a failing call is tried again before the run stops."
    )


class Task(UserFileModel):
    goal: Sentence
    root: str = Field(default=".", description="What paths are relative to; nothing outside it is read or written.")
    materials: Annotated[list[Material], OneOrMany] = Field(default=[], description="Files, folders, globs or URLs.")
    encoding: Annotated[str, AfterValidator(_encoding)] = Field(
        default="", description="Of the text files that are not Unicode; by default each one's is guessed."
    )
    design: Pattern | None = Field(default=None, description="A design document to build.")
    constraints: Annotated[list[Sentence], OneOrMany] = Field(default=[], description="Given to every model.")
    answers: str = Field(default="", description="Questions about the task, with your answers. Given to every model.")
    assumptions: Annotated[list[Sentence], OneOrMany] = Field(
        default=[], description="What is taken to be so where the task is silent. Given to every model."
    )
    done: Criteria = Field(default=[], description="Criteria for the merged result.")
    protect: Protections = Field(
        default=[], description="Globs that no lot may change. With `existing: GLOB`, new files may be added."
    )
    mount: Annotated[list[Pattern], OneOrMany] = Field(
        default=[], description="Ignored folders, files or globs that commands see. What they write there is dropped."
    )
    setup: Annotated[str, AfterValidator(_shell)] = Field(
        default="", description="A shell command that prepares the environment, and again when a manifest changes."
    )
    env: Variables = Field(default={}, description="Environment variables for `setup` and every command.")
    budget: Annotated[Usd, Field(gt=0)] = Field(default=10, description="USD for the whole run.")
    routing: str = Field(default="", description="A grid file.")
    local_only: bool = Field(
        default=False, description="Refuse any model that is not on this machine or a private network."
    )
    verify: Annotated[Verification, AnyCase] = "always"
    tolerate: Share | None = Field(default=None, description="The share of each table's items that may stay disputed.")
    review: Annotated[Literal["auto", "always", "never"], AnyCase] = "auto"
    on_exhausted: Annotated[Literal["report", "takeover"], AnyCase] = "report"
    limits: Limits = Field(default_factory=Limits)
    lots: Annotated[list[Lot], BeforeValidator(listed)] = Field(
        default=[], description="With lots, no planner is called."
    )

    @property
    def may_run_commands(self) -> bool:
        """A planner may run some, and plan more."""
        if not self.lots or any(criterion.command for criterion in self.done):
            return True
        return any(lot.writes or lot.needs_sandbox for lot in self.lots)

    def forbids(self, path: str, originals: Container[str] = ()) -> bool:
        """Whether no lot may change `path`. `originals` are the paths of the snapshot.

        Case is ignored, as some file systems do.
        """
        guarded = list(self.mount)
        for protected in self.protect:
            if not isinstance(protected, ExistingFiles):
                guarded.append(protected)
            elif path in originals:
                guarded += protected.existing
        if self.design:
            guarded.append(self.design)
        return paths.in_git(path) or paths.matches_any(map(str.lower, guarded), path.lower())

    def lets_write(self, lot: Lot, path: str, originals: Container[str] = ()) -> bool:
        is_its_own = path == lot.reply_file or paths.matches_any(lot.writes, path)
        return is_its_own and not self.forbids(path, originals)

    def verification_of(self, lot: Lot) -> Verification:
        return lot.verify or self.verify

    def needs_verifier(self, lot: Lot) -> bool:
        return not (self.verification_of(lot) == "checks" and lot.mechanical)
