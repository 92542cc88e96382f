"""The user's say on the author's decisions: one by one, in a file, or all at once.

No fix is applied unless the user accepts it in one of these ways.
"""

import shlex
from dataclasses import dataclass
from pathlib import Path

from tour.design.decisions import Choice, Choices, FindingDecision
from tour.files.apply import replace_file
from tour.files.patch import text_diff
from tour.journal.questions import Question, User
from tour.journal.record import Record
from tour.schema.errors import Paused, suggest
from tour.schema.paths import AnyPath
from tour.schema.reader import read_yaml
from tour.schema.text import count, one_line, printable

FILE_NAME = "decisions.yaml"
_FILE_HEADER = """\
# Say what becomes of each finding, then run `tour resume` with --decisions and this file.
#   fix: apply the author's edit    dismiss: settle it as it is    keep: leave it open
"""
_MAX_COMMENT = 600  # characters


@dataclass(frozen=True)
class Chooser:
    journal: Record
    user: User
    run_folder: Path
    auto_accept: bool
    decisions_file: AnyPath | None

    async def choose(self, round_number: int, decisions: list[FindingDecision]) -> Choices:
        """The choices are recorded, so a resume does not ask for them again."""
        key = f"round{round_number}/choices"
        return await self.journal.step(key, Choices, lambda: self._obtain_choices(round_number, decisions))

    async def _obtain_choices(self, round_number: int, decisions: list[FindingDecision]) -> Choices:
        choices = {decision.finding.id: decision.default_choice for decision in decisions}
        if self.decisions_file:
            from_file = _read_choices(Path(self.decisions_file), round_number, decisions)
            if from_file is not None:
                return without_fixes(choices) | from_file  # a fix that the file leaves out is not accepted

        for_the_user = [decision for decision in decisions if decision.finding.serious or decision.proposes_fix]
        if self.auto_accept or not for_the_user:
            return choices
        if not self.user.terminal:
            file = self.run_folder / FILE_NAME
            _write_choices(file, round_number, decisions)
            hint = f"edit {file} and pass it with --decisions, or apply every proposed fix with --auto-accept"
            raise _pause(f"your decision is needed on {count(len(for_the_user), 'finding')}", hint, file)
        for decision in for_the_user:
            choices[decision.finding.id] = await self._ask(round_number, decision)
        return choices

    async def _ask(self, round_number: int, decision: FindingDecision) -> Choice:
        finding_id = decision.finding.id
        question = Question(finding_id, "What becomes of it?", decision.choices, assumed=None)
        answer = await self.user.answer(f"round{round_number}/{finding_id}", question, _description(decision))
        return next(choice for choice in decision.choices if choice == answer)


def without_fixes(choices: Choices) -> Choices:
    """The same choices, but what would be fixed is kept open."""
    unfixed = dict(choices)
    for finding_id, choice in choices.items():
        if choice == "fix":
            unfixed[finding_id] = "keep"
    return unfixed


def _description(decision: FindingDecision) -> str:
    text = f"{decision.finding}\nThe author: {decision.action}. {decision.reason} {decision.rule}"
    diff = text_diff(decision.old, decision.new) if decision.proposes_fix else ""
    return f"{text}\n{diff}" if diff else text


def _write_choices(file: Path, round_number: int, decisions: list[FindingDecision]) -> None:
    """Write the default choices for the user to edit."""
    round_line = f"round: {round_number}"
    if file.exists() and round_line in file.read_text("utf-8", "replace").splitlines():
        return  # the user may have begun to edit it
    lines = [_FILE_HEADER, round_line]
    for decision in decisions:
        lines.append("")
        for line in _description(decision).split("\n"):
            lines.append(f"# {printable(one_line(line, _MAX_COMMENT))}")
        lines.append(f"{decision.finding.id}: {decision.default_choice}")
    text = "\n".join(lines) + "\n"
    replace_file(file, text.encode())


def _read_choices(file: Path, round_number: int, decisions: list[FindingDecision]) -> Choices | None:
    """None if the file is for another round, in which the same ids mean other findings."""
    source = read_yaml(file)
    # A file that is no mapping is refused below, as if it named an unknown finding.
    answers = dict(source.data) if isinstance(source.data, dict) else {"the file": ""}
    file_round = answers.pop("round", "1")
    if file_round != str(round_number):
        return None

    allowed_by_id = {decision.finding.id: decision.choices for decision in decisions}
    choices: Choices = {}
    for finding_id, answer in answers.items():
        if finding_id not in allowed_by_id:
            message = f'{source.where(finding_id)}: there is no finding "{finding_id}"'
            raise _pause(message, suggest(finding_id, allowed_by_id), file)
        allowed = allowed_by_id[finding_id]
        choice = next((choice for choice in allowed if choice == str(answer).lower()), None)
        if choice is None:
            message = f'{source.where(finding_id)}: "{answer}" is no choice for {finding_id}'
            raise _pause(message, suggest(str(answer), allowed), file)
        choices[finding_id] = choice
    return choices


def _pause(message: str, hint: str, file: Path) -> Paused:
    return Paused(message, hint, flags=f"--decisions {shlex.quote(str(file))}")
