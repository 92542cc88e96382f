"""A cell's content as a spreadsheet shows it."""

import datetime

from tour.documents import marks
from tour.documents.sheets.date_formats import format_date, format_duration
from tour.documents.sheets.number_formats import format_number
from tour.schema.rows import Value


def displayed(content: object, number_format: str) -> str:
    """What a spreadsheet shows in a cell that has this content and this format."""
    if isinstance(content, bool):
        return str(content).upper()
    if isinstance(content, datetime.timedelta):
        return format_duration(content, number_format)
    if isinstance(content, datetime.date | datetime.time):
        return format_date(content, number_format)
    if isinstance(content, int | float):
        return format_number(content, number_format)
    return marks.on_one_line(str(content))


def value_of(content: object, number_format: str) -> Value:
    """The text that is shown, with the number or the date behind it."""
    text = displayed(content, number_format)
    if isinstance(content, datetime.datetime) and content.time() == datetime.time.min:
        content = content.date()  # a workbook stores a date as its midnight
    if isinstance(content, datetime.date):
        return Value(text, moment=content.isoformat())
    if isinstance(content, int | float) and not isinstance(content, bool):
        return Value(text, number=content)
    return Value(text)
