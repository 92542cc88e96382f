import pytest

from tests.project import RIGHT, WRONG, lot, working
from tests.tables.scripts import disputing, tickets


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


def counts_of_first_tier(project):
    """Lots, first pass, escalated, verified and screened."""
    return project.tour("stats").out.splitlines()[1].split()[1:6]


def test_an_accepted_lot_counts_but_not_as_a_pass(project):
    tickets(project, 50, tolerate="10%")
    project.tour("run", "task.yaml", "--yes", script=disputing(7))
    assert counts_of_first_tier(project) == ["2", "50%", "1", "1", "0"]


def test_screened_lots_are_passes_but_are_not_called_verified(project):
    tickets(project, 200, split={"rows": 100}, verify="sample")
    project.tour("run", "task.yaml", "--yes", script=disputing())
    assert counts_of_first_tier(project) == ["2", "100%", "0", "0", "2"]
    assert "0/2, 2 screened" in project.tour("runs").out
