"""The Word file that is being written. It starts as the `like` file with nothing of its content, or as a blank one."""

import io
import re
import zipfile
from collections.abc import Mapping
from copy import deepcopy
from importlib.resources import files

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import XmlPart
from docx.oxml.parser import parse_xml

from tour.documents.limits import TooLarge, check_unpacked_size
from tour.documents.word.archive import with_usual_namespaces
from tour.documents.word.elements import Element, R, W, descendant, tag_of, whole_number
from tour.documents.writing.errors import CannotWrite
from tour.documents.writing.replies import MADE_FROM_A_REPLY
from tour.documents.writing.word.nodes import add, new
from tour.schema.text import one_line

_RELATIONS = RELATIONSHIP_TYPE.STYLES.rpartition("/")[0]
_PART_OF_THE_LOOK = {"styles", "numbering", "settings", "theme", "fontTable"}
_SETTINGS_OF_THE_LOOK = {
    *("embedTrueTypeFonts", "mirrorMargins", "gutterAtTop", "defaultTabStop", "autoHyphenation", "hyphenationZone"),
    *("evenAndOddHeaders", "characterSpacingControl", "compat", "mathPr", "themeFontLang", "clrSchemeMapping"),
    *("displayBackgroundShape", "decimalSymbol", "listSeparator"),
}
_MAIN_PART_TYPE = re.compile(rb"application/vnd\.[\w.-]*(?:document|template|Template|macroEnabled)\.main\+xml")
_MARGIN_REFERENCES = (W + "headerReference", W + "footerReference")
_USUAL_TEXT_WIDTH = 9026  # twentieths of a point, on A4
_FIXED_TIME = (1980, 1, 1, 0, 0, 0)


