"""The part of the state's fold that is about the user's decisions."""

from dataclasses import replace
from typing import TYPE_CHECKING

from tour.engine import lot_fold
from tour.engine.decisions import DecisionRecord
from tour.engine.graph import with_criteria
from tour.engine.lots import AttemptRecord, LotState, Version
from tour.engine.planned import merged_result, nodes_of
from tour.schema.attempt import Attempt, Work
from tour.schema.criteria import Criterion
from tour.schema.decisions import Complaint, Decided, RevisionPlanned
from tour.schema.status import LotKind

if TYPE_CHECKING:
    from tour.engine.state import State


def on_decided(event: Decided, state: "State") -> None:
    graph = state.graph
    concerned = [graph[id] for id in event.accepted] + list(graph.lots_of(event.complaints))
    record = DecisionRecord(
        number=len(state.decisions.records) + 1,
        time=event.time,
        decision=event.decision,
        judged={lot.id: lot.attempts[-1] for lot in concerned if lot.attempts},
        delivered_before=state.deliverables,
        taken=event.taken,
    )
    state.decisions.records.append(record)
    for id, work in event.accepted.items():
        _accept(graph[id], work, record, state)
    for id, complaint in event.complaints.items():
        _send_back(graph[id], complaint, record.number, state)


def on_revision_planned(event: RevisionPlanned, state: "State") -> None:
    graph = state.graph
    new = nodes_of(event.lots, event.groups, event.written, LotKind.PLANNED)
    record = state.decisions.records[event.number - 1]
    record.planned_lots = [*event.complaints, *(lot.id for lot in event.written)]
    for id, complaint in event.complaints.items():
        _send_back(graph[id], complaint, event.number, state)
    if not new:
        return
    state.decisions.added_lots += event.written
    state.decisions.added_costs |= event.costs
    gathered = [node for node in graph.nodes.values() if node.kind not in (LotKind.MERGE, LotKind.REPAIR)]
    graph.add(new, merged_result(state.started, gathered + new))
    for node in new:
        node.last_decision = event.number
        if node.kind is LotKind.FAMILY:
            lot_fold.begin_sample(node, state)


def _note_decision(lot: LotState, number: int, state: "State") -> None:
    lot_fold.reopen(lot, state)
    lot.last_decision = number
    lot.attempts_before_decision = len(lot.attempts)
    lot.reused_from = ""


def _accept(lot: LotState, work: Work, record: DecisionRecord, state: "State") -> None:
    """What the user accepts is the work of an attempt like any other, which no worker made."""
    _note_decision(lot, record.number, state)
    if lot.kind is LotKind.MERGE:
        state.graph.set_members(lot, [], LotKind.REPAIR)
    last = next((attempt for attempt in reversed(lot.attempts) if attempt.draft), None)
    attempt = AttemptRecord(
        key=f"lot/{lot.id}/{len(lot.attempts) + 1}",
        attempt=last.attempt if last else Attempt(1, lot.lot.tier),
        model="",
        verifier=state.grid.verifier_of(lot.lot.tier),
        basis=state.basis_of(lot),
        round=last.round if last else state.settings.round,
        began=record.time,
        rejected=None,
        reused_from="",
        decision=record.decision,
        draft=Version(work),
    )
    if lot.lot.columns:
        assert last
        lot.attempts.append(replace(attempt, basis=last.basis))  # its other cells rest on what they did
        decided = {(cell.item, cell.column) for cell in record.decision.cells}
        lot.complaints = tuple(complaint for complaint in lot.complaints if complaint.cell not in decided)
    else:
        lot.attempts.append(attempt)
        lot.complaints = ()
        state.decisions.note_own_files(lot, tuple(path for path in record.decision.files if path in work.changes))


def _send_back(lot: LotState, complaint: Complaint, number: int, state: "State") -> None:
    _note_decision(lot, number, state)
    state.decisions.note_own_files(lot, ())
    if complaint.cell is None:
        lot.added_criteria += (Criterion(text=complaint.text),)
        lot.lot = with_criteria(lot.lot, lot.added_criteria)
    if lot.kind is not LotKind.FAMILY:
        lot.complaints += (complaint,)
        return
    for member in list(state.graph.lots_of([lot.id])):
        _send_back(member, complaint, number, state)
