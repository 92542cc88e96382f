"""Writes the text of a paragraph as runs, with its emphasis, links, notes, pictures and equations."""

import re
from collections import Counter
from dataclasses import dataclass, field
from urllib.parse import unquote

import regex
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.part import XmlPart
from docx.oxml.parser import OxmlElement
from markdown_it.token import Token

from tour.documents.passages.emphasis import UNSPACED
from tour.documents.word.elements import Element, R, W
from tour.documents.word.markup import PICTURE_SCHEME, unescaped
from tour.documents.writing.word.dialect import parse_inline
from tour.documents.writing.word.nodes import add, add_text, new, storable
from tour.documents.writing.word.notes import NoteWriter
from tour.documents.writing.word.pictures import WordPictures
from tour.documents.writing.word.references import LinkReferences
from tour.documents.writing.word.styles import StyleIds

_SHORTEST_WRAPPED_LINE = 60  # a line that ends sooner was ended on purpose, as in an address
_FEATURES = {"strong": "b", "em": "i", "del": "s", **{tag: tag for tag in ("b", "i", "s", "u", "sup", "sub", "hidden")}}
_TAG = re.compile(r"<(/?)(\w+) ?/?>")
# Markdown sees no emphasis between a letter and punctuation, which is where scripts without spaces have it.
_BOLD_LEFT_OVER = re.compile(r"\*\*(?=[^\s*])([^*]*[^\s*])\*\*")
_UNSPACED_END = regex.compile(rf"{UNSPACED}\Z")
_RIGHT_TO_LEFT = regex.compile(r"\P{L}*+[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")


@dataclass
class TextWriter:
    styles: StyleIds
    notes: NoteWriter
    references: LinkReferences
    pictures: WordPictures
    main: XmlPart
    bookmarks: dict[str, str]  # of the headings, by their anchors in Markdown

    def write(self, markdown: str, paragraph: Element, story: XmlPart | None = None, alignment: str = "") -> None:
        """It adds the last of the paragraph's settings, so any others must be there already."""
        if _RIGHT_TO_LEFT.match(markdown):
            settings = paragraph[0]
            later = settings.find(W + "ind")
            settings.insert(len(settings) if later is None else settings.index(later), new("bidi"))
        if alignment:
            add(paragraph[0], "jc", val=alignment)
        runs = _RunWriter(self, story or self.main, paragraph, parent=paragraph)
        for token in parse_inline(markdown, self.references):
            runs.add_token(token)


@dataclass
class _RunWriter:
    writer: TextWriter
    story: XmlPart
    paragraph: Element
    parent: Element  # the paragraph, or a link in it
    features: Counter[str] = field(default_factory=Counter)
    line: str = ""

    def add_token(self, token: Token) -> None:
        match token.type:
            case "text":
                self._add_plain(token.content)
            case "code_inline":
                self._add(token.content, style="verbatim char")
            case "softbreak" if len(self.line) >= _SHORTEST_WRAPPED_LINE:
                self._add("" if _UNSPACED_END.search(self.line) else " ")
                self.line = ""
            case "softbreak" | "hardbreak":
                self._break_line()
            case "link_open":
                self._open_link(str(token.attrs["href"]))
            case "link_close":
                self.parent = self.paragraph
            case "image":
                self._add_picture(token)
            case "html_inline":
                self._add_tag(token.content)
            case "note_reference":
                self._refer_to_note(token.info)
            case "field":
                add_text(add(add(self.parent, "fldSimple", instr=token.info), "r"), "1")
            case "equation":
                self.paragraph.append(_equation(unescaped(token.content)))
            case _ if token.tag in _FEATURES:
                self.features[_FEATURES[token.tag]] += token.nesting
            case _:
                self._add(token.content)

    def _add_plain(self, text: str) -> None:
        for index, part in enumerate(_BOLD_LEFT_OVER.split(text)):
            boldness = index % 2
            self.features["b"] += boldness
            self._add(part)
            self.features["b"] -= boldness

    def _add(self, text: str, style: str = "") -> None:
        if text:
            self.line += text
            add_text(self._new_run(style, is_right_to_left=bool(_RIGHT_TO_LEFT.match(text))), text)

    def _new_run(self, style: str = "", is_right_to_left: bool = False) -> Element:
        run = add(self.parent, "r")
        look = add(run, "rPr")
        if not style and self.parent is not self.paragraph:
            style = "hyperlink"
        if style:
            add(look, "rStyle", val=self.writer.styles[style])
        features = +self.features
        for feature, tags in (("b", ("b", "bCs")), ("i", ("i", "iCs")), ("s", ("strike",)), ("hidden", ("vanish",))):
            for tag in tags if feature in features else ():
                add(look, tag)
        if "u" in features:
            add(look, "u", val="single")
        if "sup" in features or "sub" in features:
            add(look, "vertAlign", val="superscript" if "sup" in features else "subscript")
        if is_right_to_left:
            add(look, "rtl")
        if len(look) == 0:
            run.remove(look)
        return run

    def _break_line(self) -> None:
        add(add(self.parent, "r"), "br")
        self.line = ""

    def _open_link(self, address: str) -> None:
        """A link to a heading that is not there keeps its address, so that the `links` check finds it dead."""
        bookmark = self.writer.bookmarks.get(unquote(address))
        if bookmark:
            self.parent = add(self.paragraph, "hyperlink", anchor=bookmark)
        elif address:
            self.parent = add(self.paragraph, "hyperlink")
            self.parent.set(R + "id", self.story.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))

    def _add_picture(self, token: Token) -> None:
        """Nothing is fetched. A picture that is not at hand is named in its place."""
        address = str(token.attrs["src"])
        description = unescaped(token.content)
        if self.writer.pictures.place(address, description, self._new_run(), self.story):
            return
        named = [description] if address.startswith(PICTURE_SCHEME) else [description, unquote(address)]
        self._add(f"[missing picture: {', '.join(filter(None, named)) or 'no description'}]")

    def _add_tag(self, html: str) -> None:
        tag = _TAG.fullmatch(html.lower())
        if tag and tag[2] == "br":
            self._break_line()
        elif tag and tag[2] in _FEATURES:
            self.features[_FEATURES[tag[2]]] += -1 if tag[1] else 1
        else:
            self._add(html)

    def _refer_to_note(self, label: str) -> None:
        """Word has no notes within a note or a header."""
        if self.story is not self.writer.main or not self.writer.notes.refer(label, self.parent):
            self._add(f"[^{label}]")


def _equation(text: str) -> Element:
    """In Word's linear format, which its command "Professional" builds up."""
    equation = OxmlElement("m:oMath")
    run = OxmlElement("m:r")
    content = OxmlElement("m:t", {"{http://www.w3.org/XML/1998/namespace}space": "preserve"})
    content.text = storable(text)
    run.append(content)
    equation.append(run)
    return equation
