"""What the terminal and the reports say of a family, and of a run that is accepted."""

import re
from xml.etree import ElementTree

import pytest

from tests.project import lot
from tests.tables.scripts import disputing, tickets
from tour.report import sections


@pytest.fixture
def accepted(project):
    tickets(project, 100, lot("memo", needs="label"), tolerate="2%")
    return project.run("--junit", "junit.xml", script=disputing(7, 80))


def plain_family(project, *others):
    for name in "abc":
        project.write(f"days/{name}.txt", "A day.")
    project.task(lot("day", for_each="days/*"), *others)


def test_an_accepted_run_is_not_called_verified(accepted):
    assert accepted.report["headline"] == "Accepted with disputed cells: 3 of 5 lots verified, 2 accepted"


def test_the_only_caveat_of_an_accepted_table_names_its_disputed_items(accepted):
    [caveat] = accepted.report["caveats"]
    assert caveat.endswith("Look at tickets.csv#7, tickets.csv#80.")


def test_an_accepted_run_is_to_be_applied(accepted):
    assert accepted.report["next"].startswith("tour apply")


def test_an_accepted_lot_passes_in_junit_and_says_why(project, accepted):
    suite = ElementTree.fromstring(project.read("junit.xml"))
    assert (suite.get("failures"), suite.get("errors"), len(suite.findall("*/system-out"))) == ("0", "0", 2)


def test_report_json_describes_the_family(accepted):
    [family] = accepted.report["families"]
    expected = {"id": "label", "status": "accepted", "output": "kinds.csv", "items": 100, "disputed_items": 2}
    assert expected.items() <= family.items()


def test_each_lot_names_its_family(accepted):
    assert [entry["family"] for entry in accepted.report["lots"]] == ["label"] * 4 + [None]


def test_an_attempt_lists_its_disputes(accepted):
    [dispute] = accepted.report["lots"][0]["attempts"][-1]["disputes"]
    assert (dispute["item"], dispute["column"]) == ("tickets.csv#7", "kind")


def test_the_family_is_the_writer_of_its_file(accepted):
    assert {file["path"]: file["lot"] for file in accepted.report["produced"]}["kinds.csv"] == "label"


def test_the_stored_cells_of_a_lot_are_not_shown(accepted):
    assert "parts/" not in accepted.read("report.html") + accepted.read("report.md")


def test_the_end_of_a_family_is_printed(accepted):
    assert "\nlabel: accepted: 2 of 100 items stayed disputed" in accepted.err


def test_a_family_is_one_box_and_one_bar(accepted):
    pictures = re.findall("<svg.*?</svg>", accepted.read("report.html"), re.DOTALL)
    titles = [re.findall("<title>(.*?)</title>", picture) for picture in pictures]
    assert titles == [["label: accepted", "memo: verified"]] * 2


def test_a_family_is_one_line_on_the_board(project, accepted):
    shown = project.tour("show", project.out).out
    assert re.findall(r"(?m)^label\S*", shown) == ["label"]


def test_showing_a_family_lists_its_lots(project, accepted):
    assert re.search("label-tickets-4 +accepted", project.tour("show", project.out, "label").out)


def test_a_failed_family_gives_its_reason_and_its_draft_and_few_of_its_lots(project):
    tickets(project, 20, split={"rows": 1})
    first, *named, last = project.run(script=disputing(*range(2, 21))).report["open"]
    assert "19 of 20 items stayed disputed" in first
    assert first.endswith(str(project.out / "drafts/label/kinds.csv"))
    assert (len(named), last.partition(" did")[0]) == (5, "14 more lots of the family label")


def test_a_family_of_ordinary_lots_is_one_line_in_the_plan(project):
    plain_family(project, lot("week", needs="day"))
    for printed in (project.tour("check", "task.yaml").out, project.run().err):
        assert "Plan: 4 lots" in printed
        assert re.search(r"\nday +3 lots +sonnet .*\nweek +sonnet +day ", printed)


def test_the_plan_says_what_is_not_yet_known(project):
    project.task(lot("find", output="found.json"), lot("test", needs="find", for_each="found.json", split="rows"))
    printed = project.tour("check", "task.yaml").out
    assert "Plan: 1 lot, and more once their files are made" in printed
    assert re.search("test +not yet known", printed)


def test_a_large_family_leaves_out_the_lots_that_passed_at_once(project, monkeypatch):
    monkeypatch.setattr(sections, "MOST_MEMBERS", 2)
    plain_family(project)
    assert re.findall("(?m)^### .*", project.run().read("report.md")) == ["### The family day: verified"]


def test_no_link_leads_to_a_lot_that_was_left_out(project, monkeypatch):
    monkeypatch.setattr(sections, "MOST_MEMBERS", 2)
    plain_family(project)
    html = project.run().read("report.html")
    assert set(re.findall('href="#(lot-.*?)"', html)) == set(re.findall('id="(lot-.*?)"', html)) == {"lot-day"}
