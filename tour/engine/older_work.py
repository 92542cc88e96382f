"""Finds finished work that a lot can take in place of paying a worker: an earlier run's, or an earlier attempt's."""

from tour.engine import basis, standing
from tour.engine.actions import Reuse
from tour.engine.decision_history import acceptances_of, changed_inputs
from tour.engine.lots import AttemptRecord, LotState, Recorded, Version
from tour.engine.reuse import EarlierRun
from tour.engine.state import State
from tour.schema.attempt import Attempt, Verdict
from tour.schema.status import LotKind


def from_earlier_run(key: str, lot: LotState, state: State, earlier: EarlierRun | None) -> Reuse | None:
    """The latest work there that holds. Its checks always run again, since this machine may differ.

    If that is rejected here, an attempt before it gets its turn, unless what spoke against it still stands.
    """
    if earlier is None or lot.lot.columns:  # a table's worker is given what holds, cell by cell
        return None
    if lot.last_decision:  # the user has had a word since
        return None
    accepted = _accepted_in(earlier, key, lot, state)
    if accepted:
        return accepted
    changed = earlier.changed_materials
    is_second_choice = any(standing.work_holds(attempt, lot, state) for attempt in lot.attempts if attempt.draft)
    for attempt in reversed(earlier.attempts_at(lot.id)):
        version = attempt.final_version
        if (
            version is None
            or version.work.fault
            or attempt.decision
            or not standing.work_holds(attempt, lot, state, changed)
        ):
            continue
        verdict = _holding(version.verdict, lot, state, changed)
        # A verifier is a model and an effort. A new release's prompt does not make it another.
        if attempt.verifier != state.grid.verifier_of(attempt.attempt.tier):
            verdict = None
        if is_second_choice and (_was_tried(version, lot, state) or _is_still_faulty(version, verdict, lot)):
            continue
        screening = None if verdict else _holding(version.screening, lot, state, changed)
        rung = Attempt(1, attempt.attempt.tier)
        return Reuse(key, rung, attempt.model, version.work, verdict, screening, earlier.run_id)
    return None


def _accepted_in(earlier: EarlierRun, key: str, lot: LotState, state: State) -> Reuse | None:
    """The user's word stands for as long as the lot has the same job, whatever its inputs."""
    old = earlier.state.lot(lot.id)
    accepted = old.acceptance if old else None
    if old is None or accepted is None or lot.kind is LotKind.MERGE:
        return None
    if (old.lot.mission, old.lot.writable) != (lot.lot.mission, lot.lot.writable):
        return None
    work = accepted.version(fixed=False).work
    *_, last = (dated for dated in acceptances_of(old, earlier.state) if dated.decision == accepted.decision)
    changed = changed_inputs(accepted, lot, state, earlier.changed_materials)
    acceptance = last.model_copy(update={"changed_inputs": tuple(changed)})
    return Reuse(key, Attempt(1, lot.lot.tier), "", work, None, None, earlier.run_id, acceptance)


def from_this_run(key: str, lot: LotState, state: State) -> Reuse | None:
    """Work that the verifier passed, and that a check failed only while something else was amiss, such as a mount."""
    if lot.lot.columns:
        return None
    for attempt in reversed(lot.attempts[lot.attempts_before_decision : -1]):
        for version in _versions_of(attempt):
            verdict = standing.verdict_of(version, lot, state)
            if not verdict or not verdict.passed or _was_tried(version, lot, state):
                continue
            if standing.work_holds(attempt, lot, state):
                rung = lot.attempts[-1].attempt._replace(tier=attempt.attempt.tier, continues=False)
                return Reuse(key, rung, attempt.model, version.work, verdict, screening=None, run_id="")
    return None


def _versions_of(attempt: AttemptRecord) -> list[Version]:
    return [version for version in (attempt.draft, attempt.fixed) if version]


def _holding(
    verdict: Recorded[Verdict] | None, lot: LotState, state: State, changed: basis.Differences
) -> Verdict | None:
    if verdict is None or verdict.result.fault:
        return None
    if not basis.verdict_holds(verdict.result, verdict.basis, state.basis_of(lot), changed):
        return None
    return verdict.result


def _was_tried(version: Version, lot: LotState, state: State) -> bool:
    """Whether these bytes have been checked in this run, as things now stand."""
    own_versions = [own for attempt in lot.attempts for own in _versions_of(attempt)]
    same_bytes = [own for own in own_versions if own.work.changes == version.work.changes]
    return any(standing.checks_of(own, lot, state) is not None for own in same_bytes)


def _is_still_faulty(version: Version, verdict: Verdict | None, lot: LotState) -> bool:
    if verdict:
        return not verdict.passed
    criteria = {str(criterion) for criterion in lot.lot.criteria}
    failed = version.checks.result.having("failed") if version.checks else []
    return any(check.criterion in criteria for check in failed)
