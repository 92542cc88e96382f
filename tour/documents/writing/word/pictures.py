"""Puts in the pictures that a reply names: those of the lot's Word files, and picture files among its inputs."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.shape import CT_Inline
from docx.shared import Emu, Twips
from lxml import etree
from PIL import Image

from tour.documents.limits import TooLarge, check_unpacked_size
from tour.documents.word.archive import WordArchive
from tour.documents.word.elements import Element, R, whole_number
from tour.documents.word.markup import PICTURE_SCHEME, picture_address
from tour.documents.writing.replies import ReplyToConvert
from tour.documents.writing.word.nodes import add, storable
from tour.documents.writing.word.package import WordPackage

_EMU_PER_PIXEL = 9525  # at 96 pixels to the inch
_TALLEST = Twips(12_000)
_FIRST_ID = 5_000  # above those of any picture in the headers of a `like` file
_FORMATS = {"PNG": "png", "JPEG": "jpeg", "MPO": "jpeg", "GIF": "gif", "BMP": "bmp", "TIFF": "tiff", "WMF": "x-wmf"}
_EMF_START = b"\x01\x00\x00\x00"


class _FoundPicture(NamedTuple):
    data: bytes
    width: int = 0  # in English metric units; 0 if no document gave it a size
    height: int = 0


class WordPictures:
    def __init__(self, reply: ReplyToConvert, package: WordPackage) -> None:
        self._reply = reply
        self._package = package
        self._parts: dict[str, Part] = {}
        self._placed = 0
        self._found: dict[str, _FoundPicture] = {}
        self._unsearched = iter(reply.word_inputs())

    def place(self, address: str, description: str, run: Element, story: Part) -> bool:
        """False if there is no such picture, or Word could not show it."""
        picture = self._find(address)
        if picture is None:
            return False
        try:
            with Image.open(io.BytesIO(picture.data), formats=sorted(_FORMATS.keys() - {"MPO"})) as image:
                subtype = "x-emf" if picture.data.startswith(_EMF_START) else _FORMATS[image.format or ""]
                width = picture.width or image.width * _EMU_PER_PIXEL
                height = picture.height or image.height * _EMU_PER_PIXEL
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            return False
        scale = min(1, Twips(self._package.text_width) / max(width, 1), _TALLEST / max(height, 1))
        relation = story.relate_to(self._part_for(picture.data, subtype), RELATIONSHIP_TYPE.IMAGE)
        self._placed += 1
        size = (Emu(int(width * scale)), Emu(int(height * scale)))
        drawing = CT_Inline.new_pic_inline(_FIRST_ID + self._placed, relation, "picture", *size)
        drawing.docPr.set("descr", storable(description))
        add(run, "drawing").append(drawing)
        return True

    def _find(self, address: str) -> _FoundPicture | None:
        if address.startswith(PICTURE_SCHEME):
            return self._from_a_word_file(address)
        path = unquote(address)
        beside_the_output = posixpath.join(posixpath.dirname(self._reply.path), path)
        data = self._reply.read_input(posixpath.normpath(beside_the_output))
        data = data or self._reply.read_input(posixpath.normpath(path).lstrip("/"))
        return _FoundPicture(data) if data else None

    def _from_a_word_file(self, address: str) -> _FoundPicture | None:
        while address not in self._found:
            file = next(self._unsearched, None)
            if file is None:
                return None
            # No model has seen a picture of a file that cannot be read.
            with suppress(zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, TooLarge):
                check_unpacked_size(file)
                for picture in _pictures_in(WordArchive(file)):
                    self._found.setdefault(picture_address(picture.data), picture)
        return self._found[address]

    def _part_for(self, data: bytes, subtype: str) -> Part:
        address = picture_address(data)
        if address not in self._parts:
            package = self._package.main.package
            name: PackURI = package.next_partname(f"/word/media/picture%d.{subtype.removeprefix('x-')}")
            self._parts[address] = Part(name, f"image/{subtype}", data, package)
        return self._parts[address]


def _pictures_in(archive: WordArchive) -> Iterator[_FoundPicture]:
    stories = [relation.target for relation in archive.relations(archive.main).values() if not relation.is_external]
    for story in [archive.main, *stories]:
        images = {id: image.target for id, image in archive.relations(story).items() if image.kind == "image"}
        xml = archive.xml(story) if images else None
        for element in [] if xml is None else xml.iter("{*}blip", "{*}imagedata"):
            target = images.get(element.get(R + "embed") or element.get(R + "id"))
            if target:
                yield _FoundPicture(archive.read(target), *_size_of(element))


def _size_of(picture: Element) -> tuple[int, int]:
    for frame in picture.iterancestors("{*}pic"):
        for extent in frame.iterfind("{*}spPr/{*}xfrm/{*}ext"):
            return whole_number(extent.get("cx"), 0), whole_number(extent.get("cy"), 0)
    return 0, 0
