"""The simulation of a sample can tell a true bound from a false one."""

import pytest

from benchmarks.sampling import look_after, play, rule_after
from tour.sampling.rule import clean_sample_size


def test_a_clean_family_takes_the_smallest_sample():
    assert play(200, [], mends=True) == (clean_sample_size(200, 0.05), False)


def test_too_many_faults_beyond_the_sample_break_the_bound():
    assert play(200, range(189, 200), mends=True).is_broken


def test_too_many_faults_that_stay_disputed_take_every_item():
    assert play(200, range(11), mends=False) == (200, False)


@pytest.mark.parametrize("mends", [True, False])
@pytest.mark.parametrize(("drawn", "rejected"), [(0, 0), (53, 0), (53, 2), (150, 4), (150, 11)])
def test_the_rule_alone_decides_as_the_engine_does(drawn, rejected, mends):
    assert rule_after(200, drawn, rejected, mends) == look_after(200, drawn, rejected, mends)
