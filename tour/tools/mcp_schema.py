"""Makes the schema of an MCP tool one that the API takes: a plain object, with no alternatives at its root.

The result allows all that the original does. The server still checks each call against its own.
"""

import json
from typing import Any

from tour.tools.tool import Json

_ALTERNATIVES = ("anyOf", "oneOf")
_COMBINATIONS = ("allOf", *_ALTERNATIVES)
_MAX_DEPTH = 8  # a reference may lead back to itself


def as_plain_object(schema: Json) -> Json:
    if not any(keyword in schema for keyword in (*_COMBINATIONS, "$ref")):
        return schema | {"type": "object"}
    properties, required = _arguments_of(schema, schema, depth=0)
    plain = {keyword: value for keyword, value in schema.items() if keyword not in (*_COMBINATIONS, "$ref")}
    return plain | {"type": "object", "properties": properties, "required": required}


def rule_in_words(schema: Json) -> str:
    """What `as_plain_object` leaves out, for the tool's description."""
    rule = {keyword: schema[keyword] for keyword in _COMBINATIONS if keyword in schema}
    if not rule:
        return ""
    return f"\n\nThe arguments must also fit this schema: {json.dumps(rule, ensure_ascii=False)}"


def _arguments_of(part: Any, root: Json, depth: int) -> tuple[Json, list[str]]:
    """Every argument that some branch names, and those that are required whichever branch is taken."""
    if not isinstance(part, dict) or depth > _MAX_DEPTH:
        return {}, []
    properties = dict(part.get("properties") or {})
    required = list(part.get("required") or [])
    for branch in [*part.get("allOf", []), _referred_to(part, root)]:
        own_properties, own_required = _arguments_of(branch, root, depth + 1)
        properties = own_properties | properties
        required += own_required
    for keyword in _ALTERNATIVES:
        branches = [_arguments_of(branch, root, depth + 1) for branch in part.get(keyword, [])]
        properties = _either([own_properties for own_properties, _ in branches]) | properties
        if branches:
            required += sorted(set.intersection(*(set(own_required) for _, own_required in branches)))
    return properties, list(dict.fromkeys(required))


def _either(branches: list[Json]) -> Json:
    """Below the root, alternatives are allowed."""
    forms: dict[str, list[Any]] = {}
    for properties in branches:
        for name, form in properties.items():
            if form not in forms.setdefault(name, []):
                forms[name].append(form)
    return {name: known[0] if len(known) == 1 else {"anyOf": known} for name, known in forms.items()}


def _referred_to(part: Json, root: Json) -> Any:
    """None unless it refers to a part of the same schema."""
    reference = str(part.get("$ref", ""))
    if not reference.startswith("#/"):
        return None
    target: Any = root
    for name in reference.split("/")[1:]:
        target = target.get(name) if isinstance(target, dict) else None
    return target
