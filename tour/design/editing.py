"""Applies accepted fixes to the user's document.

Only the bytes of each edit change. The earlier version is kept, and a document that the user has changed in the
meantime is never overwritten.
"""

from dataclasses import dataclass, field
from pathlib import Path

from tour.design.decisions import Choices, FindingDecision
from tour.design.document import Design
from tour.design.output import VERSIONS_FOLDER, design_command
from tour.files.apply import apply, replace_file
from tour.journal.sqlite import Journal
from tour.schema.arguments import DocumentArguments
from tour.schema.errors import Failed
from tour.schema.paths import from_disk, on_disk

_CONTEXT = 30  # characters on each side of an edit, by which its undoing is recognised
_DOES_NOT_FIT = "Its edit no longer fits the document, or its encoding."


@dataclass(frozen=True)
class AppliedFix:
    decision: FindingDecision
    replaced_passage: str | None  # the old text in its context; None if another fix had made the same edit


@dataclass
class DesignEditor:
    journal: Journal
    run_folder: Path
    arguments: DocumentArguments
    design: Design  # the latest version
    fixes: list[AppliedFix] = field(default_factory=list)
    backups: list[Path] = field(default_factory=list)

    def would_undo_a_fix(self, decision: FindingDecision) -> bool:
        if not decision.proposes_fix or not self.fixes:
            return False
        if decision.undoes:
            return True
        text = self.design.text
        edited_text = text.replace(decision.old, decision.new, 1)
        for fix in self.fixes:
            if decision.old == fix.decision.new and decision.new == fix.decision.old:
                return True
            passage = fix.replaced_passage
            if passage and passage not in text and passage in edited_text:
                return True
        return False

    async def carry_out(
        self, round_number: int, decisions: list[FindingDecision], choices: Choices
    ) -> list[FindingDecision]:
        """Make the chosen edits and save the document. Gives the decisions with their outcomes."""
        before = self.design
        edits_made: set[tuple[str, str]] = set()
        results = []
        for decision in decisions:
            match choices[decision.finding.id]:
                case "fix":
                    results.append(self._fix(decision, edits_made))
                case "dismiss":
                    results.append(decision.with_outcome("settled"))
                case "keep":
                    results.append(decision.with_outcome("open"))
        if self.design.entry.hash != before.entry.hash:
            await self._save(round_number, before)
        return results

    def _fix(self, decision: FindingDecision, edits_made: set[tuple[str, str]]) -> FindingDecision:
        """`edits_made` holds those of this round, since several findings may share one edit."""
        edit = (decision.old, decision.new)
        if edit in edits_made:
            self.fixes.append(AppliedFix(decision, replaced_passage=None))
            return decision.with_outcome("fixed")
        content = self._edited_content(decision)
        if content is None:
            return decision.model_copy(update={"outcome": "open", "rule": _DOES_NOT_FIT})
        edits_made.add(edit)
        self.fixes.append(AppliedFix(decision, _in_context(decision.old, self.design.text)))
        entry = self.journal.put_file(content, self.design.entry.mode)
        self.design = Design.load(self.journal, self.design.path, entry)
        return decision.with_outcome("fixed")

    def _edited_content(self, decision: FindingDecision) -> bytes | None:
        """None if an earlier edit is in the way, or the file's encoding cannot hold this one."""
        if self.design.text.count(decision.old) != 1:
            return None
        try:
            return self.design.saved.edited(decision.old, decision.new)
        except ValueError:
            return None

    async def _save(self, round_number: int, before: Design) -> None:
        file = Path(on_disk(self.arguments.place))
        backup = self.run_folder / VERSIONS_FOLDER / f"{file.stem}.{round_number}{file.suffix}"
        replace_file(backup, self.journal.get(before.entry.hash))
        self.backups.append(backup)

        async def write() -> list[str]:
            name = from_disk(file.name)
            try:
                return apply(self.journal, file.parent, {name: before.entry}, {name: self.design.entry})
            except Failed as refusal:
                command = design_command("resolve", self.arguments.as_typed, self.arguments.flags)
                hint = f"run `{command}` on the document as it is now"
                raise Failed(f"{refusal.problems[0].message}, so no fix was applied", hint) from None

        await self.journal.step(f"round{round_number}/written", list[str], write)


def _in_context(passage: str, text: str) -> str:
    start = text.index(passage)
    end = start + len(passage)
    return text[max(start - _CONTEXT, 0) : end + _CONTEXT]
