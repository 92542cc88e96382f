"""The pieces of a run's files that report.html shows: quotes in their context, and diffs. Each is of bounded size."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tour.checks.quotes import QuoteMatch, find_quote
from tour.engine.lots import AttemptRecord
from tour.engine.state import State
from tour.files.patch import text_diff
from tour.files.workspace import Library
from tour.report.summary import Json
from tour.schema.attempt import Changes, Entry
from tour.schema.text import head_and_tail

MOST_DIFFS = 20  # for one attempt
MOST_DIFF_CHARACTERS = 6_000
MOST_COMPARED_CHARACTERS = 200_000

# Where context is cut, a word may have been cut too.
_FIRST_WORD = re.compile(r"\A\S{0,20}\s+")
_LAST_WORD = re.compile(r"\s+\S{0,20}\Z")


class Reach(NamedTuple):
    """How much is shown on each side of a quote."""

    characters: int
    lines: int  # the quote's own included


AROUND_EVIDENCE = Reach(characters=160, lines=2)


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
        quote = evidence["quote"]
        if not evidence["line"]:
            return QuoteInContext("", quote, "")
        document = self.library.document(evidence["file"], evidence["hash"])
        return in_context(quote, document.text, find_quote(quote, document), AROUND_EVIDENCE)

    def diffs(self, lot_id: str, index: int) -> Iterator[FileDiff]:
        """What an attempt changed from the one before it; for the first, from the files as they were."""
        lot = self.state.lot(lot_id)
        if lot is None or lot is self.state.done:
            return
        if lot.lot.columns:  # its file is only how its cells are stored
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


def in_context(quote: str, text: str, match: QuoteMatch | None, reach: Reach) -> QuoteInContext:
    """What is marked is the source's own wording, which may differ from the quote in its typography."""
    if match is None:
        return QuoteInContext("", quote, "")
    before = _text_before(text, match.start, reach)
    after = _text_after(text, match.end, reach)
    return QuoteInContext(before, text[match.start : match.end], after)


def _text_before(text: str, end: int, reach: Reach) -> str:
    start = max(end - reach.characters, 0)
    lines = text[start:end].split("\n")
    context = "\n".join(lines[-reach.lines :])
    if len(context) == reach.characters:
        return "…" + _FIRST_WORD.sub("", context)
    return context.lstrip("\n")


def _text_after(text: str, start: int, reach: Reach) -> str:
    lines = text[start : start + reach.characters].split("\n")
    context = "\n".join(lines[: reach.lines])
    if len(context) == reach.characters:
        return _LAST_WORD.sub("", context) + "…"
    return context.rstrip()
