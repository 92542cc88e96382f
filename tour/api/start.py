"""Opens a run's folder, new or old, and settles what the run may spend."""

import inspect
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from tour.api import recording
from tour.api.conduct import Result, conduct
from tour.api.freezing import freeze
from tour.api.intake import Intake
from tour.api.options import Options
from tour.engine.planning import check_only
from tour.engine.state import State
from tour.journal.folders import REPORTS, find_run, new_run_id
from tour.journal.sqlite import FILE_NAME, LOCK_NAME, Journal
from tour.llm.turns import Recording
from tour.plan.solo import solo_task
from tour.schema import paths
from tour.schema.errors import InputError, TourError, require_extra
from tour.schema.events import Event, Opened, Settings, Started
from tour.schema.grid import PLANNER_TIER
from tour.schema.paths import AnyPath
from tour.schema.reader import read_text
from tour.schema.routing import load_routing
from tour.schema.text import some
from tour.schema.version import __version__

_OUR_FILES = ("report.md", "report.json", "report.html", "plan.yaml", "deliverables")


async def start(intake: Intake, options: Options) -> Result:
    _check(options)
    if options.solo:
        intake = replace(intake, task=solo_task(intake.task))
    settings = _settings(Settings(budget=intake.task.budget, routing=intake.routing), options, bool(options.replay))
    run_id = new_run_id()
    folder = Path(options.out or REPORTS / run_id)
    with _new_journal(folder) as journal:
        frozen = await freeze(intake, journal, options)
        played = recording.load(Path(options.replay), intake.task, frozen.files.all()) if options.replay else None
        news: list[Event] = []
        journal.listeners.append(news.append)
        with journal.together():
            started = Started(
                key="started",
                run_id=run_id,
                version=__version__,
                task=intake.task,
                root=paths.from_disk(intake.root),
                snapshot=frozen.files.snapshot,
                fetched=frozen.fetched,
                arguments=intake.arguments,
                recording=journal.save(Recording, played) if played else "",
                replay_note=played.note if played else "",
            )
            journal.emit(started)
            journal.emit(Opened(settings=settings, sandboxed=not options.no_sandbox))
            for key, answer in played.answers.items() if played else ():
                journal.remember(key, str, answer)
            for note in (*frozen.notes, *frozen.warnings):
                journal.note(note, warning=note in frozen.warnings)
        journal.listeners.clear()
        del intake, frozen  # large, for a large task
        return await conduct(folder, journal, options, news)


async def reopen(run: AnyPath, options: Options) -> Result:
    """Go on with a run from its frozen task, snapshot and grid. `run` is a folder or an id; "" is the latest."""
    _check(options)
    folder = find_run(run)
    with _faults(), Journal(folder, write=True) as journal:
        state = State.of(journal.events())
        kept: dict[str, Any] = {"round": state.settings.round + options.retry_failed}
        if state.ended and state.ended.status == "verified":
            kept["only"] = ()  # the pilot went well, so the rest follows
        if options.routing:
            local_only = state.started.task.local_only
            kept["routing"] = routing = load_routing(Path(options.routing), consented=True, local_only=local_only)
            tiers = {each.lot.tier for each in state.lots.values() if each.status != "verified"}
            if lost := sorted(tiers - {*routing.grid.tier_names, PLANNER_TIER}):
                raise InputError(f"{options.routing} lacks tiers that this run's lots have: {some(lost)}")
        if state.planned:
            check_only(tuple(options.only), [*state.planned.groups, *state.lots])
        settings = _settings(state.settings.model_copy(update=kept), options, bool(state.started.recording))
        journal.emit(opened := Opened(settings=settings, sandboxed=not options.no_sandbox))
        return await conduct(folder, journal, options, news=[opened], state=state)


def _check(options: Options) -> None:
    if options.budget is not None and not (isinstance(options.budget, int | float) and 0 < options.budget < math.inf):
        raise InputError(f"--budget must be an amount above zero, not {options.budget!r}")
    for name, number, least in [("parallel", options.parallel, 1), ("canaries", options.canaries, 0)]:
        if number is not None and not (isinstance(number, int) and number >= least):
            raise InputError(f"--{name} must be a whole number from {least}, not {number!r}")
    if inspect.iscoroutinefunction(options.on_event):
        raise InputError(
            "on_event must be a plain function", "hand events to a coroutine with asyncio.Queue.put_nowait"
        )
    if bool(options.temporal) != bool(options.store):
        raise InputError("--temporal and --store go together")
    if options.temporal:
        require_extra("temporal", "temporalio", "fsspec")
    for file in filter(None, [options.answers, options.decisions]):
        read_text(Path(file))
    if options.mcp:
        from tour.tools.mcp_servers import read_servers

        read_servers(Path(options.mcp))


def _settings(kept: Settings, options: Options, replays: bool) -> Settings:
    given = {"budget": options.budget, "parallel": options.parallel, "canaries": options.canaries}
    changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if options.only:
        changes["only"] = tuple(options.only)
    if options.reuse:
        with Journal(earlier := find_run(options.reuse)) as journal:
            if State.of(journal.events()).started.recording and not replays:
                raise InputError(f"{earlier} is a replay, so a live run cannot reuse its lots")
        changes["reuse"] = str(earlier.resolve())
    return kept.model_copy(update=changes)


@contextmanager
def _faults() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TourError.from_os(error) from error


@contextmanager
def _new_journal(folder: Path) -> Iterator[Journal]:
    """A run that does not get as far as its start leaves nothing behind."""
    if taken := [name for name in _OUR_FILES if os.path.lexists(folder / name) and not (folder / FILE_NAME).exists()]:
        raise InputError(f"{folder} already holds {some(taken)}", "choose another --out")
    made = [each for each in (folder, *folder.parents) if not os.path.lexists(each)]
    with _faults():
        folder.mkdir(parents=True, exist_ok=True)
        with Journal(folder, write=True) as journal:
            if journal.recall("started"):
                raise InputError(f"{folder} already holds a run", f"choose another --out, or `tour resume {folder}`")
            try:
                yield journal
            except BaseException:
                if not journal.recall("started"):
                    with suppress(OSError):
                        for file in (*folder.glob(f"{FILE_NAME}*"), folder / LOCK_NAME):
                            file.unlink()
                        for each in made:
                            each.rmdir()
                raise
