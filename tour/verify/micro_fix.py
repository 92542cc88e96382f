"""The one small edit that a failing verdict may ask code to make."""

from tour.files.workspace import Workspace
from tour.schema.attempt import MicroFix, Work
from tour.schema.encoding import decode

MAX_CHARACTERS = 120


def with_micro_fix(fix: MicroFix, work: Work, inputs: Workspace) -> Work | None:
    """None if the fix breaks a rule, in which case it is ignored."""
    path, files = fix.file.removeprefix("./"), inputs.with_changes(work.changes)
    small = all(len(side) <= MAX_CHARACTERS and "".join(side.splitlines()) == side for side in (fix.old, fix.new))
    if not (entry := work.changes.get(path)) or not small or fix.old in ("", fix.new):
        return None
    saved = decode(files.read(path)) if files.document(path).kind == "text" else None
    if not saved or not 0 <= saved.text.find(fix.old) == saved.text.rfind(fix.old):
        return None
    try:
        fixed = inputs.library.record.put_file(saved.edited(fix.old, fix.new), entry.mode)
    except ValueError:
        return None
    changes = work.changes | {path: fixed}
    return work.model_copy(update={"changes": changes})
