"""A deliverable's text as HTML, for the report and the review page. Whatever a model wrote stays text."""

import csv
import re
from html import escape
from pathlib import PurePosixPath

from tour.checks import csv_text
from tour.report.safe_markdown import render_markdown
from tour.schema.text import printable

_PAGE_MARKER = re.compile(r"^\[page \d+\]\n", re.MULTILINE)


def html_of(path: str, text: str) -> str | None:
    """None if the file is best shown as it is written."""
    suffix = PurePosixPath(path).suffix.lower()
    if suffix in (".md", ".markdown"):
        return render_markdown(text)
    if suffix == ".docx":
        return render_markdown(_PAGE_MARKER.sub("", text))
    if suffix in (".csv", ".tsv"):
        return _table(text)
    return None


def _table(text: str) -> str | None:
    """A table would hide what is wrong with a CSV that does not parse."""
    try:
        header, *rows = csv_text.parse(text)
    except (ValueError, csv.Error):
        return None
    body = "".join(_row(row, "td") for row in rows)
    return printable(f"<table><thead>{_row(header, 'th')}</thead><tbody>{body}</tbody></table>")


def _row(cells: list[str], tag: str) -> str:
    inner = "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells)
    return f"<tr>{inner}</tr>\n"
