"""Lots that pass alone can fail together. This builds the lot that checks the merged result, and its repair."""

from collections import defaultdict
from collections.abc import Iterator

from tour.checks.command.negation import expects_failing_tests, is_undone_by
from tour.engine.lots import LotState
from tour.engine.reuse import EarlierRun
from tour.engine.state import State
from tour.plan.completing import with_paths
from tour.schema.attempt import MISSION, Outcome
from tour.schema.criteria import Criterion
from tour.schema.task import REPAIR, Lot
from tour.schema.text import distinct

_REPAIR_MISSION = "Each lot passed alone, but the merged result fails. Mend it with the smallest change. What failed:"


def merged_lot(merged: LotState, state: State) -> Lot | None:
    """Its criteria are the task's `done`, then each distinct command of a lot. None if there are none."""
    lots = list(state.graph.deliverers_of(merged.needs))
    criteria = _done_criteria(lots, state)
    known = {(criterion.command, criterion.junit) for criterion in criteria}
    for command, junit in dict.fromkeys(_lasting_commands(lots, state)):
        if (command, junit) not in known:
            criteria.append(Criterion(command=command, junit=junit))
    if not criteria:
        return None
    writes = distinct(pattern for lot in lots for pattern in lot.lot.writes)
    return Lot(id=merged.id, mission=state.task.goal, tier=state.grid.default, writes=writes, criteria=criteria)


def _lasting_commands(lots: list[LotState], state: State) -> Iterator[tuple[str, str | None]]:
    """Each with its `junit`. A lot's `fails_before` was about the code that it started from, so that is left behind."""
    having: dict[str, list[LotState]] = defaultdict(list)
    for lot in lots:
        for command in lot.lot.commands:
            having[command.strip()].append(lot)
    of_done = {criterion.command.strip() for criterion in state.task.done if criterion.command}

    def is_meant_to_be_undone(criterion: Criterion, lot: LotState) -> bool:
        """A test that was written to fail, as `! X`, must pass in the end if something later asks for `X`."""
        undoing = [criterion.negated_command]
        if expects_failing_tests(criterion.command or ""):
            undoing += [command for command in {*having, *of_done} if is_undone_by(criterion, command)]
        undoers = [later for command in undoing for later in having.get(command, [])]
        return not of_done.isdisjoint(undoing) or any(state.graph.is_ancestor(lot.id, later.id) for later in undoers)

    for lot in filter(_sees_whole_files, lots):
        for criterion in lot.lot.criteria:
            if criterion.command and not is_meant_to_be_undone(criterion, lot):
                yield criterion.command, criterion.junit


def _sees_whole_files(lot: LotState) -> bool:
    """The commands of any other lot are about a piece or a part, which the merged result does not hold."""
    return not lot.joins and not (lot.piece and lot.piece.entry)


def _done_criteria(lots: list[LotState], state: State) -> list[Criterion]:
    """A check that names no file applies to each final deliverable. Its copies come last, so ids match the task's."""
    files = _final_files(lots, state)
    criteria = []
    copies = []
    for written in state.task.done:
        criterion = with_paths(written, state.started.urls)
        if criterion.takes_file and not criterion.file:
            criterion, *others = [criterion.model_copy(update={"file": file}) for file in files]
            copies += others
        criteria.append(criterion)
    return criteria + copies


def _final_files(lots: list[LotState], state: State) -> list[str]:
    """What the lots that no other lot needs have delivered: their replies if they have any, else their files."""
    needs = distinct(need for lot in lots for need in lot.needs)
    needed = set(state.graph.deliverers_of(needs))
    final = [lot for lot in lots if lot not in needed]
    replies = [lot.lot.reply_file for lot in final if lot.lot.reply_file]
    if replies:
        return replies
    written = []
    for lot in final:
        written += [path for path, entry in lot.accepted.items() if entry]
    return written or ["**"]


def repair_lot(merged: LotState, rejected: Outcome, state: State, earlier: EarlierRun | None) -> Lot | None:
    """What failed comes first. The other checks of the whole follow, so that the repair cannot break them.

    A table's cells are settled, and so is what the user accepted. If the lots made nothing else there is no repair.
    """
    lots = [
        lot
        for lot in state.graph.deliverers_of(merged.needs)
        if not lot.lot.columns and not lot.acceptance and not lot.is_passed_over
    ]
    if not lots:
        return None
    broken = [criterion for id, criterion in merged.lot.numbered.items() if id in rejected.failures]
    if MISSION in rejected.failures and not broken:
        broken.append(Criterion(text="The result as a whole achieves the task's goal."))
    passed = {check.id for check in rejected.checks if check.status != "failed"}
    intact = [criterion for id, criterion in merged.lot.numbered.items() if id in passed and criterion not in broken]
    complaints = [f"- {complaint}" for complaint in rejected.failures.values()]
    repair = Lot(
        id=REPAIR,
        mission="\n".join([_REPAIR_MISSION, *complaints]),
        needs=list(merged.needs),
        materials=[state.task.design] if state.task.design else [],
        tier=state.grid.default,
        writes=distinct(pattern for lot in lots for pattern in lot.lot.writable),
        criteria=broken + intact,
    )
    return _as_it_was_asked(repair, rejected, earlier) if earlier else repair


def _as_it_was_asked(repair: Lot, rejected: Outcome, earlier: EarlierRun) -> Lot:
    """A command words the same failure anew each time, as with its timings. That must not make the repair stale."""
    for attempt in earlier.attempts_at(repair.id):
        then = attempt.basis
        if then.lot.criteria == repair.criteria and then.inputs.inherited == rejected.work.changes:
            return repair.model_copy(update={"mission": then.lot.mission})
    return repair
