"""Parses YAML with every scalar as text and the place of every value kept.

`yaml.safe_load` would read `no` as false and `1.10` as 1.1, and would accept a repeated key. This builds the data
from PyYAML's events instead, which also bounds its depth and the expansion of aliases as it goes.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from tour.schema.errors import InputError, Problem
from tour.schema.yaml_errors import control_character_error, syntax_error

_Location = tuple[str | int, ...]

MAX_VALUES = 1_000_000
MAX_DEPTH = 40
_CHARACTERS_PER_VALUE = 50  # a long text counts as several values

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # PyYAML may be built without its C part
_HARMLESS_TAGS = (None, "!", "tag:yaml.org,2002:str")
_NULL_WORDS = ("~", "null", "Null", "NULL")
# Under these keys, even "null" is meant as text.
_TEXT_KEYS = {"id", "goal", "mission", "text", "contains", "lacks", "matches"}

_NUMBER_AS_COMMENT = re.compile(r" #\d")  # as in "Fix bug #12 first"
_MAX_QUOTED_CHARACTERS = 60


class _Anchored(NamedTuple):
    value: Any
    size: int  # how many values an alias of it adds


class YamlParser:
    """Parses one text, once. After `parse`, `places` holds the "file:line:column" of each value."""

    def __init__(self, text: str, name: str) -> None:
        self.places: dict[_Location, str] = {}
        self._text = text
        self._name = name
        self._lines = text.split("\n")
        self._events: Iterator[Any] = yaml.parse(text, _LOADER)
        self._anchors: dict[str, _Anchored] = {}
        self._size = 0  # the values so far, with aliases expanded
        self._problems: list[Problem] = []  # those after which parsing can go on

    def parse(self) -> Any:
        """The data, or None if the text holds none. Raises InputError."""
        try:
            data = self._only_document()
        except yaml.MarkedYAMLError as error:
            raise syntax_error(error, self._text, self._name) from None
        except yaml.reader.ReaderError:
            raise control_character_error(self._text, self._name) from None
        if self._problems:
            raise InputError.of(self._problems)
        return data

    def _only_document(self) -> Any:
        """Empty documents do not count, so that a stray `---` does no harm."""
        data = None
        for event in self._events:
            if not isinstance(event, yaml.DocumentStartEvent):
                continue
            document = self._value(next(self._events), ())
            if document is None:
                continue
            if data is not None:
                raise InputError("the file holds a second document", 'remove the "---"', self._place(event))
            data = document
        return data

    def _value(self, event: Any, location: _Location) -> Any:
        """The value that starts with `event`."""
        self.places.setdefault(location, self._place(event))
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, location)

        size_before = self._size
        self._count(_own_size(event), event, location)
        if event.tag not in _HARMLESS_TAGS:
            raise InputError(f'YAML reads "{event.tag}" as a tag', "quote this text", self._place(event))

        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event, location)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._sequence(location)
        else:
            value = self._mapping(location)

        if event.anchor:
            self._anchors[event.anchor] = _Anchored(value, self._size - size_before)
        return value

    def _alias(self, event: Any, location: _Location) -> Any:
        anchored = self._anchors.get(event.anchor)
        if anchored is None:
            raise InputError(f'unknown alias "*{event.anchor}"', "quote this text", self._place(event))
        self._count(anchored.size, event, location)
        return anchored.value

    def _scalar(self, event: Any, location: _Location) -> str | None:
        text: str = event.value
        if event.style:  # it is quoted, or a block
            return text
        if " " in text:
            self._check_for_dropped_words(event)
        if _means_nothing(text, location):
            return None
        return text

    def _check_for_dropped_words(self, event: Any) -> None:
        """A sentence that goes on with " #12" was not meant to end in a comment."""
        end = event.end_mark
        if end.line >= len(self._lines):
            return
        rest_of_line = self._lines[end.line][end.column : end.column + _MAX_QUOTED_CHARACTERS]
        if _NUMBER_AS_COMMENT.match(rest_of_line):
            message = f'YAML would drop "{rest_of_line.strip()}" as a comment'
            self._problems.append(Problem(message, "quote this sentence", self._place(event)))

    def _sequence(self, location: _Location) -> list[Any]:
        """Empty entries are left out."""
        entries: list[Any] = []
        for event in self._events:
            if isinstance(event, yaml.SequenceEndEvent):
                break
            entry = self._value(event, (*location, len(entries)))
            if entry is not None:
                entries.append(entry)
        return entries

    def _mapping(self, location: _Location) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for event in self._events:
            if isinstance(event, yaml.MappingEndEvent):
                break
            if not isinstance(event, yaml.ScalarEvent):
                raise InputError("a key must be plain text", "quote this sentence", self._place(event))
            key = event.value
            key_location = (*location, key)
            if key in mapping:
                hint = f"it is already set at {self.places[key_location]}"
                self._problems.append(Problem(f'repeated key "{key}"', hint, self._place(event)))
            self.places[key_location] = self._place(event)
            mapping[key] = self._value(next(self._events), key_location)
        return self._merge_bases(mapping, location)

    def _merge_bases(self, mapping: dict[str, Any], location: _Location) -> dict[str, Any]:
        """Take in the mappings that `<<` names. The mapping's own keys win, then those of an earlier base."""
        bases = mapping.pop("<<", [])
        if not isinstance(bases, list):
            bases = [bases]
        for base in bases:
            if not isinstance(base, dict):
                raise InputError('"<<" takes an alias of a mapping', where=self.places[(*location, "<<")])
            mapping = base | mapping
        return mapping

    def _count(self, size: int, event: Any, location: _Location) -> None:
        """Add to the number of values, and stop at the limits."""
        self._size += size
        if self._size > MAX_VALUES or len(location) > MAX_DEPTH:
            message = f"the file passes the limit of {MAX_VALUES:,} values (aliases expanded) or {MAX_DEPTH} levels"
            raise InputError(message, where=self._place(event))

    def _place(self, event: Any) -> str:
        start = event.start_mark
        return f"{self._name}:{start.line + 1}:{start.column + 1}"


def _own_size(event: Any) -> int:
    """How many values a node counts for, apart from those that it holds."""
    if isinstance(event, yaml.ScalarEvent):
        return 1 + len(event.value) // _CHARACTERS_PER_VALUE
    return 1


def _means_nothing(text: str, location: _Location) -> bool:
    """Whether a scalar without quotes stands for no value. In a list, "null" is a word like any other."""
    if not text:
        return True
    if text not in _NULL_WORDS:
        return False
    key = location[-1] if location else ""
    return isinstance(key, str) and key not in _TEXT_KEYS
