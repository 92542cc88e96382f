"""Opens a workbook with only those steps of `openpyxl.load_workbook` that its text needs."""

import io
from functools import lru_cache
from typing import Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import Stylesheet
from openpyxl.xml.constants import ARC_STYLE
from openpyxl.xml.functions import fromstring

_KEPT_STYLE_SHEETS = 2


def open_workbook(data: bytes) -> Any:
    """It is read-only, and must be closed."""
    reader: Any = ExcelReader(io.BytesIO(data), read_only=True, keep_links=False)
    reader.read_manifest()
    reader.read_strings()
    reader.read_workbook()
    book = reader.wb
    styles = _style_sheet(reader.archive.read(ARC_STYLE)) if ARC_STYLE in reader.valid_files else None
    if styles is not None and styles.cell_styles:
        book._cell_styles = styles.cell_styles
        book._number_formats = styles.number_formats
        book._fonts = list(styles.fonts)
    reader.read_worksheets()
    return book


@lru_cache(maxsize=_KEPT_STYLE_SHEETS)
def _style_sheet(xml: bytes) -> Any:
    """Workbooks from one template or one export have the same styles."""
    root: Any = fromstring(xml)
    return Stylesheet.from_tree(root)
