"""The parts of a Word file, which is a zip archive, and the relations between them."""

import io
import posixpath
import re
import zipfile
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from tour.documents.word.elements import Element

_STRICT_NAMESPACE = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


class Relation(NamedTuple):
    kind: str  # such as "header"
    target: str  # the name of a part, or an address
    is_external: bool


class WordArchive:
    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._names = {name.lower().replace("\\", "/"): name for name in self._zip.namelist()}
        self._relations: dict[str, dict[str, Relation]] = {}
        self.main = self.related("", "officeDocument")

    @property
    def names(self) -> list[str]:
        return list(self._names)

    def read(self, part: str) -> bytes:
        """Empty if the part is missing."""
        name = self._names.get(part.lower()) or self._names.get(unquote(part).lower())
        return self._zip.read(name) if name else b""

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
