"""Which finished steps of an attempt still stand, and so how far its items have got. The life cycle acts on this."""

from dataclasses import dataclass

from tour.engine import basis
from tour.engine.lots import AttemptRecord, LotState, PooledCall, Version
from tour.engine.sample import Sample, clear_passes, findings_of
from tour.engine.state import State
from tour.schema.attempt import Checks, TableWork, Verdict
from tour.schema.status import LotKind


def work_holds(
    attempt: AttemptRecord, lot: LotState, state: State, materials: basis.Differences = basis.SAME_MATERIALS
) -> bool:
    now = state.basis_of(lot)
    if attempt.draft is None:
        # What an unfinished worker has read is not known yet.
        return attempt.basis.lot == now.lot and basis.has_same_files(attempt.basis, now)
    if attempt.draft.work.was_refused and attempt.began < state.last_error:
        return False  # the fault may have been the whole run's after all, so it uses up no attempt
    if lot.kind is LotKind.FAMILY:
        return attempt.basis == now  # joining is free, so any change does it again
    if lot.kind is LotKind.MERGE:
        return attempt.draft.work.changes == now.inputs.inherited
    if any(path in attempt.draft.work.changes for path in state.kept_from(lot)):
        return False
    return basis.work_holds(attempt.draft.work, attempt.basis, now, materials)


def checks_of(version: Version, lot: LotState, state: State) -> Checks | None:
    """Checks are free, so any change at all runs them again. So may a resume."""
    has_own_checks = len(lot.lot.judged) < len(lot.lot.criteria)
    # A table's rows are checked as they are filled in, and a joined file's parts as they are made.
    is_checked_elsewhere = lot.lot.columns or lot.kind is LotKind.FAMILY
    if is_checked_elsewhere or not (has_own_checks or lot.needs):
        return Checks()
    checks = version.checks
    if checks is None or checks.basis != state.basis_of(lot):
        return None
    if checks.opening < state.openings and _may_be_this_machines_fault(checks.result):
        return None
    return checks.result


def _may_be_this_machines_fault(checks: Checks) -> bool:
    """Any other check that failed would only fail again. Only a command has a result from before the work."""
    has_failed_command = any(check.passed_before is not None for check in checks.having("failed"))
    return has_failed_command or bool(checks.having("not_run"))


def verdict_of(version: Version, lot: LotState, state: State) -> Verdict | None:
    """Within a run a verdict stands whichever verifier gave it. A resume asks again for what got no valid one."""
    verdict = version.verdict
    if verdict is None or not basis.verdict_holds(verdict.result, verdict.basis, state.basis_of(lot)):
        return None
    if not verdict.result.fault or verdict.opening == state.openings:
        return verdict.result
    if not lot.lot.columns:
        return None
    return verdict.result.model_copy(update={"fault": "", "missed": ()})


def screening_of(version: Version, lot: LotState, state: State) -> Verdict | None:
    screening = version.screening
    if screening is None or not basis.verdict_holds(screening.result, screening.basis, state.basis_of(lot)):
        return None
    return screening.result


def is_scouted(items: tuple[str, ...], version: Version, lot: LotState, state: State) -> bool:
    scouting = version.scouting
    if scouting is None or not basis.is_unchanged(scouting.basis, state.basis_of(lot)):
        return False
    return set(items) <= set(scouting.result.items)


def pooled_call_of(version: Version, state: State) -> PooledCall | None:
    """After a resume, one that was interrupted goes on only if nothing has changed for any of its lots."""
    call = version.pooled
    if call is None or call.opening == state.openings:
        return call
    if call.only != state.settings.only:
        return None
    for id, then in call.bases.items():
        lot = state.lot(id)
        if lot is None or not basis.is_unchanged(then, state.basis_of(lot)):
            return None
        draft = lot.attempts[-1].draft
        if draft is None or draft.pooled is not call:
            return None
    return call


def needs_verifier(version: Version, lot: LotState, state: State) -> bool:
    if lot.kind is LotKind.FAMILY:
        return False
    if version.work.table:
        return not version.work.table.not_run
    if lot.kind is LotKind.MERGE:
        return bool(lot.lot.judged) and not _is_verified_by_repair(lot, state)
    return state.task.needs_verifier(lot.lot)


def _is_verified_by_repair(merged: LotState, state: State) -> bool:
    """Whether its repair was verified, on these same bytes, against every sentence of the whole."""
    for repair in state.graph.lots_of(merged.members):
        return repair.delivers and all(criterion in repair.lot.criteria for criterion in merged.lot.judged)
    return False


@dataclass(frozen=True, slots=True)
class Progress:
    """How far the items of some work have got. Any item that is not listed here has the verifier's ruling."""

    to_screen: tuple[str, ...] = ()
    to_verify: tuple[str, ...] = ()
    screened: tuple[str, ...] = ()  # the screen passed them, and that is all that they need for now
    missed: tuple[str, ...] = ()  # they need the verifier's ruling, and it gave no valid one


def progress_of(version: Version, verdict: Verdict | None, lot: LotState, state: State) -> Progress:
    """`verdict` is the one that stands."""
    items = version.work.table or _as_one_item(version, lot)
    findings = findings_of(verdict, lot.lot) if verdict else {}
    unruled = [
        item for item in (*items.fresh, *items.redone, *items.screened) if findings.get(item, "missing") == "missing"
    ]

    sample = state.sample_of(lot)
    screened: set[str] = set()
    if sample and unruled:
        screening = screening_of(version, lot, state)
        if screening is None and not set(items.fresh).isdisjoint(unruled):
            return Progress(to_screen=items.fresh)
        by_screen = clear_passes(screening, lot.lot) if screening else set()
        passed = [*items.screened, *(item for item in items.fresh if item in by_screen)]
        screened = {item for item in passed if _may_stay_screened(item, item in findings, sample)}

    wanted = [item for item in unruled if item not in screened]
    return Progress(
        to_verify=tuple(item for item in wanted if item not in findings),
        screened=tuple(item for item in unruled if item in screened),
        missed=tuple(item for item in wanted if item in findings),
    )


def _as_one_item(version: Version, lot: LotState) -> TableWork:
    """Once the verifier has had a word about a lot, no screen may pass it."""
    drafts = (attempt.draft for attempt in lot.attempts)
    if any(draft and draft is not version and draft.verdict for draft in drafts):
        return TableWork(redone=(lot.id,))
    return TableWork(fresh=(lot.id,))


def _may_stay_screened(item: str, was_asked_about: bool, sample: Sample) -> bool:
    """A drawn item without a valid ruling counts as rejected, so it may stay if the bound is reached all the same."""
    if item not in sample.called:
        return True
    if sample.result:
        return sample.result.is_reached
    return was_asked_about and bool(sample.order)
