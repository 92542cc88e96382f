"""Looks things up in Word's XML. Most of it is optional, so a look-up in a missing element gives None too."""

from typing import Any

from docx.oxml.ns import qn

Element = Any  # an element of lxml, which has no type hints


def tag_of(element: Element) -> str:
    """The tag without its namespace."""
    return str(element.tag).rpartition("}")[2]


def setting(element: Element | None, path: str) -> str | None:
    """The value at a path such as "rPr/vanish". A switch that is there without a value is "on"."""
    if element is None:
        return None
    qualified_path = "/".join(qn(f"w:{tag}") for tag in path.split("/"))
    descendant = element.find(qualified_path)
    if descendant is None:
        return None
    return str(descendant.get(qn("w:val"), "on"))


def find_child(parent: Element | None, tag: str, attribute: str, value: str | None) -> Element | None:
    """The first child with this tag whose attribute has this value."""
    if parent is None or value is None:
        return None
    for child in parent.iterfind(qn(f"w:{tag}")):
        if child.get(qn(f"w:{attribute}")) == value:
            return child
    return None
