import io
import tempfile
from datetime import datetime

import openpyxl
import pytest

from tests.documents.writing.tables import LAYOUT, one_cell, text_everywhere
from tour.documents.writing import workbook
from tour.documents.writing.table import CannotWrite, FilledCell, FilledRow, TableLayout, write_table
from tour.schema.rows import Value


def opened(table):
    return openpyxl.load_workbook(io.BytesIO(table))


def sheet_with(cell):
    return opened(one_cell(".xlsx", cell)).active


def cell_for(value):
    return sheet_with(FilledCell(value))["B2"]


def disputed_rows(count):
    return [FilledRow(f"t#{n}", {}, {"law": FilledCell(Value("x"), dispute=f"Reason {n}.")}) for n in range(count)]


@pytest.mark.parametrize(
    ("value", "number_format"),
    [
        (Value("1200.5", 1200.5), "General"),
        (Value("0", 0), "0"),
        (Value("twelve", 12.0), "0"),
        (Value("123456789012345", 123456789012345), "0"),
        (Value("0.3333333333333333", 1 / 3), "General"),
        (Value("1,200.50", 1200.5), "#,##0.00"),
        (Value("-$5.00", -5), '"$"0.00'),
        (Value("12%", 0.12), "0%"),
        (Value("12%", 12), "0"),
        (Value("007", 7), "000"),
    ],
)
def test_a_number_is_real_and_looks_as_it_was_written(value, number_format):
    cell = cell_for(value)
    assert cell.value == value.number
    assert cell.number_format == number_format


@pytest.mark.parametrize(
    ("moment", "number_format"), [("2027-03-04", "yyyy-mm-dd"), ("2027-03-04T10:22:05", "yyyy-mm-dd hh:mm:ss")]
)
def test_a_date_is_real_and_starts_with_its_year(moment, number_format):
    cell = cell_for(Value("4/3/27", moment=moment))
    assert cell.value == datetime.fromisoformat(moment)
    assert cell.number_format == number_format


@pytest.mark.parametrize(
    "value",
    [
        Value("4111111111111111", 4111111111111111),
        Value("12345678901234567891", 12345678901234567891.0),
        Value("1e400", 10**400),
        Value("nan", float("nan")),
        Value("1850-01-01", moment="1850-01-01"),
        Value("2027-03-04T10:00:00+02:00", moment="2027-03-04T10:00:00+02:00"),
        Value("March 2027", moment="2027-03"),
        Value("007"),
    ],
    ids=lambda value: value.text,
)
def test_what_a_cell_would_distort_stays_text(value):
    assert cell_for(value).value == value.text


@pytest.mark.parametrize("text", ["=1+1", "{=1+1}", "#N/A", "https://example.com", "<r><t>&</t></r>"])
def test_text_stays_text(text):
    sheet = opened(text_everywhere(".xlsx", text)).active
    cells = [sheet["B1"], *sheet[2][:5]]
    assert {(cell.value, cell.data_type, cell.hyperlink) for cell in cells} == {(text, "s", None)}


def test_text_stays_text_when_its_cell_is_edited():
    assert cell_for(Value("=1+1")).quotePrefix


def test_characters_that_xml_forbids_are_shown_as_escapes():
    sheet = opened(text_everywhere(".xlsx", "a\0\ud800\uffff\r\nb")).active
    assert sheet["C2"].value == "a\\x00\\ud800\\uffff\nb"


def test_the_longest_text_that_fits_is_whole():
    assert cell_for(Value("x" * 32_767)).value == "x" * 32_767


@pytest.mark.parametrize("text", ["x" * 32_768, "😀" * 20_000], ids=["letters", "emoji"])
def test_longer_text_says_how_much_was_cut(text):
    stored = cell_for(Value(text)).value
    kept = stored.count(text[0])
    assert stored.endswith(f"[… {len(text) - kept:,} characters cut]")
    assert len(stored.encode("utf-16-le")) <= 2 * 32_767


def test_the_header_and_the_items_are_frozen():
    assert sheet_with(FilledCell(Value("Ohio"))).freeze_panes == "B2"


def test_the_filter_covers_every_row():
    assert opened(write_table("t.xlsx", LAYOUT, disputed_rows(3))).active.auto_filter.ref == "A1:E4"


def test_a_quote_is_quieter_than_its_value():
    sheet = sheet_with(FilledCell(Value("Ohio"), ("the law of Ohio",), ("page 1",)))
    assert sheet["C2"].font.size < sheet["B2"].font.size


def test_a_row_grows_with_its_text_up_to_a_limit():
    heights = [sheet_with(FilledCell(Value("word " * n))).row_dimensions[2].height for n in (1, 30, 1000, 2000)]
    assert heights[0] < heights[1] < heights[2] == heights[3]


@pytest.mark.parametrize("text", ["Ohio", ""])
def test_a_disputed_cell_is_filled_and_gives_the_reason(text):
    cell = sheet_with(FilledCell(Value(text), dispute="It is Iowa."))["B2"]
    assert cell.fill.fill_type == "solid"
    assert cell.comment.text == "Disputed: It is Iowa."


def test_a_passed_cell_is_not_marked():
    cell = cell_for(Value("Ohio"))
    assert cell.fill.fill_type is None
    assert cell.comment is None


def test_reasons_past_the_limit_on_comments_are_listed_on_a_second_sheet(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_COMMENTS", 2)
    book = opened(write_table("t.xlsx", LAYOUT, disputed_rows(3)))
    assert list(book["more disputes"].values) == [("item", "column", "reason"), ("t#2", "law", "Reason 2.")]


@pytest.mark.parametrize(
    ("title", "name"),
    [("terms", "terms"), ("'a/b[c]'", "_a_b_c__"), ("x" * 40, "x" * 31), ("", "table"), ("History", "History table")],
)
def test_the_sheet_has_a_valid_name(title, name):
    assert opened(write_table("t.xlsx", TableLayout((), (), title), [])).sheetnames == [name]


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROWS", 2)
    write_table("t.xlsx", LAYOUT, disputed_rows(2))
    with pytest.raises(CannotWrite, match="more than the 2 rows"):
        write_table("t.xlsx", LAYOUT, disputed_rows(3))


def test_too_many_columns_are_refused():
    layout = TableLayout(tuple(map(str, range(16_383))), (), "t")
    with pytest.raises(CannotWrite, match="16,385 columns"):
        write_table("t.xlsx", layout, [])


def test_no_temporary_file_is_left(monkeypatch, tmp_path):
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    write_table("t.xlsx", LAYOUT, disputed_rows(1))
    assert not list(folder.iterdir())


def test_a_missing_temporary_folder_is_named_as_the_cause(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with pytest.raises(CannotWrite, match="temporary files"):
        write_table("t.xlsx", LAYOUT, [])
