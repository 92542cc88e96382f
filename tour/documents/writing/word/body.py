"""Writes the blocks of a reply in order: headings, paragraphs, lists, quotations, code and tables."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from markdown_it.token import Token

from tour.documents.word.elements import Element
from tour.documents.word.lists import BULLET, LEVELS
from tour.documents.word.markup import unescaped, without_marks
from tour.documents.writing.word.dialect import CLAUSE_LABEL
from tour.documents.writing.word.nodes import add, add_paragraph, add_text
from tour.documents.writing.word.numbering import INDENT, WordNumbering, can_count
from tour.documents.writing.word.package import WordPackage
from tour.documents.writing.word.tables import write_table
from tour.documents.writing.word.text import TextWriter

_HEADING_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2})*\.|\d{1,2}(?:\.\d{1,2})+)[ ]+")
_DOTTED = re.compile(r"\d(?=\.\d)")
_NO_LIST = 0


class _OpenClause(NamedTuple):
    indent: int  # in the reply
    depth: int  # in Word's list


@dataclass
class BodyWriter:
    tokens: list[Token]
    lines: list[str]
    package: WordPackage
    writer: TextWriter
    numbering: WordNumbering
    places_of_notes: dict[int, Element] = field(default_factory=dict)  # a paragraph for each, in case it is unused
    places_of_definitions: dict[int, Element] = field(default_factory=dict)  # the same, for those of links
    _clauses: list[_OpenClause] = field(default_factory=list)
    _lists: list[tuple[str, int]] = field(default_factory=list)  # the last item's number in each: as typed, as shown
    _label: str = ""  # of an item whose first paragraph is still to come
    _quotations: int = 0

    def write(self) -> None:
        for position, token in enumerate(self.tokens):
            self.writer.notes.position = position
            self.writer.references.position = position
            if self._label and token.type != "paragraph_open":
                self._add_item(self._label, "", self._indent_of(token))
            self._write_token(position, token)

    def _write_token(self, position: int, token: Token) -> None:
        match token.type:
            case "heading_open":
                self._add_heading(token, self.tokens[position + 1].content, position)
            case "paragraph_open":
                self._add_text(self.tokens[position + 1].content, self._indent_of(token))
            case "bullet_list_open" | "ordered_list_open":
                self._lists.append(("", 0))
            case "bullet_list_close" | "ordered_list_close":
                self._lists.pop()
            case "list_item_open":
                self._label = self._label_of(token)
            case "blockquote_open" | "blockquote_close":
                self._quotations += token.nesting
            case "fence":
                self._add_code(token.content)
            case "hr":
                add(add(self._new_paragraph()[0], "pBdr"), "bottom", val="single", sz=4, space=1, color="auto")
            case "table_open":
                self._add_table(position)
            case "note":
                self.places_of_notes[position] = self._new_paragraph()
            case "definition":
                self.places_of_definitions[position] = self._new_paragraph()

    def _new_paragraph(self, style: str = "") -> Element:
        return add_paragraph(self.package.body, style or self.writer.styles.body)

    def _indent_of(self, token: Token) -> int:
        line = self.lines[token.map[0]].expandtabs(4) if token.map else ""
        return len(line) - len(line.lstrip(" >"))

    def _label_of(self, item: Token) -> str:
        """Each keeps the number that was typed, but where that repeats, Markdown means the next."""
        if not item.info:
            return BULLET
        last_typed, last_shown = self._lists[-1]
        number = last_shown + 1 if item.info == last_typed else int(item.info)
        self._lists[-1] = (item.info, number)
        return f"{number}{item.markup}"

    def _add_text(self, text: str, indent: int) -> None:
        if self._label:
            self._add_item(self._label, text, indent)
            return
        label, rest = _split_label(text)
        if label:
            self._add_item(label, rest, indent)
            return
        self._close_clauses(indent)
        paragraph = self._new_paragraph(self.writer.styles["quote"] if self._quotations else "")
        if self._clauses:
            add(paragraph[0], "ind", left=INDENT * len(self._clauses))
        self.writer.write(text, paragraph)

    def _close_clauses(self, indent: int) -> None:
        while self._clauses and self._clauses[-1].indent >= indent:
            self._clauses.pop()

    def _add_item(self, label: str, text: str, indent: int) -> None:
        """Its depth goes by its indent, since Markdown does not know that "(a)" starts an item."""
        is_short_item = bool(self._label) and (label == BULLET or self._is_in_tight_list())
        self._label = ""
        self._close_clauses(indent)
        depth = self._clauses[-1].depth + 1 if self._clauses else 0
        depth = min(max(depth, len(_DOTTED.findall(label))), LEVELS - 1)
        paragraph = self._new_paragraph(self.writer.styles.list_item if is_short_item else "")
        self._add_label(paragraph, label, depth, nesting=min(len(self._clauses), depth))
        self._clauses.append(_OpenClause(indent, depth))
        self.writer.write(text, paragraph)

    def _is_in_tight_list(self) -> bool:
        return self.tokens[self.writer.notes.position].hidden

    def _add_label(self, paragraph: Element, label: str, depth: int, nesting: int) -> None:
        list_id = self.numbering.list_for(label, depth, nesting)
        if list_id is None:
            add_text(add(paragraph, "r"), f"{label} ")
        _put_in_list(paragraph, list_id or _NO_LIST, depth)

    def _add_heading(self, token: Token, text: str, position: int) -> None:
        """Where the style numbers its headings and the reply does too, the reply's numbers are the ones shown."""
        self._clauses.clear()
        level = int(token.tag.removeprefix("h"))
        style = self.writer.styles["title" if token.markup == "=" else f"heading {level}"]
        paragraph = self._new_paragraph(style)
        is_numbered = self.writer.styles.is_numbered(style)
        label, rest = _split_heading_label(text)
        if label and (is_numbered or "\t" in text):
            self._add_label(paragraph, label, level - 1, nesting=0)
            text = rest
        elif is_numbered and self._has_numbered_headings:
            _put_in_list(paragraph, _NO_LIST, 0)
        add(paragraph, "bookmarkStart", id=position, name=_bookmark_name(position))
        self.writer.write(text, paragraph)
        add(paragraph, "bookmarkEnd", id=position)

    @cached_property
    def _has_numbered_headings(self) -> bool:
        titles = [title.content for opening, title in pairwise(self.tokens) if opening.type == "heading_open"]
        return any(_split_heading_label(title)[0] for title in titles)

    def _add_code(self, code: str) -> None:
        run = add(self._new_paragraph(self.writer.styles["source code"]), "r")
        for index, line in enumerate(code.removesuffix("\n").split("\n")):
            if index:
                add(run, "br")
            add_text(run, line)

    def _add_table(self, start: int) -> None:
        end = start
        while self.tokens[end].type != "table_close":
            end += 1
        self._clauses.clear()
        write_table(self.tokens[start:end], self.lines, self.package.body, self.writer, self.package.text_width)
        # Word joins two tables that touch, and no style gives a table space below it.
        add(self._new_paragraph()[0], "spacing", before=0, after=0, line=160, lineRule="exact")


