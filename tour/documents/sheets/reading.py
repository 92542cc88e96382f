"""Chooses the reader of a workbook by its content, since many a file has the wrong suffix."""

import io
import zipfile
from collections.abc import Iterator

from tour.documents.limits import check_unpacked_size
from tour.documents.sheets.calamine import read_with_calamine
from tour.documents.sheets.sheet import Sheet
from tour.documents.sheets.xlsx import read_xlsx
from tour.documents.signatures import OLD_OFFICE

_PARTS_OF_OTHER_FORMATS = {"xl/workbook.bin", "content.xml"}  # of .xlsb and .ods
_STRICT_NAMESPACE = b"http://purl.oclc.org/ooxml/"


def read_sheets(data: bytes) -> Iterator[Sheet]:
    """Raises TooLarge, or whatever a parser raises on a damaged file."""
    if data.startswith(OLD_OFFICE):
        return read_with_calamine(data)
    check_unpacked_size(data)
    archive = zipfile.ZipFile(io.BytesIO(data))
    names = archive.namelist()
    if not _PARTS_OF_OTHER_FORMATS.isdisjoint(names):
        return read_with_calamine(data)
    if "_rels/.rels" in names and _STRICT_NAMESPACE in archive.read("_rels/.rels"):
        return read_with_calamine(data)
    return read_xlsx(data)
