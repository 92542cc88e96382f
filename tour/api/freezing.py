"""Takes the snapshot of a new run, and checks the task against it. No model is called."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from tour.api.intake import Intake
from tour.api.options import Options
from tour.documents.limits import TooLarge
from tour.documents.rendering import RENDERED
from tour.engine.planning import check_only
from tour.files.snapshot import MaterialPicker
from tour.files.workspace import Files, Library, Workspace
from tour.journal.sqlite import Journal
from tour.llm.providers import keys_of
from tour.plan.expand import fill_path, has_placeholder
from tour.plan.rules import CheckedPlan
from tour.schema import paths
from tour.schema.addresses import host_of
from tour.schema.attempt import Fetched
from tour.schema.errors import InputError, Problem
from tour.schema.reader import Location
from tour.schema.task import Task
from tour.schema.text import some
from tour.tools import web

MAX_URLS = 500
_DOCUMENTS = (
    *(*RENDERED, ".doc", ".xls", ".ppt", ".pptx", ".odt", ".ods", ".odp", ".msg", ".csv", ".txt"),
    *(".png", ".jpg", ".jpeg", ".tif", ".tiff", ".heic"),
)


@dataclass
class Frozen:
    files: Workspace
    fetched: dict[str, Fetched]
    notes: list[str]
    warnings: list[str] = field(default_factory=list)
    plan: CheckedPlan | None = None


def named_hosts(task: Task) -> frozenset[str]:
    """The hosts of the URLs anywhere in what the user wrote."""
    return frozenset(
        host_of(url.rstrip(".")) for url in re.findall(r"(?i)https?://[^\s\"'<>\\,)]+", task.model_dump_json())
    )


async def freeze(intake: Intake, journal: Journal, options: Options) -> Frozen:
    """Raises InputError with all the problems that it finds."""
    task, source, keys = intake.task, intake.source, keys_of(intake.routing.grid)
    picker = MaterialPicker(intake.root, [*intake.leave_out, *task.mount], keys)
    if any(key in task.model_dump_json() for key in keys):
        raise InputError("the task holds your API key, which is never stored", "take it out", source.name)
    problems, urls, seen = list(_mount_problems(intake)), {}, set()
    for location, pattern in _wanted(task, picker):
        if pattern in seen:
            continue
        seen.add(pattern)
        where = source.where(*location)
        if paths.is_url(pattern):
            urls[pattern] = where
        elif not picker.add(pattern, where) and location[0] in ("materials", "design") and pattern != ".":
            problems.append(Problem(f'no file matches "{pattern}"', picker.hint_for(pattern), where))
    fetched = {} if problems else await _fetch(urls, journal)
    with journal.together():
        snapshot = picker.freeze(journal) | {path: each.entry for path, each in fetched.items()}
        snapshot |= {path: journal.put_file(data) for path, data in intake.added.items()}
        frozen = Frozen(Workspace(Library(journal), journal.save(Files, snapshot)), fetched, picker.notes)
        problems += _read_documents(frozen) if intake.arguments.kind in ("run", "plan") else []
    if task.lots:
        known = {each.origin: path for path, each in fetched.items()}
        plan = frozen.plan = CheckedPlan(task.lots, task, intake.routing.grid, frozen.files, known)
        problems += [Problem(fault.message, fault.hint, source.where(*fault.location)) for fault in plan.faults]
        problems += missing_flags(intake, options)
        unseen = [each for lot in plan.lots for each in lot.writable if each not in snapshot]
        if unseen := [path for path in unseen if (intake.root / paths.on_disk(path)).is_file()]:
            frozen.warnings.append(f"not among the materials, so `apply` will not overwrite them: {some(unseen, 5)}")
        frozen.warnings += [*_missed_by_case(task, list(snapshot)), *plan.hopeless_checks()]
    if problems:
        raise InputError.of(problems)
    if frozen.plan:
        check_only(tuple(options.only), [*frozen.plan.groups, *(lot.id for lot in frozen.plan.lots)])
    return frozen


def _wanted(task: Task, picker: MaterialPicker) -> Iterator[tuple[Location, str]]:
    """All that the task names for reading. A lot's may be missing here, since another lot may make it."""
    yield from ((("materials", at), material) for at, material in enumerate(task.materials))
    if task.design:
        yield ("design",), task.design
    yield from ((("done", at), each) for at, criterion in enumerate(task.done) for each in criterion.sources)
    for index, lot in enumerate(task.lots):
        location, matched = ("lots", index), []
        if lot.for_each:
            yield location, lot.for_each
            matched = [path for path in picker.picked if paths.matches(lot.for_each, path)]
        for pattern in (*lot.materials, *(each for criterion in lot.criteria for each in criterion.sources)):
            if not lot.for_each or not has_placeholder(pattern):
                yield location, pattern
            elif pattern != "$file":
                yield from ((location, fill_path(pattern, PurePosixPath(path))) for path in matched)


def _missed_by_case(task: Task, names: list[str]) -> Iterator[str]:
    for glob in filter(None, (lot.for_each for lot in task.lots)):
        if missed := [
            name for name in names if paths.matches(glob.lower(), name.lower()) and not paths.matches(glob, name)
        ]:
            yield f"for_each: {glob} leaves out {some(missed, 5)}, which differ only in letter case"


def _mount_problems(intake: Intake) -> Iterator[Problem]:
    for at, mount in enumerate(intake.task.mount):
        folder = (intake.root / mount).resolve()
        if not folder.is_dir() or intake.root not in folder.parents or paths.in_git(mount):
            yield Problem(f'"{mount}" is not a folder inside the root', "", intake.source.where("mount", at))


def missing_flags(intake: Intake, options: Options) -> Iterator[Problem]:
    for index, lot in enumerate(intake.task.lots if intake.arguments.kind == "run" else []):
        if lot.web and not options.network:
            yield Problem(f'lot "{lot.id}" needs the web', "pass --network", intake.source.where("lots", index, "web"))
        if lot.tools and not options.mcp:
            where = intake.source.where("lots", index, "tools")
            yield Problem(f'lot "{lot.id}" uses MCP tools', "name their servers with --mcp FILE", where)


async def _fetch(urls: dict[str, str], journal: Journal) -> dict[str, Fetched]:
    if len(urls) > MAX_URLS:
        raise InputError(f"the materials pass the limit of {MAX_URLS} URLs")
    slots, fetched, problems = asyncio.Semaphore(8), {}, []
    allowed = web.public_or_named(frozenset(map(host_of, urls)))

    async def fetch(url: str) -> None:
        try:
            async with slots:
                path, page = await web.keep(url, allowed, journal)
            fetched[path] = page
        except web.FetchError as error:
            problems.append(Problem(f"cannot fetch {url}: {error}", "", urls[url]))

    await asyncio.gather(*map(fetch, urls))
    if problems:
        raise InputError.of(problems)
    return dict(sorted(fetched.items()))


def _read_documents(frozen: Frozen) -> list[Problem]:
    """Render each document now, once, so that what cannot be read is known before any money is spent."""
    problems = []
    for path, entry in frozen.files.all().items():
        try:
            document = (
                frozen.files.library.within_limits(path, entry.hash) if path.lower().endswith(_DOCUMENTS) else None
            )
            if document and (document.warning or document.kind == "binary"):
                frozen.warnings.append(f"{path} {document.warning or 'cannot be read as text or as an image'}")
        except TooLarge as error:
            problems.append(Problem(f"{path} {error}", "leave it out of the materials, or split it"))
    return problems
