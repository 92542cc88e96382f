"""The task file: a goal, its lots and their criteria."""

import difflib
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from tour.schema import paths
from tour.schema.fields import (
    AnyCase,
    Count,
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

DONE, REPAIR = "done", "repair"
CHECKS = (
    *("exists", "contains", "lacks", "matches", "min_words", "max_words", "parses", "schema"),
    *("figures_from", "links", "command", "cites", "quotes"),
)
Text = Annotated[str, Field(min_length=1)]


class Criterion(UserFileModel):
    """A sentence for the verifier to judge, or one mechanical check for code to run."""

    model_config = ConfigDict(serialize_by_alias=True)

    text: Sentence | None = None
    file: Pattern | None = None
    exists: Pattern | None = None
    contains: Text | None = None
    lacks: Text | None = None
    matches: Text | None = None
    min_words: Count | None = None
    max_words: Count | None = None
    parses: Annotated[Literal["json", "yaml", "csv", "toml"], AnyCase] | None = None
    schema_: Pattern | None = Field(default=None, alias="schema")
    figures_from: Annotated[list[Material], OneOrMany, Field(min_length=1)] | None = None
    links: bool | None = None
    command: Text | None = None
    cites: bool | None = None
    quotes: bool | None = None

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        if isinstance(value, dict) and len(value) == 1:
            key = str(next(iter(value)))
            mistyped = difflib.get_close_matches(key.lower(), cls.known_keys(), n=1, cutoff=0.8)
            if not mistyped and (" " in key or key[:1].isupper()):
                value = sentence(value)
        return {"text": value} if isinstance(value, str) else value

    @classmethod
    def hint_for(cls, key: str) -> str:
        return super().hint_for(key) + " (if it is a sentence, quote this sentence)"

    @field_validator("matches")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        import regex

        try:
            regex.compile(pattern)
        except (regex.error, RecursionError, OverflowError) as error:
            raise fault(f'"{pattern}" is not a valid regular expression: {error}') from None
        return pattern

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        given = self._checks()
        if len(given) > 1:
            raise fault(f"a criterion has one check, not {' and '.join(given)}", "make a criterion of each")
        if not given and not self.text:
            raise fault("a criterion needs a sentence or a check", f"the checks are {', '.join(CHECKS)}")
        if self.value is False:
            raise fault(f'"{self.check}: false" checks nothing', "write true, or remove the criterion")
        return self

    def _checks(self) -> list[str]:
        return [
            name for field, value in vars(self).items() if value is not None and (name := field.rstrip("_")) in CHECKS
        ]

    @property
    def check(self) -> str:
        """The name of the mechanical check; empty for a judged criterion."""
        return next(iter(self._checks()), "")

    @property
    def value(self) -> Any:
        return self.schema_ or getattr(self, self.check, None)

    @property
    def sources(self) -> list[str]:
        """What the check reads from the lot's inputs."""
        return [self.schema_] if self.schema_ else self.figures_from or []

    @property
    def named_file(self) -> str | None:
        return self.file or self.exists

    @property
    def takes_file(self) -> bool:
        return self.check not in ("", "exists", "command")

    def __str__(self) -> str:
        value = ", ".join(self.value) if isinstance(self.value, list) else "true" if self.value is True else self.value
        rule = ", ".join(filter(None, [self.check and f"{self.check}: {value}", self.file and f"file: {self.file}"]))
        return f"{self.text} ({rule})" if self.text and rule else self.text or rule


def _lot_id(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,120}", text):
        raise fault(f'"{text}" is not a valid id', "use up to 120 ASCII letters, digits, - and _")
    return text


def _file(path: str) -> str:
    if path.endswith("/") or path == "." or "*" in path:
        raise fault(f'"{path}" is not the name of one file', "use `writes` for a folder or a glob")
    return path


LotId = Annotated[str, AfterValidator(_lot_id)]
Criteria = Annotated[
    list[Criterion], BeforeValidator(listed, json_schema_input_type=str | Criterion | list[str | Criterion])
]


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
    writes: Annotated[list[Pattern], OneOrMany] = Field(default=[], description="Globs that it may change with tools.")
    for_each: Pattern | None = Field(
        default=None, description="One lot per matching file, with $file and $stem replaced."
    )
    script: str = Field(default="", description="A shell command that does the lot, with no worker.")
    allow_missing: bool = Field(default=False, description="Start with those needs that were verified.")
    web: bool = Field(default=False, description="Give the worker fetch_url and web search; needs --network.")
    tools: Annotated[list[str], OneOrMany] = Field(default=[], description="MCP tools, as server or server.tool.")
    criteria: Annotated[Criteria, Field(min_length=1)]

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: given for key, given in value.items() if given != "" or key not in ("output", "for_each")}
        return value

    @property
    def reply_file(self) -> str | None:
        return self.output or (None if self.writes else f"{self.id}.md")

    @property
    def writable(self) -> list[str]:
        return [*filter(None, [self.reply_file]), *self.writes]

    @property
    def checked_file(self) -> str | None:
        """The file of a check that names none."""
        only = self.writable[0]
        return self.reply_file or (only if len(self.writes) == 1 and not paths.is_glob(only) else None)

    @property
    def numbered(self) -> dict[str, Criterion]:
        return {f"c{number}": criterion for number, criterion in enumerate(self.criteria, 1)}

    @property
    def commands(self) -> list[str]:
        return [criterion.command for criterion in self.criteria if criterion.command]

    @property
    def needs_sandbox(self) -> bool:
        """A worker that edits can do without `run`; a script or a `command` check cannot."""
        return bool(self.script or self.commands)

    @property
    def mechanical(self) -> bool:
        """Whether code alone can tell that the lot meets its criteria."""
        return not self.writes and all(criterion.check for criterion in self.criteria)


