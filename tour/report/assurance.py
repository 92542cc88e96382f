"""Tells apart what code proved of the delivered work and what is only a model's opinion."""

from dataclasses import dataclass, field

from tour.engine.lots import LotState
from tour.engine.state import State
from tour.schema.attempt import Outcome
from tour.schema.text import count


@dataclass
class _Tally:
    checks: int = 0
    quotes: int = 0
    rulings: int = 0
    cells: int = 0  # that a model passed
    close_calls: int = 0
    screened_items: int = 0
    has_unchecked_cells: bool = False
    verifiers: set[str] = field(default_factory=set)

    def add(self, lot: LotState, outcome: Outcome) -> None:
        passed = [ruling for ruling in outcome.rulings if ruling.passed]
        self.checks += len([check for check in outcome.checks if check.status == "passed"])
        self.quotes += len([quote for ruling in passed for quote in ruling.evidence if quote.kind != "unchecked"])
        self.rulings += len(passed)
        self.close_calls += len([ruling for ruling in passed if ruling.is_close]) + len(outcome.close_passes)
        self.screened_items += len(outcome.screened)
        if passed:
            self.verifiers.add(lot.attempts[-1].verifier.model)
        table = outcome.work.table
        if table:
            self.cells += lot.items * len(lot.lot.columns) - len(outcome.disputes) - table.decided
            self.has_unchecked_cells |= table.has_unchecked_quotes
            self.verifiers.update(attempt.verifier.model for attempt in lot.attempts if _has_ruled(attempt.outcome))


def _has_ruled(outcome: Outcome | None) -> bool:
    return bool(outcome and outcome.ruled)


def assurance(state: State) -> dict[str, str] | None:
    """Each sentence follows its label, "Proved by code" or "A model's opinion". None if nothing was delivered."""
    lots = [lot for lot in state.graph.nodes.values() if _is_delivered(lot, state)]
    if not lots:
        return None
    tally = _Tally()
    for lot in lots:
        # The outcome of a merged result that was repaired is the one from before the repair.
        if lot.outcome and (lot.outcome.status != "rejected" or lot.lot.columns):
            tally.add(lot, lot.outcome)
    return {"proved": _proved(tally), "opinion": _opinion(tally)}


def _is_delivered(lot: LotState, state: State) -> bool:
    family = state.graph.families.get(lot.owner)
    is_stranded = family is not None and family.joins and (not family.delivers or family.acceptance is not None)
    return lot.delivers and bool(lot.attempts) and not lot.is_passed_over and not is_stranded


def _proved(tally: _Tally) -> str:
    parts = []
    if tally.checks:
        parts.append(f"{count(tally.checks, 'check')} passed")
    if tally.quotes:
        parts.append(f"what the verifier quoted is there ({count(tally.quotes, 'quote')})")
    if tally.cells:
        passages = "any passage cited from a text" if tally.has_unchecked_cells else "any passage cited"
        parts.append(f"the values fit their columns ({count(tally.cells, 'cell')}), and {passages} is in its item")
    if not parts:
        return "Nothing."
    sentence = "; ".join(parts)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _opinion(tally: _Tally) -> str:
    counts = []
    if tally.rulings:
        counts.append(count(tally.rulings, "ruling"))
    if tally.cells:
        counts.append(count(tally.cells, "cell"))
    if not counts and not tally.screened_items:
        return "None: no model passed any of what is delivered."

    details = []
    if counts and tally.verifiers:
        details.append(f"{' and '.join(counts)}, by {' and '.join(sorted(tally.verifiers))}")
    if tally.screened_items:
        details.append(f"{count(tally.screened_items, 'item')} by the screen alone")
    if tally.close_calls:
        details.append(count(tally.close_calls, "close call"))
    grounds = f" ({'; '.join(details)})" if details else ""
    return f"That the work it passed is right and complete{grounds}. A model can be wrong."
