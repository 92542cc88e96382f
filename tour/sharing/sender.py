"""Writes the archive of a run. It only reads the run, and takes every byte from the journal."""

import shlex
import stat
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tour.engine.state import State
from tour.files.apply import hash_of, replace_file
from tour.files.snapshot import is_stray
from tour.files.workspace import Library
from tour.journal.scratch import ScratchJournal
from tour.journal.sqlite import Journal, is_live
from tour.report.folder import DELIVERABLES, DRAFTS, RunFolder
from tour.schema.errors import Failed, InputError, TourError
from tour.schema.text import some
from tour.sharing import archive
from tour.sharing.content import ShareBuilder
from tour.sharing.model import SharedReport
from tour.sharing.pages import report_files


@dataclass(frozen=True)
class Shared:
    """An archive that was written."""

    file: Path
    fingerprint: str  # `tour audit` prints the same for an archive that was not altered
    report: SharedReport
    warnings: list[str]


def share_run(folder: Path, file: Path, *, ignore_edits: bool, planner_text: bool) -> Shared:
    _check_place(file, folder)
    if is_live(folder):
        raise TourError(f"{folder} is still running", "share it once it has ended")
    with Journal(folder) as journal, ScratchJournal(journal) as scratch:
        state = State.of(journal.events())
        if state.started.kind != "run":
            raise InputError(f"{folder} is a run of `{state.started.kind}`, and only the run of a task can be shared")
        run_folder = RunFolder(folder, journal, state)
        edited = _edited_deliverables(run_folder, state)
        if edited and not ignore_edits:
            raise _refusal(edited, folder, state)
        warnings = list(_warnings(edited, run_folder, state))
        builder = ShareBuilder(state, Library(scratch), with_planners=planner_text)
        report = builder.report()
    if builder.left_out_planners:
        warnings.append("the planner's criteria and questions are left out; --planner-text shares them")

    members = report_files(report, builder.files)
    members |= {archive.DELIVERABLES + path: content for path, content in builder.files.content.items()}
    replace_file(file, archive.pack(members, _executables(state)))
    return Shared(file, archive.fingerprint_of(members), report, warnings)


def _check_place(file: Path, folder: Path) -> None:
    place = file.resolve()
    run = folder.resolve()
    is_beside_the_reports = place.parent == run and place.suffix == ".zip"
    if place.is_relative_to(run) and not is_beside_the_reports:
        raise InputError(f"{file} is among the run's own files", "write the archive somewhere else")
    if file.exists() and not (file.is_file() and _may_be_replaced(file)):
        raise InputError(f"{file} exists and is no shared archive, so it was not replaced", "give another name")


def _may_be_replaced(file: Path) -> bool:
    """Only an archive that was shared before can be made again."""
    if file.stat().st_size == 0:
        return True
    try:
        with zipfile.ZipFile(file) as existing:
            return {archive.MANIFEST, archive.REPORT_JSON} <= set(existing.namelist())
    except zipfile.BadZipFile:
        return False


def _edited_deliverables(folder: RunFolder, state: State) -> list[str]:
    """One that was deleted counts: the user may have meant not to send it."""
    if not (folder.path / DELIVERABLES).is_dir():
        return []
    hashes = {path: entry.hash for path, entry in state.deliverables.items() if entry}
    return [path for path, hash in hashes.items() if hash_of(folder.file(DELIVERABLES, path)) != hash]


def _refusal(edited: list[str], folder: Path, state: State) -> Failed:
    writers = {path: lot.id for lot in state.graph.deliverers() for path in lot.accepted}
    message = f"you have edited or removed {some(edited)} in {folder / DELIVERABLES}, so nothing was shared"
    accept = f"tour accept {shlex.quote(str(folder))} {writers[edited[0]]}"
    return Failed(message, f"`{accept}` takes an edit in; --ignore-edits shares the run's own version")


def _warnings(edited: list[str], folder: RunFolder, state: State) -> Iterator[str]:
    if edited:
        yield f"the archive has the run's own version of {some(edited)}, and not your edit"
    delivered = state.deliverables
    added = [path for path, _ in folder.files_in(DELIVERABLES) if not delivered.get(path) and not is_stray(path)]
    if added:
        yield f"the run did not deliver {some(added)}, so that is not in the archive"
    edited_drafts = [path for path, file in folder.files_in(DRAFTS) if folder.is_edited(file)]
    drafts = [f"{DRAFTS}/{path}" for path in edited_drafts if not is_stray(path)]
    if drafts:
        yield f"your edit of {some(drafts)} is not in the archive, since it has not been accepted"


def _executables(state: State) -> set[str]:
    paths = [path for path, entry in state.deliverables.items() if entry and entry.mode & stat.S_IXUSR]
    return {archive.DELIVERABLES + path for path in paths}
