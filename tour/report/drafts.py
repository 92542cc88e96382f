"""Writes the draft of each family whose one output was not delivered, so that no paid work is out of reach."""

from contextlib import suppress
from pathlib import Path

from tour.documents.writing.errors import CannotWrite
from tour.engine.assembly import Assembly
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.apply import hash_of, replace_file
from tour.files.workspace import Library
from tour.journal.record import Record
from tour.schema.paths import on_disk
from tour.schema.text import digest

DRAFTS = "drafts"


def draft_path(family: LotState) -> str:
    """Within the run's folder."""
    return f"{DRAFTS}/{family.id}/{family.lot.reply_file}"


def has_draft(family: LotState, folder: Path) -> bool:
    if not family.joins or family.delivers:
        return False
    return (folder / on_disk(draft_path(family))).is_file()


def write_drafts(folder: Path, record: Record, state: State) -> None:
    """A file that is there is replaced or removed only if this run wrote it: the user may have edited it."""
    library = Library(record)
    for family in state.graph.families.values():
        if not family.joins:
            continue
        file = folder / on_disk(draft_path(family))
        if file.exists() and not record.recall(f"draft/{hash_of(file)}"):
            continue
        file.unlink(missing_ok=True)
        assembly = Assembly(family, state, library)
        if assembly.has_work and not family.delivers:
            with suppress(CannotWrite):  # the family's reason says why, or its parts are not all there yet
                content = assembly.build()
                record.remember(f"draft/{digest(content)}", bool, True)
                replace_file(file, content)
