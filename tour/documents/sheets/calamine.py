"""Reads the workbooks that openpyxl cannot: .xls, .xlsb, .ods and Strict Open XML.

python-calamine sets aside memory for the whole rectangle around a sheet's cells, so a file of a few kilobytes can ask
for gigabytes, and it aborts if it does not get them. So it runs in a process of its own, under a limit.
"""

import datetime
import pickle
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from tour.documents import limits
from tour.documents.sheets.display import value_of
from tour.documents.sheets.sheet import Sheet

_SCRIPT = Path(__file__).with_name("calamine_process.py")
_LEFT_OUT = (
    "is read for its values alone: number formats, errors, comments, links and drawings are left out, "
    "and hidden rows and columns are not marked; save it as an ordinary .xlsx to keep them"
)
# An .ods file gives a time in this form if it is negative, or longer than a day.
_DURATION = re.compile(r"(?P<sign>-?)PT(?P<hours>\d{1,9})H(?P<minutes>\d\d)M(?P<seconds>\d\d(?:\.\d+)?)S")
_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def read_with_calamine(data: bytes) -> Iterator[Sheet]:
    command = [sys.executable, "-P", str(_SCRIPT), str(limits.MAX_SHEET_MEMORY_BYTES), str(limits.MAX_CHARACTERS)]
    process = subprocess.run(command, input=data, capture_output=True)
    if process.returncode < 0:  # it aborted
        raise limits.TooLarge(f"needs more than the limit of {limits.MAX_SHEET_MEMORY_BYTES // 10**6:,} MB of memory")
    if process.returncode != 0:
        raise ValueError(process.stderr.decode(errors="replace").strip().rpartition("\n")[2])

    characters, sheets = pickle.loads(process.stdout)
    limits.CharacterCount().add(characters)
    for title, is_hidden, merged, cells in sheets:
        sheet = Sheet(title, is_hidden, merged=merged, notes=[_LEFT_OUT])
        for position, stored in cells:
            content = _with_duration_parsed(stored)
            sheet.put(position, value_of(content, _FORMATS.get(type(content), "General")))
        yield sheet


def _with_duration_parsed(content: object) -> object:
    match = _DURATION.fullmatch(content) if isinstance(content, str) else None
    if match is None:
        return content
    length = datetime.timedelta(
        hours=int(match["hours"]), minutes=int(match["minutes"]), seconds=float(match["seconds"])
    )
    return -length if match["sign"] else length
