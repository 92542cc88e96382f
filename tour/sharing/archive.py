"""The zip file itself. One that is read may be hostile, so it is measured first, and never unpacked to disk."""

import io
import re
import stat
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tour.schema.errors import Failed, InputError
from tour.schema.text import digest, one_line

MANIFEST = "SHA256SUMS"  # as `sha256sum` writes it, so that a receiver without tour can check it too
REPORT_JSON = "report.json"
DELIVERABLES = "deliverables/"

MAX_MEMBERS = 100_000
MAX_BYTES = 500_000_000  # packed or unpacked
MAX_RATIO = 100  # of unpacked to packed bytes,
_FREE_OF_RATIO = 20_000_000  # beyond this many

_SIGNATURE = b"PK"
_ENCRYPTED = 0x1
_DATE = (1980, 1, 1, 0, 0, 0)  # so that the same run always gives the same archive
_LEAVES_ITS_FOLDER = re.compile(r"^[/\\]|^[A-Za-z]:|(^|[/\\])\.\.([/\\]|$)|\0")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError, OSError)


def listed_name(name: str) -> str:
    return name.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r")


def manifest_of(members: dict[str, bytes]) -> bytes:
    lines = []
    for name in sorted(members.keys() - {MANIFEST}):
        flag = "" if listed_name(name) == name else "\\"
        lines.append(f"{flag}{digest(members[name])}  {listed_name(name)}\n")
    return "".join(lines).encode()


def fingerprint_of(members: dict[str, bytes]) -> str:
    """Of the names and the content, so it outlives being packed again."""
    return digest(manifest_of(members))


def pack(members: dict[str, bytes], executables: set[str]) -> bytes:
    """With its manifest. It keeps the limits that `unpack` sets."""
    members = members | {MANIFEST: manifest_of(members)}
    for name in filter(_LEAVES_ITS_FOLDER.search, members):
        raise Failed(f"{name} has a name that is not safe in a zip file")
    packed = _zipped(members, executables, zipfile.ZIP_DEFLATED)
    size = sum(map(len, members.values()))
    if _is_bomb(size, len(packed)):
        packed = _zipped(members, executables, zipfile.ZIP_STORED)
    if max(size, len(packed)) > MAX_BYTES or len(members) > MAX_MEMBERS:
        raise Failed(f"the result passes the limit of {MAX_BYTES // 10**6} MB or {MAX_MEMBERS:,} files for an archive")
    return packed


def _zipped(members: dict[str, bytes], executables: set[str], compression: int) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            member = zipfile.ZipInfo(name, _DATE)
            mode = 0o755 if name in executables else 0o644
            member.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(member, content, compression)
    return buffer.getvalue()


def _is_bomb(unpacked: int, packed: int) -> bool:
    return unpacked > _FREE_OF_RATIO + MAX_RATIO * packed


class UnsafeArchive(Exception):
    """Its message says why the archive cannot be read, or should not be unpacked."""


def unpack(file: Path) -> dict[str, bytes]:
    """Into memory. Raises InputError for a file that is no zip at all, and else UnsafeArchive."""
    if not file.is_file():
        raise InputError(f"{file} is not a file")
    with file.open("rb") as stream:
        if stream.read(len(_SIGNATURE)) != _SIGNATURE and not zipfile.is_zipfile(stream):
            raise InputError(f"{file} is not a zip file", "give a run, or an archive that `tour share` made")
        size = file.stat().st_size
        if size > MAX_BYTES:
            raise UnsafeArchive(f"the archive is larger than the limit of {MAX_BYTES // 10**6} MB")
        try:
            with zipfile.ZipFile(stream) as archive:
                for danger in _dangers(archive, size):
                    raise UnsafeArchive(danger)
                return {member.filename: _read(archive, member) for member in archive.infolist() if _is_file(member)}
        except _DAMAGE as error:
            raise UnsafeArchive(f"the archive is damaged: {one_line(str(error))}") from None


def _is_file(member: zipfile.ZipInfo) -> bool:
    """A program that packs the files again adds empty entries for their folders."""
    return not member.filename.endswith("/") or member.file_size > 0


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)  # with no number, a member that lies about its size is inflated whole


def _dangers(archive: zipfile.ZipFile, size: int) -> Iterator[str]:
    members = archive.infolist()
    if len(members) > MAX_MEMBERS:
        yield f"the archive has more than the limit of {MAX_MEMBERS:,} files"
    unpacked = sum(member.file_size for member in members)
    if unpacked > MAX_BYTES or _is_bomb(unpacked, size):
        yield f"the archive would unpack from {size:,} to {unpacked:,} bytes, which passes the limit"
    if archive.comment or min((member.header_offset for member in members), default=0) != 0:
        yield "the archive has data outside its files"

    uses = Counter(member.filename for member in members)
    for member in members:
        name = one_line(member.orig_filename)
        if _LEAVES_ITS_FOLDER.search(member.orig_filename) or member.orig_filename != member.filename:
            yield f"{name} could be unpacked outside the archive's folder"
        if uses[member.filename] > 1:
            yield f"{name} is in the archive {uses[member.filename]} times"
        if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
            yield f"{name} is a link or a device, and not a file"
        if member.flag_bits & _ENCRYPTED or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            yield f"{name} is encrypted, or packed in a way that tour does not use"
