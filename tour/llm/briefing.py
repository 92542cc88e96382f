"""The part of a lot's prompt that its worker and its verifier have in common."""

from tour.files.instructions import instruction_files
from tour.files.workspace import EVERYTHING, Workspace
from tour.llm.deliverable import DeliverableView
from tour.llm.prompts import LARGE_FILE_BYTES, Block, PromptBudget, fence, listing, picture, render
from tour.llm.toolbox import Toolbox
from tour.sandbox.process import CommandResult
from tour.schema.attempt import Changes
from tour.schema.job import Job
from tour.schema.text import distinct, some
from tour.tools.seen import characters_read

MAX_EARLIER_LOTS = 40
MAX_BASELINE_CHARACTERS = 1_500


def shared_blocks(job: Job, inputs: Workspace, budget: PromptBudget, *, is_cached: bool) -> list[Block]:
    """What other lots have too. It comes first, so that they can all read it from the cache."""
    instructions = project_instructions(inputs, budget)
    shown = budget.show(inputs, inputs.select(*job.shared))
    names = inputs.library.names(job.snapshot)
    others = ""
    if len(names) > len(job.shared):
        others = listing(Workspace(inputs.library, job.snapshot), names)
    text = render("llm/task", task=job.task, instructions=instructions, shown=shown, others=others)
    return budget.blocks(text, shared=is_cached)


def project_instructions(files: Workspace, budget: PromptBudget) -> str:
    """They come from the snapshot, so that no lot can write the rules by which work is judged. Empty if it has none."""
    snapshot = Workspace(files.library, files.snapshot, looked_at=files.looked_at)
    shown = budget.show(snapshot, instruction_files(snapshot))
    return render("llm/instructions", shown=shown) if shown else ""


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


def baselines(results: dict[str, CommandResult]) -> str:
    """How commands ended before any work, with the end of the output of those that failed."""
    lines = []
    for command, result in results.items():
        if result.obstacle:
            continue
        if result.passed:
            lines.append(f"- `{command}` passed.")
            continue
        lines.append(f"- `{command}` did not pass: {result.ending}.")
        if result.output.strip():
            lines.append(fence(result.output[-MAX_BASELINE_CHARACTERS:], "the end of its output"))
    return "\n".join(lines)


def deliverable(job: Job, inputs: Workspace, changes: Changes, budget: PromptBudget) -> str:
    return DeliverableView(job, inputs, changes).show(budget)


def fan_in(job: Job, inputs: Workspace) -> list[str]:
    """The files of its needs, for a lot in which a model brings several together."""
    handed = [path for path in job.handed if inputs.entry(path)]
    if len(handed) < 2 or job.lot.script:
        return []
    return handed


def has_seen(files: Workspace, path: str, budget: PromptBudget, toolbox: Toolbox, context: int) -> bool:
    """Whether a model had the whole of a file, in its prompt or from its tools."""
    if budget.has_shown(files, path):
        return True
    document = files.document(path)
    if not document.media_type:
        return characters_read(path, toolbox.results) >= len(document.text)
    was_asked_for = any(result.picture_path == path for _, result in toolbox.results)
    return was_asked_for and picture(files, path, max_tokens=context // 4) is not None
