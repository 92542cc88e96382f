"""What calls cost, and what they take from the budget."""

import pytest

from tests.project import RIGHT, lot
from tests.server import Say


def test_cache_long_prompts_and_a_stand_in_model_are_priced(project):
    long = {"above": 1000, "input": 10, "output": 100, "cache_read": 1, "cache_write": 20}
    project.grid(models={"large": {"long_context": long}})
    project.task(lot("a", criteria={"min_words": 1}), verify="checks")
    usage = {
        "input_tokens": 100,
        "cache_read_input_tokens": 700,
        "cache_creation_input_tokens": 300,
        "output_tokens": 10,
    }
    report = project.run(script=lambda _: Say(RIGHT, model="large", usage=usage)).report
    assert report["cost_usd"] == pytest.approx((100 * 10 + 700 + 300 * 20 + 10 * 100) / 1e6)
    assert "large answered calls that asked for medium." in report["caveats"]


def test_a_dearer_stand_in_is_cut_off_if_the_budget_cannot_cover_it(project, server):
    project.task(
        *(lot(f"n{n}", tier="haiku", criteria={"min_words": 1}) for n in range(8)), verify="checks", budget=0.8
    )
    run = project.run(script=lambda _: Say(RIGHT, model="judge", usage={"output_tokens": 15_000}, wait=0.1))
    assert run.code == 4
    assert project.resume().code == 4
    assert run.report["cost_usd"] + run.report["unconfirmed_usd"] <= 0.8


def test_a_budget_that_broken_streams_use_up_says_so(project):
    project.task(lot("a"), budget=0.3)
    stderr = project.run(script=lambda _: Say("Half", breaks="hang_up")).err
    assert "$0.00 is spent, up to" in stderr
    assert "was cut" in stderr
