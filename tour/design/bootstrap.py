"""`tour design bootstrap`: a README.md for each source folder.

Each folder is a lot, which needs the lots of the folders inside it. The command only proposes the READMEs; `apply`
writes them.
"""

import posixpath
import shlex
from pathlib import Path

from tour.design.lots import WORK_FOLDER, run_lots
from tour.design.readme import MARKER_START, Readme
from tour.design.source_folders import SourceFolder, source_folders
from tour.engine.run import Run
from tour.files.workspace import Workspace
from tour.journal.questions import Question, User
from tour.journal.record import Record
from tour.llm.prompts import render
from tour.schema.arguments import BootstrapArguments
from tour.schema.attempt import Changes
from tour.schema.criteria import Criterion
from tour.schema.errors import Paused
from tour.schema.events import Concluded, Proposed
from tour.schema.grid import Grid
from tour.schema.paths import on_disk
from tour.schema.task import DONE, REPAIR, Lot
from tour.schema.text import count, slug, some, unique

MAX_FOLDERS_UNASKED = 15
_MAX_ID_LENGTH = 100
_NEW_FILE_MODE = 0o644
_HEADINGS = ("Overview", "Interface", "Invariants", "Side effects", "How to test")


async def bootstrap(run: Run, arguments: BootstrapArguments, *, will_apply: bool) -> bool:
    # The lots' own files are not for the project, so until the end there is nothing to apply.
    run.journal.emit(Proposed(key="proposed/nothing", changes={}))
    folders = source_folders(run.files, arguments.top)
    unsafe = await _unsafe_readmes(run.journal, run.files, run.state.root, folders)
    outdated = [folder for folder in folders if not folder.is_up_to_date]
    to_document = [folder for folder in outdated if folder.readme.path not in unsafe]
    await _confirm_if_many(run.user, to_document)

    lot_ids = _lot_ids(to_document)
    lots = [_lot(folder, lot_ids, run.grid, is_top=folder.path == arguments.top) for folder in to_document]
    passed = await run_lots(run, lots)

    changes: Changes = {}
    for folder in to_document:
        lot = run.state.lots[lot_ids[folder.path]]
        changes |= _readme_change(run.journal, run.files, folder, lot.accepted)
    run.journal.emit(Proposed(changes=changes))

    up_to_date = len(folders) - len(outdated)
    headline = f"Documented {len(changes)} of {count(len(to_document), 'folder')}; {up_to_date} up to date"
    next_command = _next_command(run.folder, changes, arguments.flags, passed=passed, will_apply=will_apply)
    run.journal.emit(Concluded(headline=headline, next=next_command))
    return passed


async def _unsafe_readmes(journal: Record, files: Workspace, root: Path, folders: list[SourceFolder]) -> list[str]:
    """The paths of the READMEs that must be left alone."""

    async def find() -> list[str]:
        return [folder.readme.path for folder in folders if _is_unsafe(folder.readme, files, root)]

    # An applied README is on the disk but not in the snapshot, so a resume keeps to what was found at first.
    unsafe = await journal.step("unsafe", list[str], find)
    if unsafe:
        journal.note(
            f"left alone, being ignored by git, a link, in mixed encodings or with a stray tour marker: {some(unsafe)}"
        )
    return unsafe


def _is_unsafe(readme: Readme, files: Workspace, root: Path) -> bool:
    is_ignored = not files.entry(readme.path) and (root / on_disk(readme.path)).exists()
    is_link = bool(files.target_of(readme.path))
    return is_ignored or is_link or not readme.is_safe_to_edit


async def _confirm_if_many(user: User, folders: list[SourceFolder]) -> None:
    if len(folders) <= MAX_FOLDERS_UNASKED:
        return
    labels = [folder.label for folder in folders]
    text = f"There are {len(folders)} folders to document: {some(labels)}. Go on?"
    answer = await user.answer("folders", Question("folders", text, ("yes", "no"), assumed="yes", passing="no"))
    if answer == "no":
        raise Paused("you chose not to document so many folders", "name a smaller folder, or go on")


def _lot_ids(folders: list[SourceFolder]) -> dict[str, str]:
    """The id of each folder's lot, by the folder's path."""
    taken = {DONE, REPAIR}
    ids = {}
    for folder in folders:
        name = slug(folder.path, _MAX_ID_LENGTH) or "root"
        ids[folder.path] = unique(name, taken)
    return ids


def _lot(folder: SourceFolder, lot_ids: dict[str, str], grid: Grid, *, is_top: bool) -> Lot:
    materials = list(folder.sources)
    needs = []
    for child in folder.children:
        if child.path in lot_ids:
            needs.append(lot_ids[child.path])
        else:
            materials.append(child.readme.path)
    # The overview of the whole system is worth more than the cheapest tier.
    tier = grid.default if is_top else grid.tier_names[0]
    headings_in_order = "(?ms)" + ".*".join(f"^## {heading}$" for heading in _HEADINGS)
    return Lot(
        id=lot_ids[folder.path],
        mission=render("design/bootstrap", folder=folder.label, is_top=is_top, headings=_HEADINGS),
        materials=materials,
        needs=needs,
        tier=tier,
        output=posixpath.join(WORK_FOLDER, folder.path, "README.md"),
        criteria=[
            Criterion(text="Every claim is true of the code that it cites."),
            Criterion(text="Each list item cites a file and a symbol that exist.", cites=True),
            Criterion(text="It has the five headings, in order.", matches=headings_in_order),
            Criterion(lacks=MARKER_START),
        ],
    )


def _readme_change(journal: Record, files: Workspace, folder: SourceFolder, deliverable: Changes) -> Changes:
    """The folder's README with its lot's text as the section. Empty if the lot delivered nothing."""
    readme = folder.readme
    before = files.entry(readme.path)
    mode = before.mode if before else _NEW_FILE_MODE
    change: Changes = {}
    for entry in deliverable.values():
        if entry:
            text = journal.get(entry.hash).decode()
            change[readme.path] = journal.put_file(readme.with_section(text, folder.digest), mode)
    return change


def _next_command(run_folder: Path, changes: Changes, flags: str, *, passed: bool, will_apply: bool) -> str:
    if not changes or (passed and will_apply):
        return f"tour design drift {flags}".strip()
    command = f"tour apply {shlex.quote(str(run_folder))}"
    return command if passed else f"{command} --partial"
