"""Makes Word's own lists, such that each item shows exactly the label that the reply gave it.

An item goes on with a list only if counting that list, as the reader does, gives its label. Else it starts a new one.
"""

import re
from copy import deepcopy
from dataclasses import dataclass, field

from tour.documents.word.elements import Element, W, whole_number
from tour.documents.word.lists import BULLET, LEVELS, ClauseCounter, ListLevel
from tour.documents.word.numerals import numeral
from tour.documents.writing.word.nodes import add, new

INDENT = 425  # twentieths of a point, for each level
_WIDTH_OF_A_CHARACTER = 115
_BULLETS = "•◦▪"
_LARGEST_START = 32_767  # Word's limit
_LARGEST_IN_LETTERS = 100
_DATE_OR_AMOUNT = re.compile(r"\d{4}|\d[,:/]\d|\d +[A-Za-z]|[$€£]")
_COUNT = re.compile(r"\d+|(?<![^\W\d])(?:[ivxlc]+|[IVXLC]+|[a-zA-Z])(?![^\W\d])")


@dataclass
class _WordList:
    id: int
    levels: dict[int, ListLevel] = field(default_factory=dict)
    indents: dict[int, tuple[int, int]] = field(default_factory=dict)  # of the text, and how far the label hangs
    counter: ClauseCounter = field(default_factory=ClauseCounter)
    labels: dict[int, str] = field(default_factory=dict)  # the latest at each level

    def would_show(self, label: str, depth: int, level: ListLevel) -> bool:
        return deepcopy(self.counter).count(self.levels | {depth: level}, depth) == label


class WordNumbering:
    def __init__(self, element: Element) -> None:
        self._element = element
        ids = [child.get(W + "numId") or child.get(W + "abstractNumId") for child in element]
        self._first_id = max((whole_number(id, 0) for id in ids), default=0) + 1
        self._lists: list[_WordList] = []
        self._latest: dict[int, _WordList] = {}  # by depth
        self._bullets: dict[int, _WordList] = {}  # by how far their indent is from their depth

    def list_for(self, label: str, depth: int, nesting: int) -> int | None:
        """The id of a list whose next item at this depth has this label. None if Word cannot count that way."""
        if label == BULLET:
            return self._bullet_list(depth, nesting).id
        word_list = self._continued(label, depth) or self._started(label, depth)
        if word_list is None:
            return None
        hanging = max(INDENT, _WIDTH_OF_A_CHARACTER * (len(label) + 1))
        _, widest = word_list.indents.get(depth, (0, 0))
        if hanging > widest:
            word_list.indents[depth] = (INDENT * nesting + hanging, hanging)
        word_list.labels[depth] = word_list.counter.count(word_list.levels, depth)
        self._latest[depth] = word_list
        return word_list.id

    def write(self) -> None:
        """The definitions must all stand before the lists that use them."""
        position = len(self._element.findall(W + "numPicBullet")) + len(self._element.findall(W + "abstractNum"))
        self._element[position:position] = map(_definition, self._lists)
        for word_list in self._lists:
            add(add(self._element, "num", numId=word_list.id), "abstractNumId", val=word_list.id)
        for last in self._element.findall(W + "numIdMacAtCleanup"):
            self._element.remove(last)

    def _bullet_list(self, depth: int, nesting: int) -> _WordList:
        if depth - nesting not in self._bullets:
            self._bullets[depth - nesting] = self._new_list()
        bullets = self._bullets[depth - nesting]
        bullets.levels[depth] = ListLevel("bullet", _BULLETS[nesting % len(_BULLETS)])
        bullets.indents[depth] = (INDENT * (nesting + 1), INDENT)
        return bullets

    def _continued(self, label: str, depth: int) -> _WordList | None:
        for word_list in (self._latest.get(depth - 1), self._latest.get(depth)):
            if word_list and depth in word_list.levels and word_list.would_show(label, depth, word_list.levels[depth]):
                return word_list
        return None

    def _started(self, label: str, depth: int) -> _WordList | None:
        """As a new level of the list above it, or else as a list of its own."""
        level = _level_starting_at(label, depth)
        if level is None:
            return None
        above = self._latest.get(depth - 1)
        if above and depth not in above.levels:
            above.levels[depth] = _counting_on(above, level, label, depth)
            return above
        word_list = self._new_list()
        word_list.levels[depth] = level
        return word_list

    def _new_list(self) -> _WordList:
        self._lists.append(_WordList(self._first_id + len(self._lists)))
        return self._lists[-1]


def can_count(label: str) -> bool:
    """A date or an amount before a tab is the first column of a line, and no label."""
    return not _DATE_OR_AMOUNT.search(label) and _level_starting_at(label, 0) is not None


def _level_starting_at(label: str, depth: int) -> ListLevel | None:
    """What counts is the last number or letter in the label."""
    counts = list(_COUNT.finditer(label))
    if not counts or "%" in label:
        return None
    count = counts[-1]
    template = f"{label[: count.start()]}%{depth + 1}{label[count.end() :]}"
    if count[0].isdecimal():
        formats = ["decimal", "decimalZero", "decimalFullWidth"]
        starts = [min(int(count[0]), _LARGEST_START)]
    else:
        is_letter = len(count[0]) == 1 and count[0] not in "iI"
        formats = ["lowerLetter", "upperLetter"] if is_letter else ["lowerRoman", "upperRoman"]
        starts = list(range(1, _LARGEST_IN_LETTERS))
    for format in formats:
        for start in starts:
            if numeral(start, format) == count[0]:
                return ListLevel(format, template, start)
    return None


def _counting_on(above: _WordList, level: ListLevel, label: str, depth: int) -> ListLevel:
    """Under "2.", the 2 of "2.1" is that level's number, so that it follows when a clause is added in Word."""
    prefix = above.labels[depth - 1].rstrip(".") + "."
    if not level.template.startswith(prefix):
        return level
    template = above.levels[depth - 1].template.rstrip(".") + "." + level.template.removeprefix(prefix)
    linked = level._replace(template=template)
    return linked if above.would_show(label, depth, linked) else level


def _definition(word_list: _WordList) -> Element:
    definition = new("abstractNum")
    definition.set(W + "abstractNumId", str(word_list.id))
    add(definition, "multiLevelType", val="multilevel")
    for depth in range(LEVELS):
        level = word_list.levels.get(depth, ListLevel(template=f"%{depth + 1}."))
        left, hanging = word_list.indents.get(depth, (INDENT * (depth + 1), INDENT))
        element = add(definition, "lvl", ilvl=depth)
        add(element, "start", val=level.start)
        add(element, "numFmt", val=level.format)
        add(element, "lvlText", val=level.template)
        add(element, "lvlJc", val="left")
        add(add(element, "pPr"), "ind", left=left, hanging=hanging)
    return definition
