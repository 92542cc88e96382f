"""Changes as a patch in git's format."""

import base64
import difflib
import hashlib
import re
import zlib
from collections.abc import Iterator

from tour.journal.record import Record
from tour.schema.attempt import Changes, Entry
from tour.schema.paths import name_bytes

_LINES = re.compile(rb"[^\n]*\n|[^\n]+")
_NO_FILE = "0" * 40


def patch(record: Record, before: Changes, after: Changes) -> Iterator[bytes]:
    for path in sorted(after):
        if (old := before.get(path)) != after[path]:
            yield b"".join(_file_patch(record, path, old, after[path]))


def text_diff(old: str, new: str, context: int = 3) -> str:
    """A diff for people and models to read."""
    lines = difflib.unified_diff(_split(old), _split(new), n=context, lineterm="")
    return "\n".join(list(lines)[2:])


def _split(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _file_patch(record: Record, path: str, old: Entry | None, new: Entry | None) -> Iterator[bytes]:
    was, now = (record.get(entry.hash) if entry else b"" for entry in (old, new))
    old_mode, new_mode = ("100755" if entry and entry.mode & 0o100 else "100644" for entry in (old, new))
    if old and new and (was, old_mode) == (now, new_mode):
        return
    a, b = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    head = [f"diff --git {a} {b}"]
    if not old or not new:
        head.append(f"new file mode {new_mode}" if new else f"deleted file mode {old_mode}")
    elif old_mode != new_mode:
        head += [f"old mode {old_mode}", f"new mode {new_mode}"]
    if was != now:
        head.append(f"index {_blob_id(was) if old else _NO_FILE}..{_blob_id(now) if new else _NO_FILE}")
    yield "".join(f"{line}\n" for line in head).encode()
    if was != now and (b"\0" in was or b"\0" in now):
        yield b"GIT binary patch\n" + _literal(now) + _literal(was)
        return
    source, target = (name.encode() if entry else b"/dev/null" for name, entry in [(a, old), (b, new)])
    for line in difflib.diff_bytes(difflib.unified_diff, _LINES.findall(was), _LINES.findall(now), source, target):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quoted(name: str) -> str:
    if re.fullmatch(r"[\w./+-]+", name, re.ASCII):
        return name
    letters = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in name_bytes(name))
    return f'"{"".join(letters)}"'


def _blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def _literal(data: bytes) -> bytes:
    """Deflated, in lines of at most 52 bytes in base 85, each led by a letter that gives its length."""
    packed = zlib.compress(data)
    chunks = (packed[at : at + 52] for at in range(0, len(packed), 52))
    lines = (bytes([len(c) + (64 if len(c) <= 26 else 70)]) + base64.b85encode(c, pad=True) + b"\n" for c in chunks)
    return b"literal %d\n%s\n" % (len(data), b"".join(lines))
