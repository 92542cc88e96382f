"""A row of the tokenizer's table, and what its reader is told about the text around a figure."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tour.checks.figures.meanings import Figure
from tour.checks.figures.numerals import DecimalMark
from tour.checks.figures.units import FLAGS

_GROUP_NAME = re.compile(r"\(\?P<\w+>")


class ScaleHeading(NamedTuple):
    """What "in thousands" or "€m" says of the numbers under it."""

    scale: int
    unit: str


class Setting(NamedTuple):
    mark: DecimalMark
    is_english: bool
    headings: tuple[ScaleHeading, ...] = ()
    is_table: bool = False
    spaces_join: bool = True  # whether 120 135 is one number


Reader = Callable[[re.Match[str], Setting], list[Figure]]


class Spelling:
    """One way to write a figure. The pattern has no groups but named ones."""

    def __init__(self, pattern: str, read: Reader) -> None:
        self.pattern = re.compile(pattern, FLAGS)
        self.read = read


def unnamed(pattern: str) -> str:
    """The pattern without its groups, so that it can be part of another."""
    return _GROUP_NAME.sub("(?:", pattern)


def any_of(spellings: list[Spelling]) -> str:
    return " | ".join(unnamed(spelling.pattern.pattern) for spelling in spellings)
