"""Takes the snapshot of a new run, and checks the task against it. No model is called."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tour.api.intake import Intake
from tour.api.materials import Wanted, fetch_all
from tour.api.provisions import Provider, read_grants, refuse_keys
from tour.api.survey import survey
from tour.files.checkout import checkout_of
from tour.files.snapshot import MaterialPicker
from tour.files.workspace import Files, Library, Workspace
from tour.journal.sqlite import Journal
from tour.llm.keys import keys_of
from tour.plan.editing import edited_as_source
from tour.plan.families import check_only
from tour.plan.rules import CheckedPlan
from tour.schema import paths
from tour.schema.addresses import host_of
from tour.schema.arguments import RunArguments, TaskArguments
from tour.schema.attempt import Fetched
from tour.schema.errors import InputError, Problem
from tour.schema.paths import AnyPath
from tour.schema.reading import ReadingRules
from tour.schema.surroundings import Checkout, Provisions
from tour.schema.task import Task
from tour.schema.text import some
from tour.threads import in_thread

_URL = re.compile(r"https?://[^\s\"'<>\\,)]+", re.IGNORECASE)


@dataclass
class Frozen:
    files: Workspace
    fetched: dict[str, Fetched]
    checkout: Checkout
    provisions: Provisions
    notes: list[str]
    warnings: list[str] = field(default_factory=list)
    plan: CheckedPlan | None = None


def named_hosts(task: Task) -> frozenset[str]:
    """The hosts of the URLs anywhere in what the user wrote."""
    return frozenset(host_of(url.rstrip(".")) for url in _URL.findall(task.model_dump_json()))


def missing_flags(intake: Intake, *, network: bool, mcp: bool) -> Iterator[Problem]:
    if not isinstance(intake.arguments, RunArguments):
        return
    for index, lot in enumerate(intake.task.lots):
        if lot.web and not network:
            yield Problem(f'lot "{lot.id}" needs the web', "pass --network", intake.source.where("lots", index, "web"))
        if lot.tools and not mcp:
            where = intake.source.where("lots", index, "tools")
            yield Problem(f'lot "{lot.id}" uses MCP tools', "name their servers with --mcp FILE", where)


async def freeze(
    intake: Intake,
    journal: Journal,
    *,
    only: Iterable[str] = (),
    mount: Iterable[AnyPath] = (),
    known_problems: Iterable[Problem] = (),
) -> Frozen:
    """Raises InputError with all the problems that it finds, and `known_problems` with them."""
    task = intake.task
    keys = keys_of(intake.routing.grid)
    refuse_keys(task, keys, intake.source)
    grants = read_grants(mount, intake.root)
    picker = MaterialPicker(intake.root, [*intake.leave_out, *task.mount, *grants.in_root], keys)
    wanted = Wanted(picker, intake.source)
    await in_thread(lambda: wanted.add_task(task))
    checkout = checkout_of(intake.root, picker.reached)
    provider = Provider(intake.root, checkout, list(picker.picked), grants)
    provisions = provider.provide(task, intake.source)
    problems = [*provider.problems, *wanted.problems]
    fetched = {} if problems else await fetch_all(wanted.urls, journal)

    try:
        files = await in_thread(lambda: _store_snapshot(intake, picker, fetched, journal))
    finally:
        picker.is_abandoned = True  # after a cancellation, the thread must let go of the journal
    frozen = Frozen(files, fetched, checkout, provisions, picker.notes, [*intake.source.warnings, *picker.warnings])
    if isinstance(intake.arguments, TaskArguments):
        surveyed = await in_thread(lambda: survey(files))
        frozen.warnings += surveyed.warnings
        frozen.warnings += _no_materials(intake, frozen)
        problems += surveyed.problems
    if task.lots:
        problems += await in_thread(lambda: _check_lots(intake, frozen))
    problems += known_problems
    if problems:
        raise InputError.of(problems)
    if frozen.plan:
        check_only(only, frozen.plan.ids, growing=[lot.id for lot in frozen.plan.lots if lot.for_each])
    return frozen


def _store_snapshot(intake: Intake, picker: MaterialPicker, fetched: dict[str, Fetched], journal: Journal) -> Workspace:
    with journal.together():
        snapshot = picker.freeze(journal)
        snapshot |= {path: page.entry for path, page in fetched.items()}
        snapshot |= {path: journal.put_file(data) for path, data in intake.added.items()}
        rules = ReadingRules(intake.task.encoding, edited_as_source(intake.task.lots))
        return Workspace(Library(journal, rules=rules), journal.save(Files, snapshot))


def _no_materials(intake: Intake, frozen: Frozen) -> Iterator[str]:
    """In a repository, or with a goal in one line, people expect their files to be there without saying so."""
    task = intake.task
    sees_too_little = task.may_run_commands or not frozen.files.all()
    if frozen.checkout.is_repository and not task.materials and sees_too_little:
        yield (
            "the task has no `materials`, so models and commands see no file of this repository that it does not name; "
            "add `materials: .` to give them all that git sees"
        )
    elif intake.needs_saving and not task.materials and not frozen.files.all():
        yield "the task has no materials, so models and commands see no file; name some, or `.` for this whole folder"


def _check_lots(intake: Intake, frozen: Frozen) -> list[Problem]:
    """Gives the faults of the lots that the user wrote, and adds their plan and its warnings to `frozen`."""
    urls = {page.origin: path for path, page in frozen.fetched.items()}
    plan = CheckedPlan(intake.task.lots, intake.task, intake.routing.grid, frozen.files, urls)
    snapshot = frozen.files.all()
    writable = [path for lot in plan.lots for path in lot.writable]
    unseen = [path for path in writable if path not in snapshot and (intake.root / paths.on_disk(path)).is_file()]
    if unseen:
        frozen.warnings.append(f"not among the materials, so `apply` will not overwrite them: {some(unseen, 5)}")
    frozen.warnings += _missed_by_case(intake.task, list(snapshot))
    frozen.warnings += plan.hopeless_checks()
    frozen.warnings += [note for preview in plan.previews.values() for note in preview.notes]
    frozen.plan = plan
    return [Problem(fault.message, fault.hint, intake.source.where(*fault.location)) for fault in plan.faults]


def _missed_by_case(task: Task, names: list[str]) -> Iterator[str]:
    for glob in (lot.for_each for lot in task.lots if lot.for_each):
        in_any_case = [name for name in names if paths.matches(glob.lower(), name.lower())]
        missed = [name for name in in_any_case if not paths.matches(glob, name)]
        if missed:
            yield f"for_each: {glob} leaves out {some(missed, 5)}, which differ only in letter case"
