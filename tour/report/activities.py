"""What each unfinished lot is doing, for the live view. A lot that waits for its family is not at work."""

from collections import Counter

from tour.engine.lots import LotState
from tour.engine.state import State
from tour.report.statuses import LOT_STATUSES

FOR_THE_SAMPLE = "waiting for its family's sample"
FOR_THE_VERIFIER = "waiting for the verifier"
_NAMED_ACTIVITIES = ("screening", "scouting")
_UNDER_WAY = ("running", *_NAMED_ACTIVITIES)


class Activities:
    """Of one moment."""

    def __init__(self, state: State) -> None:
        self.state = state
        self._in_a_call: set[str] = set()
        for call in state.spending.calls.values():
            if call.batch or call.time >= state.opened:  # any other was lost with an earlier process
                self._in_a_call.update(call.account.shares or [call.account.lot])

    def wait_of(self, lot: LotState) -> str:
        """Empty unless the lot has done all that it can do alone."""
        if lot.status != "pending" or not lot.attempts or lot.id in self._in_a_call or self.state.ended:
            return ""
        attempt = lot.attempts[-1]
        draft = attempt.draft
        if draft is None or draft.verifying:
            return ""
        if draft.pooled:
            return FOR_THE_VERIFIER
        if attempt.outcome:
            return FOR_THE_SAMPLE if attempt.outcome.screened else ""
        is_ready = draft.screening or draft.scouting or attempt.rejected
        return FOR_THE_VERIFIER if lot.lot.columns and is_ready else ""

    def is_at_work(self, lot: LotState) -> bool:
        return bool(lot.activity) and not self.wait_of(lot)

    def count(self, lots: list[LotState]) -> Counter[str]:
        """The lots that have begun, by what they do or how they ended."""
        counts = Counter(dict.fromkeys((*_UNDER_WAY, "verifying", "waiting"), 0))
        counts.update(filter(None, map(self._word_for, lots)))
        return +counts  # without the zeros

    def _word_for(self, lot: LotState) -> str:
        if self.wait_of(lot):
            return "waiting"
        if lot.activity in _NAMED_ACTIVITIES:
            return lot.activity
        if lot.activity:
            return "verifying" if _is_verified_with_its_family(lot) else "running"
        return lot.status if LOT_STATUSES[lot.status].has_ended else ""


def _is_verified_with_its_family(lot: LotState) -> bool:
    draft = lot.attempts[-1].draft if lot.attempts else None
    return bool(draft and (draft.pooled or (draft.screening and draft.verifying)))


def progress_of(counts: Counter[str]) -> int:
    """The lots that have ended, and those that have only their family's calls or sample before them."""
    return counts.total() - sum(counts[word] for word in _UNDER_WAY)
