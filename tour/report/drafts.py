"""Writes a run's deliverables, the last draft of whatever it did not deliver, and the versions that decisions replaced.

So no paid work is out of the user's reach.
"""

from contextlib import suppress
from pathlib import Path

from tour.documents.writing.errors import CannotWrite
from tour.engine.assembly import Assembly
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.apply import replace_file
from tour.files.shielding import hide_from_test_runners, stored_path
from tour.files.workspace import Library
from tour.journal.record import Record
from tour.report.folder import DELIVERABLES, DRAFTS, VERSIONS, RunFolder
from tour.schema.attempt import Changes
from tour.schema.paths import on_disk


def draft_path(family: LotState, folder: Path) -> str:
    """Within the run's folder."""
    return stored_path(folder, f"{DRAFTS}/{family.id}/{family.lot.reply_file}")


def has_draft(family: LotState, folder: Path) -> bool:
    if not family.joins or family.delivers:
        return False
    return (folder / on_disk(draft_path(family, folder))).is_file()


def draft_of(lot: LotState, folder: Path) -> str | None:
    """Within the run's folder: its one file, or else the folder that has them all."""
    if lot.joins:
        return draft_path(lot, folder) if has_draft(lot, folder) else None
    if lot.delivers or lot.last_work is None:
        return None
    written = [path for path, entry in lot.last_work.changes.items() if entry]
    place = f"{DRAFTS}/{lot.id}"
    if len(written) == 1:
        place = stored_path(folder, f"{place}/{written[0]}")
    return place if (folder / on_disk(place)).exists() else None


def write_files(path: Path, record: Record, state: State) -> None:
    folder = RunFolder(path, record, state)
    _keep_versions(folder, record, state)
    (path / DELIVERABLES).mkdir(exist_ok=True)
    folder.fill(DELIVERABLES, state.deliverables)
    folder.fill(DRAFTS, _drafts_of_lots(state) | _drafts_of_families(folder, record, state))
    _remove_empty_folders(path / DRAFTS)
    if state.started.kind == "run":
        folder.note_written()


def _drafts_of_lots(state: State) -> Changes:
    """A table's lots have only cells, which are in the draft of their family."""
    drafts: Changes = {}
    for lot in state.lots.values():
        work = lot.last_work
        if work and not lot.delivers and not lot.lot.columns:
            drafts |= {f"{lot.id}/{path}": entry for path, entry in work.changes.items()}
    return drafts


def _drafts_of_families(folder: RunFolder, record: Record, state: State) -> Changes:
    library = Library(record, started=state.started)
    drafts: Changes = {}
    for family in state.graph.families.values():
        if not family.joins or family.delivers:
            continue
        assembly = Assembly(family, state, library)
        if assembly.has_work:
            with suppress(CannotWrite):  # the family's reason says why, or its parts are not all there yet
                entry = record.put_file(assembly.build())
                folder.note_draft(entry.hash)
                drafts[f"{family.id}/{assembly.path}"] = entry
    return drafts


def _keep_versions(folder: RunFolder, record: Record, state: State) -> None:
    """`versions/N/` has what the Nth decision replaced. The report names the old value of a cell that it set."""
    delivered = state.deliverables
    for decided in state.decisions.records:
        replaced = {name: entry for name, entry in decided.delivered_before.items() if delivered.get(name) != entry}
        if decided.decision.cells:
            replaced = {f"edited/{name}": entry for name, entry in decided.taken.items()}
        hide_from_test_runners(folder.path, replaced)
        for name, entry in replaced.items():
            file = folder.file(f"{VERSIONS}/{decided.number}", name)
            if entry and not file.exists():
                replace_file(file, record.get(entry.hash), entry.mode)


def _remove_empty_folders(base: Path) -> None:
    for place in [*sorted(base.rglob("*"), reverse=True), base]:
        with suppress(OSError):  # it is a file, or holds one
            place.rmdir()
