"""What the reports say of how much the verifier was shown."""

import re

import pytest

from tests.project import RIGHT, honest, lot, ruling, using, working
from tests.tables.scripts import filled, items_in, ruled
from tests.verify.test_excerpts import CORRECTION, COUNT, LOG, TIDES, long_log, scouting


def test_each_report_gives_the_share_of_a_source(project):
    long_log(project)
    run = project.run(script=scouting(COUNT))
    line = f"log.txt: 1% of its {len(LOG):,} characters shown, as excerpts"
    for report in (run.read("report.md"), run.read("report.html"), project.tour("show", project.out, "a").out):
        assert line in report
    assert run.report["caveats"] == []
    assert "\n| scout | " in run.read("report.md")


def test_sources_that_were_shown_whole_are_said_to_be(project):
    project.task(lot("a"))
    assert "The verifier was shown every source whole." in project.run(script=honest).read("report.md")


def test_a_lot_that_edits_a_project_and_names_no_source_makes_no_claim(project):
    project.task(lot("a", writes=["a.md"]))
    run = project.run(script=working(using(("write_file", {"path": "a.md", "content": RIGHT}))))
    assert (run.code, "every source whole" in run.read("report.md")) == (0, False)


def test_a_source_that_was_too_long_and_went_unread_is_on_the_first_screen(project):
    long_log(project, reading="whole")
    [caveat] = project.run(script=honest).report["caveats"]
    assert caveat.endswith("too long, or too many, to show it: log.txt (read: none).")


def test_a_long_source_that_the_verifier_read_itself_is_no_caveat(project):
    def verifier(request):
        pages = [("read_file", {"path": "log.txt", "offset": line}) for line in (1, 300, 600)]
        return using(*pages)(request) if request.turn == 0 else ruling(request)

    long_log(project, reading="whole")
    run = project.run(script=working(honest, verifier))
    assert run.report["caveats"] == []
    assert "read with the verifier's tools" in run.read("report.md")


def test_a_source_in_which_the_scout_found_nothing_is_not_called_too_long(project):
    project.write("tides.txt", "\n".join(TIDES))
    long_log(project, materials=["log.txt", "tides.txt"])
    run = project.run(script=scouting(COUNT))
    assert run.report["caveats"] == []
    assert "tides.txt: none of its" in run.read("report.md")


def test_a_scout_that_failed_is_reported(project):
    long_log(project)
    run = project.run(script=lambda request: "All is well." if request.role == "scout" else honest(request))
    [caveat] = run.report["caveats"]
    assert caveat.startswith("The scout failed in a (")
    assert "The scout failed: " in run.read("report.html")


@pytest.fixture
def table(project):
    """Two long logs. A cell of the first is redone, and scouted more narrowly then."""

    def script(request):
        if request.role == "worker":
            return filled(request, lambda request, item: {"count": (f"{request.attempt}", COUNT)})
        if request.role == "scout":
            quotes = [COUNT, CORRECTION] if request.attempt == 1 else [COUNT]
            return {"passages": [{"file": item, "quote": quote} for item in items_in(request) for quote in quotes]}
        return ruled(request, lambda request, item, column: item == "logs/a.txt" and len(items_in(request)) == 2)

    for name in "ab":
        project.write(f"logs/{name}.txt", LOG)
    columns = {"count": "How many?"}
    project.task({"id": "t", "for_each": "logs/*", "mission": "Read.", "columns": columns, "output": "t.csv"})
    return project.run("--yes", script=script)


def test_a_table_has_a_total(table):
    total = f"Of 2 sources with {2 * len(LOG):,} characters, the verifier was shown 2%."
    assert total in table.read("report.md")
    assert total in table.read("report.html")


def test_a_row_has_its_share_in_every_attempt(table):
    shares = re.findall(r"<small>verifier saw ([^<]+)", table.read("report.html"))
    assert shares == ["2%, then 1%", "2%"]
