"""Puts the results of an attempt's steps together into its outcome."""

from dataclasses import replace

from tour.engine.lots import AttemptRecord
from tour.schema.attempt import MISSION, Checks, Outcome, Ruling, Verdict, Work
from tour.schema.task import Lot

_NO_CHECKS = Checks()
_NO_VERDICT = Verdict()


def outcome_of(lot: Lot, work: Work, checks: Checks = _NO_CHECKS, verdict: Verdict = _NO_VERDICT) -> Outcome:
    """A check that could not run, or a verdict that is not valid, is neither a pass nor a rejection."""
    rulings = _renumbered(verdict.rulings, lot)
    not_run = [f"{check.id} could not run: {check.detail}" for check in checks.having("not_run")]
    passed = Outcome(status="verified", work=work, checks=checks.results, waived=checks.waived, rulings=rulings)
    if work.fault or checks.having("failed") or not all(ruling.passed for ruling in rulings):
        return passed.model_copy(update={"status": "rejected", "reason": work.fault})
    if not_run or verdict.fault:
        return passed.model_copy(update={"status": "unverified", "reason": verdict.fault or "; ".join(not_run)})
    return passed


def with_micro_fix(outcome: Outcome, attempt: AttemptRecord) -> Outcome:
    """Adds the micro-fix that was tried and, if it was kept, the rulings that it answered."""
    first = attempt.version(fixed=False).verdict
    if first is None or first.result.passed:  # the draft was verified again, and needs no fix after all
        return outcome
    answered: tuple[Ruling, ...] = ()
    if outcome.status == "verified":
        answered = tuple(ruling for ruling in first.result.rulings if not ruling.passed)
    return outcome.model_copy(update={"micro_fix": first.result.micro_fix, "fixed_rulings": answered})


def _renumbered(rulings: tuple[Ruling, ...], lot: Lot) -> tuple[Ruling, ...]:
    """Criteria are numbered by position, and a verdict outlives the adding or removing of a check."""
    texts = {id: str(criterion) for id, criterion in lot.numbered.items()}
    ids = {text: id for id, text in texts.items()}
    renumbered = []
    for ruling in rulings:
        if ruling.id == MISSION or texts.get(ruling.id) == ruling.criterion:
            renumbered.append(ruling)
        elif ruling.criterion in ids:
            renumbered.append(replace(ruling, id=ids[ruling.criterion]))
    return tuple(renumbered)
