"""A criterion: a sentence for the verifier to judge, or one mechanical check for code to run."""

import difflib
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from tour.schema.fields import (
    AnyCase,
    Count,
    Material,
    OneOrMany,
    Pattern,
    Sentence,
    UserFileModel,
    fault,
    listed,
    sentence,
)

Text = Annotated[str, Field(min_length=1)]


class Criterion(UserFileModel):
    """A sentence for the verifier to judge, or one mechanical check for code to run."""

    model_config = ConfigDict(serialize_by_alias=True)

    text: Sentence | None = None
    file: Pattern | None = None
    fails_before: bool = Field(default=False, description="The command must fail on the old code with the new tests.")
    junit: Pattern | None = Field(default=None, description="The command's JUnit report, to compare test by test.")
    may_be_empty: bool = Field(default=False, description="`quotes` passes on a file that holds no quote.")

    # Every field from here on is a check.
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
        if isinstance(value, dict) and len(value) == 1 and cls._opens_a_sentence(str(next(iter(value)))):
            value = sentence(value)
        if isinstance(value, str):
            return {"text": value}
        return value

    @classmethod
    def _opens_a_sentence(cls, key: str) -> bool:
        """YAML reads `Tone: formal` as a key and its value."""
        if " " not in key and not key[:1].isupper():
            return False
        is_mistyped_key = difflib.get_close_matches(key.lower(), cls.known_keys(), n=1, cutoff=0.8)
        return not is_mistyped_key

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
        checks = self._checks()
        if len(checks) > 1:
            raise fault(f"a criterion has one check, not {' and '.join(checks)}", "make a criterion of each")
        for option in self._options():
            if _CHECK_OF_OPTION[option] not in checks:
                raise fault(f"`{option}` goes with a `{_CHECK_OF_OPTION[option]}`", "put both in one criterion")
        if self.junit and (self.junit == "." or self.junit.endswith(("/", "/**")) or self.junit == "**"):
            raise fault(f'`junit` takes a file or a glob, not the folder "{self.junit}"', "write it like reports/*.xml")
        if not checks and not self.text:
            raise fault("a criterion needs a sentence or a check", f"the checks are {', '.join(CHECKS)}")
        if self.value is False:
            raise fault(f'"{self.check}: false" checks nothing', "write true, or remove the criterion")
        return self

    def _options(self) -> list[str]:
        return [name for name in _CHECK_OF_OPTION if getattr(self, name)]

    def _checks(self) -> list[str]:
        values = vars(self)
        return [name for name, field in _FIELD_OF_CHECK.items() if values[field] is not None]

    @property
    def check(self) -> str:
        """The name of the mechanical check; empty for a judged criterion."""
        return next(iter(self._checks()), "")

    @property
    def value(self) -> Any:
        if not self.check:
            return None
        return getattr(self, _FIELD_OF_CHECK[self.check])

    @property
    def sources(self) -> list[str]:
        """The files that the check names, and reads from the lot's inputs."""
        if self.schema_:
            return [self.schema_]
        return self.figures_from or []

    @property
    def negated_command(self) -> str:
        """The `X` of a command `! X`. Empty for any other criterion."""
        match (self.command or "").split(maxsplit=1):
            case ["!", command]:
                return command.strip()
        return ""

    @property
    def named_file(self) -> str | None:
        return self.file or self.exists

    @property
    def takes_file(self) -> bool:
        return self.check not in ("", "exists", "command")

    def __str__(self) -> str:
        parts = []
        if self.check:
            parts.append(f"{self.check}: {_as_written(self.value)}")
        for option in self._options():
            parts.append(f"{option}: {_as_written(getattr(self, option))}")
        if self.file:
            parts.append(f"file: {self.file}")
        rule = ", ".join(parts)
        if self.text and rule:
            return f"{self.text} ({rule})"
        return self.text or rule


def _as_written(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    if value is True:
        return "true"
    return str(value)


_CHECK_OF_OPTION = {"fails_before": "command", "junit": "command", "may_be_empty": "quotes"}
_NOT_CHECKS = ("text", "file", *_CHECK_OF_OPTION)
_FIELD_OF_CHECK = {
    field.alias or name: name for name, field in Criterion.model_fields.items() if name not in _NOT_CHECKS
}
CHECKS = tuple(_FIELD_OF_CHECK)
Criteria = Annotated[
    list[Criterion], BeforeValidator(listed, json_schema_input_type=str | Criterion | list[str | Criterion])
]
