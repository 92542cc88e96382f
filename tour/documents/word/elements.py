"""Looks things up in Word's XML. Most of it is optional, so a look-up in a missing element gives None too."""

from collections.abc import Iterator
from functools import cache
from typing import Any

Element = Any  # an element of lxml, which has no type hints

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_OFF = ("0", "false", "off", "none")
# Text that a tracked change took away, and the copy of a drawing that is kept for old versions of Word.
UNSEEN_TAGS = frozenset({"del", "moveFrom", "Fallback"})


def tag_of(element: Element) -> str:
    """The tag without its namespace."""
    return str(element.tag).rpartition("}")[2]


def descendant(element: Element | None, path: str) -> Element | None:
    """The element at a path such as "pPr/numPr"."""
    for tag in _qualified(path):
        if element is None:
            return None
        element = next(element.iterchildren(tag), None)
    return element


@cache
def _qualified(path: str) -> list[str]:
    return [W + tag for tag in path.split("/")]


def setting(element: Element | None, path: str) -> str | None:
    """The value at a path such as "rPr/vanish". A switch that is there without a value is "on"."""
    found = descendant(element, path)
    if found is None:
        return None
    return str(found.get(W + "val", "on"))


def is_on(value: str | None) -> bool:
    return value is not None and value not in _OFF


def whole_number(value: str | None, default: int) -> int:
    if value is None or not value.isdecimal():
        return default
    return int(value)


def outermost(parent: Element, *tags: str) -> Iterator[Element]:
    """The elements with these tags, whatever content controls or tracked insertions are wrapped around them."""
    for child in parent:
        tag = tag_of(child)
        if tag in tags:
            yield child
        elif tag not in UNSEEN_TAGS:
            yield from outermost(child, *tags)
