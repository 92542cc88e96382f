"""The one small edit that a failing verdict may ask code to make."""

from tour.files.workspace import Workspace
from tour.schema.attempt import MicroFix, Work
from tour.schema.paths import from_root

MAX_CHARACTERS = 120


def with_micro_fix(fix: MicroFix, work: Work, inputs: Workspace) -> Work | None:
    """None if the fix breaks a rule, in which case it is ignored."""
    if not _is_small(fix.old) or not _is_small(fix.new) or fix.old in ("", fix.new):
        return None
    path = from_root(fix.file, inputs.library.root).removeprefix("./")
    entry = work.changes.get(path)
    files = inputs.with_changes(work.changes)
    if not entry or files.document(path).kind != "text":
        return None
    decoded = files.decoded(path)
    if not decoded or not _occurs_once(fix.old, decoded.text):
        return None
    try:
        fixed = inputs.library.record.put_file(decoded.edited(fix.old, fix.new), entry.mode)
    except ValueError:  # the file's encoding cannot hold it
        return None
    return work.model_copy(update={"changes": work.changes | {path: fixed}})


def _is_small(side: str) -> bool:
    has_line_break = "".join(side.splitlines()) != side
    return len(side) <= MAX_CHARACTERS and not has_line_break


def _occurs_once(part: str, text: str) -> bool:
    """Unlike str.count, this sees occurrences that overlap."""
    return part in text and text.find(part) == text.rfind(part)
