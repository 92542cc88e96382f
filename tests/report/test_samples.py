"""What the user is told of a family that is verified by sample."""

import re
from xml.etree import ElementTree

import pytest

from tests.project import honest, lot, ruling, working
from tests.sampling.test_runs import ROWS, Labelling, sample_of, sampled, seeded  # noqa: F401
from tests.server import refuse
from tests.tables.scripts import items_in
from tour.engine.state import State
from tour.journal.sqlite import Journal
from tour.plan.members import PARTS_FOLDER
from tour.report import live, terminal
from tour.report.samples import percent_rounded_up
from tour.schema import events

CAUTION = "That bounds what the verifier would reject, not what is true."


@pytest.fixture
def clean(project):
    sampled(project)
    return project.run("--yes", "--junit", "junit.xml", script=Labelling())


def test_a_clean_sample_speaks_of_no_dispute(clean):
    assert clean.report["headline"] == "Accepted on a sample: 0 of 8 lots verified, 8 screened"
    assert clean.report["caveats"] == []
    assert "disputed" not in clean.read("report.md")


def test_every_first_screen_has_the_counts_the_bound_and_its_meaning(clean):
    seen = sample_of(clean)["verified"]
    markdown = clean.read("report.md").partition("## ")[0]
    header = clean.read("report.html").partition("</header>")[0]
    for screen in (clean.out + clean.err, markdown, header):
        assert f"ruled on {seen} of the 200 items of the family label and rejected 0; {ROWS - seen} passed" in screen
        assert "With 95% confidence, the verifier would reject at most 5% of the items (10)" in screen
        assert CAUTION in screen


@pytest.mark.parametrize(("part", "whole", "words"), [(1, 3, "33.4%"), (7, 100, "7%"), (1, 40_000, "0.1%")])
def test_a_bound_is_rounded_up(part, whole, words):
    assert percent_rounded_up(part, whole) == words


def test_a_sample_and_disputed_cells_are_both_named(project):
    sampled(project)
    report = project.run("--yes", script=Labelling(faulty=[7], screen_sees=[7], stubborn=9)).report
    assert report["headline"].startswith("Accepted on a sample, with disputed cells")
    assert report["caveats"][0].endswith("Look at tickets.csv#7.")


def test_a_bound_that_was_not_reached_is_not_stated(project):
    stuck = range(1, ROWS, 15)
    sampled(project)
    [line] = project.run("--yes", script=Labelling(faulty=stuck, screen_sees=stuck, stubborn=9)).report["sampling"]
    assert line.endswith("rejected 14. A sample could not reach the bound of 5%, so every item went to the verifier.")


@pytest.mark.parametrize(
    ("fields", "flags", "reason"),
    [
        ({"rows": 50}, [], "with 50 items it is too small to gain"),
        ({"rows": 50, "tolerate": "0%"}, [], "it tolerates no fault"),
        ({}, ["--only", "label-tickets-3"], "a pilot goes to the verifier in full"),
    ],
)
def test_a_sample_that_was_asked_for_and_not_drawn_is_explained(project, fields, flags, reason):
    sampled(project, **fields)
    [line] = project.run("--yes", *flags, script=Labelling()).report["sampling"]
    assert reason in line


def test_a_family_that_writes_is_said_to_have_no_sample(project):
    project.task(lot("edit", for_each="log.txt", writes=["{item}"]), verify="sample")
    assert "its lots have `writes`" in project.run(script=honest).report["sampling"][0]


def test_a_run_that_stopped_claims_no_bound(project):
    def script(request):
        return refuse(401, "authentication_error") if request.role == "verifier" else Labelling()(request)

    sampled(project)
    [line] = project.run("--yes", script=script).report["sampling"]
    assert "there is no bound yet" in line


def test_the_table_marks_exactly_the_cells_that_only_the_screen_passed(clean, server):
    seen = {item for request in server.of("verifier") for item in items_in(request)}
    page = clean.read("report.html")
    marked = set(re.findall(r'<th scope="row">([^<]+)</th>.*?<td class="screened', page))
    assert (len(marked), marked & seen) == (ROWS - len(seen), set())
    assert "marks a cell that only the screen passed" in page


def test_progress_lines_follow_the_sample_and_not_each_screened_lot(clean):
    lines = [line for line in clean.err.splitlines() if line.startswith("label: ")]
    assert [line.split()[1:3] for line in lines if "sample" in line][:3] == [
        ["drew", "a"],
        ["the", "verifier"],
        ["the", "sample"],
    ]
    assert ": screened" not in clean.err


def test_junit_passes_screened_lots_and_gives_the_bound(project, clean):
    suite = ElementTree.fromstring(project.read("junit.xml"))
    assert (suite.get("failures"), suite.get("errors")) == ("0", "0")
    assert CAUTION in suite.findtext("system-out")
    assert "passed only the screen" in suite.findtext("testcase/system-out")


def test_apply_repeats_the_bound(project, clean):
    applied = project.tour("apply", project.out)
    assert (applied.code, CAUTION in applied.err) == (0, True)


def test_show_gives_a_lot_the_call_that_it_shared(project, clean):
    shown = project.tour("show", project.out, "label-tickets-5").out
    assert "Only the screen passed tickets.csv#1" in shown
    assert "── to the verifier" in shown


def test_the_costs_have_the_screen(clean):
    assert "\n| screen | " in clean.read("report.md")


def test_a_merged_result_that_holds_screened_items_is_not_called_verified(project):
    for number in range(40):
        project.write(f"notes/n{number:02}.txt", f"Note {number}.")
    project.task(
        lot("sum", for_each="notes/*", tolerate="20%", output="all.md"),
        verify="sample",
        budget=100,
        done=[{"max_words": 5000}],
    )
    run = project.run(script=working(honest, lambda request: ruling(request, file=f"{PARTS_FOLDER}/{request.lot}.md")))
    assert "\ndone: accepted\n" in run.err
    assert run.report["done"]["status"] == "accepted"
    assert "### The merged result: accepted" in run.read("report.md")
    assert 'all.md <span class="badge accepted">' in run.read("report.html")
    assert "verified" not in project.tour("show", project.out, "done").out
    assert "not been checked" not in run.read("report.md")
    assert project.tour("audit", project.out).code == 0


def board_after(project, is_the_moment):
    state = State()
    with Journal(project.out) as journal:
        for event in journal.events():
            state.apply(event)
            if is_the_moment(event):
                break
    out = terminal.console()
    with out.capture() as capture:
        out.print(live.board(state, 30, state.time))
    return capture.get()


def is_call_of(role):
    return lambda event: isinstance(event, events.CallStarted) and event.account.role == role


def test_the_live_view_shows_screening(project, clean):
    assert "1 screening" in board_after(project, is_call_of("screen"))


def test_lots_that_wait_for_the_sample_are_progress_and_not_at_work(project, clean):
    board = board_after(project, lambda event: isinstance(event, events.SampleDrawn))
    assert re.search(r"8/8 lots · 8 waiting  ", board)


def test_progress_does_not_fall_back_during_a_look(project, clean):
    assert re.search(r"8/8 lots · sample 0/\d\d · 8 verifying", board_after(project, is_call_of("verifier")))
