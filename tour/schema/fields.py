"""Base classes and field types that read values as people type them."""

import difflib
import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from tour.schema import paths
from tour.schema.errors import suggest

_OTHER_WORDS = {
    **dict.fromkeys(["depends_on", "depends", "dependencies", "after", "requires"], "needs"),
    **dict.fromkeys(["inputs", "files", "sources"], "materials"),
    **dict.fromkeys(["tasks", "steps", "jobs"], "lots"),
    **dict.fromkeys(["checks", "tests", "done"], "criteria"),
}


class Data(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class UserFileModel(Data):
    """What a user writes in a file: an empty key is left out, and an unknown one is an error."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _read(cls, value: Any) -> Any:
        value = cls.from_shorthand(value)
        if not isinstance(value, dict):
            return value
        # An unknown key carries its hint as its value, which is where pydantic's error finds it.
        known = cls.known_keys()
        return {
            key: given if key in known else cls.hint_for(key)
            for key, given in value.items()
            if given is not None or key not in known
        }

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        return value

    @classmethod
    def known_keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.__pydantic_fields__.items()]

    @classmethod
    def hint_for(cls, key: str) -> str:
        meant = difflib.get_close_matches(key.lower(), _OTHER_WORDS, n=1, cutoff=0.8)
        return suggest(
            _OTHER_WORDS[meant[0]] if meant and _OTHER_WORDS[meant[0]] in cls.known_keys() else key, cls.known_keys()
        )

    def written(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_defaults=True)


def fault(message: str, hint: str = "") -> PydanticCustomError:
    return PydanticCustomError("fault", "{message}", {"hint": hint, "message": message})


def listed(value: Any) -> Any:
    return [item for item in value if item is not None] if isinstance(value, list | tuple) else [value]


def sentence(value: Any) -> Any:
    """YAML reads `Tone: formal` as a mapping; where a sentence is expected, it is one."""
    if isinstance(value, dict) and len(value) == 1:
        ((key, rest),) = value.items()
        if rest is None or isinstance(rest, str):
            return f"{key}: {sentence(rest) or ''}".strip()
    if isinstance(value, dict | list):
        raise fault("expected a sentence", "quote this sentence: YAML reads colons and brackets as structure")
    return value.strip() if isinstance(value, str) else value


def amount(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    number = re.sub(r"(?i)us\$|usd|\$|[\s_]", "", value)
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", number):
        raise fault(
            f'"{value}" could mean two amounts', f"write {number.replace(',', '')} or {number.replace(',', '.')}"
        )
    decimal_comma = number.count(",") == 1 and number.rfind(",") > number.rfind(".")
    number = number.replace(".", "").replace(",", ".") if decimal_comma else number.replace(",", "")
    if not re.fullmatch(r"-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", number):
        raise fault(f'"{value}" is not an amount of US dollars', "write it like 2.50")
    return float(number)


def _whole(value: Any) -> Any:
    grouped = isinstance(value, str) and re.fullmatch(r"\d{1,3}([,.'\s]\d{3})+", value)
    return re.sub(r"\D", "", value) if grouped else value


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _material(value: str) -> str:
    return value if paths.is_url(value) else paths.inside(value)


AnyCase = BeforeValidator(_lower)
OneOrMany = BeforeValidator(listed, json_schema_input_type=str | list[str])
Sentence = Annotated[str, Field(min_length=1), BeforeValidator(sentence)]
Pattern = Annotated[str, Field(min_length=1), AfterValidator(paths.inside)]
Material = Annotated[str, Field(min_length=1), AfterValidator(_material)]
Usd = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(amount, json_schema_input_type=float | str)]
Count = Annotated[int, Field(ge=0), BeforeValidator(_whole)]
Positive = Annotated[int, Field(gt=0), BeforeValidator(_whole)]
