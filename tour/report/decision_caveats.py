"""What a reader must know of the user's decisions and edits. None of it blocks the run."""

from collections.abc import Iterator

from tour.engine.decision_history import changed_inputs
from tour.engine.decisions import has_decided_cells
from tour.engine.lots import AttemptRecord, LotState
from tour.engine.state import State
from tour.report.folder import DELIVERABLES, DRAFTS, RunFolder
from tour.schema.attempt import CheckResult
from tour.schema.status import LotKind
from tour.schema.text import one_line, some

MOST_NAMES = 5


def decision_caveats(state: State) -> Iterator[str]:
    accepted = [lot for lot in state.graph.nodes.values() if lot.status == "accepted"]
    standing = [lot for lot in accepted if not lot.is_passed_over]
    for lot in standing:
        yield from _failed_checks(lot)
    for lot in standing:
        yield from _changed_inputs(lot, state)
    yield from _passed_over(accepted)


def _failed_checks(lot: LotState) -> Iterator[str]:
    if lot.outcome is None:
        return
    if lot.acceptance:
        name = "The merged result" if lot.kind is LotKind.MERGE else f"Lot {lot.id}"
        for check in lot.outcome.checks:
            if check.status != "passed":
                yield f"{name}, as the user accepted it, {_fault(check)}"
    if lot.kind is LotKind.MERGE:
        for check in lot.outcome.waived:
            yield f"Because of what the user accepted, the merged result {_fault(check)}"


def _fault(check: CheckResult) -> str:
    verb = "fails" if check.status == "failed" else "could not be checked against"
    return f"{verb} {check.id} ({one_line(check.criterion)}): {one_line(check.headline).removesuffix('.')}."


def _changed_inputs(lot: LotState, state: State) -> Iterator[str]:
    accepted = _last_acceptance(lot, state)
    changed = changed_inputs(accepted, lot, state) if accepted else []
    if changed:
        what = f"cells of lot {lot.id}" if lot.lot.columns else f"lot {lot.id}"
        yield f"The user accepted {what} before a change to {some(changed, MOST_NAMES)}, so it may be out of date."


def _last_acceptance(lot: LotState, state: State) -> AttemptRecord | None:
    if lot.kind is LotKind.MERGE:  # its acceptance ends with any change
        return None
    if not has_decided_cells(lot, state.graph):
        return lot.acceptance
    return next((attempt for attempt in reversed(lot.attempts) if attempt.decision), None)


def _passed_over(lots: list[LotState]) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for lot in lots:
        if lot.is_passed_over:
            by_reason.setdefault(lot.reason, []).append(lot.id)
    for reason, ids in by_reason.items():
        yield f"Nothing of {some(ids, MOST_NAMES)} is delivered: {reason}."


def edits_in_the_way(folder: RunFolder, state: State) -> Iterator[str]:
    """An edit is never written over, so the file there may be older than what the reports describe."""
    if state.started.kind != "run":
        return
    edited = [f"{DELIVERABLES}/{path}" for path in folder.edited_deliverables()]
    edited += _edited_drafts(folder, state)
    if edited:
        yield (
            f"The user has edited {some(edited, MOST_NAMES)}. An edit is never written over, so the run's latest "
            "version is not there. `tour accept` takes the edit in; or move it away, and `tour resume` writes that "
            "version."
        )


def _edited_drafts(folder: RunFolder, state: State) -> Iterator[str]:
    """Not the other files there, such as an editor's backups."""
    for place, file in folder.files_in(DRAFTS):
        id, _, path = place.partition("/")
        lot = state.lot(id)
        if lot is None:
            continue
        is_draft = path == lot.lot.reply_file or (lot.last_work is not None and path in lot.last_work.changes)
        if is_draft and folder.is_edited(file):
            yield f"{DRAFTS}/{place}"
