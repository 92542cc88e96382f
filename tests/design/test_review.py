import hashlib
import json

import pytest

from tests.design.scripts import DESIGN, RACE, design, finding, panel
from tests.project import honest, in_turn, planned
from tests.server import Say
from tour.design.audit import DocumentAudit


def test_nine_reviews_run_in_two_waves_each_on_its_own_part(project, server):
    found = panel({"CR.critic": [finding()], "IR.auditor": [finding("nit", "Made up", "Not in the document.")]})
    run = design(project, "review", "--request", "Never overbook.", script=lambda r: Say(found(r), wait=0.3))
    calls = {each.lot: each for each in server.of("reviewer")}
    assert (run.code, len(calls)) == (1, 9) and all("Never overbook." in each.text for each in calls.values())
    assert [lot for lot, each in calls.items() if each.came > min(c.ended for c in calls.values())] == ["ZB.architect"]
    assert "Two bookings" in calls["ZB.architect"].text and "Made up" not in calls["ZB.architect"].text
    assert "keep the count" not in calls["CR.critic"].text and RACE not in calls["IR.auditor"].text
    assert "SEATS" in calls["ZO.architect"].text and "SEATS" not in calls["CO.newcomer"].text
    review = json.loads(run.read("review.json"))
    assert {each["id"]: each["line"] for each in review["findings"]} == {"ME-1": 1, "CR-1": 7, "IR-1": None}
    assert review["hash"] == hashlib.sha256(DESIGN.encode()).hexdigest()
    assert "unlocated" in run.read("implementation_readiness_report.md")
    assert "Retold by CO.newcomer." in run.read("comprehension_report.md") and "design resolve" in run.report["next"]


def test_no_finding_is_lost_or_played_down_by_the_synthesizer(project):
    found = {"CR.critic": [finding("nit"), finding()], "ZO.architect": [finding("major")]}
    run = design(
        project, "review", script=panel(found, actions=[{"title": "Tidy", "findings": ["CR-1", "CR-2", "XX-9"]}])
    )
    actions = [
        (each["id"], each["severity"], each["findings"]) for each in json.loads(run.read("review.json"))["actions"]
    ]
    assert actions == [("A1", "blocker", ["CR-1", "CR-2"]), ("A2", "major", ["ZO-1"]), ("A3", "nit", ["ME-1"])]


@pytest.mark.parametrize("failure", ["All good.", {"summary": "Fine."}, Say(stop="refusal")])
def test_a_reviewer_that_fails_twice_is_not_run(project, server, failure):
    run = design(project, "review", script=lambda r: failure if r.lot == "CR.style" else panel()(r))
    assert (run.code, json.loads(run.read("review.json"))["not_run"]) == (1, ["CR.style"])
    assert len(server.of("reviewer", "CR.style")) == 2 and "Not run" in run.read("critic_report.md")


def test_without_an_implementation_heading_stage_five_is_skipped_and_said_to_be(project, server):
    run = design(
        project, "review", script=panel(), text=DESIGN.replace("## Implementation Steps", "```\n## Work Breakdown\n```")
    )
    assert (run.code, len(server.requests)) == (0, 6) and "was skipped" in run.read("consolidated_review_report.md")


def test_a_title_is_no_implementation_heading_and_a_review_by_nobody_does_not_pass(project, server):
    design(
        project, "review", "--stages", "CR", script=panel(), text=DESIGN.replace("Booking seats", "Implementation Plan")
    )
    assert RACE in server.requests[0].text
    assert design(project, "review", "--stages", "IR", text="# Short\nText.", out="other").code == 1
    assert design(project, "review", "--request", "specs/typo.rst", out="third").code == 2


def test_reviewers_cannot_see_instruction_files_or_earlier_reports(project, server):
    for name in ("sub/AGENTS.md", ".cursor/rules/a.txt", "docs/critic_report.md"):
        project.write(name, "hush-hush")
    searching = lambda r: panel()(r) if r.turn else Say(tools=[("grep", {"pattern": "hush|SEATS"})])  # noqa: E731
    design(project, "review", "--stages", "zo", script=searching, text=DESIGN + "[rules](sub/AGENTS.md)\n")
    assert "store.py:1" in server.requests[1].last and "hush-hush" not in server.requests[1].text


def test_a_persona_can_be_rewritten_and_routed(project, server):
    project.write("docs/design/personas/critic.md", "You fear {{ storms }}.")
    project.grid(reviewer={"model": "large"}, personas={"style": "small"})
    design(project, "review", "--stages", "3", script=panel())
    assert {each.lot: each.model for each in server.requests} == {
        "CR.critic": "large",
        "CR.structure": "large",
        "CR.style": "small",
    }
    assert "You fear {{ storms }}." in server.of("reviewer", "CR.critic")[0].text


CODE = {"app/store.py": "class Store:\n    def book(self): ...\n# cancel\n", "lib/old.rb": "def refund; end"}


@pytest.mark.parametrize(
    ("line", "missing"),
    [
        ("Modify `app/store.py` and call `Store.book()`, `store.Store`, `json.loads` and `len()`.", []),
        ("Modify `app/seats.py`.", ["app/seats.py"]),
        ("Add a counter to `seats.py`.", ["seats.py"]),
        ("Create `app/seats.py` and `app/x.py`.\n\nThen modify `seats.py`.", []),
        ("- `app/seats.py` (new)\n\n### New files\n\n- `app/y.py`", []),
        ("It calls `Store.cancel()` and the existing `cancel_all()`.", ["Store.cancel()", "cancel_all()"]),
        ("Add a method `Store.cancel()`. It then calls `cancel()`.", []),
        ("See `app/store.py::refund` and `lib/old.rb::anything`.", ["app/store.py::refund"]),
        ("Create the following files:\n\n- `a/b.py`\n\nPut the tests in `tests/t.py`. Use `fetch()`.", []),
        ("The existing `Mailer.send()`, the existing `send_mail`.", ["Mailer.send()", "send_mail"]),
        (
            "Add tests for `ghost.py`, which exists. See the existing `infra/Dockerfile`.",
            ["ghost.py", "infra/Dockerfile"],
        ),
        ("See [it](app/gone.py) and [this](#nowhere).", ["#nowhere", "app/gone.py"]),
    ],
)
def test_code_finds_what_the_document_says_exists_and_does_not(workspace, tmp_path, line, missing):
    audit = DocumentAudit("design.md", line, workspace(CODE | {"design.md": line}), tmp_path)
    titles = [each.title.removeprefix("Dead link: ").removesuffix(" does not exist") for each in audit.missing_things()]
    assert sorted(titles) == missing and bool(audit.not_checked) == ("old.rb" in line)


def test_a_build_says_whether_these_very_bytes_passed_a_review(project, server):
    design(project, "review", script=panel())
    building = lambda: in_turn({"lots": [planned("a")]}, honest)  # noqa: E731
    built = project.tour("run", "design.md", "--out", "built", script=building())
    assert "not been reviewed" in built.read("report.md")
    design(project, "review", script=panel(), out="reports/review")
    built = project.tour("run", "design.md", "--out", "again", script=building())
    assert "passed a blind review" in built.read("report.md")
    assert all(RACE in server.of(role)[-1].text for role in ("planner", "worker", "verifier"))
    project.write("design.md", DESIGN + " ")
    assert "not been reviewed" in project.tour("run", "design.md", "--out", "edited", script=building()).read(
        "report.md"
    )
