import pytest

from tour.measure.rates import interval


@pytest.mark.parametrize(("hits", "total", "published"), [(0, 15, (0, 0.2039)), (5, 10, (0.2366, 0.7634))])
def test_an_interval_matches_a_published_value(hits, total, published):
    assert interval(hits, total) == pytest.approx(published, abs=1e-4)
