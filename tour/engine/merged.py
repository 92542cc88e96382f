"""Lots that pass alone can fail together: the check of the merged result, and its repair."""

from tour.engine.climber import Climber
from tour.engine.run import Run
from tour.engine.state import LotState
from tour.plan.rules import with_paths
from tour.schema.attempt import MISSION, Changes, Outcome, Work
from tour.schema.events import LotAdded
from tour.schema.task import DONE, REPAIR, Criterion, Lot


async def check_merged(run: Run, climber: Climber) -> bool:
    lots = [each for id, each in run.state.lots.items() if id != REPAIR]
    if not (criteria := _criteria(run, lots)):
        return True
    writes = list(dict.fromkeys(pattern for each in lots for pattern in each.lot.writes))
    done = _add(run, Lot(id=DONE, mission=run.task.goal, tier=run.grid.default, writes=writes, criteria=criteria))
    merged = {path: entry for each in lots for path, entry in each.accepted.items()}
    if await _check(climber, done, merged) or done.status == "unverified":
        return done.status == "verified"

    failed = next(tried.outcome for tried in done.attempts if tried.outcome and tried.outcome.status == "rejected")
    repair = _add(run, _repair_lot(run, done.lot, failed, lots))
    if not await climber.climb(repair, climber.jobs.first(repair.lot)):
        return False
    if all(criterion in repair.lot.criteria for criterion in criteria):
        climber.end(done, "verified", "after the repair, whose criteria include all of these")
        return True
    return await _check(climber, done, merged | repair.accepted)


def _add(run: Run, lot: Lot) -> LotState:
    run.journal.emit(LotAdded(key=f"added/{lot.id}", lot=lot))
    added = run.state.lot(lot.id)
    assert added
    return added


async def _check(climber: Climber, done: LotState, merged: Changes) -> bool:
    return await climber.climb(done, climber.jobs.first(done.lot).model_copy(update={"work": Work(changes=merged)}))


def _criteria(run: Run, lots: list[LotState]) -> list[Criterion]:
    """`done`, then each distinct command. A check that names no file applies to each final deliverable."""
    needed = {need for each in lots for need in each.lot.needs}
    final = [each for each in lots if each.lot.id not in needed]
    files = [each.lot.reply_file for each in final if each.lot.reply_file]
    files = files or [path for each in final for path, entry in each.accepted.items() if entry] or ["**"]
    criteria, further = [], []
    for criterion in (with_paths(each, run.urls) for each in run.task.done):
        unnamed = criterion.takes_file and not criterion.file
        first, *others = [criterion.model_copy(update={"file": file}) for file in files] if unnamed else [criterion]
        criteria.append(first)
        further += others
    known = {criterion.command for criterion in criteria}
    commands = dict.fromkeys(command for each in lots for command in each.lot.commands if command not in known)
    return [*criteria, *further, *(Criterion(command=command) for command in commands)]


def _repair_lot(run: Run, done: Lot, failed: Outcome, lots: list[LotState]) -> Lot:
    """What failed comes first. The other checks follow, so that the repair cannot break them."""
    broken = [criterion for id, criterion in done.numbered.items() if id in failed.failures]
    if MISSION in failed.failures and not broken:
        broken.append(Criterion(text="The result as a whole achieves the task's goal."))
    mission = "Each lot passed alone, but the merged result fails. Mend it with the smallest change. What failed:"
    return Lot(
        id=REPAIR,
        mission="\n".join([mission, *(f"- {failure}" for failure in failed.failures.values())]),
        needs=[each.lot.id for each in lots],
        materials=list(filter(None, [run.task.design])),
        tier=run.grid.default,
        writes=list(dict.fromkeys(pattern for each in lots for pattern in each.lot.writable)),
        criteria=[*broken, *(criterion for criterion in done.criteria if criterion.check and criterion not in broken)],
    )
