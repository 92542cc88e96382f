import hashlib
import json

import pytest

from tests.design.scripts import DESIGN, FIX, RACE, design, finding, panel
from tests.project import honest, in_turn, planned
from tests.server import Say
from tests.terminal import terminal


def review_of(run):
    return json.loads(run.read("review.json"))


def test_nine_reviews_run_in_two_waves_each_on_its_own_part(project, server):
    reviewers = panel({"CR.critic": [finding()], "IR.auditor": [finding("nit", "Made up", "Not in the document.")]})

    def slow_reviewers(request):
        return Say(reviewers(request), wait=0.3)

    run = design(project, "review", "--request", "Never overbook.", script=slow_reviewers)
    assert run.code == 1

    calls = {request.lot: request for request in server.of("reviewer")}
    assert len(calls) == 9
    first_end = min(request.ended for request in calls.values())
    second_wave = [name for name, request in calls.items() if request.came > first_end]
    assert second_wave == ["ZB.architect"]

    for request in calls.values():
        assert "Never overbook." in request.text
    assert "Two bookings" in calls["ZB.architect"].text
    assert "Made up" not in calls["ZB.architect"].text
    assert "keep the count" not in calls["CR.critic"].text
    assert RACE not in calls["IR.auditor"].text
    assert "SEATS" in calls["ZO.architect"].text
    assert "SEATS" not in calls["CO.newcomer"].text

    review = review_of(run)
    lines = {reported["id"]: reported["line"] for reported in review["findings"]}
    assert lines == {"ME-1": 1, "CR-1": 7, "IR-1": None}
    assert review["hash"] == hashlib.sha256(DESIGN.encode()).hexdigest()
    assert "unlocated" in run.read("implementation_readiness_report.md")
    assert "Retold by CO.newcomer." in run.read("comprehension_report.md")
    assert "design resolve" in run.report["next"]


def test_no_finding_is_lost_or_played_down_by_the_synthesizer(project):
    findings = {"CR.critic": [finding("nit"), finding()], "ZO.architect": [finding("major")]}
    proposed = [{"title": "Tidy", "findings": ["CR-1", "CR-2", "XX-9"]}]
    run = design(project, "review", script=panel(findings, actions=proposed))
    actions = [(action["id"], action["severity"], action["findings"]) for action in review_of(run)["actions"]]
    assert actions == [("A1", "blocker", ["CR-1", "CR-2"]), ("A2", "major", ["ZO-1"]), ("A3", "nit", ["ME-1"])]


@pytest.mark.parametrize("failure", ["All good.", {"summary": "Fine."}, Say(stop="refusal")])
def test_a_reviewer_that_fails_twice_is_not_run(project, server, failure):
    def one_fails(request):
        return failure if request.lot == "CR.style" else panel()(request)

    run = design(project, "review", script=one_fails)
    assert run.code == 1
    assert review_of(run)["not_run"] == ["CR.style"]
    assert len(server.of("reviewer", "CR.style")) == 2
    assert "Not run" in run.read("critic_report.md")


def test_without_an_implementation_heading_stage_five_is_skipped_and_said_to_be(project, server):
    text = DESIGN.replace("## Implementation Steps", "```\n## Work Breakdown\n```")
    run = design(project, "review", script=panel(), text=text)
    assert run.code == 0
    assert len(server.requests) == 6
    assert "was skipped" in run.read("consolidated_review_report.md")


def test_a_title_is_no_implementation_heading(project, server):
    text = DESIGN.replace("Booking seats", "Implementation Plan")
    design(project, "review", "--stages", "CR", script=panel(), text=text)
    assert RACE in server.requests[0].text


def test_a_review_by_nobody_does_not_pass(project):
    assert design(project, "review", "--stages", "IR", script=panel(), text="# Short\nText.").code == 1


def test_a_request_that_names_a_missing_file_is_refused(project):
    assert design(project, "review", "--request", "specs/typo.rst", script=panel()).code == 2


def test_reviewers_cannot_see_instruction_files_or_earlier_reports(project, server):
    def searching(request):
        if request.turn == 0:
            return Say(tools=[("grep", {"pattern": "hush|SEATS"})])
        return panel()(request)

    for name in ("sub/AGENTS.md", ".cursor/rules/a.txt", "docs/critic_report.md"):
        project.write(name, "hush-hush")
    design(project, "review", "--stages", "zo", script=searching, text=DESIGN + "[rules](sub/AGENTS.md)\n")
    assert "store.py:1" in server.requests[1].last
    assert "hush-hush" not in server.requests[1].text


def test_a_persona_can_be_rewritten_and_routed(project, server):
    project.write("docs/design/personas/critic.md", "You fear {{ storms }}.")
    project.grid(reviewer={"model": "large"}, personas={"style": "small"})
    design(project, "review", "--stages", "3", script=panel())
    models = {request.lot: request.model for request in server.requests}
    assert models == {"CR.critic": "large", "CR.structure": "large", "CR.style": "small"}
    assert "You fear {{ storms }}." in server.of("reviewer", "CR.critic")[0].text


def test_an_interactive_review_rereads_an_edit_and_can_go_on_to_resolve(project, server):
    project.write("store.py", "")
    project.write("design.md", DESIGN)
    server.script = panel({"CR.critic": [finding()]}, [FIX])
    with terminal("design", "review", "design.md", "--interactive", "--out", project.out) as screen:
        screen.answer("ZO, Zoom out", "edit")
        screen.asks("Edit and save")
        project.write("design.md", DESIGN + "An afterthought.\n")
        screen.answer("Edit and save", "")
        screen.answer("[go on / resolve / pause]", "pause")
        assert screen.ends() == 4

    with terminal("resume", project.out) as screen:
        screen.answer("ZO,", "g")
        screen.answer("CO,", "what?")
        screen.answer("not one of", "g")
        screen.answer("CR-1", "resolve")
        screen.answer("propose_fix", "fix")
        assert screen.ends() == 0

    before_edit, after_edit = server.of("reviewer", "ZO.architect")
    assert "afterthought" not in before_edit.text
    assert "afterthought" in after_edit.text
    assert FIX["new"] in project.read("design.md")
    assert "afterthought" in project.read("design.md")


def test_a_build_says_whether_these_very_bytes_passed_a_review(project, server):
    def report_of_build(out):
        script = in_turn({"lots": [planned("a")]}, honest)
        return project.tour("run", "design.md", "--out", out, script=script).read("report.md")

    design(project, "review", script=panel())
    assert "not been reviewed" in report_of_build("built")

    design(project, "review", script=panel(), out="reports/review")
    assert "passed a blind review" in report_of_build("again")
    for role in ("planner", "worker", "verifier"):
        assert RACE in server.of(role)[-1].text

    project.write("design.md", DESIGN + " ")
    assert "not been reviewed" in report_of_build("edited")


@pytest.mark.parametrize(
    ("findings", "command"),
    [
        ({"CR.critic": [finding()]}, "design resolve design.md --root . --artifacts notes"),
        ({}, "run design.md --root ."),
    ],
)
def test_the_next_command_keeps_those_flags_that_it_takes(project, findings, command):
    run = design(project, "review", "--root", ".", "--artifacts", "notes", script=panel(findings))
    assert run.report["next"] == f"tour {command}"
