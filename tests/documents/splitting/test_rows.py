import csv
import datetime
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.documents.samples import pdf, picture, saved
from tour.checks.quotes import find_quote
from tour.documents.rendering import format_of, render
from tour.documents.splitting.errors import CannotSplit
from tour.documents.splitting.rows import split_rows
from tour.schema.rows import Value

CLEAN = "id,text\nT1,Café fermé\nT2,Lost card\n"
TABLE = [["id", "text"], ["T1", "Café fermé"], ["T2", "Lost card"]]


def split(path, content, size=25):
    data = content.encode() if isinstance(content, str) else content
    return list(split_rows(path, data, size))


def table(path, content):
    pieces = split(path, content)
    rows = [row for piece in pieces for row in piece.rows]
    return [list(pieces[0].header), *([value.text for value in row.values] for row in rows)]


def refusal(path, content):
    with pytest.raises(CannotSplit) as caught:
        split(path, content)
    assert caught.value.hint
    return caught.value.message


def book(*rows):
    workbook = openpyxl.Workbook()
    workbook.active.title = "Fares"
    for row in rows:
        workbook.active.append(row)
    return workbook


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ", "),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.rstrip(),
        CLEAN + "\x1a",
        f"```csv\n{CLEAN}```\n",
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(content):
    assert table("t.csv", content) == TABLE


@pytest.mark.parametrize("title", ["Tickets\n", "Tickets,\n,\n", "Tickets of May\nBy Ann\n\n"])
def test_a_title_is_left_out_with_a_note(title):
    assert table("t.csv", title + CLEAN) == TABLE
    first, second = split("t.csv", title + CLEAN, size=1)
    assert first.notes[0].startswith('t.csv:1: left out as a title above the header: "Tickets')
    assert second.notes == ()


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (CLEAN + CLEAN, "t.csv:4: left out, since it repeats the header"),
        (CLEAN + "Total,2\n", "t.csv:4: taken as a row like the others"),
        ("1,Late\n2,Lost\n", "t.csv:1: taken as the header"),
    ],
)
def test_a_doubtful_row_gets_a_note(content, note):
    assert split("t.csv", content)[0].notes[0].startswith(note)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('text\n"Late, again"\na;b\nplain\n', [["text"], ["Late, again"], ["a;b"], ["plain"]]),
        ("a;b\n1,5;2,5\n", [["a", "b"], ["1,5", "2,5"]]),
        ("Name, first;Sum, net\nDoe, J;5,0\n", [["Name, first", "Sum, net"], ["Doe, J", "5,0"]]),
        (",index\n0,a\n", [["index-2", "index"], ["0", "a"]]),
        (",,a\n,,1\n", [["a"], ["1"]]),
        ('a\tb\n"Hi" she said\t1\n', [["a", "b"], ['"Hi" she said', "1"]]),
        ("Sales\n\nregion,2023\nNorth,5\n", [["region", "2023"], ["North", "5"]]),
    ],
)
def test_the_columns_are_found(content, expected):
    assert table("t.csv", content) == expected


def test_a_field_may_be_very_long():
    assert table("t.csv", "a,b\n1," + "x" * 200_000)[1] == ["1", "x" * 200_000]


def test_a_piece_repeats_the_header_and_keeps_the_delimiter():
    _, second = split("t.csv", 'id;text\r\n1;"a\r\nb"\r\n\r\n007;é\r\n'.encode("utf-16"), size=1)
    assert second.data == "id;text\n007;é\n".encode()
    assert (second.rows[0].number, second.rows[0].place) == (2, "line 5")
    assert second.rows[0].values[0] == Value("007")


@pytest.mark.parametrize(("path", "form"), [("t.csv", "a\n{}\n2\n"), ("t.json", "[{}, 2]"), ("t.jsonl", "{}\n2\n")])
def test_a_piece_does_not_change_with_the_others(path, form):
    assert split(path, form.format(1), size=1)[1].data == split(path, form.format('"x"'), size=1)[1].data


