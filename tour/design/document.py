"""One version of a design document, and the two parts into which its implementation heading divides it."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from tour.checks import markdown
from tour.files.workspace import Workspace
from tour.journal.record import Record
from tour.schema.attempt import Entry
from tour.schema.encoding import DecodedText, decode

DesignPart = Literal["all", "feature", "detailed"]

IMPLEMENTATION_TITLE = "Detailed Implementation Plan"
_IMPLEMENTATION_HEADING = re.compile(
    r"""
    ( \W | \d | part\b | [ivx]+\. )*    # numbering, like "Part 2:" or "IV."
    ( (detailed[ ])?implementation[ ]plan | work[ ]breakdown | implementation[ ]steps )\b
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Design:
    path: str  # in the workspace
    entry: Entry
    saved: DecodedText

    @classmethod
    def load(cls, journal: Record, path: str, entry: Entry) -> "Design":
        saved = decode(journal.get(entry.hash)) or DecodedText()
        for note in saved.notes:
            journal.note(f"{path} {note}")
        return cls(path, entry, saved)

    @property
    def text(self) -> str:
        return self.saved.text

    @cached_property
    def implementation_line(self) -> int | None:
        """The line of the implementation heading. The document's title is never that, even if it reads like one."""
        lines = self.text.split("\n")
        for heading in markdown.headings(self.text):
            if not _IMPLEMENTATION_HEADING.match(heading.title):
                continue
            if any(line.strip() for line in lines[: heading.line - 1]):
                return heading.line
        return None

    def part(self, name: DesignPart) -> str:
        """`feature` is the text before the implementation heading, and `detailed` is the rest."""
        if name == "all":
            return self.text
        lines = self.text.split("\n")
        split = self.implementation_line - 1 if self.implementation_line else len(lines)
        if name == "feature":
            return "\n".join(lines[:split])
        return "\n".join(lines[split:])

    def placed_in(self, files: Workspace) -> Workspace:
        """The workspace with this version of the document."""
        return files.with_changes({self.path: self.entry})


def linked_paths(path: str, text: str) -> list[str]:
    """The paths in the project to which the document at `path` links, whether they exist or not."""
    paths = []
    for link in markdown.links(text):
        target = markdown.local_target(link.text, path)
        if target:
            file, _anchor = target
            paths.append(file)
    return paths
