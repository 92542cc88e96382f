"""The reasons to trust a run's result less than its status says."""

from collections.abc import Iterator

from tour.engine import pilot
from tour.engine.graph import Graph
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.engine.tolerance import count_disputes
from tour.report import batches, proofs, unseen
from tour.report.decision_caveats import decision_caveats
from tour.report.outline import family_of
from tour.report.reading import reading_of, scout_fault, share
from tour.schema.attempt import CheckResult
from tour.schema.events import CanaryEnded
from tour.schema.excerpts import Coverage
from tour.schema.text import count, distinct, one_line, some

MOST_CANARIES = 3
MOST_NAMES = 5


def caveats(state: State) -> Iterator[str]:
    lots = [lot for lot in state.lots.values() if not lot.is_passed_over]
    lots_and_merged = [*lots, state.done] if state.done else lots

    yield from batches.left_open(state)
    yield from _uncaught_canaries(state.canaries)
    yield from _weak_proofs(lots_and_merged, state)
    yield from decision_caveats(state)
    yield from _accepted_families(state)
    if pilot.is_pilot(state):
        left_out = count(len(pilot.left_out(state)), "other lot")
        yield f"This is a pilot (--only): {left_out} and the merged result were left out."
    yield from _without_a_verifier(lots, state)
    yield from unseen.warnings(list(state.graph.nodes.values()))
    yield from _unread_sources(lots_and_merged, state)
    yield from _failed_scouts(lots_and_merged)
    yield from _unchecked_quotes(lots_and_merged)
    yield from _unchecked_cells(lots)
    yield from distinct(_missing_needs(lots_and_merged, state))
    yield from _broken_checks(lots, state.graph)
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


def _accepted_families(state: State) -> Iterator[str]:
    for family in state.graph.families.values():
        if family.status != "accepted":
            continue
        disputes = count_disputes(family, state)
        if not disputes.holders:  # it is accepted on a sample, or on the user's word
            continue
        items = []
        for member in disputes.holders:
            assert member.outcome
            items += distinct(dispute.item for dispute in member.outcome.disputes)
        yield f"The table {family.lot.reply_file} is accepted: {disputes}. Look at {some(items, MOST_NAMES)}."


def _name_of(lot: LotState, state: State) -> str:
    """The lots of a family that grew are alike, and can be thousands, so the family's name stands for them."""
    family = family_of(lot, state)
    return family.id if family and family.grows else lot.id


def _weak_proofs(lots: list[LotState], state: State) -> Iterator[str]:
    merged = state.done
    passes = []
    for lot in lots:
        name = "the merged result" if lot is merged else _name_of(lot, state)
        passes += [(name, check) for check in proofs.passes_of(lot)]
    yield from proofs.warnings(passes)
    if merged and merged.delivers:
        lots = list(state.graph.lots_of(merged.members)) or [merged]  # its repair, if it had one
    yield from proofs.still_failing([check for lot in lots for check in proofs.passes_of(lot)])


def _without_a_verifier(lots: list[LotState], state: State) -> Iterator[str]:
    ids = []
    for lot in lots:
        if lot.lot.columns:  # its verifier rules on cells, and leaves no rulings
            continue
        outcome = lot.outcome
        if lot.status == "verified" and outcome and not outcome.rulings:
            ids.append(_name_of(lot, state))
    if ids:
        names = some(distinct(ids), MOST_NAMES)
        yield f"Verified by mechanical checks only, with no verifier (verify: checks): {names}."


def _unread_sources(lots: list[LotState], state: State) -> Iterator[str]:
    names = []
    least_read: dict[str, Coverage] = {}
    for lot in lots:
        if not lot.delivers:
            continue
        for coverage in reading_of(lot).barely_read:
            names.append(_name_of(lot, state))
            least = least_read.setdefault(coverage.source, coverage)
            if coverage.read < least.read:
                least_read[coverage.source] = coverage
    if not names:
        return
    sources = [f"{name} (read: {share(least.read, least.size)})" for name, least in least_read.items()]
    yield (
        f"The verifier of {some(distinct(names), MOST_NAMES)} read little or none of the sources that were too long, "
        f"or too many, to show it: {some(sources, MOST_NAMES)}."
    )


def _failed_scouts(lots: list[LotState]) -> Iterator[str]:
    faults = {}
    for lot in lots:
        for fault in filter(None, map(scout_fault, lot.attempts)):
            faults[lot.id] = fault
    if faults:
        first_fault = next(iter(faults.values()))
        yield (
            f"The scout failed in {some(list(faults), MOST_NAMES)} ({first_fault}), "
            "so the verifier was shown the sources whole, as far as they fit."
        )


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


def _unchecked_cells(lots: list[LotState]) -> Iterator[str]:
    files = []
    for lot in lots:
        table = lot.outcome.work.table if lot.outcome else None
        if lot.delivers and lot.piece and table and table.has_unchecked_quotes:
            files.append(lot.piece.file)
    if files:
        names = some(distinct(files), MOST_NAMES)
        yield f"Some cells rest on quotes from images or scans, which code could not check against text: {names}."


def _missing_needs(lots: list[LotState], state: State) -> Iterator[str]:
    for lot in lots:
        if not lot.delivers or not lot.lot.allow_missing:
            continue
        missing = list(state.basis_of(lot).inputs.gaps)
        if missing:
            yield f"Lot {_name_of(lot, state)} was done without these missing lots: {some(missing)}."


def _broken_checks(lots: list[LotState], graph: Graph) -> Iterator[str]:
    """Checks of earlier lots that a later lot of the user's broke, and that no lot has mended since.

    Only a descendant of the lot that broke a check can mend it. Any other lot ran it without the breaking change.
    """
    broken: dict[str, dict[str, CheckResult]] = {}  # by the check's id, and then by the lot that broke it
    for lot in lots:
        outcome = lot.outcome
        if not lot.delivers or not outcome:
            continue
        for check in outcome.checks:
            if check.id in broken:
                broken[check.id] = _unseen_by(lot, broken[check.id], graph)
        for check in outcome.waived:
            broken[check.id] = _unseen_by(lot, broken.get(check.id, {}), graph)
            broken[check.id][lot.id] = check
    for breaks in broken.values():
        for lot_id, check in breaks.items():
            yield _broken_check(lot_id, check)


def _unseen_by(later: LotState, breaks: dict[str, CheckResult], graph: Graph) -> dict[str, CheckResult]:
    """The breaks by lots on whose work `later` was not built."""
    return {lot_id: check for lot_id, check in breaks.items() if not graph.are_ordered(lot_id, later.id)}


def _broken_check(lot_id: str, check: CheckResult) -> str:
    earlier_id, _, number = check.id.partition(".")
    result = "no longer passes" if check.status == "failed" else "could not be run again"
    return (
        f"Lot {lot_id} changed the work of lot {earlier_id}, whose check {number} ({check.criterion}) {result}: "
        f"{one_line(check.headline)}."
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
