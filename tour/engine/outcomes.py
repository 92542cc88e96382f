"""Puts the results of an attempt's steps together into its outcome."""

from dataclasses import replace

from tour.engine.lots import AttemptRecord
from tour.engine.standing import Progress
from tour.schema.attempt import MISSION, Checks, Outcome, Ruling, TableWork, Verdict, Work
from tour.schema.task import Lot
from tour.schema.text import one_line

MAX_REASON = 400  # characters
_NO_PROGRESS = Progress()
_NO_CHECKS = Checks()
_NO_VERDICT = Verdict()
_NO_TABLE = TableWork()


def outcome_of(
    lot: Lot, work: Work, checks: Checks = _NO_CHECKS, verdict: Verdict | None = None, progress: Progress = _NO_PROGRESS
) -> Outcome:
    """A check that could not run, or a verdict that is not valid, is neither a pass nor a rejection."""
    table = work.table or _NO_TABLE
    verdict = verdict or _NO_VERDICT
    outcome = Outcome(
        status="screened" if progress.screened else "verified",
        work=work,
        checks=checks.results,
        waived=checks.waived,
        rulings=_renumbered(verdict.rulings, lot),
        disputes=table.disputes + verdict.disputes,
        close_passes=table.close_passes + verdict.close_passes,
        ruled=verdict.ruled,
        screened=progress.screened,
        reading=verdict.reading,
    )
    not_run = [f"{check.id} could not run: {check.detail}" for check in checks.having("not_run")]
    no_ruling = verdict.fault if progress.missed else ""
    doubt = no_ruling or table.not_run or "; ".join(not_run)
    if work.fault or outcome.failures:
        return outcome.model_copy(update={"status": "rejected", "reason": work.fault})
    if doubt:
        return outcome.model_copy(update={"status": "unverified", "reason": doubt})
    if outcome.disputes:
        return outcome.model_copy(update={"status": "rejected"})
    if table.decided:
        return outcome.model_copy(update={"status": "accepted"})
    return outcome


def with_micro_fix(outcome: Outcome, attempt: AttemptRecord) -> Outcome:
    """Adds the micro-fix that was tried and, if it was kept, the rulings that it answered."""
    first = attempt.version(fixed=False).verdict
    if first is None or first.result.passed:  # the draft was verified again, and needs no fix after all
        return outcome
    answered: tuple[Ruling, ...] = ()
    if outcome.status == "verified":
        answered = tuple(ruling for ruling in first.result.rulings if not ruling.passed)
    return outcome.model_copy(update={"micro_fix": first.result.micro_fix, "fixed_rulings": answered})


def reason_of(outcome: Outcome) -> str:
    """Why it did not pass, in one line."""
    first, *others = outcome.headlines
    if others:
        return f"{one_line(first, MAX_REASON)} (and {len(others)} more)"
    return one_line(first, MAX_REASON)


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
