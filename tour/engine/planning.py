"""From a task to the lots that will run: planned, reviewed, estimated, and approved."""

from functools import partial

from tour.engine.reuse import EarlierRun
from tour.engine.run import Run
from tour.journal.questions import Question
from tour.plan.estimate import estimate
from tour.plan.planner import Planner
from tour.plan.rules import CheckedPlan
from tour.review.plan_review import review_plan
from tour.schema.errors import Failed, InputError, Paused, TourError, suggest
from tour.schema.events import Plan, Planned, PlanReview
from tour.schema.task import Lot
from tour.schema.text import one_line, some, usd
from tour.tools.mcp_servers import unknown_tools


def checked(run: Run, lots: list[Lot]) -> CheckedPlan:
    return CheckedPlan(lots, run.task, run.grid, run.files, run.urls)


def adopt(run: Run, plan: Plan) -> None:
    result = checked(run, plan.lots)
    if result.faults:
        raise Failed(f"the plan cannot run: {result.faults[0].message}", result.faults[0].hint)
    cost = estimate(result.lots, run.task, run.grid, run.files, run.state.cost)
    # The lots that the user wrote are in the task already.
    kept = plan.model_copy(update={"lots": []}) if run.task.lots else plan
    run.journal.emit(Planned(key="planned", plan=kept, lots=result.lots, groups=result.groups, estimate=cost))


async def make_plan(run: Run, earlier: EarlierRun | None = None) -> None:
    if run.state.planned:
        return None
    if run.task.lots:
        return adopt(run, Plan(lots=run.task.lots))
    if earlier and (plan := earlier.plan_for(run.task, run.files)) and not checked(run, plan.lots).faults:
        return adopt(run, plan)
    key = f"plan/{run.state.settings.round}"
    planner = Planner(run.client, key, run.task, run.files, partial(checked, run))
    tools = {str(tool): one_line(tool.definition["description"]) for tool in run.environment.mcp}
    plan = await planner.propose(run.user, network=run.options.network, tools=tools)
    if run.task.review == "always" or (run.task.review == "auto" and plan.risks):
        plan = await _reviewed(run, f"{key}/review", planner, plan)
    return adopt(run, plan)


async def _reviewed(run: Run, key: str, planner: Planner, plan: Plan) -> Plan:
    personas = getattr(run.state.started.arguments, "personas", {})
    findings = await review_plan(run.client, key, plan, run.task, run.files, personas)
    serious = findings.serious
    not_run = list(findings.not_run)
    revised = plan
    try:
        revised = await planner.revise(list(map(str, serious))) if serious else plan
    except Failed as failure:
        not_run.append(f"the first plan stands, since {failure.problems[0].message}")
    changes = _differences(plan.lots, revised.lots)
    addressed = [finding for finding in serious if changes and finding.id in planner.addressed]
    still_open = [str(finding) for finding in serious if finding not in addressed]
    review = PlanReview(changes=changes, addressed=list(map(str, addressed)), open=still_open + not_run)
    return revised.model_copy(update={"review": review, "risks": revised.risks or plan.risks})


def _differences(before: list[Lot], after: list[Lot]) -> list[str]:
    old, new = ({lot.id: lot.model_dump() for lot in lots} for lots in (before, after))
    changes = [f'lot "{id}" was removed' for id in old if id not in new]
    for id, lot in new.items():
        if id not in old:
            changes.append(f'lot "{id}" was added')
        elif keys := [key for key in lot if lot[key] != old[id][key]]:
            changes.append(f'lot "{id}" has new {", ".join(keys)}')
    return changes


def check_only(only: tuple[str, ...], ids: list[str]) -> None:
    if unknown := [id for id in only if id not in ids]:
        raise InputError(f'--only: there is no lot "{unknown[0]}"', suggest(unknown[0], ids))


async def clear_for_work(run: Run) -> None:
    """Stop, before any work is paid for, if the plan needs something that this run lacks."""
    assert run.state.planned
    try:
        check_only(run.state.settings.only, [*run.state.planned.groups, *run.state.lots])
    except InputError as error:  # only now is it known, and the plan is paid for
        raise Paused(error.problems[0].message, error.problems[0].hint, flags="--only ID") from None
    lots = [each.lot for id in run.state.chosen if (each := run.state.lots[id]).status != "verified"]
    if not run.options.network and (web := [lot.id for lot in lots if lot.web]):
        raise Paused(f"the plan needs the web, for {some(web)}", "allow it with --network", flags="--network")
    if unknown := next(unknown_tools((name for lot in lots for name in lot.tools), run.environment.mcp), None):
        raise (TourError if run.state.tallies else InputError)(unknown.message, unknown.hint)
    if any(lot.needs_sandbox for lot in lots) and not run.options.temporal:
        await prove_sandbox(run)
    total, budget = sum(run.state.planned.estimate.by_lot.get(lot.id, 0) for lot in lots), run.state.settings.budget
    begun = any(each.attempts for each in run.state.lots.values())
    if run.user.terminal and not begun and (total := total + run.state.cost) > budget / 2:
        text = f"The estimate, {usd(total)}, is more than half the budget of {usd(budget)}. Go on?"
        question = Question("plan", text, ("yes", "no"), "yes", passing="no")
        if await run.user.answer("approval", question) != "yes":
            raise Paused("the plan was not approved", f"edit and run {run.folder / 'plan.yaml'}, or go on as it is")


async def prove_sandbox(run: Run) -> None:
    await run.environment.commands.prove()
    if distrust := run.environment.commands.distrust:
        run.journal.note(f"no `command` check can count: {distrust}")
