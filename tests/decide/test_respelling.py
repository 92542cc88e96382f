"""Numbers and dates as a spreadsheet saves them in a CSV."""

import pytest

from tour.decide.respelling import in_our_spelling
from tour.schema.families import Column


@pytest.mark.parametrize(
    ("kind", "pairs", "read"),
    [
        ("date", [("12/25/2031", "2031-12-25"), ("2/3/2032", "")], ["2031-12-25", "2032-02-03"]),
        ("date", [("25/12/2031", "2031-12-25"), ("2/3/2032", "")], ["2031-12-25", "2032-03-02"]),
        ("date", [("1/1/2031", "2031-01-01"), ("2/3/2032", "")], ["2031-01-01", "2/3/2032"]),
        ("date", [("12/25/31", "2031-12-25"), ("2/3/75", "")], ["2031-12-25", "2/3/75"]),
        ("number", [("1.5", "1.50"), ("1,200", "3")], ["1.50", "1,200"]),
        ("number", [("1,5", "1.50"), ("2,25", "3")], ["1.50", "2.25"]),
        ("text", [("7", "007"), ("007", "7"), ("TRUE", "true")], ["007", "007", "true"]),
    ],
)
def test_unchanged_cells_show_how_to_read_the_others(kind, pairs, read):
    assert in_our_spelling(pairs, Column(ask="What?", type=kind)) == read
