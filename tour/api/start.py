"""Opens a run's folder, new or old, and settles what the run may spend."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from tour.api import recording
from tour.api.batch_rules import check_providers, temporal_error
from tour.api.conduct import Conductor
from tour.api.freezing import freeze, missing_flags
from tour.api.intake import Intake, with_task_file
from tour.api.options import Options
from tour.api.provisions import provisions_fingerprint
from tour.api.reprovisioning import Reprovisioning
from tour.api.result import Result
from tour.api.whereabouts import Whereabouts
from tour.decide.decider import decision_on
from tour.decide.naming import with_whole_ids
from tour.decide.requests import DecisionRequest
from tour.decide.run_at_hand import RunAtHand
from tour.engine.pilot import check_only_in
from tour.engine.plan_file import TASK_FILE, write_task
from tour.engine.state import State
from tour.files.shielding import hide_from_git
from tour.files.workspace import Library
from tour.journal.folders import REPORTS, find_run, new_run_id
from tour.journal.sqlite import FILE_NAME, LOCK_NAME, Journal
from tour.llm.turns import Recording
from tour.plan.solo import solo_task
from tour.schema import paths
from tour.schema.arguments import Arguments, RunArguments, TaskArguments
from tour.schema.errors import GOOD_ENDS, InputError, TourError
from tour.schema.events import Event, Opened, Settings, Started
from tour.schema.grid import PLANNER_TIER
from tour.schema.paths import AnyPath
from tour.schema.routing import Routing, load_routing
from tour.schema.surroundings import Provisions
from tour.schema.task import Task
from tour.schema.text import some
from tour.schema.version import __version__
from tour.threads import in_thread

_OUR_FILES = ("report.md", "report.json", "report.html", "plan.yaml", "deliverables")


async def start(intake: Intake, options: Options) -> Result:
    options.validate()
    if options.solo:
        intake = replace(intake, task=solo_task(intake.task))
    defaults = Settings(budget=intake.task.budget, routing=intake.routing)
    settings = _with_flags(defaults, options, is_replay=bool(options.replay))
    if settings.batch:
        check_providers(settings.routing, intake.task)
    run_id = new_run_id()
    folder = Path(options.out or REPORTS / run_id)
    if intake.needs_saving:
        intake = with_task_file(intake, folder.resolve() / TASK_FILE)
        intake = replace(intake, task=intake.task.model_copy(update={"budget": settings.budget}))
    with _new_journal(folder, also_writes=[TASK_FILE] if intake.needs_saving else []) as journal:
        first_events = await _begin(run_id, intake, settings, journal, options)
        del intake  # it knows the place of every key in the task file, which is much for a large one
        return await Conductor(folder, journal, State(), options).conduct(first_events)


async def _begin(run_id: str, intake: Intake, settings: Settings, journal: Journal, options: Options) -> list[Event]:
    """Freeze the input and record the start, all or none of it."""
    lacking = missing_flags(intake, network=options.network, mcp=bool(options.mcp))
    frozen = await freeze(intake, journal, only=options.only, mount=options.mount, known_problems=lacking)
    replayed = None
    if options.replay:
        replayed = recording.load(Path(options.replay), intake.task, frozen.files.all())
    opened = await _opened(intake.arguments, intake.root, intake.task, frozen.provisions, settings, options)
    if replayed and replayed.assumes_yes is not None:
        opened = opened.model_copy(update={"assumes_yes": replayed.assumes_yes})
    with _recording(journal) as recorded:
        started = Started(
            key="started",
            run_id=run_id,
            arguments=intake.arguments,
            version=__version__,
            task=intake.task,
            root=paths.from_disk(intake.root),
            folder=journal.place,
            snapshot=frozen.files.snapshot,
            checkout=frozen.checkout,
            fetched=frozen.fetched,
            recording=journal.save(Recording, replayed) if replayed else "",
            replay_note=replayed.note if replayed else "",
            seed=replayed.seed if replayed and replayed.seed else secrets.token_hex(),
        )
        journal.emit(started)
        journal.emit(opened)
        if replayed:
            for key, answer in replayed.answers.items():
                journal.remember(key, str, answer)
        for note in frozen.notes:
            journal.note(note, warning=False)
        for warning in frozen.warnings:
            journal.note(warning)
    if intake.needs_saving and isinstance(intake.arguments, TaskArguments):
        task_file = Path(paths.on_disk(intake.arguments.task_file))
        hide_from_git(task_file.parent)  # first, or the task would pass for a file of the user's
        write_task(task_file, started, intake.task, intake.arguments.grid_file)
    return recorded


async def reopen(run: AnyPath, options: Options) -> Result:
    """Go on with a run from its frozen task, snapshot and grid. `run` is a folder or an id; "" is the latest."""
    return await _go_on(run, options, request=None)


async def decide(run: AnyPath, request: DecisionRequest, options: Options) -> Result:
    """Record the user's decision, and go on with the run. A refused one raises InputError, and changes nothing."""
    return await _go_on(run, options, request)


