"""Draws the order of a family's sample, and counts what the verifier saw when the sample is closed.

Nothing is ever drawn twice. An item that had a place, in this run or in the one that is reused, keeps it and keeps its
finding. New items go in between at random, so the whole order is as random as if it had been drawn at once.
"""

import random

from tour.engine.actions import CloseSample
from tour.engine.carrying import CellCarrier
from tour.engine.lots import LotState
from tour.engine.reuse import EarlierRun
from tour.engine.sample import findings_of
from tour.engine.state import State
from tour.journal.record import Record
from tour.schema.events import SampleDrawn
from tour.schema.samples import Finding, SampleResult
from tour.tables.cells import cells_after


def draw(
    family: LotState, screened: list[str], state: State, earlier: EarlierRun | None, carrier: CellCarrier | None
) -> SampleDrawn:
    assert family.sample
    order = family.sample.order
    findings: dict[str, Finding] = {}
    if not order and earlier and carrier:
        order, findings = _from_earlier_run(family, state, earlier, carrier)
    placed = set(order)
    new = [item for item in screened if item not in placed]
    chance = random.Random(f"{state.started.seed}/{family.id}/{family.sample.draws}")
    return SampleDrawn(lot=family.id, order=_interleaved(order, new, chance), findings=findings)


def _interleaved(order: list[str], new: list[str], chance: random.Random) -> list[str]:
    """Shuffle them all, then put those that had an order back into it."""
    mixed = order + new
    chance.shuffle(mixed)
    placed = set(order)
    in_turn = iter(order)
    return [next(in_turn) if item in placed else item for item in mixed]


def _from_earlier_run(
    family: LotState, state: State, earlier: EarlierRun, carrier: CellCarrier
) -> tuple[list[str], dict[str, Finding]]:
    """Its order and its findings, under the names that the items have now.

    A pass no longer counts once the item or its verifier has changed. A rejection always does, even for an item that
    is gone: the start of the order has been mended, and would otherwise pass for a clean sample of the rest.
    """
    old_family = earlier.state.graph.families.get(family.id)
    if old_family is None or old_family.sample is None:
        return [], {}
    members = list(state.graph.lots_of([family.id]))
    new_names: dict[str, str] = {}
    for member in members:
        names = carrier.earlier_names(member) if member.lot.columns else {member.id: member.id}
        for name, old_name in names.items():
            new_names.setdefault(old_name, name)

    changed = {item for member in members for item in _screened_in_this_run(member)}
    order = []
    findings: dict[str, Finding] = {}
    for place, old_name in enumerate(old_family.sample.order):
        found = old_family.sample.findings.get(old_name)
        is_rejection = found is not None and found != "passed"
        if old_name not in new_names and not is_rejection:
            continue
        name = new_names.get(old_name, f"(gone from place {place})")  # a rejection counts even when its item is gone
        order.append(name)
        if found and (is_rejection or name not in changed):
            findings[name] = found
    return order, findings


def _screened_in_this_run(lot: LotState) -> list[str]:
    items: list[str] = []
    for attempt in lot.attempts:
        if attempt.draft and attempt.draft.screening:
            items += findings_of(attempt.draft.screening.result, lot.lot)
    return items


def sample_result(family: LotState, closing: CloseSample, state: State, record: Record) -> SampleResult:
    members = list(state.graph.lots_of([family.id]))
    rejections = [was_rejected for member in members for was_rejected in _rulings_on(member, record)]
    return SampleResult(
        items=sum(member.items for member in members),
        verified=len(rejections),
        rejected=rejections.count(True),
        drawn=closing.drawn,
        most_wrong=closing.most_wrong,
        is_reached=closing.is_reached,
    )


def _rulings_on(lot: LotState, record: Record) -> list[bool]:
    """For each item on which the verifier ruled, whether it ever rejected it."""
    if lot.outcome is None:
        return []
    if not lot.lot.columns:
        drafts = [attempt.draft for attempt in lot.attempts if attempt.draft]
        verdicts = [draft.verdict.result for draft in drafts if draft.verdict and not draft.verdict.result.fault]
        return [not all(verdict.passed for verdict in verdicts)] if verdicts else []
    rows = [list(row.values()) for row in cells_after(lot.outcome, record).values()]
    seen = [cells for cells in rows if any(cell.verifier or cell.was_rejected for cell in cells)]
    return [any(cell.was_rejected for cell in cells) for cells in seen]
