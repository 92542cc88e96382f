"""Collects the text of a paragraph as runs, with a mark for each thing in it that is not text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tour.documents.word.drawings import Drawings
from tour.documents.word.elements import (
    UNSEEN_TAGS,
    Element,
    R,
    W,
    descendant,
    is_on,
    outermost,
    setting,
    tag_of,
    whole_number,
)
from tour.documents.word.equations import linear
from tour.documents.word.markup import PAGE_FIELDS, equation_mark, escaped
from tour.documents.word.notes import WordNotes
from tour.documents.word.spans import PAGE_BREAK, TextRun
from tour.documents.word.styles import NamedStyle, StyleSheet, TextLook
from tour.documents.word.symbols import symbol, with_symbols

_CHARACTERS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
_LINK_FIELD = re.compile(r'\s*HYPERLINK\s+(?:"([^"]+)"|([^\s"\\]+))(?:.*\\l\s+"([^"]+)")?', re.IGNORECASE)
_LINE_ENDS = re.compile("[\n\r\x85\u2028\u2029]")


@dataclass
class _OpenField:
    """A field is an instruction and then its last result. Either may run over several paragraphs."""

    instruction: str = ""
    is_in_result: bool = False

    @property
    def page_mark(self) -> str:
        name = self.instruction.strip().partition(" ")[0]
        return PAGE_FIELDS.get(name.upper(), "")

    @property
    def address(self) -> str:
        link = _LINK_FIELD.match(self.instruction)
        if link is None:
            return ""
        return _with_anchor(link[1] or link[2], link[3])


@dataclass
class WordRunReader:
    """For one part of the file, whose paragraphs it must be given in order."""

    styles: StyleSheet
    notes: WordNotes
    drawings: Drawings
    was_laid_out: bool  # then Word has recorded where it broke the pages, the forced breaks included
    text_boxes: list[Element] = field(default_factory=list)  # those that have been met, for the caller to take
    _fields: list[_OpenField] = field(default_factory=list)

    def runs_of(self, parent: Element, style: NamedStyle, link: str = "") -> Iterator[TextRun]:
        for child in parent:
            match tag_of(child):
                case "r":
                    yield from self._run(child, style, link)
                case "hyperlink":
                    yield from self.runs_of(child, style, self._address_of(child))
                case "fldSimple":
                    yield from self._simple_field(child, style, link)
                case "oMath":
                    yield TextRun(equation_mark(linear(child)), is_mark=True)
                case tag if tag not in UNSEEN_TAGS and not tag.endswith("Pr"):
                    yield from self.runs_of(child, style, link)

    def _address_of(self, link: Element) -> str:
        """A link within the file has none."""
        relation = self.drawings.archive.relations(self.drawings.part).get(link.get(R + "id"))
        if relation is None:
            return ""
        return _with_anchor(relation.target, link.get(W + "anchor"))

    def _simple_field(self, element: Element, style: NamedStyle, link: str) -> Iterator[TextRun]:
        simple = _OpenField(element.get(W + "instr", ""))
        if simple.page_mark:
            yield TextRun(simple.page_mark, is_mark=True)
        else:
            yield from self.runs_of(element, style, simple.address or link)

    def _run(self, run: Element, style: NamedStyle, link: str) -> Iterator[TextRun]:
        for open_field in self._fields:
            link = open_field.address or link
        yield from self._content(run, self.styles.look_of(run, style, link), style)

    def _content(self, run: Element, look: TextLook, style: NamedStyle) -> Iterator[TextRun]:
        """A break has no look, so that no mark runs over the end of a line."""
        for child in run:
            tag = tag_of(child)
            match tag:
                case "t":
                    if child.text and self._shows_text():
                        yield TextRun(_typed(child.text, run), look)
                case "rPr":
                    pass
                case "lastRenderedPageBreak":
                    yield TextRun(PAGE_BREAK)
                case "br" if child.get(W + "type") == "page":
                    yield TextRun(" " if self.was_laid_out else PAGE_BREAK)
                case "br" | "cr":
                    yield TextRun("\n")
                case "sym":
                    yield TextRun(symbol(child.get(W + "font", ""), int(child.get(W + "char", "20"), 16)), look)
                case "footnoteReference" | "endnoteReference" | "commentReference":
                    mark = self.notes.refer_to(tag.removesuffix("Reference"), child.get(W + "id"))
                    yield from _marks(mark, look._replace(link=""))
                case "drawing" | "pict" | "object":
                    self.text_boxes += outermost(child, "txbxContent")
                    yield from _marks(self.drawings.marks_of(child), look)
                case "fldChar" | "instrText":
                    yield from self._step_of_field(child, look)
                case "ruby":
                    yield from self._ruby(child, look, style)
                case _ if tag in _CHARACTERS:
                    yield TextRun(_CHARACTERS[tag], look)
                case "AlternateContent" | "Choice":
                    yield from self._content(child, look, style)

    def _shows_text(self) -> bool:
        return all(open_field.is_in_result and not open_field.page_mark for open_field in self._fields)

    def _step_of_field(self, element: Element, look: TextLook) -> Iterator[TextRun]:
        step = element.get(W + "fldCharType")
        if step == "begin":
            self._fields.append(_OpenField())
            yield from _marks(_form_value(descendant(element, "ffData")), look)
        elif not self._fields:
            return
        elif step == "separate":
            self._fields[-1].is_in_result = True
        elif step == "end":
            yield from _marks(self._fields.pop().page_mark, look)
        else:
            self._fields[-1].instruction += element.text or ""

    def end_paragraph(self) -> None:
        """A field that was never closed must not hide the rest of the document."""
        for open_field in self._fields:
            open_field.is_in_result = True
            if open_field.page_mark:
                open_field.instruction = ""

    def _ruby(self, ruby: Element, look: TextLook, style: NamedStyle) -> Iterator[TextRun]:
        """A reading that is printed above its word goes after it."""
        for base in outermost(ruby, "rubyBase"):
            yield from self.runs_of(base, style, look.link)
        for reading in outermost(ruby, "rt"):
            yield TextRun("(" + "".join(run.text for run in self.runs_of(reading, style)) + ")", look)


def _typed(text: str, run: Element) -> str:
    if not text.isascii():
        fonts = descendant(run, "rPr/rFonts")
        text = with_symbols(text, "" if fonts is None else fonts.get(W + "ascii", ""))
    return _LINE_ENDS.sub(" ", text)


def _marks(markdown: str, look: TextLook) -> Iterator[TextRun]:
    if markdown:
        yield TextRun(markdown, look._replace(script="", is_code=False), is_mark=True)


def _with_anchor(address: str, anchor: str | None) -> str:
    return f"{address}#{anchor}" if anchor else address


def _form_value(form_field: Element | None) -> str:
    """A tick box or a drop-down list of the old kind keeps its state in its settings, and has no text."""
    box = descendant(form_field, "checkBox")
    if box is not None:
        return "☒" if is_on(setting(box, "checked") or setting(box, "default")) else "☐"
    choices = descendant(form_field, "ddList")
    if choices is None:
        return ""
    entries = [entry.get(W + "val", "") for entry in choices.iterchildren(W + "listEntry")]
    chosen = whole_number(setting(choices, "result") or setting(choices, "default"), 0)
    return escaped("".join(entries[chosen : chosen + 1]))
