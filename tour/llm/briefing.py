"""The part of a lot's prompt that its worker and its verifier have in common."""

from tour.files.patch import text_diff
from tour.files.workspace import EVERYTHING, Workspace
from tour.llm.prompts import LARGE_FILE_BYTES, Block, PromptBudget, fence, listing, render
from tour.schema.attempt import Changes, Job
from tour.schema.text import some


def shared_blocks(job: Job, inputs: Workspace, budget: PromptBudget) -> list[Block]:
    """What other lots have too. It comes first, so that they can all read it from the cache."""
    shown = budget.show(inputs, inputs.select(*job.shared))
    names = inputs.library.names(job.snapshot)
    others = listing(Workspace(inputs.library, job.snapshot), names) if len(names) > len(job.shared) else ""
    return budget.blocks(render("llm/task", task=job.task, shown=shown, others=others), shared=True)


def own_materials(job: Job, inputs: Workspace, budget: PromptBudget, large: int = LARGE_FILE_BYTES) -> str:
    if not job.lot.materials and not job.lot.needs:
        inputs.looked_at.add(EVERYTHING)
    return budget.show(inputs, [*inputs.select(*job.lot.materials), *filter(inputs.entry, job.handed)], large)


def deliverable(job: Job, inputs: Workspace, changes: Changes, budget: PromptBudget) -> str:
    """New files and the reply whole; other changes as a diff."""
    files, parts, whole, unshown = inputs.with_changes(changes), [], [], []
    for path, new in changes.items():
        old = inputs.entry(path)
        if new and old and new.mode != old.mode:
            parts.append(f"The mode of {path} went from {old.mode:o} to {new.mode:o}.")
        if new and (not old or path == job.lot.reply_file):
            whole.append(path)
        elif old and (not new or new.hash != old.hash):
            was, now = inputs.document(path).text, files.document(path).text if new else ""
            diff = text_diff(was, now) or "(no text to compare)"
            text = fence(diff, f"diff of {path}" if new else f"diff of {path}, which was deleted")
            if budget.fits(text):
                parts.append(text)
            else:
                unshown.append(path)
    too_long = [f"Also changed, and too long to show: {some(unshown, 200)}."] if unshown else []
    return "\n\n".join(filter(None, [budget.show(files, whole), *parts, *too_long]))
