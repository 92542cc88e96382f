"""Finds what --reuse will spare, before the run begins, by putting the life cycle's questions to a copy of the state.

No step is taken and no event is recorded. Checks are taken to pass. A lot that needs one with anything left to do
counts in full, since nobody knows yet what it will start from. So does one that needs a family with a sample.
"""

from collections import Counter

import networkx as nx

from tour.engine import actions
from tour.engine.assembly import Assembly
from tour.engine.carrying import CellCarrier
from tour.engine.lifecycle import next_action
from tour.engine.lots import LotState
from tour.engine.merged import merged_lot
from tour.engine.reuse import EarlierRun
from tour.engine.state import State
from tour.plan.costs.loads import ALL, Remaining
from tour.plan.rules import CheckedPlan
from tour.schema import events
from tour.schema.attempt import Attempt, Checks, Work
from tour.schema.status import LotKind
from tour.tables.cells import cells_of, each_cell, summary_of

NOTHING = Remaining(work=0, verification=0)


def remaining_after_reuse(
    planned: events.Planned, plan: CheckedPlan, state: State, earlier: EarlierRun
) -> dict[str, Remaining]:
    """For each lot that is spared something. `state` is the run's, in which `planned` is yet to be recorded."""
    # With `assumes_yes`, it never pauses.
    opened = events.Opened(settings=state.settings, provisions=state.provisions, mounts=state.mounts, assumes_yes=True)
    rehearsal = _Rehearsal(State.of([state.started, opened, planned]), plan, earlier)
    return rehearsal.run()


class _Rehearsal:
    def __init__(self, state: State, plan: CheckedPlan, earlier: EarlierRun) -> None:
        self._state = state
        self._plan = plan
        self._earlier = earlier
        self._library = plan.files.library
        self._carrier = CellCarrier(earlier, state, self._library)
        self._remaining: dict[str, Remaining] = {}

    def run(self) -> dict[str, Remaining]:
        graph = self._state.graph
        for id in list(nx.topological_sort(graph.edges)):
            self._follow(graph[id])
        return {id: remaining for id, remaining in self._remaining.items() if remaining != ALL}

    def _follow(self, lot: LotState) -> None:
        """As far as the lot gets at no cost."""
        while not lot.has_ended:
            action = next_action(lot, self._state, self._earlier)
            if not self._pretend(lot, action):
                return

    def _pretend(self, lot: LotState, action: actions.Action) -> bool:
        """Whether the action is free, and has been applied."""
        apply = self._state.apply
        match action:
            case actions.Expand() if not action.repair:
                return self._expand(lot)
            case actions.Reuse():
                self._have_work(lot, action.key, action.attempt, action.work)
                if action.screening:
                    apply(events.ScreeningEnded(lot=lot.id, verdict=action.screening))
                if action.verdict:
                    apply(events.VerificationEnded(lot=lot.id, verdict=action.verdict))
                self._earlier.copy_files(action.work.hashes, self._library.record)  # a family may join them
                self._remaining[lot.id] = NOTHING
            case actions.DoWork():
                return self._work(lot, action)
            case actions.RunChecks():
                apply(events.ChecksEnded(lot=lot.id, checks=Checks(), fixed=action.fixed))
            case actions.Screen() | actions.Scout() | actions.Verify() if not lot.lot.columns:
                self._remaining[lot.id] = Remaining(work=0)
                return False
            case actions.Conclude():
                apply(events.AttemptEnded(lot=lot.id, outcome=action.outcome))
            case actions.Accept():
                apply(events.LotEnded(lot=lot.id, status=action.status))
            case _:
                return False
        return True

    def _expand(self, lot: LotState) -> bool:
        if lot.kind is LotKind.MERGE:
            self._state.apply(events.LotAdded(lot=merged_lot(lot, self._state) or lot.lot))
            return True
        preview = self._plan.previews.get(lot.id)
        if preview is None:
            return False
        self._state.apply(events.FamilyExpanded(lot=lot.id, members=preview.members, joins=preview.joins))
        for id in lot.members:
            self._follow(self._state.graph[id])
        return True

    def _work(self, lot: LotState, step: actions.DoWork) -> bool:
        work = None
        if step.rejected:
            self._remaining.pop(lot.id, None)  # what was reused is to be mended
        elif lot.kind is LotKind.MERGE:
            work = Work(changes=self._state.basis_of(lot).inputs.inherited)
        elif lot.kind is LotKind.FAMILY:
            work = self._joined(lot)
        elif lot.lot.columns:
            work = self._carried(lot)
        if work is None:
            return False
        self._have_work(lot, step.key, step.attempt, work)
        return True

    def _joined(self, family: LotState) -> Work | None:
        """A large table takes long to build, so that is left undone unless something rests on it."""
        if not any(self._state.graph.dependents(family)):
            return None
        return Assembly(family, self._state, self._library).as_work()

    def _carried(self, lot: LotState) -> Work | None:
        """The lot's cells, if none is left to fill in."""
        carried = self._carrier.carry(lot)
        if carried is None:
            return None
        cells = cells_of(carried.work, self._library.record)
        wanted = lot.items * len(lot.lot.columns)
        standings = Counter(cell.standing for _, _, cell in each_cell(cells))
        missing = wanted - standings.total() + standings["disputed"]
        unruled = standings["unruled"]
        if not self._state.sample_of(lot):
            unruled += standings["screened"]
        self._remaining[lot.id] = Remaining(missing / wanted, (missing + unruled) / wanted)
        if not carried.is_whole:
            return None
        return carried.work.model_copy(update={"table": summary_of(cells)})

    def _have_work(self, lot: LotState, key: str, attempt: Attempt, work: Work) -> None:
        run_id = self._earlier.run_id
        self._state.apply(events.AttemptStarted(lot=lot.id, job=key, attempt=attempt, model="", reused_from=run_id))
        self._state.apply(events.WorkEnded(lot=lot.id, work=work))
