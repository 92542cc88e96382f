"""A lot that a command does."""

from tour.files.workspace import Workspace
from tour.schema.attempt import Job, Work
from tour.tools.editor import Editor
from tour.tools.environment import Environment


async def run_script(job: Job, inputs: Workspace, environment: Environment) -> Work:
    """What it prints becomes the lot's output, unless it wrote that file itself."""
    async with Editor(job.task, job.lot, inputs, environment.commands, {}) as editor:
        effect = await editor.perform(f"{job.key}/script", job.lot.script, keep_stdout=True)
        record, output = environment.library.record, job.lot.reply_file
        if output and output not in effect.changes and effect.printed:
            printed, before = record.get(effect.printed), inputs.entry(output)
            # A script that prints nothing, and leaves its output as it was, found nothing to change.
            unchanged = before if not printed else None
            editor.changes[output] = unchanged or record.put_file(printed, before.mode if before else 0o644)
        changes, dropped = editor.kept()
    return Work(changes=changes, dropped=dropped, fault="" if effect.ran.passed else f"The script failed: {effect.ran}")