@given(
    st.lists(st.lists(st.text('ab1 ,;|\t"\né'), min_size=2, max_size=2), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
)
def test_any_csv_and_its_pieces_give_back_the_rows(fields, delimiter):
    rows = [[f"T{number}", *row] for number, row in enumerate(fields)]
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([["id", "x", "y"], *rows])
    pieces = split("t.csv", file.getvalue(), size=3)
    assert [row for piece in pieces for row in table("t.csv", piece.data)[1:]] == rows


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("t.csv", 'a,b\n"1\n1",2\n3,4,5\n', "t.csv:4: this row has 3 fields, but the header has 2"),
        ("t.csv", "a;b\n1;2\n3\n", "t.csv:3: this row has 1 field,"),
        ("t.csv", "text\nHello, world\nBye, you\n", "t.csv:2: this row has 2 fields"),
        ("t.csv", "Report\nname;city\nAnn;Paris\n", "t.csv:2: this row has 2 fields"),
        ("t.csv", 'a,b\n1,"open\n2,x\n', "t.csv:2: a quote opens"),
        ("t.csv", 'a,b\n1,"open\n2,"x"\n', "t.csv:2: a quote opens"),
        ("t.tsv", 'a\tb\n1\t"open\n2\tx\n', "t.tsv:2: a quote opens"),
        ("t.csv", "a,b, a\n1,2,3\n", 't.csv:1: duplicate header: columns 1 and 3 are both named "a"'),
        ("t.csv", "a,,c\n1,2,3\n", 't.csv:2: "2" is in column 2, which has no name'),
        ("t.csv", "a,b\n", "t.csv:1: there is a header and no row"),
        ("t.csv", "", "t.csv: it is empty"),
        ("t.csv", ",,\n \n", "t.csv: it is empty"),
        ("t.csv", picture("PNG"), "t.csv: it is not text"),
        ("t.csv", "This is a letter to you.\nIt has no table.\n", "t.csv: it is not a table"),
        ("t.txt", "Dear Ann, hello\nWell, goodbye\n", "t.txt: it is not a table"),
        ("t.pdf", pdf("a,b"), "t.pdf: it is not a table"),
        ("t.json", '{\n"rows": [1]\n}', "t.json: it holds one JSON object"),
        ("t.json", "[]", "t.json: it has no entries"),
        ("t.json", '[\n{"a": 1},\n{"a":\n}]', "t.json:4: this is not valid JSON"),
        ("t.json", "[1,\n2", "t.json:2: this is not valid JSON"),
        ("t.json", "[\n1]\nmore", "t.json:3: this is not valid JSON"),
        ("t.json", '[{"a": 1},\n2]', "t.json:2: of entry 1 and entry 2, only one is an object"),
        ("t.json", '[{"a": 1, "a": 2}]', 't.json:1: duplicate key "a"'),
        ("t.json", "[" * 5000, "t.json:1: this entry is nested too deeply"),
        ("t.jsonl", '{"a": 1}\n\n{"a": \n', "t.jsonl:3: this is not valid JSON"),
        ("t.jsonl", '{"a": 1} {"a": 2}\n', "t.jsonl:1: this is not valid JSON"),
        ("t.jsonl", "".join(f'{{"{key}": 1}}\n' for key in range(1001)), "t.jsonl:1001: by line 1001 there are more"),
        ("t.xlsx", b"PK\x03\x04", "t.xlsx: it is broken"),
        ("t.xlsx", b"\xd0\xcf\x11\xe0", "t.xlsx: it is encrypted"),
        ("t.xlsx", saved(book().save), 't.xlsx: its first sheet, "Fares", is empty'),
        ("t.xlsx", saved(book(["a", "a"], [1, 2]).save), "t.xlsx, sheet Fares, row 1: duplicate header"),
        ("t.xlsx", saved(book(["a"], [1, 2]).save), 't.xlsx, sheet Fares, row 2: "2" is in column 2'),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_fault_is_refused_with_its_place(path, content, message):
    assert refusal(path, content).startswith(message)


def test_json_has_a_column_for_each_key_and_keeps_its_numbers():
    [piece] = split("t.json", '[{"a": 1.10, "b": null}, {}, {"c": {"d": [true, "\\u00e9"]}, "a": 7}]')
    assert piece.header == ("a", "b", "c")
    assert piece.rows[0].values == (Value("1.10", 1.1), Value(""), Value(""))
    assert piece.rows[1].values == (Value("7", 7), Value(""), Value('{"d":[true,"é"]}'))
    assert (piece.rows[1].number, piece.rows[1].place) == (2, "entry 3")
    assert piece.data.decode() == '[\n{"a":1.10,"b":null},\n{"c":{"d":[true,"é"]},"a":7}\n]\n'


@pytest.mark.parametrize("path", ["t.json", "t.jsonl", "t.ndjson"])
@pytest.mark.parametrize("content", ['["x", 0, false]', '"x"\r\n\r\n0\r\nfalse\r\n'])
def test_scalars_are_one_column_in_either_form_of_json(path, content):
    assert table(path, content) == [["value"], ["x"], ["0"], ["false"]]


def test_a_piece_of_json_lines_is_json_lines():
    assert split("t.jsonl", '{"a": 1}\n{"a": "\\ud83d"}\n')[0].data == b'{"a":1}\n{"a":"\\ud83d"}\n'


def test_a_workbook_keeps_types_and_addresses():
    workbook = book(["Night fares"], [], ["route", "share", "from", "note"], ["N", 0.124, datetime.date(2024, 3, 1)])
    workbook.active["B4"].number_format = "0.0%"
    [piece] = split("t.xlsx", saved(workbook.save))
    assert piece.rows[0].place == "row 4"
    assert piece.rows[0].values == (
        Value("N", place="cell A4"),
        Value("12.4%", number=0.124, place="cell B4"),
        Value("2024-03-01", moment="2024-03-01", place="cell C4"),
        Value("", place="cell D4"),
    )


def test_a_quote_from_a_piece_of_a_workbook_has_its_own_cell():
    _, second = split("t.xlsx", saved(book(*TABLE).save), size=1)
    document = render(second.data, format_of("t.xlsx"))
    assert document.text == "[sheet Fares]\n[A1] id | [B1] text\n[A3] T2 | [B3] Lost card\n"
    assert find_quote("Lost card", document).place == "sheet Fares, cell B3"


def test_other_sheets_and_uncomputed_formulas_get_notes():
    workbook = book(["a", "b"], [1, "=A2+1"])
    workbook.create_sheet("Empty")
    workbook.create_sheet("Rates").append([1])
    sheets, formulas = split("t.xlsx", saved(workbook.save))[0].notes
    assert sheets.endswith("left out: Rates")
    assert "formulas without a stored value (B2)" in formulas


def test_a_hidden_sheet_is_not_the_first():
    workbook = book(*TABLE)
    workbook.create_sheet("Lists", 0).sheet_state = "hidden"
    workbook.active = 1
    assert table("t.xlsx", saved(workbook.save)) == TABLE


@pytest.mark.parametrize(("first_row", "is_doubted"), [(",kg,m2", True), ("Chair,n/a,n/a", False)])
def test_a_row_of_units_is_kept_and_doubted(first_row, is_doubted):
    [piece] = split_rows("a.csv", f"item,mass,area\n{first_row}\nDesk,20,1.5\nLamp,2,0.1\n".encode(), 10)
    assert len(piece.rows) == 3
    assert any("looks like units" in note for note in piece.notes) == is_doubted
