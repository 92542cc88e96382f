"""Pairs each reference to a note with its text, and makes the parts that hold footnotes, endnotes and comments."""

import re
from bisect import bisect_left
from collections import Counter
from typing import NamedTuple

from docx.opc.part import XmlPart
from markdown_it.token import Token

from tour.documents.word.elements import Element
from tour.documents.word.markup import COMMENT_LABEL, unescaped
from tour.documents.writing.word.nodes import add, add_paragraph, add_text
from tour.documents.writing.word.package import WordPackage
from tour.documents.writing.word.styles import StyleIds

_ENDNOTE_LABEL = re.compile("[ivxl]+")
_COMMENT_SOURCE = re.compile(r'\(comment(?: by (?P<author>.*?))?(?: on ".*?")?\) ')


class NoteToFill(NamedTuple):
    text: str
    paragraph: Element
    part: XmlPart
    position: int  # the index of its token


class NoteWriter:
    """The parts of a joined file may each have a `[^1]`, so a reference means the next text with its label."""

    def __init__(self, tokens: list[Token], package: WordPackage, styles: StyleIds) -> None:
        self.position = 0  # the index of the token that is being written
        self.to_fill: list[NoteToFill] = []
        self._tokens = tokens
        self._package = package
        self._styles = styles
        self._counts: Counter[str] = Counter()
        self._used: set[int] = set()
        self._positions: dict[str, list[int]] = {}
        for position, token in enumerate(tokens):
            if token.type == "note":
                self._positions.setdefault(token.info.casefold(), []).append(position)

    def refer(self, label: str, paragraph: Element) -> bool:
        """False if no note has this label."""
        positions = self._positions.get(label.casefold())
        if not positions:
            return False
        position = positions[min(bisect_left(positions, self.position), len(positions) - 1)]
        self._used.add(position)
        kind = _kind_of(label)
        self._counts[kind] += 1
        self._add_mark(paragraph, kind, "Reference", id=self._counts[kind])
        self._add_note(kind, position)
        return True

    def is_used(self, position: int) -> bool:
        return position in self._used

    def _add_note(self, kind: str, position: int) -> None:
        text = self._tokens[position].content
        part = self._package.part_of_kind(f"{kind}s")
        attributes: dict[str, object] = {"id": self._counts[kind]}
        if kind == "comment":
            source = _COMMENT_SOURCE.match(text)
            attributes["author"] = unescaped(source["author"] or "") if source else ""
            text = text[source.end() :] if source else text
        elif len(part.element) == 0:
            for id, rule in enumerate(("separator", "continuationSeparator"), start=-1):
                add(add(add(add(part.element, kind, type=rule, id=id), "p"), "r"), rule)
        paragraph = add_paragraph(add(part.element, kind, **attributes), self._styles[f"{_style_name(kind)} text"])
        if kind != "comment":
            self._add_mark(paragraph, kind, "Ref")
            add_text(add(paragraph, "r"), " ")
        self.to_fill.append(NoteToFill(text, paragraph, part, position))

    def _add_mark(self, paragraph: Element, kind: str, ending: str, **attributes: object) -> None:
        run = add(paragraph, "r")
        add(add(run, "rPr"), "rStyle", val=self._styles[f"{_style_name(kind)} reference"])
        add(run, kind + ending, **attributes)


def _kind_of(label: str) -> str:
    if label.startswith(COMMENT_LABEL):
        return "comment"
    return "endnote" if _ENDNOTE_LABEL.fullmatch(label) else "footnote"


def _style_name(kind: str) -> str:
    return "annotation" if kind == "comment" else kind