class Limits(UserFileModel):
    turns: Positive = Field(default=100, description="Model calls in one attempt.")
    attempt_seconds: Positive = Field(default=3600, description="Time in model calls and commands in one attempt.")
    command_seconds: Positive = 600
    command_memory_mb: Positive = Field(default=4096, description="For each process of a command.")
    searches: Positive = Field(default=20, description="Web searches in one attempt.")
    call_seconds: Positive = Field(default=1800, description="One model call, from request to last byte.")
    outage_seconds: Positive = Field(
        default=40, description="How long a failing call is tried again before the run stops."
    )


class Task(UserFileModel):
    goal: Sentence
    root: str = Field(default=".", description="What paths are relative to; nothing outside it is read or written.")
    materials: Annotated[list[Material], OneOrMany] = Field(default=[], description="Files, folders, globs or URLs.")
    design: Pattern | None = Field(default=None, description="A design document to build.")
    constraints: Annotated[list[Sentence], OneOrMany] = Field(default=[], description="Given to every model.")
    done: Criteria = Field(default=[], description="Criteria for the merged result.")
    protect: Annotated[list[Pattern], OneOrMany] = Field(default=[], description="Globs that no lot may change.")
    mount: Annotated[list[Pattern], OneOrMany] = Field(
        default=[], description="Ignored folders that commands see read-only."
    )
    budget: Annotated[Usd, Field(gt=0)] = Field(default=10, description="USD for the whole run.")
    routing: str = Field(default="", description="A grid file.")
    local_only: bool = Field(
        default=False, description="Refuse any model that is not on this machine or a private network."
    )
    verify: Annotated[Literal["always", "checks"], AnyCase] = "always"
    review: Annotated[Literal["auto", "always", "never"], AnyCase] = "auto"
    on_exhausted: Annotated[Literal["report", "takeover"], AnyCase] = "report"
    limits: Limits = Field(default_factory=Limits)
    lots: Annotated[list[Lot], BeforeValidator(listed)] = Field(
        default=[], description="With lots, no planner is called."
    )

    def forbids(self, path: str) -> bool:
        """Whether no lot may change `path`. Case is ignored, as some file systems do."""
        guarded = (*self.protect, *self.mount, *filter(None, [self.design]))
        return paths.in_git(path) or paths.matches_any((pattern.lower() for pattern in guarded), path.lower())

    def lets_write(self, lot: Lot, path: str) -> bool:
        return (path == lot.reply_file or paths.matches_any(lot.writes, path)) and not self.forbids(path)

    def needs_verifier(self, lot: Lot) -> bool:
        if lot.id == DONE:
            return not all(criterion.check for criterion in lot.criteria)
        return not (lot.mechanical and self.verify == "checks")
