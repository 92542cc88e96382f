"""A Word document as text. It walks the XML, since python-docx skips tracked insertions, controls and text boxes."""

import io
import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "lastRenderedPageBreak": "\f"}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_ROMAN = [(100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")]


class WordFile:
    def __init__(self, data: bytes) -> None:
        self._document = document = docx.Document(io.BytesIO(data))
        self._parts = [(relation.reltype.rpartition("/")[2], relation) for relation in document.part.rels.values()]
        # Word records where it last broke the pages; a file that it never laid out has only its forced breaks.
        self._laid_out = bool(document.element.body.xpath(".//w:lastRenderedPageBreak"))
        self._lists = next(
            (parse_xml(part.target_part.blob) for kind, part in self._parts if kind == "numbering"), None
        )
        self._styles = {style.get(qn("w:styleId")): style for style in document.styles.element}
        self._counts: dict[str, list[int]] = {}
        self.has_pictures = any(kind == "image" for kind, _ in self._parts)

    def lines(self) -> Iterator[str]:
        for number, page in enumerate("\n".join(self._blocks(self._document.element.body)).split("\f"), 1):
            yield f"[page {number}]\n{page.strip()}"
        for kind, part in self._parts:
            if kind in ("header", "footer", "footnotes", "endnotes"):
                yield from (
                    f"({kind}) {line}" for line in self._blocks(parse_xml(part.target_part.blob)) if line.strip()
                )

    def _blocks(self, parent: Any) -> Iterator[str]:
        for element in parent:
            match _tag(element):
                case "p":
                    yield self._label(element) + self._text(element)
                case "tr":
                    yield " | ".join(" ".join(self._blocks(cell)) for cell in element if _tag(cell) in ("tc", "sdt"))
                case _:
                    yield from self._blocks(element)

    def _text(self, element: Any) -> str:
        match tag := _tag(element):
            case "t":
                return element.text or ""
            case "pPr" | "del" | "moveFrom" | "Fallback":
                return ""
            case "br" if "page" in element.attrib.values():
                return "" if self._laid_out else "\f"
            case "txbxContent":
                return " ".join(["", *self._blocks(element), ""])
        text = _CHARACTERS.get(tag) or "".join(map(self._text, element))
        if tag == "r" and _setting(element, "rPr/vanish") not in (None, "0", "false"):
            return f"(hidden: {text})"
        # A note mark beside an amount must not become one of its digits.
        return text.translate(_RAISED) if tag == "r" and _setting(element, "rPr/vertAlign") == "superscript" else text

    def _label(self, paragraph: Any) -> str:
        """The number or bullet that Word puts before a paragraph of a list."""
        holders = [paragraph, self._styles.get(_setting(paragraph, "pPr/pStyle"))]
        holder = next((each for each in holders if _setting(each, "pPr/numPr/numId")), None)
        shape = _setting(_child(self._lists, "num", "numId", _setting(holder, "pPr/numPr/numId")), "abstractNumId")
        definition, depth = (
            _child(self._lists, "abstractNum", "abstractNumId", shape),
            int(_setting(holder, "pPr/numPr/ilvl") or 0),
        )
        if not shape or definition is None or depth > 8:
            return ""
        levels = [_child(definition, "lvl", "ilvl", str(level)) for level in range(9)]
        counts = self._counts.setdefault(_setting(holder, "pPr/numPr/numId") or "", [0] * 9)
        counts[depth:] = [counts[depth] + 1, *[0] * (8 - depth)]

        def counter(match: re.Match[str]) -> str:
            level = levels[at := int(match[1]) - 1]
            return _spelled(
                max(counts[at], 1) - 1 + int(_setting(level, "start") or 1), _setting(level, "numFmt") or ""
            )

        bullet = _setting(levels[depth], "numFmt") == "bullet"
        return "- " if bullet else re.sub(r"%([1-9])", counter, _setting(levels[depth], "lvlText") or "") + " "


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _setting(element: Any, path: str) -> str | None:
    found = None if element is None else element.find("/".join(qn(f"w:{name}") for name in path.split("/")))
    return None if found is None else str(found.get(qn("w:val"), "on"))


def _child(parent: Any, tag: str, key: str, value: str | None) -> Any:
    children = () if parent is None or value is None else parent.iterfind(qn(f"w:{tag}"))
    return next((child for child in children if child.get(qn(f"w:{key}")) == value), None)


def _spelled(number: int, style: str) -> str:
    text = str(number)
    if style.endswith("Letter"):
        text = chr(ord("a") + (number - 1) % 26)
    elif style.endswith("Roman") and number < 400:
        text = ""
        for value, letters in _ROMAN:
            text, number = text + letters * (number // value), number % value
    return text.upper() if style.startswith("upper") else text
