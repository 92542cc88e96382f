"""The part of a lot's prompt that its worker and its verifier have in common."""

from tour.files.patch import text_diff
from tour.files.workspace import EVERYTHING, Workspace
from tour.llm.prompts import LARGE_FILE_BYTES, Block, PromptBudget, fence, listing, render
from tour.schema.attempt import Changes
from tour.schema.job import Job
from tour.schema.text import distinct, some

MAX_EARLIER_LOTS = 40
MAX_UNSHOWN_NAMES = 200


def shared_blocks(job: Job, inputs: Workspace, budget: PromptBudget, *, is_cached: bool) -> list[Block]:
    """What other lots have too. It comes first, so that they can all read it from the cache."""
    shown = budget.show(inputs, inputs.select(*job.shared))
    names = inputs.library.names(job.snapshot)
    others = ""
    if len(names) > len(job.shared):
        others = listing(Workspace(inputs.library, job.snapshot), names)
    return budget.blocks(render("llm/task", task=job.task, shown=shown, others=others), shared=is_cached)


def own_materials(job: Job, inputs: Workspace, budget: PromptBudget, large: int = LARGE_FILE_BYTES) -> str:
    if not job.lot.materials and not job.lot.needs:  # it works from all the task's materials
        inputs.looked_at.add(EVERYTHING)
    handed = [path for path in job.handed if inputs.entry(path)]
    return budget.show(inputs, [*inputs.select(*job.lot.materials), *handed], large)


def source_names(job: Job, inputs: Workspace) -> list[str]:
    """The files against which a lot's work is judged. One that names none works from all the task's materials."""
    if not job.lot.materials and not job.lot.needs:
        return [] if job.lot.writes else inputs.select(EVERYTHING)  # whoever edits a project does not read all of it
    handed = [path for path in job.handed if inputs.entry(path)]
    return distinct([*inputs.select(*job.lot.materials), *handed])


def earlier_criteria(job: Job) -> str:
    """What the files that this lot may change were verified against. Empty if no earlier lot made any."""
    earlier_lots = [earlier for earlier in job.earlier_lots if earlier.files]
    lines = []
    for earlier in earlier_lots[-MAX_EARLIER_LOTS:]:
        lines.append(f"- {some(list(earlier.files), 5)} (lot {earlier.lot.id}):")
        lines += [f"  - {criterion}" for criterion in earlier.lot.criteria]
        if earlier.lot.columns:
            lines.append("  - It is a table whose cells are verified one by one. Do not change it.")
    left_out = len(earlier_lots) - MAX_EARLIER_LOTS
    if left_out > 0:
        lines.append(f"- and the files of {left_out:,} more lots")
    return "\n".join(lines)


def deliverable(job: Job, inputs: Workspace, changes: Changes, budget: PromptBudget) -> str:
    """New files and the reply whole; other changes as a diff."""
    files = inputs.with_changes(changes)
    whole = []
    parts = []
    unshown = []
    for path, new in changes.items():
        old = inputs.entry(path)
        if new and old and new.mode != old.mode:
            parts.append(f"The mode of {path} went from {old.mode:o} to {new.mode:o}.")
        if new and (not old or path == job.lot.reply_file):
            whole.append(path)
        elif old and (not new or new.hash != old.hash):
            diff = _diff(path, inputs, files)
            if budget.fits(diff):
                parts.append(diff)
            else:
                unshown.append(path)
    if unshown:
        parts.append(f"Also changed, and too long to show: {some(unshown, MAX_UNSHOWN_NAMES)}.")
    shown = budget.show(files, whole)
    if shown:
        parts.insert(0, shown)
    return "\n\n".join(parts)


def _diff(path: str, before: Workspace, after: Workspace) -> str:
    name = f"diff of {path}"
    new_text = ""
    if after.entry(path):
        new_text = after.document(path).text
    else:
        name += ", which was deleted"
    diff = text_diff(before.document(path).text, new_text)
    return fence(diff or "(no text to compare)", name)
