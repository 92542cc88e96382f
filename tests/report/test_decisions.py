"""What the terminal and the reports say of the user's decisions, and what they ask the user to look at."""

import getpass
import io
import shlex
from xml.etree import ElementTree

import openpyxl
import pytest

from tests.decide.test_accept import MINE, edit, failing, mine, polished
from tests.project import RIGHT, honest, lot, planned
from tests.report.runs import MARKUP
from tests.tables.scripts import boats, disputing, rows_of, tabling, tickets
from tests.verify.test_close_calls import by_name, unsure_of

WHY = "The round figure is wanted."
EVERYWHERE = ["terminal", "report.json", "report.md", "report.html"]


def said(run, where):
    return run.err if where == "terminal" else run.read(where)


def decide(project, command, *words, script=None):
    return project.tour(command, project.out, *words, script=script)


def has_caveat(run, words):
    return any(words in caveat for caveat in run.report["caveats"])


@pytest.fixture
def failed(project):
    project.task(lot("north"), lot("south"), lot("memo", needs="north"))
    return project.run(script=failing("north"))


@pytest.fixture
def accepted(project, failed):
    return decide(project, "accept", "north", "--why", WHY, "--junit", "junit.xml")


def test_the_headline_says_whose_word_it_is(accepted):
    assert accepted.report["headline"] == "Accepted by the user's decision: 2 of 3 lots verified, 1 accepted"


@pytest.mark.parametrize("where", EVERYWHERE)
def test_whose_decision_it_was_and_why(accepted, where):
    assert f"The user {getpass.getuser()} accepted north" in said(accepted, where)
    assert WHY in said(accepted, where)


def test_junit_passes_an_accepted_lot_and_says_why(project, accepted):
    case = ElementTree.parse(project.root / "junit.xml").find("testcase[@name='north']")
    assert [(child.tag, child.text) for child in case] == [
        ("system-out", f"Accepted by the user {getpass.getuser()}: {WHY}")
    ]


def test_an_acceptance_is_no_workers_attempt(accepted):
    last = accepted.report["lots"][0]["attempts"][-1]
    assert (last["tier"], last["model"], last["cost_usd"], last["seconds"]) == ("user", "", 0, 0)
    assert "3 attempts" in accepted.read("report.html")
    assert "<title>north: accepted</title>" not in accepted.read("report.html").partition("Timeline")[2]


def test_a_reason_stays_text(project, failed):
    run = decide(project, "accept", "north", "--why", MARKUP)
    assert not any("<script>" in run.read(name) for name in ("report.md", "report.html"))
    assert "\x1b]" not in run.err


def test_the_earlier_version_is_named(project):
    project.task(lot("a"))
    project.run(script=honest)
    run = decide(project, "accept", "a", "--file", mine(project))
    assert "The earlier version is kept in `versions/1/`" in run.read("report.md")


def test_a_check_that_the_users_bytes_fail_is_a_caveat(project):
    project.task(lot("a", criteria=["True.", {"contains": "ferry"}]))
    project.run(script=honest)
    assert has_caveat(decide(project, "accept", "a", "--file", mine(project)), "as the user accepted it, fails c2")


def test_an_excused_check_of_the_merged_result_is_a_caveat(project):
    project.task(lot("a"), done=[{"contains": "ferry"}])
    project.run(script=honest)
    run = decide(project, "accept", "a", "--file", mine(project))
    assert has_caveat(run, "the merged result fails c1")
    assert run.report["headline"].endswith("the merged result is accepted")


def test_a_lot_that_was_passed_over_is_named(project):
    project.run(script=polished(project))
    run = decide(project, "accept", "draft", "--file", mine(project), "--junit", "junit.xml")
    assert has_caveat(run, "Nothing of polish is delivered")


