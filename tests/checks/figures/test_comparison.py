import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.checks.figures.reading import missing


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("1\u202f234,5 unités", "1,234.5 units"),
        ("1.234,50 €", "€1,234.5"),
        ("CHF 1'234.50", "1234.5"),
        ("4.210 Euro", "4,210 euros"),
        ("4,210", "4 210 €"),
        ("12,4 %", "12.4%"),
        ("margin 0.124", "12.4 per cent"),
        ("−3,2 %", "-3.2%"),
        ("(1,200)", "-1200"),
        ("-€50", "€-50"),
        ("2 400 000 €", "€2.4 million"),
        ("3,5 Mio. €", "3,500,000"),
        ("1,2 milliard", "1.2bn"),
        ("le 1er mars 2026", "March 1, 2026"),
        ("3. März 2026", "2026-03-03"),
        ("31.12.2025", "31 December 2025, in December 2025, in 2025"),
        ("14/07/26", "July 14th, 2026"),
        ("from 10 to 20", "10-20 or 10–20"),
        ("by June\n   2026, some 2.4\n  million", "June 2026: 2,400,000"),
        ("£3.2m and 1.23450E+03, then 87.25-", "£3,200,000 and 1234.5, then -87.25"),
        ("Sales, in millions: 4.2", "4.2 million"),
        ("4 million, then 5 million", "from 4 to 5 million"),
        ("trois mois", "3 months"),
        ("Version 1.2.3", "1.2.3"),
        ("nothing", "1. One\n2) Two\n## 3. Three\n- **4.** Four[^1], in Q3, on page 7, at [x](a/2024.md)"),
    ],
)
def test_a_figure_is_found_in_any_spelling(source, text):
    assert missing(source, text) == []


@pytest.mark.parametrize(
    ("source", "text", "named"),
    [
        ("1 234,5", "1,234.6", "1,234.6"),
        ("1 234", "234", "234"),
        ("4,210", "4.21", "4.21"),
        ("12.4", "124", "124"),
        ("3.2%", "-3.2%", "-3.2%"),
        ("-3.2%", "+3.2%", "3.2%"),
        ("$4.5 million", "$4.5B", "$4.5B"),
        ("$4.5 billion", "$4.5m", "$4.5m"),
        ("$4.5 million", "$4.5", "$4.5"),
        ("4,210 euros", "4,210 million euros", "4,210 million euros"),
        ("3 million users", "3 users", "3"),
        ("nothing", "The number dismissed was\n950. That is a record.", "950"),
        ("nothing", "950.", "950"),
        ("50 €", "$50", "$50"),
        ("50 €", "50%", "50%"),
        ("1.2 million", "1.2 billion", "1.2 billion"),
        ("3 March 2026 and 4 May 2025", "4 March 2026", "4 March 2026"),
        ("03.04.2026", "March 4, 2026", "March 4, 2026"),
        ("nothing", "2024. That was the year.", "2024"),
    ],
)
def test_a_figure_that_is_not_there_is_named(source, text, named):
    assert missing(source, text) == [named]


@pytest.mark.parametrize(
    "table",
    ["a,b,c\nx,210,124.5\n", "a;b;c\nx;210;124,5\n", "Title\n\na\tb\tc\nx\t210\t124.5\n", 'sep=,\na,b\n210,"124,5"\n'],
)
def test_cells_are_not_run_together(table):
    assert missing(table, "210 and 124.5, not 210,124.5", "t.csv") == ["210,124.5"]


# Each style is a mark for thousands and a decimal mark.
STYLES = [(",", "."), (".", ","), (" ", ","), ("\u202f", ","), ("'", "."), ("", "."), ("", ",")]


def spelled(cents, style):
    thousands_mark, decimal_mark = style
    return f"{cents / 100:,.2f}".translate({ord(","): thousands_mark, ord("."): decimal_mark})


@given(st.integers(-(10**11), 10**11), st.sampled_from(STYLES), st.sampled_from(STYLES), st.integers(1, 999))
def test_any_amount_matches_itself_and_no_other(cents, theirs, ours, error):
    source = f"It came to {spelled(cents, theirs)} in all."
    assert not missing(source, f"Total: {spelled(cents, ours)}.")
    assert missing(source, f"Total: {spelled(cents + error, ours)}.")


@given(st.text(alphabet="0123456789 .,-/%€()'MmarsMaiİı٣", max_size=40))
def test_a_text_holds_its_own_figures(text):
    assert not missing(f"x {text}", f"x {text}")


def test_a_fraction_too_long_to_be_a_number_is_compared_as_text():
    fraction = "." + "1" * 41
    assert missing(f"x {fraction}", f"y {fraction}") == []
    assert missing(f"x {fraction}", f"y {fraction}2") == [f"{fraction}2"]
