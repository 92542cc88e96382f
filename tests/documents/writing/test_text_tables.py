import csv
import io
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.documents.writing.tables import LAYOUT, one_cell, text_everywhere
from tour.documents.writing.table import FilledCell, write_table
from tour.schema.rows import Value


def csv_rows(table, delimiter=","):
    return list(csv.reader(io.StringIO(table.decode(), newline=""), delimiter=delimiter))


def csv_value(text):
    return csv_rows(one_cell(".csv", FilledCell(Value(text))))[1][1]


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1+1", "-A1", "@SUM(A1)", "\tx", "\rx", "  =1", "\xa0=1", "＝1", "＋1", "－1", "＠x"]
)
def test_text_that_starts_like_a_formula_gets_an_apostrophe(text):
    assert csv_value(text) == "'" + text


@pytest.mark.parametrize(
    "text",
    ["-5", "-0.5", "-1,200.50", "-3,5", "-1e-3", "-12%", "-$5.00", "a=b", 'a "b", c', "a\r\nb", "Steps:\n- one", "é語"],
)
def test_negative_numbers_and_ordinary_text_stay_as_they_are(text):
    assert csv_value(text) == text


def test_a_control_character_cannot_hide_a_formula():
    assert csv_value("\0=1+1") == r"\x00=1+1"


def test_a_semicolon_is_put_in_quotes():
    assert b',"a;b",' in one_cell(".csv", FilledCell(Value("a;b")))


@pytest.mark.parametrize("text", ["a;+SUM(1)", "a\n-x|y", "a; @SUM(1)"])
def test_a_call_inside_a_field_gets_an_apostrophe(text):
    assert csv_value(text) == text[:2] + "'" + text[2:]


@settings(derandomize=True, deadline=None)
@given(st.text('=1;,"\t\r\n \0', min_size=1, max_size=8), st.sampled_from(",;"))
def test_no_cell_starts_a_formula_whichever_delimiter_is_assumed(text, delimiter):
    for row in csv_rows(text_everywhere(".csv", text), delimiter):
        assert not [cell for cell in row if cell.lstrip().startswith("=")]


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (Value("1,200.50", 1200.5), "1200.5"),
        (Value("12", 12.0), "12"),
        (Value("0", 0), "0"),
        (Value("12345678901234567890", 12345678901234567890), "12345678901234567890"),
        (Value("0.12345678901234567891", 0.12345678901234568), '"0.12345678901234567891"'),
        (Value("1e999", float("inf")), '"1e999"'),
        (Value("3 March 2027", moment="2027-03-03"), '"2027-03-03"'),
        (Value("007"), '"007"'),
        (Value("é\ud800"), r'"é\ud800"'),
    ],
)
def test_json_keeps_types(value, written):
    assert f'"law": {written},' in one_cell(".json", FilledCell(value)).decode()


def test_json_without_rows_is_an_empty_array():
    assert json.loads(write_table("t.json", LAYOUT, [])) == []


@pytest.mark.parametrize("text", ["a|b", "a\\|b", "a\\", "<b>x</b>", "![a](b)", "*a* `b`", "a\n\n# b", "&amp;"])
def test_text_stays_text_in_markdown(text):
    tokens = MarkdownIt().enable("table").parse(text_everywhere(".md", text).decode())
    cells = [token.children for token in tokens if token.type == "inline"]
    literal_cells = [cell for cell in cells if [part.content for part in cell] == [re.sub(r"\s+", " ", text)]]
    assert len(literal_cells) == 5  # all but the value, which has its mark


def test_a_disputed_value_is_marked_in_markdown():
    assert b"| Ohio **(disputed)** |" in one_cell(".md", FilledCell(Value("Ohio"), dispute="Wrong."))
