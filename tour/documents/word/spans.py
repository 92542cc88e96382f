"""Turns the runs of a paragraph into Markdown that a parser reads back with the same emphasis."""

import re
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from tour.documents.word.markup import escaped
from tour.documents.word.styles import TextLook

PAGE_BREAK = "\f"  # XML cannot hold it, so no text does
_PLAIN = TextLook()
_MARKS = {"is_struck": ("~~", "s"), "is_bold": ("**", "b"), "is_italic": ("*", "i")}
_SCRIPT_CHARACTERS = "0123456789+-−=() "
_SCRIPTS = {
    "sup": str.maketrans(_SCRIPT_CHARACTERS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ "),
    "sub": str.maketrans(_SCRIPT_CHARACTERS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ "),
}
_RAISED_BY_CUSTOM = re.compile(r"st|nd|rd|th|e|er|re|ère|ème|[®©™ºª°*†‡]+")
_UNSAFE_IN_ADDRESS = re.compile(r"[\s()<>\\|]")


class TextRun(NamedTuple):
    text: str
    look: TextLook = TextLook()
    is_mark: bool = False  # it is Markdown already


def as_markdown(runs: list[TextRun]) -> str:
    return _nested(runs, TextLook._fields)


def _nested(runs: list[TextRun], features: tuple[str, ...]) -> str:
    """Each feature is wrapped around those after it, so marks never cross."""
    if all(run.look == _PLAIN for run in runs) or not features:
        return _text_of(runs)
    feature = features[0]
    groups = [list(group) for _, group in groupby(runs, key=lambda run: getattr(run.look, feature))]
    parts: list[str] = []
    for index, group in enumerate(groups):
        before = groups[index - 1][-1] if index else TextRun(" ")
        after = groups[index + 1][0] if index + 1 < len(groups) else TextRun(" ")
        inner = _nested(group, features[1:])
        if getattr(group[0].look, feature) and inner.strip():
            inner = _with_feature(feature, inner, group, before, after)
        if inner.startswith("[") and parts and parts[-1].endswith("!"):
            parts[-1] = parts[-1].removesuffix("!") + "\\!"  # or a link would become a picture
        parts.append(inner)
    return "".join(parts)


def _text_of(runs: list[TextRun]) -> str:
    parts: list[str] = []
    for is_mark, group in groupby(runs, key=lambda run: run.is_mark):
        text = "".join(run.text for run in group)
        in_brackets = bool(runs[0].look.link) or runs[0].look.is_hidden
        if not is_mark:
            text = escaped(text, in_brackets=in_brackets)
        if parts and text.startswith("(") and parts[-1].endswith("]"):
            text = f"\\{text}"
        parts.append(text)
    return "".join(parts)


def _with_feature(feature: str, inner: str, runs: list[TextRun], before: TextRun, after: TextRun) -> str:
    """White space stays outside the marks, where Markdown needs it."""
    core = inner.strip()
    leading, _, trailing = inner.partition(core)
    look = runs[0].look
    typed = "".join(run.text for run in runs).strip()
    if feature in _MARKS:
        mark, tag = _MARKS[feature]
        opens = bool(leading) or _can_touch(core.lstrip(mark)[:1], before.text[-1], before.look)
        closes = bool(trailing) or _can_touch(core.rstrip(mark)[-1:], after.text[0], after.look)
        core = f"{mark}{core}{mark}" if opens and closes else f"<{tag}>{core}</{tag}>"
    elif feature == "link":
        core = _link(core, look.link)
    elif feature == "is_hidden":
        core = f"[hidden: {core}]"
    elif feature == "is_underlined":
        core = f"<u>{core}</u>"
    elif feature == "script":
        core = _script(core, typed, look.script)
    else:
        core = code_span(typed)
    return leading + core + trailing


def _can_touch(inside: str, outside: str, neighbour: TextLook) -> bool:
    """Markdown does not see a mark between a letter outside it and punctuation inside it, nor one beside another."""
    if outside.isspace():
        return True
    if neighbour.is_bold or neighbour.is_italic:
        return False
    return inside.isalnum() or not outside.isalnum()


def _link(words: str, address: str) -> str:
    address = _UNSAFE_IN_ADDRESS.sub(lambda unsafe: quote(unsafe[0]), address)
    return f"[{words}]({address})"


def _script(core: str, typed: str, script: str) -> str:
    """A raised digit beside an amount must not become one of its digits."""
    if not typed.strip(_SCRIPT_CHARACTERS):
        return typed.translate(_SCRIPTS[script])
    if script == "sup" and _RAISED_BY_CUSTOM.fullmatch(typed):
        return core
    return f"<{script}>{core}</{script}>"


def code_span(text: str) -> str:
    ticks = "`" * (longest_run_of_ticks(text) + 1)
    if "`" in text:
        return f"{ticks} {text} {ticks}"
    return f"{ticks}{text}{ticks}"


def longest_run_of_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
