"""The checks on data formats: `parses` and `schema`.

A schema is read from the lot's inputs, never from its changes or from the network. A fault in the schema is not the
worker's, so the check then cannot run.
"""

from collections.abc import Iterator
from typing import Any

from tour.checks import formats, markdown
from tour.checks.mechanical.text import timed_search
from tour.checks.subject import CannotRun, Fails, NothingToCheck, Subject
from tour.files.workspace import Workspace
from tour.schema.text import one_line, some
from tour.threads import in_thread

MAX_ERRORS_SHOWN = 5
MAX_CAUSE_CHARACTERS = 120


async def parses(subject: Subject, kind: str) -> str:
    _data_in(subject.text, kind)
    return f"valid {kind.upper()}"


async def schema(subject: Subject, path: str) -> str:
    from referencing.exceptions import Unresolvable

    validator = schema_validator(subject.sources, path)
    data = _data_in(subject.text, formats.kind_of(subject.path))
    try:
        errors = await in_thread(lambda: _errors(validator, data))
    except (Unresolvable, RecursionError, TimeoutError) as error:
        raise CannotRun(f"the schema {path} cannot be applied: {_cause(error)}") from None
    if errors:
        raise Fails(some(errors, MAX_ERRORS_SHOWN))
    return f"fits {path}"


def _data_in(text: str, kind: str) -> Any:
    data = parse_or_fail(text, kind)
    if formats.holds_nothing(text, kind, data):
        raise NothingToCheck(f"it holds no {kind.upper()} data")
    return data


def parse_or_fail(text: str, kind: str) -> Any:
    try:
        return formats.parse(text, kind)
    except ValueError as error:
        raise Fails(f"not valid {kind.upper()}: {error}") from None


def schema_validator(files: Workspace, path: str) -> Any:
    """Raises CannotRun if the schema is missing or not valid."""
    import jsonschema

    try:
        contents = _read_schema(files, path)
        draft = jsonschema.validators.validator_for(contents, jsonschema.Draft202012Validator)
        draft.check_schema(contents)
    except (ValueError, TypeError, jsonschema.SchemaError) as error:
        raise CannotRun(f"{path} is not a valid JSON Schema: {_cause(error)}") from None
    extend: Any = jsonschema.validators.extend  # it has no type annotations
    validator_class = extend(draft, {"pattern": _timed_pattern_keyword})
    return validator_class(contents, registry=_local_registry(files, path))


def _read_schema(files: Workspace, name: str) -> Any:
    path = files.find(name)
    if not path:
        raise CannotRun(f"the schema {name} is not among the lot's inputs")
    return formats.parse(files.document(path).text, formats.kind_of(name))


def _local_registry(files: Workspace, schema_path: str) -> Any:
    """Lets a $ref name another of the inputs, and nothing remote."""
    from referencing import Registry, Resource
    from referencing.jsonschema import DRAFT202012

    def retrieve(reference: str) -> Resource[Any]:
        target = markdown.local_target(reference, schema_path)
        name = target.path if target else reference
        return Resource.from_contents(_read_schema(files, name), DRAFT202012)

    return Registry(retrieve=retrieve)  # type: ignore[call-arg]


def _timed_pattern_keyword(_validator: object, pattern: str, value: object, _schema: object) -> Iterator[Exception]:
    """Takes the place of jsonschema's own `pattern`, which has no time limit."""
    from jsonschema import ValidationError

    if isinstance(value, str) and not timed_search(pattern, value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _errors(validator: Any, data: object) -> list[str]:
    return [f"{error.json_path}: {one_line(error.message)}" for error in validator.iter_errors(data)]


def _cause(error: Exception) -> str:
    return one_line(str(error), MAX_CAUSE_CHARACTERS)
