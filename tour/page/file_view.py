"""A file that a run made, as a person best reads it: rendered if it is a document, and as a diff if it is an edit."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tour.files.patch import text_diff
from tour.files.workspace import Library
from tour.report.document_html import html_of
from tour.schema.attempt import Changes, Entry

MOST_FILES = 100
MOST_CHARACTERS = 400_000  # of one file, or of its diff
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_ALIGNMENT = re.compile(r'(<t[hd]) style="text-align:(\w+)"')


class DiffLine(NamedTuple):
    kind: str  # "hunk", "added", "removed" or "same"
    old_number: int | None
    new_number: int | None
    text: str


@dataclass
class FileView:
    path: str
    before: Entry | None
    after: Entry | None
    library: Library
    is_reply: bool = False

    @property
    def is_edit(self) -> bool:
        return self.before is not None and not self.is_reply

    @property
    def text(self) -> str:
        return self._text_of(self.after)[:MOST_CHARACTERS]

    @property
    def is_cut(self) -> bool:
        whole = self._diff if self.is_edit else self._text_of(self.after)
        return len(whole) > MOST_CHARACTERS

    @property
    def is_editable(self) -> bool:
        """Only UTF-8, since a browser could not give back the bytes of any other text."""
        if self.after is None or self.after.size > MOST_CHARACTERS:
            return False
        try:
            return "\0" not in self.library.record.get(self.after.hash).decode()
        except UnicodeDecodeError:
            return False

    @property
    def html(self) -> str | None:
        """None unless it is a document. The page allows no inline style, so alignment becomes a class."""
        html = html_of(self.path, self.text)
        if html is None:
            return None
        return _ALIGNMENT.sub(r'\1 class="to-\2"', html)

    @property
    def diff_lines(self) -> list[DiffLine]:
        lines = []
        old_number = new_number = 0
        for line in filter(None, self._diff[:MOST_CHARACTERS].split("\n")):
            line = line.removesuffix("\r")
            hunk = _HUNK.match(line)
            if hunk:
                old_number, new_number = map(int, hunk.groups())
                lines.append(DiffLine("hunk", None, None, line))
            elif line.startswith("+"):
                lines.append(DiffLine("added", None, new_number, line[1:]))
                new_number += 1
            elif line.startswith("-"):
                lines.append(DiffLine("removed", old_number, None, line[1:]))
                old_number += 1
            else:
                lines.append(DiffLine("same", old_number, new_number, line[1:]))
                old_number += 1
                new_number += 1
        return lines

    @cached_property
    def _diff(self) -> str:
        return text_diff(self._text_of(self.before), self._text_of(self.after))

    def _text_of(self, entry: Entry | None) -> str:
        return self.library.document(self.path, entry.hash).text if entry else ""


def file_views(before: Changes, after: Changes, library: Library, reply: str | None = None) -> list[FileView]:
    views = []
    for path, entry in after.items():
        if entry != before.get(path) or path == reply:
            views.append(FileView(path, before.get(path), entry, library, is_reply=path == reply))
    return views
