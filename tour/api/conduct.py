"""Carries an open run to its end, whatever that is, and leaves its reports."""

import asyncio
import shlex
import threading
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tour.api.applying import apply_run
from tour.api.equipment import equipped
from tour.api.kinds import carry_out
from tour.api.options import Options
from tour.api.result import Result
from tour.api.signals import cancelling
from tour.engine.budget import budget_pause
from tour.engine.refusals import total_refusal
from tour.engine.state import State
from tour.files.shielding import hide_from_git
from tour.journal import tracing
from tour.journal.sqlite import Journal
from tour.report.drafts import write_files
from tour.report.files import write_reports
from tour.schema.errors import EXIT_CODES, GOOD_ENDS, OutOfBudget, Status, TourError
from tour.schema.events import Ended, Event


@dataclass
class Conductor:
    folder: Path
    journal: Journal
    state: State
    options: Options
    _loop_thread: int = field(default_factory=threading.get_ident, init=False)
    _unheard: deque[Event] = field(default_factory=deque, init=False)

    async def conduct(self, unheard: Iterable[Event]) -> Result:
        """`unheard` are the events that this process has recorded, and that the state has not seen."""
        for event in unheard:
            self._hear(event)
        self.journal.listeners.append(self._hear_on_the_loop)
        work = asyncio.create_task(self._work())
        with cancelling(work) as signals:
            try:
                status, error = await work
            except asyncio.CancelledError:
                result = self._finish("interrupted", None)
                if not signals:  # the caller cancelled, and must see that it worked
                    raise
                return result
            except Exception as bug:
                self._finish("error", TourError(f"an unexpected fault, in tour or in a callback: {bug!r}"))
                raise
            return self._finish(status, error)

    def _hear_on_the_loop(self, event: Event) -> None:
        """What a thread records, such as the text of a PDF, is heard just before the loop's own next event."""
        self._unheard.append(event)
        if threading.get_ident() != self._loop_thread:
            return
        while self._unheard:
            self._hear(self._unheard.popleft())

    def _hear(self, event: Event) -> None:
        self.state.apply(event)
        if self.options.watch:
            self.options.watch(event, self.state)
        if self.options.on_event:
            self.options.on_event(event)

    async def _work(self) -> tuple[Status, TourError | None]:
        started = self.state.started
        try:
            hide_from_git(self.folder)
            async with equipped(self.folder, self.journal, self.state, self.options) as run:
                try:
                    with tracing.span("run", run_id=started.run_id, kind=started.kind):
                        went_well = await carry_out(run, self.options)
                except OutOfBudget as stop:
                    return "paused", budget_pause(stop, self.state, run.client.ledger)
        except TourError as error:
            return error.status, error
        except OSError as error:
            return "error", TourError.from_os(error)
        if not went_well:
            refusal = total_refusal(self.state.spending)
            return ("error", refusal) if refusal else ("failed", None)
        if any(lot.status in ("accepted", "screened") for lot in self.state.graph.nodes.values()):
            return "accepted", None  # nothing disputed or unseen is ever called verified
        return "verified", None

    def _finish(self, status: Status, error: TourError | None) -> Result:
        try:
            self.journal.emit(self._ended(status, error))
            write_files(self.folder, self.journal, self.state)
            if self.options.apply and status in GOOD_ENDS:
                error = self._apply()
            write_reports(self.folder, self.journal, self.state, self.options.junit)
        except OSError as fault:
            return self._finish_without_journal(TourError.from_os(fault))
        except TourError as fault:
            return self._finish_without_journal(fault)
        return self._result(status, error)

    def _apply(self) -> TourError | None:
        """Gives the refusal, if there is one. It does not change the run's status."""
        try:
            apply_run(self.folder, self.journal, self.state, root=self.options.root)
        except TourError as refusal:
            return refusal
        return None

    def _finish_without_journal(self, fault: TourError) -> Result:
        """The disk may be full, so the end is put in the state alone, and the reports are written if they can be."""
        self.state.apply(self._ended("error", fault))
        with suppress(TourError, OSError):
            write_reports(self.folder, self.journal, self.state)
        return self._result("error", fault)

    def _result(self, status: Status, error: TourError | None) -> Result:
        exit_code = error.exit_code if error else EXIT_CODES[status]
        return Result(self.folder, status, exit_code, self.state.cost, self.state, error)

    def _ended(self, status: Status, error: TourError | None) -> Ended:
        if error is None:
            has_failed_lots = any(lot.status == "failed" for lot in self.state.lots.values())
            flags = "--retry-failed" if status == "failed" and has_failed_lots else ""
            return Ended(status=status, resume=self._resume_command(flags))
        problem = error.problems[0]
        message = f"{problem.where}: {problem.message}" if problem.where else problem.message
        would_only_fail_again = status == "failed" and not error.flags
        resume = "" if would_only_fail_again else self._resume_command(error.flags)
        return Ended(status=status, message=message, hint=problem.hint, resume=resume)

    def _resume_command(self, flags: str) -> str:
        parts = ["tour resume", shlex.quote(str(self.folder)), flags, self.options.resume_flags()]
        return " ".join(part for part in parts if part)
