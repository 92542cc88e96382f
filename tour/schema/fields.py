"""Base classes and field types that read values as people type them."""

import difflib
import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from tour.schema import paths
from tour.schema.errors import suggest

# Words that people bring from other tools, and the key that each of them means here.
_SYNONYMS = {
    **dict.fromkeys(["depends_on", "depends", "dependencies", "after", "requires"], "needs"),
    **dict.fromkeys(["inputs", "files", "sources"], "materials"),
    **dict.fromkeys(["tasks", "steps", "jobs"], "lots"),
    **dict.fromkeys(["checks", "tests", "done"], "criteria"),
}
_MIN_LIKENESS_TO_SYNONYM = 0.8

_CURRENCY_OR_SPACING = re.compile(r"us\$|usd|\$|[\s_]", re.IGNORECASE)
_AMBIGUOUS_COMMA = re.compile(r"[1-9]\d{0,2},\d{3}")  # 1,000 is a thousand in English and one in French
_DECIMAL_NUMBER = re.compile(r"-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_GROUPED_THOUSANDS = re.compile(r"\d{1,3}([,.'\s]\d{3})+")


class Data(BaseModel):
    """An immutable model. Its validator is built on first use, which keeps imports quick."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class UserFileModel(Data):
    """What a user writes in a file: an empty key is left out, and an unknown one is an error."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _read(cls, value: Any) -> Any:
        mapping = cls.from_shorthand(value)
        if not isinstance(mapping, dict):
            return mapping
        known_keys = cls.known_keys()
        fields: dict[str, Any] = {}
        for key, field_value in mapping.items():
            if key not in known_keys:
                # Pydantic's error for an unknown key quotes its value, so the hint travels in place of the value.
                fields[key] = cls.hint_for(key)
            elif field_value is not None:
                fields[key] = field_value
        return fields

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        """A subclass overrides this to expand a short form into keys and values."""
        return value

    @classmethod
    def known_keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.__pydantic_fields__.items()]

    @classmethod
    def hint_for(cls, key: str) -> str:
        """What to tell a user who wrote this unknown key."""
        known_keys = cls.known_keys()
        synonyms = difflib.get_close_matches(key.lower(), _SYNONYMS, n=1, cutoff=_MIN_LIKENESS_TO_SYNONYM)
        if synonyms:
            intended_key = _SYNONYMS[synonyms[0]]
            if intended_key in known_keys:
                return suggest(intended_key, known_keys)
        return suggest(key, known_keys)

    def written(self) -> dict[str, Any]:
        """The keys and values as a user would write them, without the defaults."""
        return self.model_dump(by_alias=True, exclude_defaults=True)


def fault(message: str, hint: str = "") -> PydanticCustomError:
    """The error for a validator to raise when the user should see exactly these words."""
    return PydanticCustomError("fault", "{message}", {"hint": hint, "message": message})


def listed(value: Any) -> Any:
    """One value stands for a list of one, and the empty entries of a list are dropped."""
    if not isinstance(value, list | tuple):
        return [value]
    return [entry for entry in value if entry is not None]


def sentence(value: Any) -> Any:
    """YAML reads `Tone: formal` as a mapping; where a sentence is expected, it is one."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, dict) and len(value) == 1:
        [(before_colon, after_colon)] = value.items()
        if after_colon is None:
            after_colon = ""
        if isinstance(after_colon, str):
            return f"{before_colon}: {after_colon.strip()}".strip()
    if isinstance(value, dict | list):
        raise fault("expected a sentence", "quote this sentence: YAML reads colons and brackets as structure")
    return value


def amount(value: Any) -> Any:
    """Read US dollars, written as `$2.50`, `2,50`, `3 USD` or `1.234,50`."""
    if not isinstance(value, str):
        return value
    number = _CURRENCY_OR_SPACING.sub("", value)
    if _AMBIGUOUS_COMMA.fullmatch(number):
        as_thousands = number.replace(",", "")
        as_decimal = number.replace(",", ".")
        raise fault(f'"{value}" could mean two amounts', f"write {as_thousands} or {as_decimal}")
    number = _with_decimal_point(number)
    if not _DECIMAL_NUMBER.fullmatch(number):
        raise fault(f'"{value}" is not an amount of US dollars', "write it like 2.50")
    return float(number)


def _with_decimal_point(number: str) -> str:
    """Drop the separators of thousands, and turn a decimal comma into a point."""
    has_decimal_comma = number.count(",") == 1 and number.rfind(",") > number.rfind(".")
    if has_decimal_comma:
        return number.replace(".", "").replace(",", ".")
    return number.replace(",", "")


def _ungrouped(value: Any) -> Any:
    """Read `200,000` and `200 000` as 200000."""
    if isinstance(value, str) and _GROUPED_THOUSANDS.fullmatch(value):
        return re.sub(r"\D", "", value)
    return value


def _lower_case(value: Any) -> Any:
    if isinstance(value, str):
        return value.strip().lower()
    return value


def _url_or_path(value: str) -> str:
    if paths.is_url(value):
        return value
    return paths.inside(value)


AnyCase = BeforeValidator(_lower_case)
OneOrMany = BeforeValidator(listed, json_schema_input_type=str | list[str])

Sentence = Annotated[str, Field(min_length=1), BeforeValidator(sentence)]
Pattern = Annotated[str, Field(min_length=1), AfterValidator(paths.inside)]  # a path or a glob in the root
Material = Annotated[str, Field(min_length=1), AfterValidator(_url_or_path)]  # a pattern or a URL
Usd = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(amount, json_schema_input_type=float | str)]
Count = Annotated[int, Field(ge=0), BeforeValidator(_ungrouped)]
Positive = Annotated[int, Field(gt=0), BeforeValidator(_ungrouped)]
