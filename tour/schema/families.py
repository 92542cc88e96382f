"""What a family may say besides `for_each`: how to split its files, the columns of its table, and its tolerance."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, model_validator

from tour.schema.errors import suggest
from tour.schema.fields import AnyCase, OneOrMany, Positive, Sentence, UserFileModel, fault

# The columns that code adds to every table.
ITEM = "item"
OPEN = "open"
# The checks that a table can have, each of which runs on every row.
ROW_CHECKS = ("contains", "lacks", "matches", "min_words", "max_words", "figures_from")

_USUAL_SPLITS = {"rows": {"rows": 25}, "sections": {"words": 2000}}
_SHARE = re.compile(r"(?P<number>\d+(?:[.,]\d+)?|\.\d+)\s*(?P<percent>%?)")
MAX_COLUMNS = 100
MAX_COLUMN_NAME = 80


class Split(UserFileModel):
    rows: Positive | None = Field(default=None, description="The rows that each lot gets.")
    words: Positive | None = Field(default=None, description="The most words in each lot's section.")

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if value.strip().lower() not in _USUAL_SPLITS:
            raise fault(f'"{value}" is not a way to split', "write rows, sections, {rows: 25} or {words: 2000}")
        return _USUAL_SPLITS[value.strip().lower()]

    @model_validator(mode="after")
    def _is_one_way(self) -> Self:
        if (self.rows is None) == (self.words is None):
            raise fault("split takes either `rows` or `words`", "write rows, sections, {rows: 25} or {words: 2000}")
        return self


class Column(UserFileModel):
    ask: Sentence
    type: Annotated[Literal["text", "number", "date"], AnyCase] = "text"
    one_of: Annotated[list[Sentence], OneOrMany] = Field(default=[], description="The only values allowed.")

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        if value is None or isinstance(value, str):
            return {"ask": value}
        return value

    @classmethod
    def hint_for(cls, key: str) -> str:
        return suggest({"question": "ask", "choices": "one_of", "options": "one_of"}.get(key, key), cls.known_keys())

    @model_validator(mode="after")
    def _has_one_kind_of_value(self) -> Self:
        if self.one_of and self.type != "text":
            raise fault(f"a column has `one_of` or `type: {self.type}`, not both")
        if len({choice.casefold() for choice in self.one_of}) < len(self.one_of):
            raise fault("`one_of` has the same value twice")
        return self


def headings_of(column: str) -> tuple[str, str, str]:
    """Those of a column's value, quote and place."""
    return column, f"{column}_quote", f"{column}_place"


def _with_distinct_headings(columns: dict[str, Column]) -> dict[str, Column]:
    if len(columns) > MAX_COLUMNS:
        raise fault(f"a table passes the limit of {MAX_COLUMNS} columns", "make two tables")
    owners = {ITEM: "a column that tour adds", OPEN: "a column that tour adds"}
    for name in columns:
        if name != " ".join(name.split()) or not 0 < len(name) <= MAX_COLUMN_NAME or not name.isprintable():
            raise fault(f"{name[:40]!r} cannot name a column", f"use one line of up to {MAX_COLUMN_NAME} characters")
        for heading in headings_of(name):
            if heading.casefold() in owners:
                raise fault(f'the heading "{heading}" is taken, by {owners[heading.casefold()]}', f'rename "{name}"')
            owners[heading.casefold()] = f'the column "{name}"'
    return columns


def _share(value: Any) -> Any:
    """Read `2%`, `2,5 %` or `0.02`. A bare 2 or 1 could be a count of items, so it is refused."""
    match = _SHARE.fullmatch(str(value).strip())
    if match:
        number = float(match["number"].replace(",", "."))
        if match["percent"] and number <= 100:
            return number / 100
        if number < 1:
            return number
    raise fault(f'"{value}" is not a share of the items', "write it like 2%")


SplitField = Annotated[
    Split, BeforeValidator(lambda value: value, json_schema_input_type=Literal["rows", "sections"] | Split)
]
ColumnField = Annotated[Column, BeforeValidator(lambda value: value, json_schema_input_type=str | Column)]
Columns = Annotated[dict[str, ColumnField], AfterValidator(_with_distinct_headings)]
Share = Annotated[
    float,
    BeforeValidator(_share, json_schema_input_type=str | float),
    PlainSerializer(lambda share: f"{share * 100:.6f}".rstrip("0").rstrip(".") + "%"),
]
