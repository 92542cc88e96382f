"""A lot that a command does."""

from tour.spec.attempt import Job, Work
from tour.workspace.editor import Editor
from tour.workspace.files import Workspace
from tour.workspace.workshop import Workshop


async def run_script(job: Job, inputs: Workspace, shop: Workshop) -> Work:
    """What it prints becomes the lot's output, unless it wrote that file itself."""
    async with Editor(job.task, job.lot, inputs, shop.commands, {}) as editor:
        effect = await editor.perform(f"{job.key}/script", job.lot.script, keep_stdout=True)
        record, output = shop.library.record, job.lot.reply_file
        if output and output not in effect.changes and effect.printed:
            printed, before = record.get(effect.printed), inputs.entry(output)
            # A script that prints nothing, and leaves its output as it was, found nothing to change.
            unchanged = before if not printed else None
            editor.changes[output] = unchanged or record.put_file(printed, before.mode if before else 0o644)
        changes, dropped = editor.kept()
    return Work(changes=changes, dropped=dropped, fault="" if effect.ran.passed else f"The script failed: {effect.ran}")
