"""The user's say on the author's decisions: item by item, in a file, or all at once."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from tour.design.decisions import Choice, Item
from tour.engine.run import Run
from tour.files.apply import replace_file
from tour.files.patch import text_diff
from tour.journal.questions import Question
from tour.schema.errors import Paused, suggest
from tour.schema.paths import AnyPath
from tour.schema.reader import read_yaml
from tour.schema.text import count, one_line, printable

FILE_NAME = "decisions.yaml"
_HELP = """\
# Say what becomes of each finding, then run `tour resume` with --decisions and this file.
#   fix: apply the author's edit    dismiss: settle it as it is    keep: leave it open
"""


@dataclass(frozen=True)
class ChoiceFlags:
    auto_accept: bool
    decisions: AnyPath | None


async def choose(run: Run, flags: ChoiceFlags, number: int, items: list[Item]) -> dict[str, Choice]:
    usual = {item.finding.id: item.usual for item in items}
    undecided = [item for item in items if item.finding.serious or item.action == "propose_fix"]

    async def find() -> dict[str, Choice]:
        if flags.decisions and (given := _read(Path(flags.decisions), number, items)) is not None:
            # What the file leaves out is not accepted.
            return {id: "keep" if choice == "fix" else choice for id, choice in usual.items()} | given
        if flags.auto_accept or not undecided:
            return usual
        if not run.user.terminal:
            raise _pause(run, number, items, len(undecided))
        for item in undecided:
            question = Question(item.finding.id, "What becomes of it?", item.choices, None)
            answer = await run.user.answer(f"round{number}/{item.finding.id}", question, _described(item))
            usual[item.finding.id] = next(choice for choice in item.choices if choice == answer)
        return usual

    return await run.journal.step(f"round{number}/choices", dict[str, Choice], find)


def _described(item: Item) -> str:
    edit = text_diff(item.old, item.new) if item.action == "propose_fix" else ""
    return "\n".join(filter(None, [str(item.finding), f"The author: {item.action}. {item.reason} {item.rule}", edit]))


def _pause(run: Run, number: int, items: list[Item], undecided: int) -> Paused:
    file = run.folder / FILE_NAME
    lines = [_HELP, f"round: {number}"]
    for item in items:
        lines += ["", *(f"# {printable(one_line(line, 600))}" for line in _described(item).split("\n"))]
        lines.append(f"{item.finding.id}: {item.usual}")
    if (
        not file.exists() or f"round: {number}" not in file.read_text("utf-8", "replace").splitlines()
    ):  # else it is edited
        replace_file(file, "\n".join([*lines, ""]).encode())
    hint = f"edit {file} and pass it with --decisions, or apply every proposed fix with --auto-accept"
    return Paused(
        f"your decision is needed on {count(undecided, 'finding')}", hint, flags=f"--decisions {shlex.quote(str(file))}"
    )


def _read(file: Path, number: int, items: list[Item]) -> dict[str, Choice] | None:
    """None if the file is for another round, whose ids mean other findings."""
    source, by_id = read_yaml(file), {item.finding.id: item for item in items}
    data = source.data if isinstance(source.data, dict) else {"the file": ""}
    if data.pop("round", "1") != str(number):
        return None
    given: dict[str, Choice] = {}
    for id, said in data.items():
        choices = by_id[id].choices if id in by_id else []
        if not (choice := next((each for each in choices if each == str(said).lower()), None)):
            message = f'"{said}" is no choice for {id}' if choices else f'there is no finding "{id}"'
            hint = suggest(str(said), choices) if choices else suggest(id, by_id)
            raise Paused(f"{source.where(id)}: {message}", hint, flags=f"--decisions {shlex.quote(str(file))}")
        given[id] = choice
    return given
