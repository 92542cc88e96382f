"""The reasons to trust a run's result less than its status says."""

from collections.abc import Iterator

from tour.engine import pilot
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.schema.attempt import CheckResult
from tour.schema.events import CanaryEnded
from tour.schema.text import count, one_line, some

MOST_CANARIES = 3
MOST_NAMES = 5


def caveats(state: State) -> Iterator[str]:
    lots = list(state.lots.values())
    lots_and_merged = [*lots, state.done] if state.done else lots

    yield from _uncaught_canaries(state.canaries)
    if pilot.is_pilot(state):
        left_out = count(len(pilot.left_out(state)), "other lot")
        yield f"This is a pilot (--only): {left_out} and the merged result were left out."
    yield from _without_a_verifier(lots)
    yield from _unchecked_quotes(lots_and_merged)
    yield from _missing_needs(lots_and_merged, state)
    yield from _broken_checks(lots)
    yield from _empty_families(state)
    for asked, answered in sorted(state.spending.stand_ins):
        yield f"{answered} answered calls that asked for {asked}."
    if not state.sandboxed:
        yield "Commands were allowed to run without a sandbox (--no-sandbox)."
    yield from _warnings(state)


def _uncaught_canaries(canaries: list[CanaryEnded]) -> Iterator[str]:
    missed = [f"{canary.fault} (lot {canary.lot})" for canary in canaries if canary.result == "missed"]
    if missed:
        faults = some(missed, MOST_CANARIES)
        yield f"The verifier missed {len(missed)} of {len(canaries)} planted canary faults: {faults}."
    unverified = [canary.lot for canary in canaries if canary.result == "unverified"]
    if unverified:
        lots = some(unverified, MOST_CANARIES)
        yield f"The verifier gave no valid verdict on the canary in {lots}, so it did not catch that fault."


def _without_a_verifier(lots: list[LotState]) -> Iterator[str]:
    ids = []
    for lot in lots:
        outcome = lot.outcome
        if lot.status == "verified" and outcome and not outcome.rulings:
            ids.append(lot.id)
    if ids:
        yield f"Verified by mechanical checks only, with no verifier (verify: checks): {some(ids, MOST_NAMES)}."


def _unchecked_quotes(lots: list[LotState]) -> Iterator[str]:
    files = set()
    for lot in lots:
        outcome = lot.outcome
        if lot.status != "verified" or not outcome:
            continue
        for evidence in outcome.evidence:
            if evidence.kind == "unchecked":
                files.add(evidence.file)
    if files:
        yield f"Code could not check quotes from these images or scans against text: {some(sorted(files), MOST_NAMES)}."


def _missing_needs(lots: list[LotState], state: State) -> Iterator[str]:
    for lot in lots:
        if not lot.delivers or not lot.lot.allow_missing:
            continue
        missing = list(state.basis_of(lot).inputs.gaps)
        if missing:
            yield f"Lot {lot.id} was done without these missing lots: {some(missing)}."


def _broken_checks(lots: list[LotState]) -> Iterator[str]:
    """Checks of earlier lots that a later lot of the user's broke, and that no lot has mended since."""
    broken: dict[str, str] = {}
    for lot in lots:
        outcome = lot.outcome
        if not lot.delivers or not outcome:
            continue
        for check in outcome.checks:
            broken.pop(check.id, None)
        for check in outcome.waived:
            broken[check.id] = _broken_check(lot.id, check)
    yield from broken.values()


def _broken_check(lot_id: str, check: CheckResult) -> str:
    earlier_id, _, number = check.id.partition(".")
    result = "no longer passes" if check.status == "failed" else "could not be run again"
    return (
        f"Lot {lot_id} changed the work of lot {earlier_id}, whose check {number} ({check.criterion}) {result}: "
        f"{one_line(check.detail)}."
    )


def _empty_families(state: State) -> Iterator[str]:
    for family in state.graph.families.values():
        if family.delivers and not family.members:
            yield f"The family {family.id} is empty: when its needs had ended, no file matched {family.lot.for_each}."


def _warnings(state: State) -> Iterator[str]:
    if state.planned:
        for warning in state.planned.plan.warnings:
            yield f"Warning: {warning}."
    for note in state.notes:
        if note.warning:
            yield f"Warning: {note.text}."
