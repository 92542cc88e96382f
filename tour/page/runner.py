"""Carries out the page's jobs one after another, through the API. A job calls no model unless its price was agreed."""

import asyncio
import tempfile
import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path

from tour.api.files import apply_files
from tour.api.options import Options
from tour.api.start import decide, reopen
from tour.decide.requests import AcceptRequest, DecisionRequest
from tour.engine.state import State
from tour.page.consent import without_scratch
from tour.page.jobs import BackgroundJob
from tour.page.reader import RunReader
from tour.report import outcome
from tour.schema.errors import Paused, TourError
from tour.schema.text import count


class Runner:
    """It works in a thread of its own. Its public methods may be called from any other."""

    def __init__(self, reader: RunReader, options: Options, say: Callable[[str], None]) -> None:
        self.options = options
        self.waiting: tuple[BackgroundJob, ...] = ()  # those under way come first
        self.refusals: tuple[tuple[BackgroundJob, TourError], ...] = ()  # until the user dismisses them
        self.changes = 0  # so that the page can tell when to look again
        self._reader = reader
        self._say = say
        self._changed = threading.Condition()
        self._cancel: Callable[[], object] | None = None  # of the job that is spending
        self._is_stopped = False
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def is_spending(self) -> bool:
        return any(job.may_spend for job in self.waiting)

    def submit(self, job: BackgroundJob) -> None:
        with self._changed:
            self.waiting += (job,)
            self.changes += 1
            self._changed.notify_all()

    def dismiss_refusals(self) -> None:
        with self._changed:
            self.refusals = ()
            self.changes += 1

    def stop(self) -> None:
        """Interrupt the job that spends, which leaves a run that can be resumed."""
        with self._changed:
            if self.is_spending and not self._is_stopped:
                self._is_stopped = True
                self._cancel_if_stopped()

    def wait(self) -> None:
        """Until no job is left."""
        with self._changed:
            self._changed.wait_for(lambda: not self.waiting)

    def _cancel_if_stopped(self) -> None:
        if self._is_stopped and self._cancel:
            with suppress(RuntimeError):  # it has just ended
                self._cancel()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self.waiting)
            jobs = list(self.waiting[:1])
            try:
                jobs = self._next_jobs()
                self._carry_out(jobs)
            except TourError as error:
                self._refuse(jobs, error)
            except Exception as fault:
                self._refuse(jobs, TourError(f"a fault in tour itself: {fault!r}"))
            self._finish(jobs)

    def _next_jobs(self) -> list[BackgroundJob]:
        """Each decision builds the table again, so cells that the user went through meanwhile are recorded as one."""
        with self._reader.reading() as state:
            first, *others = self.waiting
            group = _group_of(first, state)
            if group is None:
                return [first]
            return [first, *takewhile(lambda job: _group_of(job, state) == group, others)]

    def _carry_out(self, jobs: list[BackgroundJob]) -> None:
        job = jobs[0]
        if job.applies:
            written = apply_files(self._reader.folder, root=self.options.root)
            self._say(f"Applied {count(len(written), 'file')}.")
            return
        showing = nullcontext() if job.may_spend else self._reader.held()
        with showing, tempfile.TemporaryDirectory() as scratch:
            request = self._as_one(jobs) if len(jobs) > 1 else job.request_in(Path(scratch))
            options = self._options_for(job, Path(scratch))
            try:
                asyncio.run(self._go_on(request, options, can_be_stopped=job.may_spend))
            except asyncio.CancelledError:
                pass  # the run has ended as interrupted
            except TourError as error:
                raise without_scratch(error, scratch) from None
        titles = "; ".join(job.title for job in jobs)
        with self._reader.reading() as state:
            self._say(f"{titles}. {outcome.headline(state)}; {outcome.cost_line(state)}.")

    async def _go_on(self, request: DecisionRequest | None, options: Options, *, can_be_stopped: bool) -> None:
        task = asyncio.current_task()
        if task and can_be_stopped:
            with self._changed:
                self._cancel = partial(task.get_loop().call_soon_threadsafe, task.cancel)
                self._cancel_if_stopped()
        if request is None:
            await reopen(self._reader.folder, options)
        else:
            await decide(self._reader.folder, request, options)

    def _options_for(self, job: BackgroundJob, scratch: Path) -> Options:
        with self._reader.reading() as state:
            had_plan = state.planned is not None

        def before_call(state: State) -> None:
            if not job.may_spend:
                raise Paused("your decision is recorded, and what follows from it needs a model")
            if state.planned and not had_plan:
                raise Paused("the plan is waiting for your approval")

        return replace(
            self.options,
            answers=job.answers_in(scratch),
            budget=job.budget,
            retry_failed=job.retry_failed,
            before_call=before_call,
        )

    def _as_one(self, jobs: list[BackgroundJob]) -> AcceptRequest:
        with self._reader.reading() as state:
            group = _group_of(jobs[0], state)
        assert group
        family, why = group
        last_of_each = {(item, column): (item, column, value) for job in jobs for item, column, value in job.cells}
        return AcceptRequest(family, cells=tuple(last_of_each.values()), why=why)

    def _refuse(self, jobs: list[BackgroundJob], error: TourError) -> None:
        self._say(str(error))
        with self._changed:
            self.refusals += tuple((job, error) for job in jobs)

    def _finish(self, jobs: list[BackgroundJob]) -> None:
        with self._changed:
            self.waiting = self.waiting[len(jobs) :]
            self._cancel = None
            self._is_stopped = self._is_stopped and self.is_spending
            self.changes += 1
            self._changed.notify_all()


def _group_of(job: BackgroundJob, state: State) -> tuple[str, str] | None:
    """The table and the reason of a free decision on cells. Those with the same can be one decision."""
    if job.may_spend or not isinstance(job.request, AcceptRequest) or not job.cells:
        return None
    lot = state.lot(job.request.lot)
    if lot is None:
        return None
    return lot.owner or lot.id, job.request.why
