"""The reasons to trust a shared result less. Each is worded here, from counts and ids alone."""

from collections.abc import Iterable, Iterator

from tour.engine import pilot
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.report.proofs import passes_of
from tour.report.reading import reading_of
from tour.report.samples import sample_lines
from tour.schema.text import count, some

MOST_NAMES = 5


def shared_caveats(state: State) -> Iterator[str]:
    if state.started.recording:
        yield "This is a replay: no model was called. Checks, quotes and retries ran for real on recorded replies."
    if pilot.is_pilot(state):
        yield f"This is a pilot: {count(len(pilot.left_out(state)), 'other lot')} and the merged result were left out."
    yield from sample_lines(state)
    uncaught = [canary for canary in state.canaries if canary.result in ("missed", "unverified")]
    if uncaught:
        yield f"The verifier did not catch {len(uncaught)} of {count(len(state.canaries), 'planted fault')}."
    yield from _about_lots(state)
    if state.spending.stand_ins:
        yield "Some calls were answered by another model than the one that was asked for."
    if not state.sandboxed:
        yield "Commands were allowed to run without a sandbox."
    warnings = [note.text for note in state.notes if note.warning]
    if state.planned:
        warnings += state.planned.plan.warnings
    if warnings:
        yield f"The run gave {count(len(warnings), 'warning')}, whose text is left out."
    if state.task.assumptions:
        yield f"The work rests on {count(len(state.task.assumptions), 'assumption')}, whose text is left out."


def _about_lots(state: State) -> Iterator[str]:
    lots = pilot.lots_in_scope(state)
    delivering = [lot for lot in lots if lot.delivers]
    yield from _naming("These lots delivered nothing", (lot for lot in lots if not lot.delivers))
    yield from _naming("Some cells stayed disputed in", (lot for lot in delivering if lot.disputed_items))
    yield from _naming("Accepted by the user, and not verified", (lot for lot in delivering if lot.acceptance))
    yield from _naming("Verified by code alone, with no verifier", filter(_has_only_checks, delivering))
    barely_read = (lot for lot in delivering if reading_of(lot).barely_read)
    yield from _naming("The verifier read little or none of some sources in", barely_read)
    with_gaps = (lot for lot in delivering if lot.lot.allow_missing and state.basis_of(lot).inputs.gaps)
    yield from _naming("Done without some of the lots that they need", with_gaps)
    yield from _about_tests([*delivering, state.done] if state.done else delivering)
    with_waivers = (lot for lot in delivering if lot.outcome and lot.outcome.waived)
    yield from _naming("A check failed and was waived in", with_waivers)


def _about_tests(lots: list[LotState]) -> Iterator[str]:
    changed = (lot for lot in lots if any(check.changed_tests for check in passes_of(lot)))
    yield from _naming("A command passes after its tests or their configuration changed in", changed)
    flaky = (lot for lot in lots if any(check.flaky for check in passes_of(lot)))
    yield from _naming("A command passed only when it was run again in", flaky)
    failing = (lot for lot in lots if any(check.still_failing for check in passes_of(lot)))
    yield from _naming("Tests that failed before the work still fail in", failing)


def _has_only_checks(lot: LotState) -> bool:
    return lot.status == "verified" and not lot.lot.columns and bool(lot.outcome and not lot.outcome.rulings)


def _naming(lead: str, lots: Iterable[LotState]) -> Iterator[str]:
    ids = [lot.id for lot in lots]
    if ids:
        yield f"{lead}: {some(ids, MOST_NAMES)}."
