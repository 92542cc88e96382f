"""How each status is shown. The terminal, the live view, the reports and JUnit all read these tables.

A new lot status needs one row in `LOT_STATUSES`. A test fails until it has one.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from tour.schema.status import LotStatus


class Tone(NamedTuple):
    name: str  # of its colours in report.css
    terminal_style: str


GOOD = Tone("good", "green")
CALM = Tone("calm", "blue")  # it passed, but the verifier did not see it all
BAD = Tone("bad", "red")
WARN = Tone("warn", "yellow")
IDLE = Tone("idle", "dim")

JunitElement = Literal["failure", "error", "skipped"]


@dataclass(frozen=True, kw_only=True)
class StatusDisplay:
    """No field has a default, so that a new row cannot leave one out."""

    tone: Tone
    phrase: str  # completes the sentence "Lot north ..."
    has_ended: bool  # it counts as progress
    is_problem: bool  # the reports name each such lot, with its reason
    live_rank: int  # when not all lots fit the live view, the lowest ranks are kept
    html_rank: int  # report.html lists the lowest ranks first
    junit: JunitElement | None  # None for a test that passed


# Counts and legends list the statuses in this order.
LOT_STATUSES: dict[LotStatus, StatusDisplay] = {
    "verified": StatusDisplay(
        tone=GOOD, phrase="is verified", has_ended=True, is_problem=False, live_rank=2, html_rank=3, junit=None
    ),
    "screened": StatusDisplay(
        tone=CALM, phrase="is screened", has_ended=True, is_problem=False, live_rank=2, html_rank=3, junit=None
    ),
    "accepted": StatusDisplay(
        tone=WARN, phrase="is accepted", has_ended=True, is_problem=False, live_rank=1, html_rank=2, junit=None
    ),
    "failed": StatusDisplay(
        tone=BAD, phrase="failed", has_ended=True, is_problem=True, live_rank=1, html_rank=1, junit="failure"
    ),
    "unverified": StatusDisplay(
        tone=WARN, phrase="is unverified", has_ended=True, is_problem=True, live_rank=1, html_rank=2, junit="error"
    ),
    "blocked": StatusDisplay(
        tone=IDLE, phrase="is blocked", has_ended=True, is_problem=False, live_rank=3, html_rank=3, junit="skipped"
    ),
    "pending": StatusDisplay(
        tone=IDLE, phrase="is pending", has_ended=False, is_problem=False, live_rank=3, html_rank=3, junit="skipped"
    ),
}

# The statuses that only a check, a cell, an attempt or a run can have.
_OTHER_TONES = {
    "passed": GOOD,
    "rejected": BAD,
    "error": BAD,
    "disputed": WARN,
    "not_run": WARN,
    "paused": WARN,
    "interrupted": WARN,
    "unfinished": IDLE,
}

TONES: dict[str, Tone] = {status: display.tone for status, display in LOT_STATUSES.items()}
TONES.update(_OTHER_TONES)
