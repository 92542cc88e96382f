import pytest
import yaml

from tests.project import honest, in_turn, planned
from tour.journal.sqlite import Journal

ONE = {"lots": [planned("a")]}
MECHANICAL = [{"check": "min_words", "value": "2"}, {"check": "lacks", "value": "TODO"}]
FINDING = {"severity": "major", "title": "Nothing checks the fares", "quote": "Describe a."}


def planning(*plans, reviewer=None):
    """A script in which the planner sends these plans in turn, and the other roles do honest work."""
    scripts = {"planner": in_turn(*plans), "reviewer": reviewer}

    def reply(request):
        script = scripts.get(request.role, honest)
        return script(request)

    return reply


def recorded_plan(project):
    with Journal(project.out) as journal:
        return next(event.plan for event in journal.events() if event.type == "planned")


FAULTS = {
    "cycle": [planned("a", needs=["b"]), planned("b", needs=["a"])],
    "which is no lot": [planned("a", needs=["ghost"])],
    "repeated": [planned("a"), planned("a")],
    "reserved": [planned("done")],
    "unknown tier": [planned("a", tier="gold")],
    "neither among the materials": [planned("a", materials=["routing.yaml"])],
    "outside the root": [planned("a", output="../a.md")],
    "may both write": [planned("a", writes=["src/**"]), planned("b", writes=["**/*.py"])],
    "protected": [planned("a", output="log.txt")],
    "two to four": [planned("a", criteria=[{"text": "Good."}])],
    "unknown check": [planned("a", criteria=[{"text": "Good."}, {"check": "vibes", "value": "1"}])],
    "regular expression": [planned("a", criteria=[{"text": "Good."}, {"check": "matches", "value": "("}])],
    "51 lots": [planned(f"n{number}") for number in range(51)],
    "no material matches": [planned("a", for_each="*.pdf")],
}


@pytest.mark.parametrize(("told", "lots"), FAULTS.items(), ids=FAULTS)
def test_a_faulty_plan_goes_back_with_its_fault(project, server, told, lots):
    project.task(protect="log.txt")
    assert project.run(script=planning({"lots": lots}, ONE)).lots == {"a": "verified"}
    assert told in server.of("planner")[1].last


def test_faults_go_back_together_and_twice_at_most(project, server):
    project.task()
    lots = [planned("a", tier="gold", needs=["a"]), planned("b", needs=["c"], output="a.md")]
    run = project.run(script=planning({"lots": lots}))
    assert run.code == 1
    assert run.report["status"] == "failed"
    assert len(server.requests) == 3
    for fault in ("gold", '"c"', "cycle", "may both write"):
        assert fault in server.requests[1].last
    assert project.resume("--retry-failed", script=planning(ONE)).code == 0


def test_a_plan_that_insists_on_the_top_tier_goes_back_once_and_is_warned_of(project, server):
    project.task()
    run = project.run(script=planning({"lots": [planned(id, tier="Opus") for id in "abc"]}))
    assert run.code == 0
    assert len(server.of("planner")) == 2
    assert "insists" in run.read("report.md")


def test_a_mechanical_lot_goes_back_once_and_is_then_lowered(project, server):
    project.task()
    project.run(script=planning({"lots": [planned("a", tier="opus", criteria=MECHANICAL)]}))
    assert len(server.of("planner")) == 2
    assert server.of("worker")[0].model == "small"


def test_questions_pause_and_a_file_answers_them(project, server):
    project.task()
    run = project.run(script=planning({"questions": ["Which month?", "For whom?"]}, ONE))
    assert run.code == 4
    assert "Which month?" in run.err
    assert "--answers FILE" in run.report["next"]
    assert project.resume().code == 4
    assert len(server.requests) == 1
    assert project.resume("--answers", project.write("answers.txt", "month: May, for the port")).code == 0
    assert "May, for the port" in server.of("planner")[1].last


@pytest.mark.parametrize(("review", "last_lot"), [("never", "a"), ("always", "fares")])
def test_the_plan_carries_the_answers_even_after_a_revision(project, review, last_lot):
    project.task(review=review)
    revised = {"lots": [planned("a"), planned("fares")]}
    script = planning({"questions": ["Which month?"]}, ONE, revised, reviewer=lambda _: {"findings": [FINDING]})
    project.run(script=script)
    project.resume("--answers", project.write("answers.txt", "1: May"))
    plan = recorded_plan(project)
    assert plan.lots[-1].id == last_lot
    assert plan.answers == "Which month?\nMay"


def test_with_yes_the_planner_assumes_and_the_report_says_what(project):
    project.task()
    run = project.run("--yes", script=planning({"questions": ["Which month?"]}, ONE | {"assumptions": ["It is May."]}))
    assert run.code == 0
    assert "Assumed: It is May." in run.read("report.md")


def test_a_saved_plan_runs_from_another_folder_without_the_planner(project, server):
    project.task(done="Is short.")
    assert project.tour("plan", "task.yaml", "-o", "plans/may.yaml", script=planning(ONE)).code == 0
    assert yaml.safe_load(project.read("plans/may.yaml"))["lots"][0]["criteria"][0] == "Gives the passenger count."
    assert not server.of("worker")
    assert project.tour("check", "plans/may.yaml").code == 0
    run = project.tour("run", "plans/may.yaml", "--out", project.out, "--only", "a")
    assert run.lots == {"a": "verified"}
    assert len(server.of("planner")) == 1


def test_a_risky_plan_is_reviewed_and_goes_back_once(project, server):
    project.task()

    def reviews(request):
        if request.lot == "plan.architect":
            return "Prose."
        return {"findings": [FINDING]}

    revised = {"lots": [planned("a"), planned("fares")], "addressed": ["P-1"]}
    run = project.run(script=planning(ONE | {"risks": ["money"]}, revised, reviewer=reviews))
    assert {request.lot for request in server.of("reviewer")} == {"plan.architect", "plan.critic", "plan.tech-lead"}
    assert "Nothing checks the fares" in server.of("planner")[1].last
    assert len(server.of("planner")) == 2
    review = run.report["plan"]["review"]
    assert review["changes"] == ['lot "fares" was added']
    assert [line.split()[0] for line in review["open"]] == ["P-2", "plan.architect"]


@pytest.mark.parametrize(("mode", "risks", "reviews"), [("auto", [], 0), ("never", ["money"], 0), ("always", [], 3)])
def test_the_review_is_paid_for_only_when_it_is_called_for(project, server, mode, risks, reviews):
    project.task(review=mode)
    assert project.run(script=planning(ONE | {"risks": risks}, reviewer=lambda _: {"findings": []})).code == 0
    assert len(server.of("reviewer")) == reviews
    assert len(server.of("planner")) == 1


def test_a_plan_never_costs_the_user_a_file(project):
    project.task()
    project.write("plan.yaml", "mine")
    assert project.tour("plan", "task.yaml", "-o", "log.txt").code == 2
    project.tour("plan", "task.yaml", "--out", project.out, script=planning(ONE))
    project.write("plan.yaml", "edited")
    assert project.resume().code == 0
    assert project.read("plan.yaml") == "edited"
    assert (project.out / "versions/plan.yaml").read_text() == "mine"
