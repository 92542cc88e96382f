"""A plan that is dearer than one verified lot goes back, once."""

from tests.plan.test_planner import ONE, planning
from tests.project import planned

THREE = {"lots": [planned(id) for id in "abc"]}


def test_small_work_in_several_lots_goes_back_with_the_figures(project, server):
    project.task()
    assert project.run(script=planning(THREE, ONE)).lots == {"a": "verified"}
    assert server.of("planner")[1].last.count("$") == 2


def test_the_planner_may_keep_its_plan(project, server):
    project.task()
    assert len(project.run(script=planning(THREE)).lots) == 3
    assert len(server.of("planner")) == 2


def test_it_shares_one_send_back_with_other_advice(project, server):
    project.task()
    project.run(script=planning({"lots": [planned(id, tier="opus") for id in "abc"]}))
    _, sent_back = server.of("planner")
    assert "top tier" in sent_back.last
    assert "one verified lot" in sent_back.last


def test_work_that_one_lot_could_not_be_shown_does_not_go_back(project, server):
    for number in range(4):
        project.write(f"reports/{number}.txt", f"Report {number}. " + "The tide was high. " * 3_000)
    project.task(materials=["reports/"])
    plan = {"lots": [planned("a", for_each="reports/*")]}
    project.tour("plan", "task.yaml", "--out", project.out, script=planning(plan))
    assert len(server.of("planner")) == 1


def test_a_plan_that_is_cheaper_than_one_lot_does_not_go_back(project, server):
    project.grid(models={"small": {"input": 0.1, "output": 0.5}})
    project.write("long.txt", "The tide was high. " * 5_000)
    project.task(materials=["long.txt"])
    reader = planned("a", materials=["long.txt"], tier="haiku", reading="excerpts")
    plan = {"lots": [reader, planned("b", needs=["a"], tier="opus")]}
    project.tour("plan", "task.yaml", "--out", project.out, script=planning(plan))
    assert len(server.of("planner")) == 1


def test_a_replay_follows_a_plan_that_went_back(project, server):
    project.task()
    project.run(script=planning(THREE, ONE))
    project.tour("export", project.out, "-o", project.base / "recording.json")
    replay = project.run("--replay", project.base / "recording.json", out=project.base / "again")
    assert replay.lots == {"a": "verified"}