async def _go_on(run: AnyPath, options: Options, request: DecisionRequest | None) -> Result:
    options.validate()
    folder = find_run(run)
    with _os_errors_explained(), Journal(folder, write=True) as journal:
        state = await in_thread(lambda: State.of(journal.events()))
        Whereabouts(folder, journal, state).refuse_to_write_from_a_copy()
        settings = _carried_over(state, options.routing, retry_failed=options.retry_failed)
        if state.planned:
            options = replace(options, only=with_whole_ids(options.only, state))
            check_only_in(options.only, state.graph)
        settings = _with_flags(settings, options, is_replay=bool(state.started.recording))
        _check_batches(state, settings, options)
        reprovisioning = Reprovisioning(state)
        provisions = reprovisioning.provisions(Library(journal).names(state.started.snapshot), options.mount)
        at_hand = RunAtHand(folder, journal, state)
        decided = await decision_on(request, at_hand) if request else None
        if decided and settings.only:  # a pilot takes in the lots that the user decides on
            settings = settings.model_copy(update={"only": (*settings.only, *decided.accepted, *decided.complaints)})

        opened = await _opened(state.started.arguments, state.root, state.started.task, provisions, settings, options)
        if state.started.recording:
            opened = opened.model_copy(update={"assumes_yes": state.assumes_yes})
        with _recording(journal) as recorded:
            journal.emit(opened)
            if decided:
                journal.emit(decided)
            for note in reprovisioning.notes:
                journal.note(note, warning=False)
            for warning in (*reprovisioning.warnings, *at_hand.warnings):
                journal.note(warning)
        return await Conductor(folder, journal, state, options).conduct(recorded)


async def _opened(
    arguments: Arguments, root: Path, task: Task, provisions: Provisions, settings: Settings, options: Options
) -> Opened:
    mounts = ""
    if isinstance(arguments, RunArguments):  # no other kind of run has results that rest on them
        mounts = await in_thread(lambda: provisions_fingerprint(root, task, provisions))
    sandboxed = not options.no_sandbox
    return Opened(settings=settings, sandboxed=sandboxed, provisions=provisions, mounts=mounts, assumes_yes=options.yes)


@contextmanager
def _recording(journal: Journal) -> Iterator[list[Event]]:
    """Gives the events that are recorded inside. All of them are kept, or none."""
    recorded: list[Event] = []
    journal.listeners.append(recorded.append)
    with journal.together():
        yield recorded
    journal.listeners.clear()


def _check_batches(state: State, settings: Settings, options: Options) -> None:
    if options.temporal and (settings.batch or state.spending.batches):
        raise temporal_error()
    if settings.batch:
        check_providers(settings.routing, state.started.task)


def _carried_over(state: State, grid_file: AnyPath | None, *, retry_failed: bool) -> Settings:
    changes: dict[str, object] = {}
    if retry_failed:
        changes["round"] = state.settings.round + 1
    if state.ended and state.ended.status in GOOD_ENDS:
        changes["only"] = ()  # the pilot went well, so the rest follows
    if grid_file:
        changes["routing"] = _new_routing(Path(grid_file), state)
    return state.settings.model_copy(update=changes)


def _new_routing(file: Path, state: State) -> Routing:
    routing = load_routing(file, consented=True, local_only=state.task.local_only)
    growing = [family for family in state.graph.families.values() if family.grows]
    tiers = {lot.lot.tier for lot in (*state.lots.values(), *growing) if not lot.delivers}
    lost = sorted(tiers - {*routing.grid.tier_names, PLANNER_TIER})
    if lost:
        raise InputError(f"{file} lacks tiers that this run's lots have: {some(lost)}")
    return routing


def _with_flags(settings: Settings, options: Options, *, is_replay: bool) -> Settings:
    numbers = {"budget": options.budget, "parallel": options.parallel, "canaries": options.canaries}
    changes: dict[str, object] = {name: number for name, number in numbers.items() if number is not None}
    if options.batch and not is_replay:
        changes["batch"] = True
    if options.no_batch:
        changes["batch"] = False
    if options.only:
        changes["only"] = tuple(options.only)
    if options.reuse:
        changes["reuse"] = str(_reusable_run(options.reuse, is_replay=is_replay))
    return settings.model_copy(update=changes)


def _reusable_run(run: AnyPath, *, is_replay: bool) -> Path:
    folder = find_run(run)
    with Journal(folder) as journal:
        state = State.of(journal.events())
    if state.spending.batches:
        message = f"{folder} has a batch that is not collected yet, whose calls this run would pay for again"
        raise InputError(message, f"collect it first, with `tour resume {folder}`")
    if state.started.recording and not is_replay:
        raise InputError(f"{folder} is a replay, so a live run cannot reuse its lots")
    return folder.resolve()


@contextmanager
def _os_errors_explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TourError.from_os(error) from error


@contextmanager
def _new_journal(folder: Path, also_writes: list[str]) -> Iterator[Journal]:
    """A run that does not get as far as its start leaves nothing behind."""
    in_the_way = [name for name in (*_OUR_FILES, *also_writes) if os.path.lexists(folder / name)]
    if in_the_way and not (folder / FILE_NAME).exists():
        raise InputError(f"{folder} already holds {some(in_the_way)}", "choose another --out")
    new_folders = [place for place in (folder, *folder.parents) if not os.path.lexists(place)]
    with _os_errors_explained():
        folder.mkdir(parents=True, exist_ok=True)
        with Journal(folder, write=True) as journal:
            if journal.recall("started"):
                raise InputError(f"{folder} already holds a run", f"choose another --out, or `tour resume {folder}`")
            try:
                yield journal
            except BaseException:
                if not journal.recall("started"):
                    _remove_traces(folder, new_folders)
                raise


def _remove_traces(folder: Path, new_folders: list[Path]) -> None:
    with suppress(OSError):
        for file in (*folder.glob(f"{FILE_NAME}*"), folder / LOCK_NAME):
            file.unlink()
        for new_folder in new_folders:
            new_folder.rmdir()
