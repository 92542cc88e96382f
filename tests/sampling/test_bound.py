"""What a sample allows code to state, and when it stops."""

import random
from math import comb

import pytest

from tour.sampling.bound import RISK, Draws
from tour.sampling.rule import clean_sample_size, is_sampled, next_look, tolerance_of
from tour.schema.task import Lot, Task

FAMILY = Lot(id="notes", mission="Summarise $file.", for_each="*.txt", criteria=["True."])
SAMPLED = Task(goal="Summarise.", verify="sample")


def faults_left(items, faulty, allowed, chance):
    """Plays one sample through the stopping rule. Each fault that it finds is mended."""
    order = [True] * faulty + [False] * (items - faulty)
    chance.shuffle(order)
    draws = Draws(items)
    while more := next_look(draws, allowed):
        drawn = draws.drawn + more
        draws = Draws(items, drawn, sum(order[:drawn]))
    return faulty - draws.rejected


@pytest.mark.parametrize("faulty", [0, 10, 21, 23, 26, 30, 40, 60, 80])
def test_the_bound_is_broken_in_under_one_trial_in_twenty(faulty):
    chance = random.Random(faulty)
    broken = sum(faults_left(400, faulty, 20, chance) > 20 for _ in range(400))
    assert broken / 400 < RISK


@pytest.mark.parametrize("faulty", [1, 3, 8, 20])
def test_the_bound_holds_at_every_look_at_once(faulty):
    """Exact: the chance of each path through 40 items is followed, and dropped where the bound first breaks."""
    items = 40
    unbroken = {0: 1.0}
    for drawn in range(1, items + 1):
        following = {}
        for found, chance in unbroken.items():
            of_a_fault = (faulty - found) / (items - drawn + 1)
            for rejected, step in ((found + 1, of_a_fault), (found, 1 - of_a_fault)):
                if step and Draws(items, drawn, rejected).most_unseen_faults >= faulty - rejected:
                    following[rejected] = following.get(rejected, 0) + chance * step
        unbroken = following
    assert sum(unbroken.values()) >= 1 - RISK


def test_a_clean_sample_is_never_smaller_than_one_exact_test_allows():
    drawn = clean_sample_size(1000, 0.05)
    assert comb(1000 - 51, drawn) / comb(1000, drawn) <= RISK


def test_a_clean_sample_of_a_thousand_is_under_a_tenth():
    assert clean_sample_size(1000, 0.05) < 100


def test_nothing_is_unseen_once_all_is_drawn():
    assert Draws(50, 50, 7).most_unseen_faults == 0


def test_with_nothing_drawn_any_item_may_be_faulty():
    assert Draws(50).most_unseen_faults == 50


def test_a_bound_that_cannot_be_reached_takes_every_item():
    assert next_look(Draws(500, 70, 1), allowed=-1) == 430


@pytest.mark.parametrize(("items", "expected"), [(0, False), (30, False), (60, False), (200, True), (100_000, True)])
def test_only_a_family_large_enough_to_gain_is_sampled(items, expected):
    assert is_sampled(FAMILY, SAMPLED, items) is expected


@pytest.mark.parametrize("change", [{"writes": ["out/$stem.md"]}, {"verify": "always"}, {"tolerate": 0}])
def test_a_family_may_be_verified_in_full_under_a_task_that_samples(change):
    assert not is_sampled(FAMILY.model_copy(update=change), SAMPLED, 1000)


@pytest.mark.parametrize(
    ("task", "own", "expected"),
    [
        (Task(goal="Do."), None, 0),
        (SAMPLED, None, 0.05),
        (Task(goal="Do.", verify="sample", tolerate="0%"), None, 0),
        (Task(goal="Do.", tolerate="2%"), 0.1, 0.1),
    ],
)
def test_the_nearest_tolerance_counts(task, own, expected):
    assert tolerance_of(FAMILY.model_copy(update={"tolerate": own}), task) == expected
