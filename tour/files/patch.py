"""Changes as a patch in git's format, from which `git apply` makes the very bytes that `tour apply` writes."""

import base64
import difflib
import hashlib
import re
import stat
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from tour.journal.record import Record
from tour.schema.attempt import Changes, Entry
from tour.schema.paths import name_bytes

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")  # for git, a carriage return does not end a line
_PLAIN_NAME = re.compile(r"[\w./+-]+", re.ASCII)
_PRINTABLE_ASCII = range(32, 127)
_NO_BLOB = "0" * 40
# A line of a binary patch starts with a letter that gives its length: A for 1 byte, up to z for 52.
_LENGTH_LETTERS = ascii_uppercase + ascii_lowercase
_BYTES_PER_LINE = len(_LENGTH_LETTERS)


@dataclass(frozen=True)
class _GitFile:
    """One side of a change, as git sees it."""

    exists: bool
    data: bytes = b""
    mode: str = ""

    @property
    def blob_id(self) -> str:
        if not self.exists:
            return _NO_BLOB
        header = b"blob %d\0" % len(self.data)
        return hashlib.sha1(header + self.data, usedforsecurity=False).hexdigest()

    @property
    def is_binary(self) -> bool:
        return b"\0" in self.data


class FilePatch(NamedTuple):
    path: str
    change: str  # "added", "changed" or "deleted"
    is_binary: bool
    content: bytes


def patch(record: Record, before: Changes, after: Changes) -> Iterator[FilePatch]:
    """The patch of each file that differs, in the order of their paths."""
    for path in sorted(after):
        if before.get(path) == after[path]:
            continue
        old = _load(record, before.get(path))
        new = _load(record, after[path])
        if old != new:
            yield FilePatch(path, _change(old, new), old.is_binary or new.is_binary, _file_patch(path, old, new))


def _change(old: _GitFile, new: _GitFile) -> str:
    if not old.exists:
        return "added"
    return "changed" if new.exists else "deleted"


def text_diff(old: str, new: str, context: int = 3) -> str:
    """A diff for people and models to read, without the two lines that name the files."""
    lines = list(difflib.unified_diff(_split_lines(old), _split_lines(new), n=context, lineterm=""))
    return "\n".join(lines[2:])


def _split_lines(text: str) -> list[str]:
    if not text:
        return []
    return text.removesuffix("\n").split("\n")


def _load(record: Record, entry: Entry | None) -> _GitFile:
    if entry is None:
        return _GitFile(exists=False)
    # Of a file's mode, git keeps only whether its owner may run it.
    mode = "100755" if entry.mode & stat.S_IXUSR else "100644"
    return _GitFile(exists=True, data=record.get(entry.hash), mode=mode)


def _file_patch(path: str, old: _GitFile, new: _GitFile) -> bytes:
    old_name = _quoted(f"a/{path}")
    new_name = _quoted(f"b/{path}")
    header = f"diff --git {old_name} {new_name}\n{_mode_lines(old, new)}"
    if old.data == new.data:
        return header.encode()

    header += f"index {old.blob_id}..{new.blob_id}\n"
    if old.is_binary or new.is_binary:
        # The old content follows the new, so that the patch can be reversed.
        body = b"GIT binary patch\n" + _binary_hunk(new.data) + _binary_hunk(old.data)
    else:
        body = _text_hunks(old_name, old, new_name, new)
    return header.encode() + body


def _mode_lines(old: _GitFile, new: _GitFile) -> str:
    if not old.exists:
        return f"new file mode {new.mode}\n"
    if not new.exists:
        return f"deleted file mode {old.mode}\n"
    if old.mode != new.mode:
        return f"old mode {old.mode}\nnew mode {new.mode}\n"
    return ""


def _text_hunks(old_name: str, old: _GitFile, new_name: str, new: _GitFile) -> bytes:
    source = old_name.encode() if old.exists else b"/dev/null"
    target = new_name.encode() if new.exists else b"/dev/null"
    old_lines = _LINE.findall(old.data)
    new_lines = _LINE.findall(new.data)
    lines = []
    for line in difflib.diff_bytes(difflib.unified_diff, old_lines, new_lines, source, target):
        lines.append(line)
        if not line.endswith(b"\n"):
            lines.append(b"\n\\ No newline at end of file\n")
    return b"".join(lines)


def _binary_hunk(data: bytes) -> bytes:
    """The whole content, deflated and written in base 85."""
    deflated = zlib.compress(data)
    lines = [b"literal %d" % len(data)]
    for start in range(0, len(deflated), _BYTES_PER_LINE):
        chunk = deflated[start : start + _BYTES_PER_LINE]
        length_letter = _LENGTH_LETTERS[len(chunk) - 1]
        lines.append(length_letter.encode() + base64.b85encode(chunk, pad=True))
    return b"\n".join(lines) + b"\n\n"


def _quoted(name: str) -> str:
    """An unusual name goes in quotes, with octal escapes as in C."""
    if _PLAIN_NAME.fullmatch(name):
        return name
    escaped = "".join(_escaped(byte) for byte in name_bytes(name))
    return f'"{escaped}"'


def _escaped(byte: int) -> str:
    if byte in _PRINTABLE_ASCII and byte not in b'"\\':
        return chr(byte)
    return f"\\{byte:03o}"
