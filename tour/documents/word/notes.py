"""Footnotes, endnotes and comments. Each gets a label such as `[^2]` where it is first referred to."""

from collections import Counter
from typing import NamedTuple

from tour.documents.word.archive import WordArchive
from tour.documents.word.elements import Element, W, setting, whole_number
from tour.documents.word.markup import COMMENT_LABEL
from tour.documents.word.numerals import numeral

KINDS = ("footnote", "endnote", "comment")


class WordNote(NamedTuple):
    label: str
    part: str
    element: Element


class WordNotes:
    def __init__(self, archive: WordArchive, last_section: Element | None) -> None:
        self._parts = {kind: archive.related(archive.main, f"{kind}s") for kind in KINDS}
        self._unlabelled: dict[tuple[str, str], Element] = {}
        self._labels: dict[tuple[str, str], str] = {}
        self._waiting: list[WordNote] = []
        self._counts: Counter[str] = Counter()
        for kind, part in self._parts.items():
            self._counts[kind] = whole_number(setting(last_section, f"{kind}Pr/numStart"), 1) - 1
            notes = archive.xml(part)
            for note in [] if notes is None else notes.iterchildren(W + kind):
                if note.get(W + "type", "normal") == "normal":  # the others are the rules above the notes
                    self._unlabelled[kind, note.get(W + "id")] = note

    def refer_to(self, kind: str, id: str) -> str:
        """The mark for the text. It is empty if the file lacks the note."""
        key = (kind, id)
        if key in self._unlabelled:
            self._counts[kind] += 1
            self._labels[key] = f"[^{_label(kind, self._counts[kind])}]"
            self._waiting.append(WordNote(self._labels[key], self._parts[kind], self._unlabelled.pop(key)))
        return self._labels.get(key, "")

    def refer_to_other_comments(self) -> None:
        """A reply may have no mark of its own. A note that has none was deleted with its sentence."""
        for kind, id in list(self._unlabelled):
            if kind == "comment":
                self.refer_to(kind, id)

    def take_next(self) -> WordNote | None:
        """The first note that has been referred to, and not yet shown."""
        return self._waiting.pop(0) if self._waiting else None


def _label(kind: str, number: int) -> str:
    if kind == "comment":
        return f"{COMMENT_LABEL}{number}"
    return numeral(number, "lowerRoman" if kind == "endnote" else "decimal")
