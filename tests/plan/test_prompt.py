"""What the planner is told, and which of the cheaper ways it may choose."""

import pytest

from tests.plan.test_planner import ONE, planning, recorded_plan
from tests.project import planned
from tour.plan.tier_prices import relative_prices
from tour.schema.grid import Grid

COUNTED = [{"check": "matches", "value": r"\d"}]


def grid_with(tier_price, verifier_price):
    models = {"t": {"input": tier_price, "output": 0}, "v": {"input": verifier_price, "output": 0}}
    tiers = [{"name": "low", "model": "t"}]
    return Grid.model_validate(
        {"planner": "v", "verifier": "v", "default": "low", "retries": 0, "tiers": tiers, "models": models}
    )


@pytest.mark.parametrize(
    ("tier", "verifier", "words"),
    [
        (0.1, 4, "1/40 of"),
        (2, 4, "1/2 of"),
        (6, 4, "1.5 times"),
        (4, 4, "the verifier's"),
        (0, 4, "free"),
        (1, 0, "the"),
    ],
)
def test_a_tiers_price_is_told_beside_the_verifiers(tier, verifier, words):
    assert relative_prices(grid_with(tier, verifier))["low"].startswith(words)


def test_a_short_material_is_shown_before_the_examples_from_a_large_folder(project, server):
    project.write("rules/categories.txt", "Late card\nLost card\n")
    for number in range(30):
        project.write(f"mail/{number}.txt", "word " * 530)
    project.task(materials=["log.txt", "mail/", "rules/"])
    project.run(script=planning(ONE))
    assert "Late card\nLost card" in server.of("planner")[0].last


def test_a_long_material_is_only_named(project, server):
    project.write("long.txt", "tide " * 1000)
    project.task(materials=["log.txt", "long.txt"])
    project.run(script=planning(ONE))
    assert "tide tide" not in server.of("planner")[0].last


def test_the_planner_may_spare_a_script_its_verifier(project):
    project.task()
    lot = planned("a", script="wc -l log.txt", verify="checks", criteria=COUNTED)
    project.tour("plan", "task.yaml", "--out", project.out, script=planning({"lots": [lot]}))
    assert recorded_plan(project).lots[0].verify == "checks"


@pytest.mark.parametrize("fields", [{"verify": "checks"}, {"verify": "sample", "tolerate": "50%", "for_each": "*.txt"}])
def test_the_planner_cannot_have_a_worker_verified_less(project, fields):
    project.task()
    project.tour("plan", "task.yaml", "--out", project.out, script=planning({"lots": [planned("a", **fields)]}))
    (lot,) = recorded_plan(project).lots
    assert (lot.verify, lot.tolerate) == (None, None)


def test_the_planner_may_choose_excerpts(project):
    project.task()
    plan = {"lots": [planned("a", reading="excerpts")]}
    project.tour("plan", "task.yaml", "--out", project.out, script=planning(plan))
    assert recorded_plan(project).lots[0].reading == "excerpts"
