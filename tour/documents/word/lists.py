"""The numbers and bullets of Word's lists. The file holds only the rules for them, so they are counted here."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from tour.documents.word.elements import Element, W, is_on, outermost, setting, whole_number
from tour.documents.word.numerals import numeral
from tour.documents.word.styles import NamedStyle, Settings, StyleSheet

BULLET = "-"
LEVELS = 9
_LEVEL_REFERENCE = re.compile(r"%([1-9])")  # in a label such as "%1.%2", the numbers at the first and second levels


class ListLabel(NamedTuple):
    text: str
    depth: int


class ListLevel(NamedTuple):
    format: str = "decimal"
    template: str = ""
    start: int = 1
    restarts_after: int = LEVELS  # it counts afresh after an item at any depth less than this
    is_legal: bool = False  # all the numbers in its label are digits
    style: str = ""


@dataclass
class ClauseCounter:
    """The number of the latest item at each depth."""

    numbers: dict[int, int] = field(default_factory=dict)

    def count(self, levels: dict[int, ListLevel], depth: int) -> str:
        """Count an item, and give its label. A level that was skipped shows its first number, and has then used it."""
        level = levels[depth]
        self.numbers[depth] = self.numbers.get(depth, level.start - 1) + 1
        for other, other_level in levels.items():
            if other < depth:
                self.numbers.setdefault(other, other_level.start)
            elif other > depth and depth < other_level.restarts_after:
                self.numbers.pop(other, None)
        if level.format == "bullet":
            return BULLET

        def number_for(reference: re.Match[str]) -> str:
            referred = int(reference[1]) - 1
            if referred not in levels or referred > depth:
                return ""
            format = levels[referred].format
            if level.is_legal and format != "decimalZero":
                format = "decimal"
            return numeral(self.numbers[referred], format)

        return _LEVEL_REFERENCE.sub(number_for, level.template).strip()


@dataclass
class _ListInstance:
    levels: dict[int, ListLevel]
    counter: ClauseCounter  # all the instances of one definition share it
    restarts: set[int]  # the depths at which its first item starts again


class ListLabels:
    """It must be given the paragraphs in the order of the document."""

    def __init__(self, numbering: Element | None, styles: StyleSheet) -> None:
        self._styles = styles
        self._definitions = _children_by(numbering, "abstractNum", "abstractNumId")
        self._elements = _children_by(numbering, "num", "numId")
        self._instances: dict[str, _ListInstance] = {}
        self._counters: dict[str, ClauseCounter] = {}

    def take_label(self, own: Settings, style: NamedStyle) -> ListLabel | None:
        """Count a paragraph with these settings, and give what Word puts before it."""
        list_id = own.get("numId", style.paragraph.get("numId"))
        if list_id is None or list_id not in self._elements:
            return None
        if list_id not in self._instances:
            self._instances[list_id] = self._instance(self._elements[list_id])
        instance = self._instances[list_id]
        depth = _depth(own, style, instance.levels)
        if depth not in instance.levels:
            return None
        if depth in instance.restarts:
            instance.restarts.remove(depth)
            instance.counter.numbers.pop(depth, None)
        text = instance.counter.count(instance.levels, depth)
        return ListLabel(text, depth) if text else None

    def _instance(self, element: Element) -> _ListInstance:
        definition_id = self._definition_id(element)
        levels = {}
        for depth, level in _children_by(self._definitions.get(definition_id), "lvl", "ilvl").items():
            levels[whole_number(depth, 0)] = _level(level)
        restarts = set()
        for key, override in _children_by(element, "lvlOverride", "ilvl").items():
            overridden = whole_number(key, 0)
            for level in outermost(override, "lvl"):
                levels[overridden] = _level(level)
            start = setting(override, "startOverride")
            if start is not None and overridden in levels:
                levels[overridden] = levels[overridden]._replace(start=whole_number(start, 1))
                restarts.add(overridden)
        return _ListInstance(levels, self._counters.setdefault(definition_id, ClauseCounter()), restarts)

    def _definition_id(self, instance: Element) -> str:
        """A definition may only name a list style, whose own list then has the levels."""
        own_id = setting(instance, "abstractNumId") or ""
        list_style = setting(self._definitions.get(own_id), "numStyleLink")
        if list_style is None:
            return own_id
        linked = self._elements.get(self._styles.named(list_style).paragraph.get("numId", ""))
        return setting(linked, "abstractNumId") or own_id


def _depth(own: Settings, style: NamedStyle, levels: dict[int, ListLevel]) -> int:
    """The paragraph says, or else the level that names its style, or else the style."""
    if "ilvl" in own:
        return whole_number(own["ilvl"], 0)
    for style_id in style.ids:
        for depth, level in levels.items():
            if level.style == style_id:
                return depth
        if len(style.ids) > 1 and "ilvl" in style.paragraph:
            break  # a level of its own comes before that of a style which it is based on
    return whole_number(style.paragraph.get("ilvl"), 0)


def _level(element: Element) -> ListLevel:
    formats = [format.get(W + "val") for format in element.iter(W + "numFmt")]
    return ListLevel(
        format=formats[-1] if formats else "decimal",  # after a custom format comes its nearest standard one
        template=setting(element, "lvlText") or "",
        start=whole_number(setting(element, "start"), 0),
        restarts_after=whole_number(setting(element, "lvlRestart"), LEVELS),
        is_legal=is_on(setting(element, "isLgl")),
        style=setting(element, "pStyle") or "",
    )


def _children_by(parent: Element | None, tag: str, attribute: str) -> dict[str, Element]:
    if parent is None:
        return {}
    return {child.get(W + attribute): child for child in parent.iterchildren(W + tag)}