def test_a_lot_can_be_passed_over_before_its_first_attempt(project):
    project.task(lot("draft", output="a.md"), lot("polish", needs="draft", output="a.md"))
    project.run(script=lambda request: "" if request.role == "worker" else honest(request))
    run = decide(project, "accept", "draft", "--file", mine(project), "--junit", "junit.xml")
    assert (run.code, run.report["lots"][1]["passed_over"]) == (0, True)


def test_unchanged_inputs_make_no_caveat(project, accepted):
    assert decide(project, "accept", "memo").report["caveats"] == []


def test_inputs_that_changed_since_an_acceptance_are_a_caveat(project, accepted):
    decide(project, "accept", "memo")
    run = decide(project, "accept", "north", "--file", mine(project))
    assert run.report["caveats"] == [
        "The user accepted lot memo before a change to north.md, so it may be out of date."
    ]


def test_reuse_keeps_the_decision_with_its_time(project, accepted):
    [decision] = accepted.report["decisions"]
    again = project.run("--reuse", project.out, out=project.base / "again")
    assert again.report["decisions"] == [decision | {"number": None, "reused_from": accepted.report["run_id"]}]
    assert again.report["caveats"] == []


def test_a_changed_material_stays_a_caveat_through_every_reuse(project, accepted):
    project.write("log.txt", "Another log.\n")
    second = project.run("--reuse", project.out, out=project.base / "second")
    third = project.run("--reuse", second.folder, out=project.base / "third")
    assert all(has_caveat(run, "lot north before a change to log.txt") for run in (second, third))


@pytest.mark.parametrize("where", ["deliverables/south.md", "drafts/north/north.md"])
def test_an_edit_that_was_not_taken_in_is_a_caveat(project, failed, where):
    edit(project, where)
    edit(project, "drafts/north/north.md~")
    run = project.resume()
    assert all(f"The user has edited {where}. " in said(run, place) for place in EVERYWHERE)


def test_an_edit_that_was_taken_in_is_none(project, failed):
    edit(project, "drafts/north/north.md", MINE)
    assert decide(project, "accept", "north").report["caveats"] == []


def test_a_revision_names_the_lots_that_it_added(project):
    def script(request):
        if request.role == "planner":
            return {"revise": [], "lots": [planned("extra")]}
        return honest(request)

    project.task(lot("a"))
    project.run(script=script)
    run = decide(project, "revise", "Add a note.")
    assert all("The planner added extra." in said(run, where) for where in ("terminal", "report.md", "report.html"))


def test_an_attempt_that_answers_the_user_is_rework(project, accepted):
    run = decide(project, "reject", "south", "Be brief.")
    assert "because the user asked: “Be brief.”" in run.read("report.md").partition("## Reworked")[2]


# Cells


@pytest.mark.parametrize("where", ["terminal", "report.md", "report.html"])
def test_a_cells_old_and_new_value_are_shown(project, where):
    tickets(project, 2)
    project.run(script=disputing())
    run = decide(project, "accept", "label", "--cell", "#1", "kind", "refund")
    assert "changed tickets.csv#1, kind from “delay” to “refund”" in said(run, where)


def test_setting_one_of_two_disputed_cells_is_no_rejected_attempt(project):
    tickets(project, 3)
    before = project.run(script=disputing(1, 2)).read("report.md").count(": rejected")
    run = decide(project, "accept", "label", "--cell", "#1", "kind", "refund")
    assert (run.read("report.md").count(": rejected"), ": rejected" in run.err) == (before, False)


def test_the_table_says_which_cells_the_user_set(project):
    boats(project)
    project.run(script=tabling())
    decide(project, "accept", "fleet", "--cell", "ada", "port", "Brest")
    run = decide(project, "accept", "fleet", "--cell", "bea", "port", "Dover")
    places = [row["port_place"] for row in rows_of(run.files["fleet.csv"])]
    assert places == ["set by the user", "line 2; set by the user", "line 2"]


def test_the_workbook_tints_them(project):
    tickets(project, 2, output="kinds.xlsx")
    project.run(script=disputing())
    run = decide(project, "accept", "label", "--cell", "#1", "kind", "refund")
    sheet = openpyxl.load_workbook(io.BytesIO(run.files["kinds.xlsx"])).active
    assert [sheet[cell].fill.fill_type for cell in ("D2", "D3")] == ["solid", None]


