"""The script that calamine.py runs. It takes a workbook on its input, and gives the cells, pickled, on its output.

Its arguments are the limits on memory and on characters. It imports nothing of `tour`, so that it starts quickly.
"""

import io
import os
import pickle
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetVisibleEnum,
)

_SHORTEST_MARKER = len("[A1] ")

Position = tuple[int, int]


def _read(data: bytes, max_characters: int) -> tuple[int, list[object]]:
    """The number of characters, and the sheets. There are none if that number passes the limit."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    characters = 0
    sheets: list[object] = []
    for description in book.sheets_metadata:
        sheet = book.get_sheet_by_name(description.name)
        cells = []
        for position, content in _cells_of(sheet):
            characters += _SHORTEST_MARKER + len(str(content))
            if characters > max_characters:
                return characters, []
            cells.append((position, content))
        is_hidden = description.visible != SheetVisibleEnum.Visible
        sheets.append((description.name, is_hidden, _merged_ranges(sheet), cells))
    return characters, sheets


def _cells_of(sheet: CalamineSheet) -> Iterator[tuple[Position, object]]:
    if sheet.start is None:
        return
    _, first_column = _from_one(sheet.start)
    # The library leaves out the empty columns on the left, but not the empty rows at the top.
    for row, contents in enumerate(sheet.iter_rows(), 1):
        for column, content in enumerate(contents, first_column):
            if content != "":
                yield (row, column), content


def _merged_ranges(sheet: CalamineSheet) -> dict[Position, Position]:
    """The last cell of each, by its first. The library cannot give those of an ODS file."""
    try:
        return {_from_one(first): _from_one(last) for first, last in sheet.merged_cell_ranges}
    except MergedCellsNotSupported:
        return {}


def _from_one(position: Position) -> Position:
    row, column = position
    return row + 1, column + 1


def _main(max_memory: int, max_characters: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS refuses it, and so does a system whose own limit is lower
        resource.setrlimit(resource.RLIMIT_AS, (max_memory, max_memory))
    try:
        pickle.dump(_read(sys.stdin.buffer.read(), max_characters), sys.stdout.buffer)
    except MemoryError:
        os.abort()
    except PasswordError:
        sys.exit("it is encrypted; save a copy without a password")
    except CalamineError as error:
        if "limit exceeded" in str(error):
            os.abort()
        sys.exit(str(error))


if __name__ == "__main__":
    _main(int(sys.argv[1]), int(sys.argv[2]))
