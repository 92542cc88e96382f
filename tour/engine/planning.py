"""From a task to the lots that will run: written by the user, taken from an earlier run, or planned and reviewed."""

from functools import partial

from tour.engine.rehearsal import remaining_after_reuse
from tour.engine.reuse import EarlierRun
from tour.engine.run import Run
from tour.engine.state import State
from tour.files.workspace import Workspace
from tour.journal.questions import KEY_PREFIX
from tour.journal.record import Record
from tour.plan.editing import edited_as_source
from tour.plan.estimate import estimate, price_advice
from tour.plan.planner import Means, Planner
from tour.plan.rules import CheckedPlan
from tour.review.plan_review import PlanFindings, review_plan
from tour.sandbox.process import CommandResult
from tour.schema.arguments import TaskArguments
from tour.schema.errors import Failed
from tour.schema.estimate import Estimate
from tour.schema.events import Plan, Planned, PlanReview
from tour.schema.task import Lot
from tour.schema.text import one_line
from tour.schema.version import FIRST_RELEASE
from tour.tools.throwaway import throwaway_run_tool

_NOT_YET_PRICED = Estimate(by_role={}, by_lot={}, top_model_alone=0)


def checked(state: State, files: Workspace, lots: list[Lot]) -> CheckedPlan:
    return CheckedPlan(lots, state.started.task, state.grid, files, state.started.urls)


def adopt(plan: Plan, state: State, files: Workspace, record: Record, earlier: EarlierRun | None) -> None:
    """Record the plan, which gives the run its graph."""
    result = checked(state, files, plan.lots)
    if result.faults:
        raise Failed(f"the plan cannot run: {result.faults[0].message}", result.faults[0].hint)
    if state.started.task.lots:  # they are recorded with the task already
        plan = plan.model_copy(update={"lots": []})
    planned = Planned(
        key="planned",
        plan=plan,
        lots=result.lots,
        groups=result.groups,
        estimate=_NOT_YET_PRICED,
        as_source=edited_as_source(result.lots),
    )
    remaining = remaining_after_reuse(planned, result, state, earlier) if earlier else {}
    settings = state.settings
    cost = estimate(result, state.cost, budget=settings.budget, batch=settings.batch, remaining=remaining)
    if not isinstance(state.started.arguments, TaskArguments):  # code built its lots, so no line of them can be edited
        cost = cost.model_copy(update={"ways": []})
    record.emit(planned.model_copy(update={"estimate": cost}))


async def ask_planner(run: Run, personas: dict[str, str], baselines: dict[str, CommandResult]) -> Plan:
    """`baselines` says how the task's own commands end on the untouched files."""
    state = run.state
    task = state.started.task
    files = run.files
    key = f"plan/{state.settings.round}"
    advise_on_price = partial(_price_advice, key, state, run.client.record)
    async with throwaway_run_tool(files, run.environment.commands) as run_tool:
        planner = Planner(run.client, key, task, files, partial(checked, state, files), advise_on_price, run_tool)
        plan = await planner.propose(run.user, means_of(run, baselines))
        if task.review == "never" or (task.review == "auto" and not plan.risks):
            return plan
        findings = await review_plan(run.client, f"{key}/review", plan, task, files, personas)
        return await _revised(plan, findings, planner)


def means_of(run: Run, baselines: dict[str, CommandResult]) -> Means:
    tools = {str(tool): one_line(tool.definition["description"]) for tool in run.environment.mcp}
    return Means(run.environment.commands.network, tools, run.state.task.mount, baselines)


def _price_advice(key: str, state: State, record: Record, plan: CheckedPlan) -> str:
    """A conversation that is recorded must go the same way again, whatever the prices are by then.

    So the advice is kept among the answers, which a recording carries. One without it was made without it.
    """
    step_key = f"{KEY_PREFIX}{key}/price"
    recorded = record.recalled(step_key, str)
    if recorded is not None:
        return recorded
    if state.started.recording or state.started.version == FIRST_RELEASE:
        return ""
    return record.remember(step_key, str, price_advice(plan))


async def _revised(plan: Plan, findings: PlanFindings, planner: Planner) -> Plan:
    """A finding counts as addressed only if the planner says so and the plan did change."""
    revised = plan
    gaps = list(findings.not_run)
    if findings.serious:
        try:
            revised = await planner.revise([str(finding) for finding in findings.serious])
        except Failed as failure:
            gaps.append(f"the first plan stands, since {failure.problems[0].message}")
    changes = _differences(plan.lots, revised.lots)
    addressed = []
    still_open = []
    for finding in findings.serious:
        if changes and finding.id in planner.addressed:
            addressed.append(str(finding))
        else:
            still_open.append(str(finding))
    review = PlanReview(changes=changes, addressed=addressed, open=still_open + gaps)
    return revised.model_copy(update={"review": review, "risks": revised.risks or plan.risks})


def _differences(before: list[Lot], after: list[Lot]) -> list[str]:
    old_lots = {lot.id: lot.model_dump() for lot in before}
    new_lots = {lot.id: lot.model_dump() for lot in after}
    changes = [f'lot "{id}" was removed' for id in old_lots if id not in new_lots]
    for id, new in new_lots.items():
        if id not in old_lots:
            changes.append(f'lot "{id}" was added')
            continue
        changed_keys = [key for key in new if new[key] != old_lots[id][key]]
        if changed_keys:
            changes.append(f'lot "{id}" has new {", ".join(changed_keys)}')
    return changes
