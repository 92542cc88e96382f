"""A revision of the whole run: the planner picks the lots to change or add, and the run's graph takes them in."""

from functools import partial

from tour.engine.decisions import DecisionRecord
from tour.engine.lots import LotState
from tour.engine.planning import checked, means_of
from tour.engine.run import Run
from tour.engine.state import State
from tour.files.workspace import Workspace
from tour.llm.prompts import Block, render, text_block
from tour.plan.estimate import estimate
from tour.plan.planner import planner_conversation, task_message
from tour.plan.revision import Reviser, Revision
from tour.plan.rules import CheckedPlan
from tour.schema.decisions import Complaint, RevisionPlanned
from tour.schema.errors import Failed
from tour.schema.status import LotKind
from tour.schema.task import Lot
from tour.tools.throwaway import throwaway_run_tool


def obstacle_to_sending_back(lot: LotState, state: State) -> str:
    """Why no worker can take a complaint about this lot. Empty if one can."""
    if lot.kind is LotKind.MERGE:
        return f'"{lot.id}" only gathers the files of the other lots'
    if lot.lot.script:
        return f'"{lot.id}" is done by a script, which would only do the same again'
    family = state.graph.families.get(lot.owner)
    if family and family.acceptance:
        return f'"{lot.id}" is part of {family.lot.reply_file}, which the user has given whole'
    return ""


async def plan_revisions(run: Run) -> None:
    for record in run.state.decisions.records:
        if record.awaits_planner:
            await _plan_revision(record, run)


async def _plan_revision(record: DecisionRecord, run: Run) -> None:
    state = run.state
    delivered = run.files.with_changes(state.deliverables)
    means = means_of(run, baselines={})
    async with throwaway_run_tool(delivered, run.environment.commands) as run_tool:
        conversation = planner_conversation(run.client, f"revision/{record.number}", delivered, run_tool)
        message = task_message(state.task, delivered, conversation, means)
        reviser = Reviser(
            conversation,
            existing=state.graph.nodes.keys(),
            obstacle=lambda id: obstacle_to_sending_back(state.graph[id], state),
            check=partial(_with_new_lots, state, run.files),
            tool_names=means.tools,
        )
        try:
            revision = await reviser.propose([*message, _request(record, state)])
        except Failed:
            run.journal.emit(RevisionPlanned(number=record.number))  # or every resume would end here
            raise
    run.journal.emit(_planned(revision, record, state, run.files))


def _with_new_lots(state: State, files: Workspace, new: list[Lot]) -> CheckedPlan:
    return checked(state, files, [*state.written_lots, *new])


def _request(record: DecisionRecord, state: State) -> Block:
    nodes = [state.graph[lot.id] for lot in state.written_lots]
    prompt = render(
        "plan/revision",
        request=record.decision.text,
        lots=[(node.lot, node.status) for node in nodes],
        own_files=[path for node in state.graph.nodes.values() for path in state.decisions.own_files_of(node)],
        examples=[node.members[0] for node in nodes if node.members],
    )
    return text_block(prompt)


def _planned(revision: Revision, record: DecisionRecord, state: State, files: Workspace) -> RevisionPlanned:
    request = record.decision.text
    is_shared = len(revision.changes) + len(revision.new_lots) > 1
    complaints = {}
    for id, change in revision.changes.items():
        has_own_part = is_shared and change not in ("", state.graph[id].lot.mission)
        text = f"{change} (This is the lot's part of the user's request: {request})" if has_own_part else request
        complaints[id] = Complaint(text=text)
    if not revision.new_lots:
        return RevisionPlanned(number=record.number, complaints=complaints)

    plan = _with_new_lots(state, files, revision.new_lots)
    known = state.graph.nodes
    costs = estimate(plan, planning_cost=0, budget=state.settings.budget, batch=state.settings.batch).by_lot
    return RevisionPlanned(
        number=record.number,
        complaints=complaints,
        written=revision.new_lots,
        lots=[lot for lot in plan.lots if lot.id not in known],
        groups={family: members for family, members in plan.groups.items() if family not in known},
        costs={id: cost for id, cost in costs.items() if id not in known},
    )
