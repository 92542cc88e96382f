"""Builds Word's XML. Word refuses a file whose elements are out of order, so callers add them in the schema's."""

import re

from docx.oxml.parser import OxmlElement
from lxml import etree

from tour.documents.word.elements import Element, W

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def new(tag: str) -> Element:
    return OxmlElement(f"w:{tag}")


def add(parent: Element, tag: str, **attributes: object) -> Element:
    return etree.SubElement(parent, W + tag, {W + name: storable(str(value)) for name, value in attributes.items()})


def add_text(run: Element, text: str) -> None:
    for index, part in enumerate(text.split("\t")):
        if index:
            add(run, "tab")
        if part:
            element = add(run, "t")
            element.text = storable(part)
            element.set(_XML_SPACE, "preserve")


def add_paragraph(parent: Element, style: str) -> Element:
    """Its first child holds its settings."""
    paragraph = add(parent, "p")
    add(add(paragraph, "pPr"), "pStyle", val=style)
    return paragraph


def storable(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
