import json
import os
import subprocess
import sys
import time
import weakref

import pytest

from tests.documents.writing.tables import LAYOUT, one_cell, text_everywhere
from tour.documents.writing.table import TABLE_SUFFIXES, CannotWrite, FilledCell, FilledRow, TableLayout, write_table
from tour.schema.rows import Value


def entry_for(cell):
    return json.loads(one_cell(".json", cell))[0]


def test_each_value_has_its_quote_and_place_beside_it():
    layout = TableLayout(("id",), ("law", "fee"), "terms")
    header = b"item,id,law,law_quote,law_place,fee,fee_quote,fee_place,open\n"
    assert write_table("terms.CSV", layout, []) == header


def test_open_names_the_disputed_columns_in_the_order_of_the_table():
    disputed = FilledCell(Value("x"), dispute="Wrong.")
    row = FilledRow("a.txt", {}, {"c": disputed, "b": FilledCell(Value("x")), "a": disputed})
    table = write_table("t.json", TableLayout((), ("a", "b", "c"), "t"), [row])
    assert json.loads(table)[0]["open"] == "a, c"


def test_a_cell_that_a_row_lacks_is_open():
    table = write_table("t.json", LAYOUT, [FilledRow("a.txt", {}, {})])
    assert json.loads(table)[0]["open"] == "law"


def test_a_value_without_a_quote_says_so():
    assert entry_for(FilledCell(Value("Ohio")))["law_place"] == "no passage"


def test_what_is_not_stated_needs_no_passage():
    entry = entry_for(FilledCell(Value("")))
    assert entry == {"item": "a.txt", "law": None, "law_quote": "", "law_place": "", "open": ""}


def test_several_quotes_take_a_line_each_and_are_numbered_like_their_places():
    entry = entry_for(FilledCell(Value("Ohio"), ("the law\n  of Ohio", "its courts"), ("page 1", "page 4")))
    assert entry["law_quote"] == "(1) the law of Ohio\n(2) its courts"
    assert entry["law_place"] == "(1) page 1\n(2) page 4"


def test_rows_may_have_different_columns_of_their_own():
    rows = [FilledRow("a#1", {"x": Value("")}, {}), FilledRow("b#1", {"y": Value("2")}, {})]
    entries = json.loads(write_table("t.json", TableLayout(("x", "y"), (), "t"), rows))
    assert [(entry["x"], entry["y"]) for entry in entries] == [("", None), (None, "2")]


@pytest.mark.parametrize("name", ["item", "open", "law", "law_quote"])
def test_a_column_named_like_another_is_refused(name):
    with pytest.raises(CannotWrite, match=f'2 columns named "{name}"'):
        write_table("t.csv", TableLayout((name,), ("law",), "t"), [])


def test_an_unknown_format_is_refused():
    with pytest.raises(CannotWrite, match=r"t\.ods cannot hold a table"):
        write_table("t.ods", LAYOUT, [])


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_rows_are_not_kept_once_they_are_written(suffix):
    class Cells(dict):
        """Unlike a dict, it can be referred to weakly."""

    references = []

    def rows():
        for number in range(10):
            cells = Cells(law=FilledCell(Value("Ohio")))
            references.append(weakref.ref(cells))
            yield FilledRow(str(number), {}, cells)
        assert references[0]() is None

    write_table(f"t{suffix}", LAYOUT, rows())
    assert len(references) == 10


def test_a_workbook_has_the_same_bytes_at_another_time_and_in_another_zone():
    program = (
        "import sys; from tests.documents.writing.tables import text_everywhere;"
        "sys.stdout.buffer.write(text_everywhere('.xlsx', 'Ohio'))"
    )
    first = text_everywhere(".xlsx", "Ohio")
    time.sleep(2)  # the step of a zip file's clock
    environment = {"TZ": "XXX-13", "PYTHONPATH": os.pathsep.join(sys.path)}
    second = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, check=True)
    assert second.stdout == first
