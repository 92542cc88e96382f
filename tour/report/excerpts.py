"""The pieces of a run's files that report.html shows: quotes in their context, and diffs. Each is of bounded size."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tour.engine.lots import AttemptRecord
from tour.engine.state import State
from tour.files.patch import text_diff
from tour.files.workspace import Library
from tour.report.summary import Json
from tour.schema.attempt import Changes, Entry
from tour.schema.text import head_and_tail

CONTEXT_CHARACTERS = 160  # on each side of a quote
CONTEXT_LINES = 2  # on each side of a quote, its own line included
MOST_DIFFS = 20  # for one attempt
MOST_DIFF_CHARACTERS = 6_000
MOST_COMPARED_CHARACTERS = 200_000


class QuoteInContext(NamedTuple):
    before: str
    quote: str
    after: str


class FileDiff(NamedTuple):
    path: str
    lines: list[str]


@dataclass
class Excerpts:
    """The template asks for each excerpt as it writes it, so only one is in memory at a time."""

    state: State
    library: Library

    def in_context(self, evidence: Json) -> QuoteInContext:
        text = ""
        if evidence["line"]:
            text = self.library.document(evidence["file"], evidence["hash"]).text
        match = _find(evidence["quote"], text, evidence["line"])
        if not match:
            return QuoteInContext("", evidence["quote"], "")
        return QuoteInContext(_text_before(text, match.start()), match[0], _text_after(text, match.end()))

    def diffs(self, lot_id: str, index: int) -> Iterator[FileDiff]:
        """What an attempt changed from the one before it; for the first, from the files as they were."""
        lot = self.state.lot(lot_id)
        if lot is None or lot is self.state.done:
            return
        original = self.library.snapshot(self.state.started.snapshot)
        after = _changes_of(lot.attempts[index])
        if index == 0:
            before: Changes = {}
            paths = [path for path in after if path in original]
        else:
            before = _changes_of(lot.attempts[index - 1])
            paths = list(before | after)
        for path in paths[:MOST_DIFFS]:
            old = self._text_of(path, before.get(path, original.get(path)))
            new = self._text_of(path, after.get(path, original.get(path)))
            diff = text_diff(old, new, context=2)
            if diff:
                yield FileDiff(path, head_and_tail(diff, MOST_DIFF_CHARACTERS).split("\n"))

    def _text_of(self, path: str, entry: Entry | None) -> str:
        if entry is None:
            return ""
        return self.library.document(path, entry.hash).text[:MOST_COMPARED_CHARACTERS]


def _changes_of(attempt: AttemptRecord) -> Changes:
    return attempt.outcome.work.changes if attempt.outcome else {}


def _find(quote: str, text: str, line: int) -> re.Match[str] | None:
    """The quote, with any white space between its words, on that line or after it."""
    from_that_line = text.split("\n", line - 1)[-1]
    start = len(text) - len(from_that_line)
    words = map(re.escape, quote.split())
    return re.compile(r"\s+".join(words)).search(text, start)


def _text_before(text: str, end: int) -> str:
    start = max(end - CONTEXT_CHARACTERS, 0)
    lines = text[start:end].split("\n")
    context = "\n".join(lines[-CONTEXT_LINES:])
    ellipsis = "…" if len(context) == CONTEXT_CHARACTERS else ""
    return ellipsis + context.lstrip("\n")


def _text_after(text: str, start: int) -> str:
    lines = text[start : start + CONTEXT_CHARACTERS].split("\n")
    context = "\n".join(lines[:CONTEXT_LINES])
    ellipsis = "…" if len(context) == CONTEXT_CHARACTERS else ""
    return context.rstrip() + ellipsis