class WordPackage:
    def __init__(self, like: bytes | None) -> None:
        """Raises CannotWrite."""
        self.main = _opened(like) if like else _blank()
        self.body = self.main.element.body
        self.section = _main_section(self.body)
        self.old_body = new("body")  # what the `like` file held, which shows the styles that it uses
        self.old_body.extend(list(self.body))
        self._drop_content()

    @property
    def text_width(self) -> int:
        """In twentieths of a point."""
        size = descendant(self.section, "pgSz")
        margins = descendant(self.section, "pgMar")
        if size is None or margins is None or None in (size.w, margins.left, margins.right):
            return _USUAL_TEXT_WIDTH
        columns = descendant(self.section, "cols")
        count = 1 if columns is None else whole_number(columns.get(W + "num"), 1)
        return max(int(size.w.twips - margins.left.twips - margins.right.twips) // max(count, 1), 1)

    def part_of_kind(self, kind: str) -> XmlPart:
        """The one part of a kind such as "numbering" or "footnotes". It is made if the file has none."""
        for relation in self.main.rels.values():
            if relation.reltype == f"{_RELATIONS}/{kind}":
                part: XmlPart = relation.target_part
                return part
        return self._new_part(kind, kind, PackURI(f"/word/{kind}.xml"))

    def new_margin(self, kind: str) -> XmlPart:
        """A header or a footer for every page."""
        root = {"header": "hdr", "footer": "ftr"}[kind]
        part = self._new_part(kind, root, self.main.package.next_partname(f"/word/{kind}%d.xml"))
        for old in self.section.findall(f"{W}{kind}Reference[@{W}type='default']"):
            self.section.remove(old)
            self.main.rels.pop(old.get(R + "id"), None)
        reference = add(self.section, f"{kind}Reference", type="default")
        reference.set(R + "id", self.main.relate_to(part, f"{_RELATIONS}/{kind}"))
        self.section.insert(0, reference)
        return part

    def has_margin(self, kind: str) -> bool:
        for reference in self.section.iterchildren(f"{W}{kind}Reference"):
            margin = self.main.related_parts[reference.get(R + "id")].element
            if next(margin.iter(W + "t", W + "drawing", W + "pict"), None) is not None:
                return True
        return False

    def saved(self) -> bytes:
        self.body.append(self.section)
        file = io.BytesIO()
        self.main.package.save(file)
        with zipfile.ZipFile(file) as archive:
            return _zipped({name: archive.read(name) for name in archive.namelist()})

    def _new_part(self, kind: str, root: str, name: PackURI) -> XmlPart:
        media_type = CONTENT_TYPE.WML_STYLES.replace("styles", kind)
        element = parse_xml(f'<w:{root} xmlns:w="{W[1:-1]}" xmlns:r="{R[1:-1]}"/>')
        part = XmlPart(name, media_type, element, self.main.package)
        self.main.relate_to(part, f"{_RELATIONS}/{kind}")
        return part

    def _drop_content(self) -> None:
        """Its comments, notes, pictures, macros and properties must not travel on in the new file."""
        used = {element.get(R + "id") for element in self.main.element.iter()}
        used |= {element.get(R + "id") for element in self.section.iter()}
        for id, relation in list(self.main.rels.items()):
            if id not in used and relation.reltype.rpartition("/")[2] not in _PART_OF_THE_LOOK:
                del self.main.rels[id]
        for id, relation in list(self.main.package.rels.items()):
            if relation.reltype != RELATIONSHIP_TYPE.OFFICE_DOCUMENT:
                del self.main.package.rels[id]
        settings = self.part_of_kind("settings")
        settings.rels.clear()
        for setting in list(settings.element):
            if tag_of(setting) not in _SETTINGS_OF_THE_LOOK:
                settings.element.remove(setting)


def blank_part(name: str) -> bytes:
    return files(__package__).joinpath("blank", name).read_bytes()


def _blank() -> XmlPart:
    parts = {"[Content_Types].xml": blank_part("types.xml"), "_rels/.rels": blank_part("package.rels")}
    parts["word/_rels/document.xml.rels"] = blank_part("document.rels")
    parts |= {f"word/{name}": blank_part(name) for name in ("document.xml", "styles.xml", "settings.xml")}
    return docx.Document(io.BytesIO(_zipped(parts))).part


def _opened(like: bytes) -> XmlPart:
    """A template, a strict file or one with macros becomes an ordinary document."""
    try:
        check_unpacked_size(like)
        with zipfile.ZipFile(io.BytesIO(like)) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        for name in parts:
            if name.endswith((".xml", ".rels")):
                parts[name] = with_usual_namespaces(parts[name])
        types = parts["[Content_Types].xml"]
        parts["[Content_Types].xml"] = _MAIN_PART_TYPE.sub(CONTENT_TYPE.WML_DOCUMENT_MAIN.encode(), types)
        document = docx.Document(io.BytesIO(_zipped(parts)))
        document.element.attrib.pop(W + "conformance", None)
        document.element.body.get_or_add_sectPr()
    except TooLarge as error:
        raise CannotWrite(f"the `like` file {error}") from None
    except Exception as error:  # a parser can fail in any way on a damaged file
        raise CannotWrite(f"the `like` file cannot be opened as a Word file ({one_line(str(error), 80)})") from None
    return document.part


def _main_section(body: Element) -> Element:
    """The settings of the longest section, so not those of a cover or of an annex, with the headers it inherits."""
    margins: dict[tuple[str, str], Element] = {}
    longest = new("sectPr")
    most_blocks = -1
    blocks = 0
    for element in body.iter(W + "p", W + "sectPr"):
        if element.tag == W + "p":
            blocks += 1
        elif tag_of(element.getparent()) != "sectPrChange":
            margins |= {(own.tag, own.get(W + "type")): own for own in element.iterchildren(*_MARGIN_REFERENCES)}
            if blocks > most_blocks:
                most_blocks = blocks
                longest = new("sectPr")
                others = [child for child in element if child.tag not in (*_MARGIN_REFERENCES, W + "sectPrChange")]
                longest.extend(map(deepcopy, [*margins.values(), *others]))
            blocks = 0
    return longest


def _zipped(parts: Mapping[str, bytes]) -> bytes:
    """With no time and no system in it, so that the same parts give the same bytes."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.comment = MADE_FROM_A_REPLY
        for name, data in parts.items():
            member = zipfile.ZipInfo(name, _FIXED_TIME)
            member.create_system = 0
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return file.getvalue()
