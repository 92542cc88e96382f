"""Shows a lot's changes to a model, with what they removed, and notes each part that did not fit."""

from collections import Counter
from dataclasses import dataclass, field

from tour.documents.document import Document
from tour.files.patch import text_diff
from tour.files.workspace import Workspace
from tour.llm import tokens
from tour.llm.prompts import PromptBudget, fence
from tour.schema.attempt import Changes
from tour.schema.job import Job
from tour.schema.text import count, some

MAX_UNSHOWN_NAMES = 200
MAX_DESCRIBED_FILES = 200
MAX_TOKENS_OF_A_JOINED_FILE = 2_000  # each lot of the family pays for them


@dataclass(frozen=True)
class CutChange:
    """A diff, or the lines that a reply removed, of which the prompt holds only the first `shown` characters."""

    path: str
    text: str
    shown: int = 0


@dataclass
class DeliverableView:
    job: Job
    inputs: Workspace
    changes: Changes
    whole: list[str] = field(default_factory=list)  # the files that are to be shown whole, and not as a diff
    cut: list[CutChange] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.files = self.inputs.with_changes(self.changes)

    def show(self, budget: PromptBudget) -> str:
        """New files, pictures and the reply are shown whole; other changes as a diff."""
        sections = []
        long_diffs = []
        for path, new in self.changes.items():
            old = self.inputs.entry(path)
            if new and old and new.mode != old.mode:
                sections.append(f"The mode of {path} went from {old.mode:o} to {new.mode:o}.")
            if (new and (not old or path == self.job.lot.reply_file)) or (
                new and old and new.hash != old.hash and not _is_text(self.files.document(path))
            ):
                self.whole.append(path)
            elif old and (not new or new.hash != old.hash):
                diff = text_diff(self.inputs.document(path).text, self._new_text(path))
                name = f"diff of {path}" if new else f"diff of {path}, which was deleted"
                section = fence(diff or "(no text to compare)", name)
                if budget.fits(section):
                    sections.append(section)
                else:
                    long_diffs.append(CutChange(path, diff))

        sections.insert(0, budget.show(self.files, self.whole))
        sections += [self._what_it_replaces(path, budget) for path in self.whole]
        sections += self._in_place_of(long_diffs, budget)
        sections.append(self._what_the_joined_file_replaces(budget))
        return "\n\n".join(filter(None, sections))

    def _new_text(self, path: str) -> str:
        return self.files.document(path).text if self.files.entry(path) else ""

    def _what_it_replaces(self, path: str, budget: PromptBudget) -> str:
        """A part of a joined file replaces its own piece, if the family rewrites the file that it was cut from."""
        piece = self.job.piece
        replaced = path
        if piece and piece.file == self.job.joined_into:
            replaced = piece.file
        old = self.inputs.entry(replaced)
        if not old or old.hash == self.files[path].hash:
            return ""
        before = self.inputs.document(replaced)
        if not _is_text(before):
            return f"{path} replaces a file of {old.size:,} bytes, which had no text to compare."
        removed = removed_lines(before.text, self._new_text(path))
        if not removed:
            return f"{path} replaces an earlier version, and keeps all its lines."
        shown = _lines_that_fit(removed, budget.tokens_left // 2)
        if len(shown) < len(removed):
            self.cut.append(CutChange(replaced, "\n".join(removed), len("\n".join(shown))))
        heading = f"{path} replaces an earlier version. {_loss(removed, before.text)}"
        return _with_lines(heading, shown, removed, replaced, budget)

    def _in_place_of(self, long_diffs: list[CutChange], budget: PromptBudget) -> list[str]:
        """What was added can be read in the file, so the room that is left goes to what was removed."""
        self.cut += long_diffs
        described = long_diffs[:MAX_DESCRIBED_FILES]
        tokens_each = budget.tokens_left // (2 * max(len(described), 1))
        sections = []
        for change in described:
            before = self.inputs.document(change.path).text
            removed = removed_lines(before, self._new_text(change.path))
            verb = "changed" if self.changes[change.path] else "deleted"
            heading = f"{change.path} was {verb}, and its diff is too long to show. {_loss(removed, before)}"
            sections.append(_with_lines(heading, _lines_that_fit(removed, tokens_each), removed, change.path, budget))
        others = [change.path for change in long_diffs[MAX_DESCRIBED_FILES:]]
        if others:
            sections.append(f"Also changed, and too long to show: {some(others, MAX_UNSHOWN_NAMES)}.")
        return sections

    def _what_the_joined_file_replaces(self, budget: PromptBudget) -> str:
        path = self.job.joined_into
        is_own_source = self.job.piece is not None and self.job.piece.file == path
        if not path or is_own_source or not self.inputs.entry(path):
            return ""
        lacking = removed_lines(self.inputs.document(path).text, self._new_text(self.job.lot.reply_file or ""))
        if not lacking:
            return ""
        heading = (
            f"The joined file will replace {path}. This part lacks {count(len(lacking), 'line')} of that file. "
            "Other lots may supply them, so that is a fault only for a line that this part should have kept."
        )
        shown = _lines_that_fit(lacking, min(MAX_TOKENS_OF_A_JOINED_FILE, budget.tokens_left // 2))
        return _with_lines(heading, shown, lacking, path, budget)


def removed_lines(old: str, new: str) -> list[str]:
    """The lines of `old` that `new` lacks, in order. One that only moved is kept, and blank ones do not count."""
    kept = Counter(new.split("\n"))
    removed = []
    for line in old.split("\n"):
        if kept[line]:
            kept[line] -= 1
        elif line.strip():
            removed.append(line)
    return removed


def _is_text(document: Document) -> bool:
    return document.kind in ("text", "rendered")


def _loss(removed: list[str], old: str) -> str:
    total = sum(1 for line in old.split("\n") if line.strip())
    return f"It removes or rewrites {len(removed):,} of the {count(total, 'line')} that it had."


def _lines_that_fit(lines: list[str], max_tokens: int) -> list[str]:
    tokens_left = max_tokens
    for index, line in enumerate(lines):
        tokens_left -= tokens.of_text(line) + 1
        if tokens_left < 0:
            return lines[:index]
    return lines


def _with_lines(heading: str, shown: list[str], removed: list[str], path: str, budget: PromptBudget) -> str:
    if not shown:
        return heading
    name = f"lines removed from {path}"
    if len(shown) < len(removed):
        name += f", only the first {len(shown):,}"
    section = fence("\n".join(shown), name)
    budget.tokens_left -= tokens.of_text(section)
    return f"{heading}\n{section}"
