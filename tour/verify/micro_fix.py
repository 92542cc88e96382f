"""The one small edit that a failing verdict may ask code to make."""

from tour.documents.word.markup import without_margins
from tour.documents.writing.errors import CannotWrite
from tour.files.converting import editable_text, with_text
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
    if not entry:
        return None
    is_text = files.document(path).kind == "text"
    data = _fixed_text_file(fix, path, files) if is_text else _fixed_word_file(fix, path, files)
    if data is None:
        return None
    fixed = inputs.library.record.put_file(data, entry.mode)
    return work.model_copy(update={"changes": work.changes | {path: fixed}})


def _fixed_text_file(fix: MicroFix, path: str, files: Workspace) -> bytes | None:
    decoded = files.decoded(path)
    if not decoded or not _occurs_once(fix.old, decoded.text):
        return None
    try:
        return decoded.edited(fix.old, fix.new)
    except ValueError:  # the file's encoding cannot hold it
        return None


def _fixed_word_file(fix: MicroFix, path: str, files: Workspace) -> bytes | None:
    """Its headers are kept as they are, so a fix to one would change nothing."""
    text = editable_text(path, files)
    if text is None or not _occurs_once(fix.old, text) or fix.old not in without_margins(text):
        return None
    try:
        return with_text(text.replace(fix.old, fix.new), path, files)
    except CannotWrite:
        return None


def _is_small(side: str) -> bool:
    has_line_break = "".join(side.splitlines()) != side
    return len(side) <= MAX_CHARACTERS and not has_line_break


def _occurs_once(part: str, text: str) -> bool:
    """Unlike str.count, this sees occurrences that overlap."""
    return part in text and text.find(part) == text.rfind(part)
