import pytest

from tests.project import RIGHT, WRONG, lot, working


@pytest.mark.parametrize(
    ("lots", "hard_lots", "advice"),
    [(20, 14, "starting on sonnet would have cost less"), (20, 1, "no change"), (4, 4, "too few")],
)
def test_stats_suggests_a_change_only_where_the_counts_support_it(project, lots, hard_lots, advice):
    def worker(request):
        is_hard = int(request.lot.removeprefix("n")) < hard_lots
        return WRONG if is_hard and request.model == "small" else RIGHT

    project.task(*(lot(f"n{number}", tier="haiku") for number in range(lots)))
    project.tour("run", "task.yaml", script=working(worker))

    stats = project.tour("stats").out

    assert advice in stats
    first_row = stats.splitlines()[1].split()
    first_pass = f"{1 - hard_lots / lots:.0%}"
    assert first_row[:4] == ["haiku", str(lots), first_pass, str(hard_lots)]
    assert f"{lots}/{lots}" in project.tour("runs").out
    assert "── to the verifier" in project.tour("show", "n0").out