def bookmarks_of(tokens: list[Token]) -> dict[str, str]:
    """The bookmark of each heading, by the address that a link to it has in Markdown."""
    bookmarks: dict[str, str] = {}
    for position, (opening, title) in enumerate(pairwise(tokens)):
        if opening.type == "heading_open":
            words = re.sub(r"[^\w\s-]", "", without_marks(title.content).lower())
            bookmarks.setdefault("#top", _bookmark_name(position))
            bookmarks.setdefault("#" + re.sub(r"\s", "-", words), _bookmark_name(position))
    return bookmarks


def _bookmark_name(position: int) -> str:
    return f"_Ref{position}"  # Word hides a name that starts like this


def _put_in_list(paragraph: Element, list_id: int, depth: int) -> None:
    membership = add(paragraph[0], "numPr")
    add(membership, "ilvl", val=depth)
    add(membership, "numId", val=list_id)


def _split_label(text: str) -> tuple[str, str]:
    """The label of a clause, if the text starts with one, and the rest."""
    found = CLAUSE_LABEL.match(text)
    label = unescaped(found["before_tab"] or found["before_space"]) if found else ""
    if found is None or not can_count(label):
        return "", text
    return label, text[found.end() :]


def _split_heading_label(text: str) -> tuple[str, str]:
    number = _HEADING_NUMBER.match(text)
    if number:
        return number[1], text[number.end() :]
    return _split_label(text)
