import re
from typing import get_args

from tests.project import lot
from tour.report.live import IN_FLIGHT_RANK
from tour.report.statuses import LOT_STATUSES, TONES
from tour.schema.attempt import CheckStatus, Outcome
from tour.schema.errors import Status
from tour.schema.status import LotStatus


def test_every_lot_status_has_a_row():
    assert set(LOT_STATUSES) == set(get_args(LotStatus))


def test_every_status_of_a_run_an_attempt_or_a_check_has_a_tone():
    attempt_status = Outcome.model_fields["status"].annotation
    statuses = {*get_args(Status), *get_args(attempt_status), *get_args(CheckStatus)}
    assert statuses <= set(TONES)


def test_lots_in_flight_come_before_every_status_in_the_live_view():
    assert min(display.live_rank for display in LOT_STATUSES.values()) > IN_FLIGHT_RANK


def test_the_style_sheet_gives_every_status_the_colours_of_its_tone(project):
    project.task(lot("a"))

    html = project.run().read("report.html")

    for status, tone in TONES.items():
        assert re.search(rf"\.{status}\b.* {{ --tone: var\(--{tone.name}\);", html)
        assert f"--{tone.name}: #" in html
        assert f"--{tone.name}-bg: #" in html
