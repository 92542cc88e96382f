"""A lot that a command does."""

from tour.documents.writing.errors import CannotWrite
from tour.documents.writing.replies import ZIP_START, converter_for
from tour.files.workspace import Workspace
from tour.schema.attempt import Entry, Work
from tour.schema.job import Job
from tour.tools.editor import Editor
from tour.tools.environment import Environment


async def run_script(job: Job, inputs: Workspace, environment: Environment) -> Work:
    """What it prints becomes the lot's output, unless it wrote that file itself."""
    output = job.lot.reply_file
    fault = ""
    async with Editor(job.task, job.lot, inputs, environment.commands, {}) as editor:
        effect = await editor.perform(f"{job.key}/script", job.lot.script, keep_stdout=True)
        if output and output not in effect.changes and effect.printed:
            editor.changes[output] = _printed_file(output, effect.printed, inputs)
            try:
                _convert_printed_text(output, effect.printed, job, editor)
            except CannotWrite as cause:
                fault = f"What the script printed cannot be made into {output}: {cause}."
        changes, dropped = editor.kept()
    if not effect.ran.passed:
        fault = f"The script failed: {effect.ran}"
    return Work(changes=changes, dropped=dropped, fault=fault)


def _convert_printed_text(path: str, printed_hash: str, job: Job, editor: Editor) -> None:
    """A script may print the very file, or the text that a worker would write for it."""
    if converter_for(path) is None:
        return
    printed = editor.inputs.library.record.get(printed_hash)
    if printed and not printed.startswith(ZIP_START):
        editor.save_converted(path, printed.decode(errors="replace"), job.unsplit_files)


def _printed_file(path: str, printed_hash: str, inputs: Workspace) -> Entry:
    record = inputs.library.record
    printed = record.get(printed_hash)
    before = inputs.entry(path)
    if before is None:
        return record.put_file(printed)
    if not printed:  # a script that prints nothing, and leaves its output as it was, found nothing to change
        return before
    return record.put_file(printed, before.mode)
