"""What a workbook shows besides its values, and the formats that python-calamine reads."""

import datetime
import re
import struct
from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font

from tests.documents.samples import open_document, rezipped, saved, zipped
from tour.checks.quotes import find_quote
from tour.documents import limits
from tour.documents.rendering import render
from tour.documents.splitting.errors import CannotSplit
from tour.documents.splitting.rows import split_rows


@pytest.fixture
def sheet():
    sheet = openpyxl.Workbook().active
    sheet.title = "Stock"
    for row in [["Region", "Item", "Units"], ["North", "Chairs", 10], [None, "Desks", 20], ["South", "Lamps", 30]]:
        sheet.append(row)
    return sheet


def read(sheet):
    return render(saved(sheet.parent.save), ".xlsx")


def strict(sheet):
    def renamed(part):
        part = part.replace(b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml")
        return part.replace(b"schemas.openxmlformats.org/officeDocument/2006", b"purl.oclc.org/ooxml/officeDocument")

    return rezipped(saved(sheet.parent.save), renamed)


def ods(*rows):
    table = "".join(row if "table-row" in row else f"<table:table-row>{row}</table:table-row>" for row in rows)
    body = f'<office:spreadsheet><table:table table:name="Stock">{table}</table:table></office:spreadsheet>'
    return open_document(body, kind="spreadsheet")


def cell(text, more=""):
    return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'


def typed(kind, name, value):
    return f'<table:table-cell office:value-type="{kind}" office:{name}="{value}"/>'


def test_hidden_rows_and_columns_are_marked(sheet):
    sheet.row_dimensions[4].hidden = True
    sheet.column_dimensions.group("B", "C", hidden=True)
    assert "(hidden row) [A4] South | [B4] Lamps (hidden column) | [C4] 30 (hidden column)\n" in read(sheet).text


def test_a_merged_range_is_a_marker_and_a_place(sheet):
    sheet.merge_cells("A2:A3")
    document = read(sheet)
    assert "[A2:A3] North" in document.text
    assert "A3" not in document.plain
    assert find_quote("North | Chairs", document).place == "sheet Stock, cell A2:A3"


def test_a_range_merged_over_the_whole_sheet_takes_no_memory(sheet):
    sheet.merge_cells("C4:C5")
    data = rezipped(saved(sheet.parent.save), lambda part: part.replace(b"C4:C5", b"C4:XFD1048576"))
    assert "[C4:XFD1048576] 30" in render(data, ".xlsx").text


def test_comments_links_and_striking_out_follow_their_cells(sheet):
    sheet["B2"].hyperlink = "https://example.org/chairs"
    sheet["C2"].comment = Comment("Counted\ntwice?", "Ana")
    sheet["E9"].comment = Comment("[Threaded comment]\n\nFor older versions.\n\nComment:\n  To do.", "Ana")
    sheet["C3"].font = Font(strike=True)
    text = read(sheet).text
    assert "[B2] Chairs (link: https://example.org/chairs) | [C2] 10 (comment: Counted twice?)\n" in text
    assert "[C3] 20 (struck out)\n" in text
    assert "[E9] (comment: To do.)\n" in text


@pytest.mark.parametrize(
    ("days", "format", "shown"),
    [(-0.0625, "[h]:mm", "-1:30"), (-0.0625, "h:mm", "-1:30"), (1.5, "[HH]:MM", "36:00"), (1e8, "d/m/y", "100000000")],
)
def test_a_number_of_days_is_never_shown_as_another(sheet, days, format, shown):
    sheet["C2"] = days
    sheet["C2"].number_format = format
    assert f"[C2] {shown}\n" in read(sheet).text


def test_a_chart_is_announced_and_a_plain_sheet_is_not(sheet):
    assert read(sheet).notes == ()
    chart = BarChart()
    chart.add_data(Reference(sheet, 3, 2, 3, 4))
    sheet.add_chart(chart)
    assert read(sheet).notes == ("has charts, pictures or text boxes, which are not read",)


def test_a_strict_file_is_read_and_says_what_is_left_out(sheet):
    sheet["C4"] = datetime.date(2026, 3, 4)
    sheet.merge_cells("A2:A3")
    document = render(strict(sheet), ".xlsx")
    assert "[A2:A3] North | [B2] Chairs | [C2] 10\n" in document.text
    assert "[C4] 2026-03-04\n" in document.text
    assert "values alone" in document.notes[0]


def test_an_ods_file_keeps_its_addresses_and_types():
    empty = "<table:table-cell/>"
    values = typed("float", "value", 12) + typed("time", "time-value", "-PT01H30M00S")
    text = render(ods(empty, empty + cell("Café") + values), ".ods").text
    assert text == "[sheet Stock]\n[B2] Café | [C2] 12 | [D2] -1:30:00\n"


def test_the_content_chooses_the_reader(sheet):
    assert "[B2] Chairs" in render(saved(sheet.parent.save), ".xls").text
    export = b"Item\tUnits\nChairs\t10\n"
    assert render(export, ".xls").text == export.decode()
    assert next(split_rows("export.xls", export, 5)).header == ("Item", "Units")


@pytest.mark.parametrize("suffix", [".xls", ".xlsb", ".ods"])
@pytest.mark.parametrize("data", [b"PK\x03\x04", b"\xd0\xcf\x11\xe0" + bytes(600)], ids=["zip", "old"])
def test_a_damaged_file_is_named(suffix, data):
    document = render(data, suffix)
    assert document.kind == "binary"
    with pytest.raises(CannotSplit) as refusal:
        list(split_rows(f"a{suffix}", data, 1))
    assert document.warning in str(refusal.value)


def test_a_tiny_file_cannot_take_gigabytes(sheet):
    sheet["CL1000000"] = 1
    with pytest.raises(limits.TooLarge, match="memory"):
        render(strict(sheet), ".xlsx")


def test_a_repeated_cell_counts_against_the_limit():
    repeated = cell("x" * 1000, 'table:number-columns-repeated="1000"')
    with pytest.raises(limits.TooLarge, match="characters"):
        render(ods(f'<table:table-row table:number-rows-repeated="30">{repeated}</table:table-row>'), ".ods")


def test_an_ods_file_is_split_into_rows_that_read_back():
    rows = [cell(name) + typed("float", "value", units) for name, units in [("Chairs", 10), ("Desks", 20)]]
    _, second = split_rows("stock.ods", ods(cell("Item") + cell("Units"), *rows), 1)
    assert second.rows[0].values[1].number == 20
    assert render(second.data, ".ods").text == "[sheet Stock]\n[A1] Item | [B1] Units\n[A3] Desks | [B3] 20\n"


def test_a_split_row_has_the_cell_that_is_merged_over_it_and_its_marks(sheet):
    sheet.merge_cells("A2:A3")
    sheet.row_dimensions[3].hidden = True
    sheet["C3"].comment = Comment("Doubtful.", "Ana")
    first, second, _ = split_rows("stock.xlsx", saved(sheet.parent.save), 1)
    assert [value.text for value in second.rows[0].values] == ["North", "Desks", "20"]
    assert second.data.endswith(b"(hidden row) [A3] North | [B3] Desks | [C3] 20 (comment: Doubtful.)\n")
    assert "stock.xlsx: 1 hidden row taken like the others: 3" in first.notes


def test_an_xls_file_that_libreoffice_saved():
    text = render(Path(__file__).with_name("stock.xls").read_bytes(), ".xls").text
    assert "[A2:A3] North | [B2] Chairs | [C2] 10 | [D2] 0.124 | [E2] 2026-03-04 | [F2] 1200.5\n" in text
    assert "[E4] 30:05:00 | [F4] TRUE\n[A5] Süd" in text
    assert text.endswith("[sheet Secret]\n(this sheet is hidden)\n[C3] x\n")


def record(kind, content=b""):
    """One record of an .xlsb file, which must be shorter than 128 bytes."""
    kind_bytes = [kind] if kind < 128 else [kind % 128 + 128, kind // 128]
    return bytes([*kind_bytes, len(content)]) + content


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def test_an_xlsb_file():
    sheet_entry = record(156, struct.pack("<II", 0, 1) + wide("rId1") + wide("Stock"))
    book = record(131) + record(143) + sheet_entry + record(144) + record(157, bytes(26)) + record(132)
    cells = record(6, bytes(8) + wide("Chairs")) + record(5, struct.pack("<IId", 1, 0, 12.5))
    rows = record(145) + record(0, bytes(17)) + cells + record(146)
    parts = {
        "xl/workbook.bin": book,
        "xl/worksheets/sheet1.bin": record(129) + record(148, struct.pack("<IIII", 0, 0, 0, 1)) + rows + record(130),
        "xl/_rels/workbook.bin.rels": '<Relationships><Relationship Id="rId1" Target="worksheets/sheet1.bin" '
        'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"/></Relationships>',
    }
    assert render(zipped(parts), ".xlsb").text == "[sheet Stock]\n[A1] Chairs | [B1] 12.5\n"


def test_a_link_made_by_a_formula_has_its_address(sheet):
    sheet["D2"] = '=HYPERLINK("https://example.org/chairs","Chairs")'
    data = rezipped(saved(sheet.parent.save), lambda part: re.sub(rb"</f><v ?/>|</f><v></v>", b"</f><v>7</v>", part))
    assert "[D2] 7 (link: https://example.org/chairs)" in render(data, ".xlsx").text


def test_what_is_printed_above_and_below_a_sheet_is_shown(sheet):
    sheet.oddHeader.center.text = "&BR&&D, in thousands"
    sheet.oddFooter.right.text = "&P / &N"
    assert read(sheet).text.endswith("[C4] 30\n(header) R&D, in thousands\n")


@pytest.mark.parametrize(
    ("content", "number_format", "is_hidden"),
    [(5, ";;;", True), ("Old", ";;;", True), (-5, "0;;0", True), (5, "0;;;", False), ("Old", ";;", False)],
)
def test_a_value_that_its_format_hides_is_marked(sheet, content, number_format, is_hidden):
    sheet["A5"] = content
    sheet["A5"].number_format = number_format
    mark = " (hidden by its format)" if is_hidden else ""
    assert read(sheet).text.endswith(f"[A5] {content}{mark}\n")
