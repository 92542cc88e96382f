"""The parts of a Word file, which is a zip archive, and the relations between them."""

import io
import posixpath
import re
import struct
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from tour.documents.word.elements import Element

_LOCAL_HEADER = struct.Struct("<26xHH")  # of a member; it ends with the sizes of the two fields that follow it
_STRICT_NAMESPACE = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


class Relation(NamedTuple):
    kind: str  # such as "header"
    target: str  # the name of a part, or an address
    is_external: bool


@dataclass(frozen=True)
class PackedPart:
    """Two are equal if their compressed bytes are, which can be told without unpacking them."""

    compressed: bytes
    unpack: Callable[[], bytes] = field(compare=False)


class WordArchive:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._names = {name.lower().replace("\\", "/"): name for name in self._zip.namelist()}
        self._relations: dict[str, dict[str, Relation]] = {}
        self.main = self.related("", "officeDocument")

    def read(self, part: str) -> bytes:
        """Empty if the part is missing."""
        name = self._name_of(part)
        return self._zip.read(name) if name else b""

    def packed(self, part: str) -> PackedPart:
        name = self._name_of(part)
        if name is None:
            return PackedPart(b"", bytes)
        member = self._zip.getinfo(name)
        name_size, extra_size = _LOCAL_HEADER.unpack_from(self._data, member.header_offset)
        start = member.header_offset + _LOCAL_HEADER.size + name_size + extra_size
        return PackedPart(self._data[start : start + member.compress_size], partial(self._zip.read, name))

    def _name_of(self, part: str) -> str | None:
        return self._names.get(part.lower()) or self._names.get(unquote(part).lower())

    def xml(self, part: str) -> Element | None:
        return parse_part(self.read(part))

    def relations(self, part: str) -> dict[str, Relation]:
        """By their ids."""
        if part not in self._relations:
            folder, name = posixpath.split(part)
            listed = self.xml(posixpath.join(folder, "_rels", f"{name}.rels"))
            entries = [] if listed is None else listed
            self._relations[part] = {entry.get("Id"): _relation(entry, folder) for entry in entries}
        return self._relations[part]

    def related(self, part: str, kind: str) -> str:
        """The name of the first part of this kind, or nothing."""
        for relation in self.relations(part).values():
            if relation.kind == kind:
                return relation.target
        return ""


def parse_part(data: bytes) -> Element | None:
    if not data:
        return None
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(with_usual_namespaces(data), parser)


def with_usual_namespaces(xml: bytes) -> bytes:
    """A file saved as "Strict Open XML" has the same elements under other names."""
    return _STRICT_NAMESPACE.sub(rb"http://schemas.openxmlformats.org/\1/2006/", xml)


def _relation(entry: Element, folder: str) -> Relation:
    kind = entry.get("Type", "").rpartition("/")[2]
    target = entry.get("Target", "")
    if entry.get("TargetMode") == "External":
        return Relation(kind, target, is_external=True)
    return Relation(kind, posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/"), is_external=False)
