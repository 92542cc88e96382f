"""A reply in CSV or JSON that code makes into a workbook."""

import datetime
import io
import json

import openpyxl
import pytest

from tests.project import in_turn, lot, ruling, working
from tour.documents.rendering import render
from tour.documents.writing.errors import CannotWrite
from tour.documents.writing.joining import join_replies
from tour.documents.writing.reply_workbook import workbook_from


def sheets_of(data):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(data))}


def rows_of(reply):
    return sheets_of(workbook_from("out/sales.xlsx", reply))["sales"]


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("12", 12),
        ("-3.50", -3.5),
        ("1,200.50", 1200.5),
        ("12.4%", 0.124),
        ("-$5", -5),
        ("2026-03-04", datetime.datetime(2026, 3, 4)),
        ("2026-03-04 15:05:00", datetime.datetime(2026, 3, 4, 15, 5)),
        ("2026-13-45", "2026-13-45"),
        ("04/03/2026", "04/03/2026"),
        ("007", "007"),
        ("1,5", "1,5"),
        ("-0", "-0"),
        ("+33612345678", "+33612345678"),
        ("12345678901234567", "12345678901234567"),
        ("=1+1", "=1+1"),
        ("北区", "北区"),
    ],
)
def test_a_value_gets_its_type_and_reads_back_as_it_was_written(written, stored):
    data = workbook_from("a.xlsx", f'name,value\nx,"{written}"\n')
    assert sheets_of(data)["a"][1] == ("x", stored)
    assert f"[B2] {written}\n" in render(data, ".xlsx").text


def test_a_column_of_codes_stays_text():
    assert rows_of("postcode,units\n75001,1\n01000,2\n")[1:] == [("75001", 1), ("01000", 2)]


def test_with_semicolons_an_ambiguous_number_stays_text():
    assert rows_of("a;b;c\n1.200;1,200;12\n")[1] == ("1.200", "1,200", 12)


@pytest.mark.parametrize(
    "reply",
    [
        "id\tunits\n7a\t1.10\n",
        '[{"id": "7a", "units": 1.10}]',
        '{"id": "7a", "units": 1.10}',
        '[["id", "units"],\n ["7a", 1.10]]',
        '{"id": "7a", "units": 1.10}\n{"id": "8"}\n',
    ],
)
def test_each_form_of_a_table_gives_the_same_cells(reply):
    assert rows_of(reply)[:2] == [("id", "units"), ("7a", 1.1)]


def test_an_object_of_arrays_gives_a_sheet_for_each():
    reply = json.dumps({"North": [{"id": "1"}, {"tags": ["a"]}], "South/East": [["units"], [2]], "West": []})
    assert sheets_of(workbook_from("a.xlsx", reply)) == {
        "North": [("id", "tags"), ("1", None), (None, '["a"]')],
        "South_East": [("units",), (2,)],
        "West": [("",)],
    }


def test_the_same_reply_gives_the_same_bytes():
    assert workbook_from("a.xlsx", "a,b\n1,2\n") == workbook_from("a.xlsx", "a,b\n1,2\n")


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (" \n", "empty"),
        ("[]", "no columns"),
        ("Sorry, I cannot make that table.", "sentence"),
        ("Here is the table:\n\na,b\n1,2\n", "sentence"),
        ("| a | b |\n|---|---|\n", "Markdown"),
        ("item,price\nchair,1,200\ndesk,5\n", "line 2 has 3 fields"),
        ('a,b\n"1,2\n', "quote opens on line 2"),
        ('[{"a": 1},', "not valid JSON"),
        ('[{"a": 1}] Done.', "not valid JSON"),
        ('[{"a": 1, "a": 2}]', '"a" twice'),
        ('[["a", "b"], [1]]', "array 2 has 1 value"),
        ('[{"a": 1}, 2]', "all be objects"),
        ('{"a/b": [["x"]], "A?B": [["x"]]}', "both be named"),
        ("a,b\n1," + "x" * 40_000, "row 2 is longer"),
        ("[" * 5_000, "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_no_table_is_refused_with_its_cause(reply, told):
    with pytest.raises(CannotWrite, match=told):
        workbook_from("a.xlsx", reply)


@pytest.mark.parametrize(
    "replies",
    [
        ["id,units\na,1\n", "", "id,units\nb,2\n"],
        ['[{"id": "a", "units": 1}]', "[]", '{"units": 2, "id": "b"}'],
        ["id;units\na;1\n", '[{"id": "b", "units": 2}]'],
    ],
)
def test_replies_are_joined_under_one_header(replies):
    assert rows_of(join_replies("sales.xlsx", replies)) == [("id", "units"), ("a", 1), ("b", 2)]


TABLE = 'month,passengers\nMay,"1,250"\n'


def test_checks_and_the_verifier_read_the_real_file_and_a_bad_reply_is_sent_back(project, server):
    project.write("rows.json", json.dumps({"items": {"properties": {"passengers": {"type": "integer"}}}}))
    checks = [{"figures_from": "log.txt"}, {"contains": "May | 1,250"}, {"parses": "csv"}, {"schema": "rows.json"}]
    project.task(lot("a", output="ferry.xlsx", criteria=["Gives the count.", *checks]))
    worker = in_turn("month,passengers\nMay,1,250\nJune,0\n", f"```csv\n{TABLE}```")
    run = project.run(script=working(worker, lambda request: ruling(request, "May | 1,250", file="ferry.xlsx")))

    assert run.code == 0
    assert sheets_of(run.files["ferry.xlsx"]) == {"ferry": [("month", "passengers"), ("May", 1250)]}
    first, second = server.of("worker")
    assert "code makes it into the workbook ferry.xlsx" in first.text
    assert "line 2 has 3 fields" in second.text
    assert "[A2] May | [B2] 1,250" in server.of("verifier")[0].text
    assert project.tour("audit", project.out).code == 0


def test_a_familys_replies_are_joined_into_a_workbook_and_a_bad_part_is_redone(project, server):
    for month in ["june", "may"]:
        project.write(f"logs/{month}.txt", "A log.")
    family = lot("log", for_each="logs/*.txt", output="ferry.xlsx", criteria=[{"min_words": 2}])
    project.task(family, verify="checks")

    def worker(request):
        if (request.lot, request.attempt) == ("log-may", 1):
            return "| month | passengers |\n|---|---|\n"
        return f"month,passengers\n{request.lot},12\n"

    run = project.run(script=worker)
    assert sheets_of(run.files["ferry.xlsx"]) == {"ferry": [("month", "passengers"), ("log-june", 12), ("log-may", 12)]}
    assert "workbook ferry.xlsx" in server.of("worker")[0].text
    assert project.tour("audit", project.out).code == 0
