"""The numbers and bullets of Word's lists. The file holds only the rules for them, so they are counted here."""

import re
from string import ascii_lowercase

from docx.oxml.ns import qn

from tour.documents.word_xml import Element, find_child, setting

_LEVELS = 9
_LIST_ID = "pPr/numPr/numId"
_LIST_DEPTH = "pPr/numPr/ilvl"
_LEVEL_REFERENCE = re.compile(r"%([1-9])")  # in a label such as "%1.%2", the count at the first and second levels
_ROMAN_NUMERALS = {"c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_LARGEST_ROMAN = 399


class ListLabels:
    """Counts the paragraphs of each list. It must be given them in the order of the document."""

    def __init__(self, numbering: Element | None, styles: Element) -> None:
        self._numbering = numbering
        self._styles = {style.get(qn("w:styleId")): style for style in styles}
        self._counts: dict[str, list[int]] = {}  # for each list, the paragraphs so far at each level

    def take_label(self, paragraph: Element) -> str:
        """Count a paragraph, and give what Word puts before it. That is nothing outside a list."""
        source = self._source_of_list_settings(paragraph)
        list_id = setting(source, _LIST_ID)
        if not list_id:
            return ""
        depth = int(setting(source, _LIST_DEPTH) or 0)
        levels = self._levels_of(list_id)
        if levels is None or depth >= _LEVELS:
            return ""

        counts = self._counts.setdefault(list_id, [0] * _LEVELS)
        restarted = [0] * (_LEVELS - 1 - depth)  # the deeper levels count afresh
        counts[depth:] = [counts[depth] + 1, *restarted]
        return _label(levels, counts, depth)

    def _source_of_list_settings(self, paragraph: Element) -> Element | None:
        """A paragraph is in a list by its own settings, or else by those of its style."""
        if setting(paragraph, _LIST_ID):
            return paragraph
        return self._styles.get(setting(paragraph, "pPr/pStyle"))

    def _levels_of(self, list_id: str) -> list[Element] | None:
        """The rules for each level of a list, or None if the file does not define the list."""
        instance = find_child(self._numbering, "num", "numId", list_id)
        definition_id = setting(instance, "abstractNumId")
        definition = find_child(self._numbering, "abstractNum", "abstractNumId", definition_id)
        if not definition_id or definition is None:
            return None
        return [find_child(definition, "lvl", "ilvl", str(depth)) for depth in range(_LEVELS)]


def _label(levels: list[Element], counts: list[int], depth: int) -> str:
    if setting(levels[depth], "numFmt") == "bullet":
        return "- "

    def number_for(reference: re.Match[str]) -> str:
        index = int(reference[1]) - 1
        return _number(levels[index], counts[index])

    template = setting(levels[depth], "lvlText") or ""
    return _LEVEL_REFERENCE.sub(number_for, template) + " "


def _number(level: Element, count: int) -> str:
    """The number of the latest paragraph at a level. A level that was skipped shows its first number."""
    start = int(setting(level, "start") or 1)
    number = start + max(count - 1, 0)
    style = setting(level, "numFmt") or ""
    if style.endswith("Letter"):
        text = ascii_lowercase[(number - 1) % len(ascii_lowercase)]
    elif style.endswith("Roman") and number <= _LARGEST_ROMAN:
        text = _roman(number)
    else:
        text = str(number)
    return text.upper() if style.startswith("upper") else text


def _roman(number: int) -> str:
    text = ""
    for numeral, value in _ROMAN_NUMERALS.items():
        times, number = divmod(number, value)
        text += numeral * times
    return text
