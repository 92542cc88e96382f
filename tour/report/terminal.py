"""Pieces for the terminal. Text is never read as markup, and control characters are shown as escapes."""

from collections.abc import Iterable, Sequence

from rich.console import Console, JustifyMethod, RenderableType
from rich.table import Table
from rich.text import Text

from tour.report.statuses import GOOD, TONES, WARN
from tour.schema.text import printable

_TONES_OF_WORDS = TONES | {"ok": GOOD, "warning": WARN}
COLOURS = {word: tone.terminal_style for word, tone in _TONES_OF_WORDS.items()}

WIDTH_WITHOUT_A_TERMINAL = 200


def console(*, stderr: bool = False) -> Console:
    out = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not out.is_terminal:
        out.width = WIDTH_WITHOUT_A_TERMINAL
    return out


def text(words: object, style: str = "") -> Text:
    return Text(printable(str(words)), style)


def say(out: Console, lines: Iterable[RenderableType]) -> None:
    for line in lines:
        if isinstance(line, str):
            line = text(line)
        out.print(line, soft_wrap=_must_stay_whole(line, out))


def _must_stay_whole(line: RenderableType, out: Console) -> bool:
    """A line with a path or a command is left for the terminal to wrap, so that it can be copied whole."""
    if not isinstance(line, Text):
        return False
    return not out.is_terminal or "/" in line.plain or "tour " in line.plain


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """A column whose name ends in > is aligned right, and one in ! is never folded. A status gets its colour."""
    result = Table(box=None, pad_edge=False, header_style="bold")
    for column in columns:
        heading = text(column.rstrip(">!"))
        justify: JustifyMethod = "right" if column.endswith(">") else "left"
        result.add_column(heading, justify=justify, no_wrap=column.endswith((">", "!")), overflow="fold")
    for row in rows:
        result.add_row(*map(_cell, row))
    return result


def _cell(value: object) -> Text:
    return text(value, COLOURS.get(str(value), ""))