def test_reuse_keeps_a_cells_decision_when_its_row_moves_and_the_criteria_change(project):
    tickets(project, ["One late", "Two late"])
    project.run(script=disputing())
    decide(project, "accept", "label", "--cell", "#1", "kind", "refund", "--why", WHY)
    tickets(project, ["Two late", "One late"], criteria=["Is apt."])
    [decision] = project.run("--reuse", project.out, out=project.base / "again").report["decisions"]
    assert decision["cells"] == [{"item": "tickets.csv#2", "column": "kind", "old": "delay", "new": "refund"}]


# What the user is asked


@pytest.mark.parametrize("where", ["terminal", "report.md", "report.html"])
def test_close_calls_are_asked_about_first(project, where):
    project.task(lot("fail"), lot("close-pass"), lot("close-fail"))
    asked = said(project.run(script=by_name), where).partition("Please look at")[2]
    assert asked.index("Lot close-fail failed") < asked.index("Lot close-pass passed") < asked.index("Lot fail failed")


def test_a_failed_lot_is_named_once(failed):
    assert failed.err.count("Lot north failed") == 1


def test_report_json_lists_all_and_the_others_the_first_few(project):
    tickets(project, 9)
    run = project.run(script=unsure_of(*range(1, 10), script=disputing()))
    assert (len(run.report["attention"]), run.err.count("Close call"), run.read("report.md").count("Close call")) == (
        9,
        5,
        5,
    )


def test_the_closing_lines_give_the_draft(project, failed):
    assert f"Draft:  {project.out / 'drafts/north/north.md'}\n" in failed.err


@pytest.mark.parametrize("choice", [0, 1])
def test_the_offered_commands_can_be_pasted(project, choice):
    project.out = project.base / "it's a run"
    project.task(lot("north"))
    run = project.run(script=failing("north"))
    command = run.report["decide"][choice]
    assert f"{command}\n" in run.err
    assert project.tour(*shlex.split(command)[1:], script=honest).code == 0


@pytest.mark.parametrize("choice", [0, 1, 2])
def test_so_can_those_for_a_table(project, choice):
    tickets(project, 3)
    command = project.run(script=disputing(2)).report["decide"][choice]
    assert project.tour(*shlex.split(command)[1:], script=disputing()).code == 0


def test_after_a_failed_repair_the_merged_result_is_offered(project):
    project.task(lot("a"), done=[{"contains": "Atlantis"}])
    assert project.run(script=honest).report["decide"][0] == f"tour accept {project.out} done"


# The first screen


def test_the_first_screen_tells_proof_from_opinion(project):
    project.task(lot("a", criteria=["True.", {"max_words": 50}]), lot("b"), assumptions=["May means May 2024."])
    first_screen = project.run(script=failing("b")).read("report.md").partition("\n## ")[0]
    assert "**Result:** [a.md](deliverables/a.md)\n" in first_screen
    assert "**Proved by code:** 1 check passed; what the verifier quoted is there (2 quotes)." in first_screen
    assert "**A model's opinion:** That the work it passed is right and complete (2 rulings, by judge)." in first_screen
    assert "**Assumed:** May means May 2024." in first_screen


def test_no_model_is_credited_with_what_the_user_accepted(project):
    project.task(lot("a"))
    project.run(script=honest)
    assert decide(project, "accept", "a", "--file", mine(project, text=RIGHT)).report["assurance"] == {
        "proved": "Nothing.",
        "opinion": "None: no model passed any of what is delivered.",
    }


def test_a_link_holds_whatever_the_files_name(project):
    project.task(lot("a", output="my (1) note.md", criteria={"min_words": 1}), verify="checks")
    assert "(deliverables/my%20%281%29%20note.md)" in project.run(script=honest).read("report.md")
