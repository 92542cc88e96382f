"""Finds the file's style for each kind of text. One that a `like` file lacks is copied from the blank file."""

from collections import Counter
from functools import cached_property

from docx.oxml.parser import parse_xml

from tour.documents.word.elements import Element, W, descendant, is_on, setting
from tour.documents.word.styles import StyleSheet, role_of
from tour.documents.writing.word.package import WordPackage, blank_part
from tour.schema.text import unique

_BODY_NAMES = ("body", "text", "normal", "standard", "paragraph", "corps", "texte", "cuerpo")
_SETS_PARAGRAPHS_APART = (("spacing", "after"), ("spacing", "before"), ("ind", "firstLine"))


class StyleIds:
    """Ids differ with the language of Word, so styles are known by their names."""

    def __init__(self, package: WordPackage) -> None:
        self._element = package.part_of_kind("styles").element
        self._old_body = package.old_body
        self._sheet = StyleSheet(self._element)
        self._own = _by_name(self._element)
        self._spare = _by_name(parse_xml(blank_part("styles.xml")))

    def __getitem__(self, name: str) -> str:
        if name not in self._own:
            self._copy(name, based_on="" if name == "normal" else self._default)
        return str(self._own[name].get(W + "styleId"))

    @cached_property
    def body(self) -> str:
        """A file that parts its paragraphs with empty ones has no space in its style, and ours have none between."""
        style = self._usual_body_style()
        if self._sets_paragraphs_apart(style):
            return style
        if "spaced text" not in self._own:
            self._copy("spaced text", based_on=style)
        return self["spaced text"]

    @cached_property
    def list_item(self) -> str:
        if "list paragraph" not in self._own:
            self._copy("list paragraph", based_on=self.body)
        return self["list paragraph"]

    @cached_property
    def table(self) -> str:
        """That of the file's own tables, unless it draws nothing."""
        for table in self._old_body.iter(W + "tbl"):
            id = setting(table, "tblPr/tblStyle") or ""
            for style in self._chain(id):
                if descendant(style, "tblPr/tblBorders") is not None or descendant(style, "tblStylePr") is not None:
                    return id
        return self["ruled table"]

    def is_numbered(self, id: str) -> bool:
        return self._sheet.named(id).paragraph.get("numId", "0") != "0"

    @cached_property
    def _default(self) -> str:
        for style in self._own.values():
            if style.get(W + "type") == "paragraph" and is_on(style.get(W + "default")):
                return str(style.get(W + "styleId"))
        return self["normal"]

    def _usual_body_style(self) -> str:
        characters: Counter[str] = Counter()
        for paragraph in self._old_body.iterchildren(W + "p"):
            style = self._sheet.of_paragraph(paragraph)
            is_plain = role_of(style, style.paragraph)[0] == "text" and "numId" not in style.paragraph
            if is_plain and style.ids and any(word in _BODY_NAMES for word in style.names[0].split()):
                is_item = descendant(paragraph, "pPr/numPr") is not None or "list" in style.names[0]
                characters[style.ids[0]] += 0 if is_item else len(paragraph.text)
        for id, _ in (+characters).most_common(1):
            return id
        return self._default

    def _sets_paragraphs_apart(self, id: str) -> bool:
        sources = [*self._chain(id), descendant(self._element, "docDefaults/pPrDefault")]
        for tag, attribute in _SETS_PARAGRAPHS_APART:
            elements = (descendant(source, f"pPr/{tag}") for source in sources)
            values = [element.get(W + attribute) for element in elements if element is not None]
            if next(filter(None, values), "0") != "0":
                return True
        return False

    def _chain(self, id: str) -> list[Element]:
        return [self._own[name] for name in self._sheet.named(id).names if name in self._own]

    def _copy(self, name: str, based_on: str) -> None:
        style = self._spare[name]
        taken = {other.get(W + "styleId") for other in self._element.iterchildren(W + "style")}
        style.set(W + "styleId", unique(style.get(W + "styleId"), taken))
        for reference in style.iterchildren(W + "basedOn", W + "next"):
            reference.set(W + "val", based_on)
        self._element.append(style)
        self._own[name] = style


def _by_name(styles: Element) -> dict[str, Element]:
    return {(setting(style, "name") or "").lower(): style for style in styles.iterchildren(W + "style")}
