"""The one loop that runs the graph. It asks the life cycle what is next for a lot, and has it performed.

It decides only when: how many lots are in flight, and which comes first. Each step is a task of its own.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from tour.engine import actions, pilot
from tour.engine.budget import headroom
from tour.engine.executor import Executor, is_confirmation
from tour.engine.lifecycle import next_action
from tour.engine.lots import LotState
from tour.engine.refusals import common_refusal
from tour.engine.reuse import EarlierRun
from tour.engine.schedule import ReadyQueue
from tour.engine.state import State
from tour.journal.ledger import Ledger
from tour.journal.tracing import LotTrace
from tour.schema.errors import OutOfBudget, Paused, TourError


@dataclass
class _Slot:
    """A lot keeps its slot from one step to the next, so that begun work is finished before more is begun."""

    headroom: float
    trace: LotTrace


class Driver:
    def __init__(
        self,
        state: State,
        executor: Executor,
        ledger: Ledger,
        halt_calls: Callable[[TourError], None],
        earlier: EarlierRun | None = None,
    ) -> None:
        self._state = state
        self._executor = executor
        self._ledger = ledger
        self._halt_calls = halt_calls
        self._earlier = earlier
        self._selected = pilot.selected(state)
        self._undecided = deque(state.graph.nodes.values())
        self._waiting: dict[actions.Wait, list[LotState]] = {}
        self._ready = ReadyQueue(state.graph)
        self._slots: dict[LotState, _Slot] = {}
        self._promised = 0.0  # the headroom of all the slots
        self._steps: dict[asyncio.Task[None], LotState] = {}
        self._finished_steps: asyncio.Queue[asyncio.Task[None]] = asyncio.Queue()
        self._stops: list[TourError] = []

    async def run(self) -> None:
        """Until every selected lot has ended. After a stop, the lots in flight get as far as they can."""
        try:
            self._advance()
            while self._steps:
                self._on_finished(await self._finished_steps.get())
                self._advance()
        finally:
            for step in self._steps:
                step.cancel()
            await asyncio.gather(*self._steps, return_exceptions=True)
            for lot in list(self._slots):
                self._free_slot(lot)
        faults = [stop for stop in self._stops if not isinstance(stop, OutOfBudget)]
        if self._stops:
            raise (faults or self._stops)[0]

    def _on_finished(self, step: asyncio.Task[None]) -> None:
        lot = self._steps.pop(step)
        try:
            step.result()
            refusal = common_refusal(self._state.spending)
            if refusal:
                raise refusal
        except TourError as stop:
            self._stop(stop, lot)
        else:
            self._undecided.append(lot)
            self._wake(actions.Wait(lot.id, until="acted"))

    def _stop(self, stop: TourError, lot: LotState) -> None:
        self._stops.append(stop)
        self._free_slot(lot)
        if not isinstance(stop, Paused):  # after a pause, what is in flight may finish
            self._halt_calls(stop)

    def _advance(self) -> None:
        """Do all that can be done without waiting for a step."""
        while self._undecided or self._has_free_slot():
            if self._undecided:
                lot = self._undecided.popleft()
            else:
                lot = self._ready.pop()
                self._slots[lot] = _Slot(headroom(lot.lot, self._state), LotTrace(lot.id))
                self._promised += self._slots[lot].headroom
            try:
                self._decide(lot)
            except TourError as stop:
                self._stop(stop, lot)

    def _has_free_slot(self) -> bool:
        """With little money fewer lots fly, so that each one that is begun can also be verified."""
        if self._stops or not self._ready:
            return False
        if not self._slots:
            return True
        settings = self._state.settings
        if len(self._slots) >= settings.parallel and not settings.batch:  # with batches, the performer keeps to it
            return False
        return self._promised + headroom(self._ready.peek().lot, self._state) <= self._ledger.left

    def _decide(self, lot: LotState) -> None:
        if lot.id not in self._state.graph.nodes:  # its family expanded again, without it
            return
        action = next_action(lot, self._state, self._earlier)
        is_step = isinstance(action, actions.StepAction) or (
            isinstance(action, actions.Wait) and action.until == "acted"
        )
        if lot.delivers and is_step:
            self._executor.reopen(lot)  # at once, since the run may stop before the step is taken
        if isinstance(action, actions.Wait):
            self._free_slot(lot)
            self._waiting.setdefault(action, []).append(lot)
            self._wake(actions.Wait(lot.id, until="rested"))
            if action.until == "acted":
                self._wake(actions.Wait(lot.owner, until="member rested"))
        elif lot.id in self._selected or is_confirmation(action, lot):
            self._perform(lot, action)

    def _perform(self, lot: LotState, action: actions.Action) -> None:
        match action:
            case actions.DoWork() | actions.RunChecks() | actions.Screen() | actions.Scout() | actions.Verify():
                self._schedule(lot, action)
            case actions.Pool() | actions.Draw() | actions.CallUp() | actions.CloseSample():
                self._move_members_on(lot, action)
            case actions.Reuse():
                self._executor.reuse(lot, action)
                self._undecided.appendleft(lot)
            case actions.Conclude():
                self._executor.conclude(lot, action)
                if lot in self._slots:
                    self._slots[lot].trace.end_attempt(action.outcome.status)
                self._undecided.appendleft(lot)
            case actions.Expand():
                self._expand(lot, action)
            case actions.Tolerate():
                self._executor.tolerate(action)
                self._undecided.appendleft(lot)
            case actions.Pause():
                self._executor.pause(action)
            case actions.Accept() | actions.Fail() | actions.Block():
                self._executor.end(lot, action)
                self._free_slot(lot)
                self._wake(actions.Wait(lot.id))
                self._wake(actions.Wait(lot.id, until="rested"))
                self._wake(actions.Wait(lot.owner, until="member rested"))

    def _move_members_on(self, family: LotState, action: actions.FamilyAction) -> None:
        ended = [member for member in self._state.graph.lots_of([family.id]) if member.has_ended]
        self._executor.act_for_members(family, action)
        self._undecided += [member for member in ended if not member.has_ended]
        self._wake(actions.Wait(family.id, until="acted"))
        self._undecided.append(family)

    def _wake(self, wait: actions.Wait) -> None:
        self._undecided += self._waiting.pop(wait, [])

    def _schedule(self, lot: LotState, step: actions.StepAction) -> None:
        if lot not in self._slots:
            self._ready.add(lot, is_begun=not isinstance(step, actions.DoWork))
            return
        attempt = step.attempt if isinstance(step, actions.DoWork) else lot.attempts[-1].attempt
        context = self._slots[lot].trace.within_attempt(attempt.number, attempt.tier)
        task = asyncio.create_task(self._executor.take_step(lot, step), context=context)
        task.add_done_callback(self._finished_steps.put_nowait)
        self._steps[task] = lot

    def _expand(self, owner: LotState, expansion: actions.Expand) -> None:
        graph = self._state.graph
        known = set(owner.members)  # each of these is undecided or waiting already
        self._executor.expand(owner, expansion)
        self._selected = pilot.selected(self._state)
        self._ready.rank_again()
        self._undecided += [graph[id] for id in owner.members if id not in known]
        self._wake(actions.Wait(owner.id))
        self._undecided.append(owner)

    def _free_slot(self, lot: LotState) -> None:
        slot = self._slots.pop(lot, None)
        if slot:
            self._promised -= slot.headroom
            slot.trace.end(lot.status)
