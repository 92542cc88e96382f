"""report.html: one file, with no script and nothing remote."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tour.engine.state import State
from tour.files.patch import text_diff
from tour.files.workspace import Library
from tour.journal.record import Record
from tour.report import pictures
from tour.report.summary import Json
from tour.schema.attempt import Changes
from tour.schema.markup import templates
from tour.schema.text import head_and_tail

MOST_LOTS = 2_000  # beyond them, lots that passed at once are left to report.md
AROUND = 160  # characters of context on each side of a quote
MOST_DIFF = 6_000
MOST_COMPARED = 200_000
MOST_FILES = 20


def page(shown: Json, state: State, record: Record) -> Iterator[str]:
    lots = shown["report"]["lots"]
    troubled = [lot for lot in lots if lot["status"] != "verified" or len(lot["attempts"]) > 1]
    detailed = lots if len(lots) <= MOST_LOTS else troubled[:MOST_LOTS]
    timeline, span = pictures.timeline(lots)
    return (
        templates("tour.report", html=True)
        .get_template("report.html")
        .generate(
            shown,
            detailed=sorted(detailed, key=lambda lot: ["failed", "unverified", lot["status"]].index(lot["status"])),
            graph=pictures.graph(lots) if lots else None,
            timeline=timeline,
            span=span,
            files=_Files(state, Library(record)),
        )
    )


@dataclass
class _Files:
    state: State
    library: Library

    def context(self, evidence: Json) -> tuple[str, str, str]:
        """The text before the quote, the quote, and the text after it."""
        text = self.library.document(evidence["file"], evidence["hash"]).text if evidence["line"] else ""
        start = len(text) - len(text.split("\n", evidence["line"] - 1)[-1])
        match = re.compile(r"\s+".join(map(re.escape, evidence["quote"].split()))).search(text, start)
        if not match:
            return "", evidence["quote"], ""
        before, after = text[max(match.start() - AROUND, 0) : match.start()], text[match.end() : match.end() + AROUND]
        before, after = "\n".join(before.split("\n")[-2:]), "\n".join(after.split("\n")[:2])
        more_before, more_after = len(before) == AROUND, len(after) == AROUND
        return (
            ("…" if more_before else "") + before.lstrip("\n"),
            match[0],
            after.rstrip() + ("…" if more_after else ""),
        )

    def diffs(self, id: str, index: int) -> Iterator[tuple[str, list[str]]]:
        """What an attempt changed from the one before it; for the first, from the files as they were."""
        lot = self.state.lot(id)
        versions = [tried.outcome.work.changes if tried.outcome else {} for tried in lot.attempts] if lot else []
        original = self.library.snapshot(self.state.started.snapshot)
        before: Changes = versions[index - 1] if index else {}
        changed = [path for path in before | versions[index] if index or path in original]
        for path in changed[:MOST_FILES] if lot is not self.state.done else []:
            entries = (changes.get(path, original.get(path)) for changes in (before, versions[index]))
            old, new = (
                self.library.document(path, entry.hash).text[:MOST_COMPARED] if entry else "" for entry in entries
            )
            if diff := text_diff(old, new, context=2):
                yield path, head_and_tail(diff, MOST_DIFF).split("\n")
