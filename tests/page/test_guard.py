"""Who is let in, what can be read, and that looking changes nothing."""

import re
import sys

import pytest

from tests.journal.released_runs import DUMPS, restore
from tests.page.pages import HOST, SECRET, Page
from tests.project import lot
from tests.report.runs import MARKUP, mixed_run
from tests.tables.scripts import filled, items_in

TAG = '"><script>alert(1)</script>'


@pytest.fixture
def page(tmp_path):
    restore("format-1", tmp_path / "old", tmp_path)
    return Page(tmp_path / "old")


def test_the_address_lets_in(page):
    assert page.client.get(f"/{SECRET}/", f"http://{HOST}", headers={"Origin": f"http://{HOST}"}).status_code == 200


@pytest.mark.parametrize("method", ["GET", "POST"])
@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/", {}),
        ("/static/main.js", {}),
        (f"/{SECRET[:-1]}/", {}),
        (f"/{SECRET}é/", {}),
        (f"/{SECRET}/", {"Host": "elsewhere.example:4000"}),
        (f"/{SECRET}/", {"Origin": "http://elsewhere.example"}),
        (f"/{SECRET}/", {"Origin": "http://127.0.0.1:4001"}),
        (f"/{SECRET}/", {"Origin": "null"}),
    ],
)
def test_any_other_request_is_refused(page, method, path, headers):
    assert page.client.open(path, f"http://{HOST}", method=method, headers=headers).status_code == 403


@pytest.mark.parametrize("route", ["", "frame", "download", "nowhere"])
def test_every_answer_has_the_policy_and_no_referrer(page, route):
    headers = page.get(route).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert headers["Referrer-Policy"] == "no-referrer"


def test_no_path_can_be_read(page, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("Not of this run.")
    source = {"file": outside, "hash": outside, "whole": outside, "quote": "", "place": ""}
    responses = [
        page.get("source", **source),
        page.get("picture", hash=outside),
        page.get("download", lot=outside),
        page.get("editor", lot=next(iter(page.reader.state.lots)), path=outside),
        page.get("static/../app.py"),
        page.get(f"static/{'..%2f' * 20}{outside}"),
    ]
    assert {response.status_code for response in responses} == {400, 404}


def test_a_deliverable_is_never_served_as_a_page(project):
    project.task(lot("north", output="north.html", verify="checks", criteria={"min_words": 1}))
    project.run(script=lambda request: TAG)
    assert Page(project.out).get("download").content_type == "application/octet-stream"


@pytest.mark.parametrize("name", DUMPS)
def test_looking_at_a_released_run_leaves_it_as_it_is(name, tmp_path):
    journal = restore(name, tmp_path / "old", tmp_path)
    before = journal.read_bytes()
    Page(journal.parent).crawl()
    assert {file.name: file.read_bytes() for file in journal.parent.iterdir()} == {"journal.db": before}


def assert_is_all_text(page):
    pieces = page.crawl()
    del pieces[""]
    assert any("&lt;script&gt;" in piece for piece in pieces.values())
    for address, piece in pieces.items():
        assert not re.search("<script|<img src=x|\x1b|\u202e", piece), address


def test_markup_in_every_field_of_a_lot_stays_text(project):
    mixed_run(project)
    page = Page(project.out)
    page.act(action="accept", lot="mended", seen=page.seen("mended"), text=MARKUP)
    assert_is_all_text(page)
    assert "<script>alert" not in page.get("").text


def test_markup_in_every_field_of_a_table_stays_text(project):
    item = '"><img src=x>.csv#1'
    project.write(item.removesuffix("#1"), "own<script>\n<script>alert(1)</script>\n")
    columns = {"free": TAG, "choice": {"ask": TAG, "one_of": [TAG, "no"]}}
    project.task({"id": "label", "for_each": "*.csv", "split": "rows", "mission": TAG, "columns": columns})

    def script(request):
        if request.role == "worker":
            return filled(request, lambda request, item: {"free": (TAG, "<script>alert(1)"), "choice": TAG})
        disputed = [{"column": "free", "reason": MARKUP, "fix": MARKUP}]
        passed = ["choice"] if "- choice = " in request.text else []
        return {"rows": [{"item": item, "passed": passed, "disputed": disputed} for item in items_in(request)]}

    project.run(script=script)
    page = Page(project.out)
    assert_is_all_text(page)
    [member] = page.reader.state.lots
    assert "<script" not in page.post(action="reject", lot=member, item=item, column="free", text=TAG).json["terms"]
    assert "<script" not in page.get("table", lot="label", search=TAG, filter1=TAG, showing=TAG).text
    page.act(action="accept", lot=member, item=item, column="free", value=MARKUP, text=MARKUP)
    assert_is_all_text(page)


def test_without_its_extra_the_command_says_how_to_get_it(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "waitress", None)
    ended = project.tour("open")
    assert (ended.code, "pip install '.[page]'" in ended.err) == (2, True)
