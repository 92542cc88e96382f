"""What needs a person, most pressing first. The terminal, the reports and the review page all ask in this order.

Close calls come first, since that is where a person's eye is worth most. A lot that has not ended is left out: the run
has more to try.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from tour.engine import pilot
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.workspace import Library
from tour.schema.attempt import Outcome
from tour.schema.status import LotKind
from tour.tables.cells import cells_of

ConcernKind = Literal["close_fail", "close_pass", "disputed", "failed", "unverified"]


@dataclass(frozen=True, slots=True)
class Concern:
    lot: str
    item: str  # empty for a whole lot, as the column is
    column: str
    kind: ConcernKind
    reason: str


def attention(state: State, library: Library) -> Iterator[Concern]:
    """Each lot or cell comes once. A lot's cells are read only when one of its close passes is reached."""
    lots = _ended_lots(state)
    for lot in lots:
        yield from _close_fails(lot)
    for lot in lots:
        yield from _close_passes(lot, library)
    for lot in lots:
        yield from _disputed_cells(lot, are_close=False)
    for lot in lots:
        if lot.status == "failed" and not _is_explained(lot, state):
            yield Concern(lot.id, "", "", "failed", lot.reason)
    for lot in lots:
        if lot.status == "unverified" and not _is_explained(lot, state):
            yield Concern(lot.id, "", "", "unverified", lot.reason)


def _ended_lots(state: State) -> list[LotState]:
    lots = [*pilot.lots_in_scope(state), *state.graph.families.values()]
    if state.done:
        lots.append(state.done)
    return [lot for lot in lots if lot.status not in ("pending", "blocked") and not lot.is_passed_over]


def _close_fails(lot: LotState) -> Iterator[Concern]:
    yield from _disputed_cells(lot, are_close=True)
    reason = _close_rulings(lot.outcome, passed=False)
    if reason and lot.status == "failed":
        yield Concern(lot.id, "", "", "close_fail", reason)


def _close_passes(lot: LotState, library: Library) -> Iterator[Concern]:
    outcome = lot.outcome
    reason = _close_rulings(outcome, passed=True)
    if reason and lot.delivers:
        yield Concern(lot.id, "", "", "close_pass", reason)
    if outcome is None or not outcome.close_passes:
        return
    cells = cells_of(outcome.work, library.record)
    for item, column in outcome.close_passes:
        value = cells[item][column].value
        what = f'the value "{value}"' if value else "that nothing is stated"
        yield Concern(lot.id, item, column, "close_pass", f"The verifier passed {what}, but was unsure.")


def _close_rulings(outcome: Outcome | None, *, passed: bool) -> str:
    """Their reasons. Empty if there are none."""
    rulings = outcome.rulings if outcome else ()
    close = [ruling for ruling in rulings if ruling.is_close and ruling.passed == passed]
    return "; ".join(f"{ruling.id}: {ruling.complaint.strip() or 'no reason was given'}" for ruling in close)


def _disputed_cells(lot: LotState, *, are_close: bool) -> Iterator[Concern]:
    kind: ConcernKind = "close_fail" if are_close else "disputed"
    for dispute in lot.outcome.disputes if lot.outcome else ():
        if dispute.is_close == are_close:
            yield Concern(lot.id, dispute.item, dispute.column, kind, f"{dispute.reason} {dispute.fix}".strip())


def _is_explained(lot: LotState, state: State) -> bool:
    """Whether other entries already say why it did not pass: its cells, its close call, or its members."""
    if lot.kind is LotKind.FAMILY:
        return not all(member.delivers for member in state.graph.lots_of([lot.id]))
    if lot.status != "failed" or lot.outcome is None:
        return False
    return bool(lot.outcome.disputes or _close_rulings(lot.outcome, passed=False))
