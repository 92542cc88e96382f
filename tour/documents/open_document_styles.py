"""What the styles of an OpenDocument text add to its words: the looks that carry meaning, and the numbers of lists."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element

from tour.documents import marks

_LEVELS = 10  # of a list


def tag_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def attribute(element: Element, name: str) -> str:
    """By its name without the namespace. Empty if there is none."""
    for key, value in element.attrib.items():
        if key.rpartition("}")[2] == name:
            return value
    return ""


@dataclass(frozen=True)
class StyleLook:
    is_struck_out: bool = False
    is_raised: bool = False
    is_hidden: bool = False
    starts_page: bool = False

    def applied_to(self, text: str) -> str:
        if self.is_raised:
            text = marks.raised(text)
        if self.is_struck_out:
            text = marks.struck_out(text)
        if self.is_hidden:
            text = marks.hidden(text)
        return text


class Styles:
    """Those of both parts of the file. Where a name is in both, that of the content counts."""

    def __init__(self, *parts: Element) -> None:
        self._styles: dict[str, Element] = {}
        self._list_styles: dict[str, Element] = {}
        self.outline: Element | None = None  # it numbers the headings
        for part in parts:
            self._styles |= {attribute(style, "name"): style for style in part.iterfind("*/{*}style")}
            self._list_styles |= {attribute(style, "name"): style for style in part.iterfind("*/{*}list-style")}
            for outline in part.iterfind("*/{*}outline-style"):
                self.outline = outline

    def list_style(self, element: Element) -> Element | None:
        """That of a list, or else that of its first paragraph."""
        names = [attribute(element, "style-name")]
        paragraph = element.find(".//{*}p")
        if paragraph is not None:
            names += [attribute(style, "list-style-name") for style in self._lineage(paragraph)]
        return next((self._list_styles[name] for name in names if name in self._list_styles), None)

    def look_of(self, element: Element, inherited: StyleLook | None = None) -> StyleLook:
        look = inherited or StyleLook()
        for style in reversed(list(self._lineage(element))):
            for properties in style:
                look = _with_properties(look, properties)
        return look

    def _lineage(self, element: Element) -> Iterator[Element]:
        """The element's style, then the one that it is based on, and so on."""
        name = attribute(element, "style-name")
        seen = set()
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = attribute(self._styles[name], "parent-style-name")


def _with_properties(look: StyleLook, properties: Element) -> StyleLook:
    strike = attribute(properties, "text-line-through-style")
    if strike:
        look = replace(look, is_struck_out=strike != "none")
    position = attribute(properties, "text-position")  # such as "super 58%" or "-33% 58%"
    if position:
        look = replace(look, is_raised=not position.startswith(("sub", "-", "0")))
    display = attribute(properties, "display")
    if display:
        look = replace(look, is_hidden=display == "none")
    page_break = attribute(properties, "break-before")
    if page_break:
        look = replace(look, starts_page=page_break == "page")
    return look


@dataclass
class OutlineCounter:
    """Numbers the items of one list, at all its levels."""

    style: Element | None
    _numbers: dict[int, int] = field(default_factory=dict)  # the latest, by the depth from 0

    def take_label(self, item: Element, depth: int) -> str:
        """The label of the next item, with a space after it. It may be empty."""
        depth = min(depth, _LEVELS - 1)
        level = self._level(depth)
        only_holds_a_list = len(item) > 0 and tag_of(item[0]) == "list"
        if tag_of(item) == "list-header" or only_holds_a_list:
            return ""
        if level is None or tag_of(level) in ("list-level-style-bullet", "list-level-style-image"):
            return "- "

        number = self._numbers[depth] + 1 if depth in self._numbers else self._first_number(depth)
        self._numbers = {above: latest for above, latest in self._numbers.items() if above < depth}
        self._numbers[depth] = int(attribute(item, "start-value") or number)
        if not attribute(level, "num-format"):
            return ""
        shown_levels = int(attribute(level, "display-levels") or 1)
        numerals = [self._numeral(above) for above in range(max(depth + 1 - shown_levels, 0), depth + 1)]
        return f"{attribute(level, 'num-prefix')}{'.'.join(numerals)}{attribute(level, 'num-suffix')}".strip() + " "

    def _level(self, depth: int) -> Element | None:
        levels = [] if self.style is None else list(self.style)
        return next((level for level in levels if attribute(level, "level") == str(depth + 1)), None)

    def _first_number(self, depth: int) -> int:
        level = self._level(depth)
        return 1 if level is None else int(attribute(level, "start-value") or 1)

    def _numeral(self, depth: int) -> str:
        level = self._level(depth)
        number = self._numbers.setdefault(depth, self._first_number(depth))
        return marks.numeral(number, "1" if level is None else attribute(level, "num-format"))


class ListNumbers:
    """Keeps the counters of a file's lists, since one list may go on from another."""

    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._headings = OutlineCounter(styles.outline)
        self._by_id: dict[str, OutlineCounter] = {}
        self._latest_by_style: dict[Element | None, OutlineCounter] = {}

    def start(self, element: Element) -> OutlineCounter:
        style = self._styles.list_style(element)
        counter = self._by_id.get(attribute(element, "continue-list"))
        if counter is None and attribute(element, "continue-numbering") == "true":
            counter = self._latest_by_style.get(style)
        if counter is None:
            counter = OutlineCounter(style)
        self._latest_by_style[style] = counter
        if attribute(element, "id"):
            self._by_id[attribute(element, "id")] = counter
        return counter

    def heading_label(self, paragraph: Element) -> str:
        is_numbered = tag_of(paragraph) == "h" and attribute(paragraph, "is-list-header") != "true"
        if not is_numbered or self._styles.outline is None:
            return ""
        depth = int(attribute(paragraph, "outline-level") or 1) - 1
        return self._headings.take_label(paragraph, depth).removeprefix("- ")
