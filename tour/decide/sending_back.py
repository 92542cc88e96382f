"""Rejects or revises: a lot, a family, one cell, or whatever the planner is to pick."""

from tour.decide.edits import refuse_over_edits
from tour.decide.naming import find_lot
from tour.decide.requests import ChangeRequest
from tour.decide.run_at_hand import RunAtHand, signed
from tour.decide.table import Table
from tour.engine.lots import LotState
from tour.engine.revising import obstacle_to_sending_back
from tour.engine.state import State
from tour.schema.decisions import Complaint, Decided, Decision
from tour.schema.errors import GOOD_ENDS, InputError


def send_back(request: ChangeRequest, run: RunAtHand) -> Decided | None:
    decision = signed(Decision(kind=request.kind, text=request.text))
    if not decision.text:
        raise InputError(f"say what is to change: `tour {request.kind}` needs a text")
    if run.state.started.recording:
        message = f"{run.path} is a replay, and its recording has no reply to a new request"
        raise InputError(message, "run the task live")
    if request.kind == "revise" and not request.lot:
        decided = _for_the_planner(decision, run)
    else:
        decided = _for_a_lot(decision, find_lot(request.lot, run.state), request.cell, run)
    return None if _is_under_way(decided.decision, run.state) else decided


def _for_the_planner(decision: Decision, run: RunAtHand) -> Decided:
    graph = run.state.graph
    if decision.text in graph.nodes:
        raise InputError(
            f'say what is to change in "{decision.text}"', f'write `tour revise RUN {decision.text} "TEXT"`'
        )
    last_writers = {path: lot for lot in graph.deliverers() for path in lot.accepted}
    refuse_over_edits(list(dict.fromkeys(last_writers.values())), run)
    return Decided(decision=decision)


def _for_a_lot(decision: Decision, lot: LotState, cell: tuple[str, str] | None, run: RunAtHand) -> Decided:
    obstacle = obstacle_to_sending_back(lot, run.state)
    if obstacle:
        raise InputError(obstacle, "`tour revise RUN TEXT` has the planner pick the lots")
    family = run.family_of(lot) or lot
    refuse_over_edits([family] if family.joins else run.lots_of(lot), run)
    decision = decision.model_copy(update={"lot": lot.id})
    if cell is None:
        return Decided(decision=decision, complaints={lot.id: Complaint(text=decision.text)})

    if not lot.lot.columns:
        raise InputError(f'"{lot.id}" is no table, so it has no cells')
    table = Table(lot, run.state, run.library)
    meant = table.about(*cell)
    complaint = Complaint(text=decision.text, cell=(meant.item, meant.column))
    holder = table.rows[meant.item].lot
    return Decided(decision=decision.model_copy(update={"cells": (meant,)}), complaints={holder: complaint})


def _is_under_way(decision: Decision, state: State) -> bool:
    """After a kill or a pause, the same command again only goes on with the run."""
    records = state.decisions.records
    has_ended = state.ended is not None and state.ended.status in (*GOOD_ENDS, "failed")
    return bool(records) and not has_ended and _gist(records[-1].decision) == _gist(decision)


def _gist(decision: Decision) -> object:
    return decision.kind, decision.lot, decision.text, [(cell.item, cell.column) for cell in decision.cells]
