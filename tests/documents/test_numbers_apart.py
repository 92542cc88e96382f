"""No reader makes one number out of two that its author sees on separate lines."""

import openpyxl
import pptx
import pytest

from tests.documents.samples import open_document, saved
from tour.documents.rendering import render


def slide_with(text, *, in_table):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    if in_table:
        shapes.add_table(1, 1, 0, 0, 900, 900).table.cell(0, 0).text = text
    else:
        shapes.add_textbox(0, 0, 900, 900).text = text
    return saved(deck.save)


def workbook_with(text):
    book = openpyxl.Workbook()
    book.active["A1"] = text
    return saved(book.save)


CELL = "<table:table-cell><text:p>12</text:p><text:p>345</text:p></table:table-cell>"
FILES = [
    (".pptx", slide_with("12\v345", in_table=False)),
    (".pptx", slide_with("12\n345", in_table=True)),
    (".xlsx", workbook_with("12 \n345")),
    (".odt", open_document(f"<office:text><table:table-row>{CELL}</table:table-row></office:text>")),
    (".rtf", rb"{\rtf1 See{\*\footnote 12\par 345}}"),
]


@pytest.mark.parametrize(("suffix", "data"), FILES, ids=[suffix for suffix, _ in FILES])
def test_numbers_on_two_lines_are_kept_apart(suffix, data):
    assert "12\t345" in render(data, suffix).text


def test_a_number_that_is_written_with_a_space_stays_one():
    assert "12 345 in all" in render(workbook_with("12 345\nin all"), ".xlsx").text
