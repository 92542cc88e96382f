"""A JSON array or JSON Lines as a table, with a column for each key. A piece has the form that the file has."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from tour.documents.splitting.errors import CannotSplit
from tour.documents.splitting.json_values import DECODER, RepeatedKey, as_value, compact, storable
from tour.documents.splitting.table import index_name
from tour.schema.rows import SourceRow
from tour.schema.text import one_line

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
MAX_KEYS = 1_000  # every row has a value for every key, so keys that are really data would take quadratic time

_SCALAR_COLUMN = "value"
_SPACE = re.compile(r"[ \t\n]*")
_ARRAY_HINT = 'write an array with an entry for each row, as in [{"id": 1}, {"id": 2}], or one entry on each line'


class _Entry(NamedTuple):
    line: int
    place: str
    content: Any
    json: str


class JsonTable:
    def __init__(self, path: str, text: str, suffix: str) -> None:
        self._path = path
        self._is_array = self._holds_array(text, suffix)
        entries = self._array_entries(text) if self._is_array else self._line_entries(text)
        self._entries = [entry for entry in entries if not _is_blank(entry.content)]
        if not self._entries:
            raise CannotSplit(f"{path}: it has no entries", "add some, or leave the file out of `for_each`")
        self._keys = self._find_keys()
        self.header = tuple(self._column_name(key) for key in self._keys)
        self.notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self._entries)

    def row(self, index: int) -> SourceRow:
        entry = self._entries[index]
        members = _members(entry.content)
        values = tuple(as_value(members.get(key)) for key in self._keys)
        return SourceRow(index + 1, entry.place, values)

    def as_file(self, indexes: range) -> bytes:
        lines = [self._entries[index].json for index in indexes]
        if self._is_array:
            return ("[\n" + ",\n".join(lines) + "\n]\n").encode()
        return ("\n".join(lines) + "\n").encode()

    def _holds_array(self, text: str, suffix: str) -> bool:
        """Each form is often saved under the suffix of the other, so the content decides."""
        first_line, _, rest = text.strip().partition("\n")
        if rest and _is_json(first_line):
            return False
        if first_line.startswith("["):
            return True
        if suffix != ".json":
            return False
        start = _skip_space(text, 0)
        self._decode(text, start, _line_at(text, start))  # text that is no JSON at all gets its own error
        kind = "object" if first_line.startswith("{") else "value"
        raise CannotSplit(f"{self._path}: it holds one JSON {kind}, not an array", _ARRAY_HINT)

    def _line_entries(self, text: str) -> Iterator[_Entry]:
        for line, source in enumerate(text.split("\n"), start=1):
            if not source.strip():
                continue
            content, written, end = self._decode(source, _skip_space(source, 0), line)
            if source[end:].strip():
                raise self._invalid(line, "more follows the entry on its line")
            yield _Entry(line, f"line {line}", content, written)

    def _array_entries(self, text: str) -> Iterator[_Entry]:
        """The entries are decoded one by one, so that a fault in any of them has a line."""
        start = _skip_space(text, text.index("[") + 1)
        line = _line_at(text, start)
        number = 0
        while not text.startswith("]", start):
            content, written, end = self._decode(text, start, line)
            number += 1
            yield _Entry(line, f"entry {number}", content, written)
            following = _skip_space(text, end)
            if text.startswith(",", following):
                following = _skip_space(text, following + 1)
            elif not text.startswith("]", following):
                raise self._invalid(_line_at(text, end), f"a comma or a closing bracket must follow entry {number}")
            line += text.count("\n", start, following)
            start = following
        end = _skip_space(text, start + 1)
        if end < len(text):
            raise self._invalid(_line_at(text, end), "more follows the end of the array")

    def _decode(self, text: str, start: int, line: int) -> tuple[Any, str, int]:
        """The value that starts at this offset, on this line of the file; its compact form; and where it ends."""
        try:
            content, end = DECODER.raw_decode(text, start)
            return content, compact(content), end
        except json.JSONDecodeError as error:
            faulty_line = line + text.count("\n", start, error.pos)
            reason = error.msg.removesuffix(" at")
            raise self._invalid(faulty_line, f"{reason} at column {error.colno}") from None
        except RepeatedKey as error:
            message = f'{self._path}:{line}: duplicate key "{one_line(storable(error.key))}" in this entry'
            raise CannotSplit(message, "give each key once") from None
        except RecursionError:
            raise CannotSplit(f"{self._path}:{line}: this entry is nested too deeply", "flatten it") from None

    def _invalid(self, line: int, reason: str) -> CannotSplit:
        return CannotSplit(f"{self._path}:{line}: this is not valid JSON ({reason})", _ARRAY_HINT)

    def _find_keys(self) -> list[str]:
        """Every key, in the order in which they first appear."""
        first = self._entries[0]
        keys: dict[str, Any] = {}
        for entry in self._entries:
            if isinstance(entry.content, dict) != isinstance(first.content, dict):
                raise CannotSplit(
                    f"{self._path}:{entry.line}: of {first.place} and {entry.place}, only one is an object",
                    "make every entry an object, or none",
                )
            keys.update(_members(entry.content))
            if len(keys) > MAX_KEYS:
                raise CannotSplit(
                    f"{self._path}:{entry.line}: by {entry.place} there are more than {MAX_KEYS:,} different keys",
                    "each key is a column, so give the entries the same keys",
                )
        return list(keys)

    def _column_name(self, key: str) -> str:
        if not key:
            return index_name(self._keys)
        return storable(key)


def _members(content: Any) -> dict[str, Any]:
    if isinstance(content, dict):
        return content
    return {_SCALAR_COLUMN: content}


def _is_blank(content: Any) -> bool:
    return all(member in (None, "") for member in _members(content).values())


def _is_json(text: str) -> bool:
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def _skip_space(text: str, start: int) -> int:
    space = _SPACE.match(text, start)
    assert space is not None  # the pattern matches the empty text
    return space.end()


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
