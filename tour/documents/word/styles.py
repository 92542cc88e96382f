"""What a paragraph or a run is, going by its own settings and by the styles that it inherits from."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from tour.documents.word.archive import PackedPart, parse_part
from tour.documents.word.elements import Element, W, descendant, is_on, setting, tag_of, whole_number

ParagraphRole = Literal["text", "title", "heading", "quote", "code"]

_BODY_LEVEL = 9  # the outline level of a paragraph that is no heading
_HEADING_NAME = re.compile(r"heading ([1-9])")
_ROLES: dict[str, ParagraphRole] = {
    "title": "title",
    "quote": "quote",
    "intense quote": "quote",
    "quotations": "quote",
    "block quotation": "quote",
    "html preformatted": "code",
    "preformatted text": "code",
    "source code": "code",
}
_CODE_STYLES = {"html code", "source text", "verbatim char"}
# A paragraph style makes a heading bold, which says nothing. These change what its text means.
_MEANINGFUL = ("strike", "dstrike", "vanish")
_SCRIPTS = {"superscript": "sup", "subscript": "sub"}
_LEAST_SHIFT = 4  # half points
_LONGEST_SHIFTED = 3  # characters
_KEPT_STYLE_SHEETS = 4

Settings = dict[str, str]


class TextLook(NamedTuple):
    link: str = ""
    is_hidden: bool = False
    is_struck: bool = False
    is_underlined: bool = False
    is_bold: bool = False
    is_italic: bool = False
    script: str = ""  # "sup" or "sub"
    is_code: bool = False


class NamedStyle(NamedTuple):
    """With all that it inherits."""

    ids: tuple[str, ...] = ()  # its own, and then those that it is based on
    names: tuple[str, ...] = ()
    paragraph: Settings = {}
    run: Settings = {}


class StyleSheet:
    def __init__(self, styles: Element | None) -> None:
        self._elements = {}
        self._default = ""
        self._resolved: dict[str, NamedStyle] = {}
        for style in [] if styles is None else styles.iterchildren(W + "style"):
            self._elements[style.get(W + "styleId")] = style
            if style.get(W + "type") == "paragraph" and is_on(style.get(W + "default")):
                self._default = style.get(W + "styleId")

    def of_paragraph(self, paragraph: Element) -> NamedStyle:
        return self.named(setting(paragraph, "pPr/pStyle") or self._default)

    def named(self, id: str) -> NamedStyle:
        if id not in self._resolved:
            self._resolved[id] = self._resolve(id)
        return self._resolved[id]

    def _resolve(self, id: str | None) -> NamedStyle:
        chain: dict[str, Element] = {}
        while id and id in self._elements and id not in chain:
            chain[id] = self._elements[id]
            id = setting(chain[id], "basedOn")
        paragraph: Settings = {}
        run: Settings = {}
        for style in reversed(chain.values()):
            paragraph |= _outline_level_by_name(style) | paragraph_settings(style)
            run |= _settings(descendant(style, "rPr"))
        return NamedStyle(tuple(chain), tuple(map(_name_of, chain.values())), paragraph, run)

    def look_of(self, run: Element, paragraph_style: NamedStyle, link: str) -> TextLook:
        own = _settings(descendant(run, "rPr"))
        style = self.named(own.get("rStyle", ""))
        inherited = {key: paragraph_style.run[key] for key in _MEANINGFUL if key in paragraph_style.run}
        settings = inherited | style.run | own
        if not settings:
            return TextLook(link)
        return TextLook(
            link,
            is_hidden=is_on(settings.get("vanish")),
            is_struck=is_on(settings.get("strike")) or is_on(settings.get("dstrike")),
            is_underlined=is_on(settings.get("u")) and not link and "hyperlink" not in style.names,
            is_bold=is_on(settings.get("b")),
            is_italic=is_on(settings.get("i")),
            script=_script_of(run, settings),
            is_code=not _CODE_STYLES.isdisjoint(style.names),
        )


@lru_cache(maxsize=_KEPT_STYLE_SHEETS)
def style_sheet(part: PackedPart) -> StyleSheet:
    """Files from one template have the same styles, which are often most of the file."""
    return StyleSheet(parse_part(part.unpack()))


def paragraph_settings(paragraph_or_style: Element) -> Settings:
    properties = descendant(paragraph_or_style, "pPr")
    return _settings(properties) | _settings(descendant(properties, "numPr"))


def role_of(style: NamedStyle, settings: Settings) -> tuple[ParagraphRole, int]:
    """With its level, from 1, if it is a heading."""
    if style.names[:1] == ("title",):
        return "title", 1
    level = whole_number(settings.get("outlineLvl"), _BODY_LEVEL)
    if level < _BODY_LEVEL:
        return "heading", level + 1
    for name in style.names:
        if name in _ROLES and name != "title":  # a subtitle is often based on the title
            return _ROLES[name], 0
    return "text", 0


def _script_of(run: Element, settings: Settings) -> str:
    """Some programs raise a note's number or an exponent by its position instead."""
    if settings.get("vertAlign") in _SCRIPTS:
        return _SCRIPTS[settings["vertAlign"]]
    position = settings.get("position", "")
    if whole_number(position.removeprefix("-"), 0) < _LEAST_SHIFT or len(run.findtext(W + "t", "")) > _LONGEST_SHIFTED:
        return ""
    return "sub" if position.startswith("-") else "sup"


def _settings(properties: Element | None) -> Settings:
    if properties is None:
        return {}
    return {tag_of(child): child.get(W + "val", "on") for child in properties}


def _name_of(style: Element) -> str:
    return (setting(style, "name") or "").lower()


def _outline_level_by_name(style: Element) -> Settings:
    """Word's own styles have their English names in the file, whatever language it shows them in."""
    heading = _HEADING_NAME.fullmatch(_name_of(style))
    if heading is None:
        return {}
    return {"outlineLvl": str(int(heading[1]) - 1)}
