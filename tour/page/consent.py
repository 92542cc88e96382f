"""What must be true before a job starts: the run would take it, and the user has agreed to whatever it costs."""

import asyncio
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tour.api.applying import before_and_after
from tour.api.options import Options
from tour.decide.decider import decision_on
from tour.decide.price import Price, price_of
from tour.decide.requests import AcceptRequest
from tour.decide.run_at_hand import RunAtHand
from tour.engine.state import State
from tour.page.jobs import BackgroundJob
from tour.page.reader import ReadOnlyRecord, RunReader
from tour.schema.errors import InputError, TourError
from tour.schema.text import fingerprint

_BUDGET_FLAG = re.compile(r" --budget (\d[\d.]*)")


@dataclass(frozen=True)
class Terms:
    """What the user is shown before a job that spends, or that writes into the root."""

    job: BackgroundJob
    price: Price | None = None
    root: str = ""
    paths: tuple[str, ...] = ()

    @property
    def token(self) -> str:
        """A request is carried out only with this, so an agreement holds for just this job at just this price."""
        return fingerprint(repr(self))


def terms_of(job: BackgroundJob, reader: RunReader, options: Options) -> Terms | None:
    """None if there is nothing to ask. Raises InputError if the run would refuse the job."""
    state = reader.state
    if not takes_jobs(state):
        raise InputError(f"a run of `{state.started.kind}` can only be read here", "go on with it in the terminal")
    if job.applies:
        _, after = before_and_after(reader.record.journal, state)
        return Terms(job, root=str(options.root or state.root), paths=tuple(after))
    if job.request:
        _try_out(job, reader)
    if job.cells:  # the run then pauses before any call, so a series of cells leads to one price and one payment
        return None
    price = price_of(job.request, state, retry_failed=job.retry_failed)
    if isinstance(job.request, AcceptRequest) and not price.lots:
        return None
    return Terms(job, price)


def takes_jobs(state: State) -> bool:
    """The other kinds of run have no estimate to show."""
    return state.started.kind in ("run", "plan")


def needed_budget(state: State) -> float | None:
    """If the run has paused on its budget, the one that it asked for."""
    if state.ended is None or state.ended.status != "paused":
        return None
    flags = _BUDGET_FLAG.findall(state.ended.resume)
    return float(flags[-1]) if flags else None


def without_scratch(error: TourError, scratch: str) -> TourError:
    """The user knows their file by its name, and not by where the page put it."""
    problem = error.problems[0]
    return type(error)(problem.message.replace(f"{scratch}/", ""), problem.hint)


def _try_out(job: BackgroundJob, reader: RunReader) -> None:
    """So that a refusal comes at once, while the user's form is still open."""
    record = ReadOnlyRecord(reader.folder)
    with tempfile.TemporaryDirectory() as scratch:
        request = job.request_in(Path(scratch))
        assert request
        try:
            asyncio.run(decision_on(request, RunAtHand(reader.folder, record, reader.state)))
        except InputError as error:
            raise without_scratch(error, scratch) from None
        finally:
            record.close()
