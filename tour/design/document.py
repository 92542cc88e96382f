"""A design document, and its two parts."""

import re
import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tour.checks import markdown
from tour.engine.run import Run
from tour.files.apply import replace_file
from tour.schema.arguments import DocumentArguments
from tour.schema.attempt import Entry
from tour.schema.encoding import DecodedText, decode
from tour.schema.markup import templates

IMPLEMENTATION = "Detailed Implementation Plan"
_IMPLEMENTATION = re.compile(
    r"(\W|\d|part\b|[ivx]+\.)*((detailed )?implementation plan|work breakdown|implementation steps)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Design:
    path: str  # in the workspace
    entry: Entry
    saved: DecodedText

    @classmethod
    def of(cls, run: Run, path: str, entry: Entry | None = None) -> "Design":
        """The run's document, as it was frozen or in a later version."""
        entry = entry or run.files[path]
        return cls(path, entry, decode(run.journal.get(entry.hash)) or DecodedText())

    @property
    def text(self) -> str:
        return self.saved.text

    @cached_property
    def split_line(self) -> int | None:
        """The document's title is no such heading, even if it reads like one."""
        found = markdown.headings(self.text)
        return next(
            (each.line for each in found if _IMPLEMENTATION.match(each.title) and self._has_text_before(each.line)),
            None,
        )

    def _has_text_before(self, line: int) -> bool:
        return any(map(str.strip, self.text.split("\n")[: line - 1]))

    def part(self, name: str) -> str:
        """`feature`, `detailed` or `all`."""
        lines = self.text.split("\n")
        at = self.split_line - 1 if self.split_line else len(lines)
        return "\n".join({"feature": lines[:at], "detailed": lines[at:]}.get(name, lines))


def command_for(arguments: DocumentArguments, words: str) -> str:
    """A command on this run's document, with the flags that gave it its meaning."""
    return " ".join(
        filter(None, [words, shlex.quote(arguments.as_typed), arguments.flags if words != "tour run" else ""])
    )


def write_report(file: Path, template: str, **values: object) -> str:
    replace_file(file, templates("tour.design").get_template(template).render(values).encode())
    return str(file)
