"""Looks up the figures of a text in its sources."""

from collections.abc import Iterator
from typing import NamedTuple

from tour.checks.figures.index import FigureIndex
from tour.checks.figures.labels import without_own_numbers
from tour.checks.figures.layout import APART, is_csv, stretches_of
from tour.checks.figures.meanings import Figure
from tour.checks.figures.tokenizer import figures_in, normalised
from tour.schema.text import distinct


class FigureComparison(NamedTuple):
    missing: list[str]  # the spelling of each figure that the sources lack, once
    total: int  # how many figures the text has


def compare(text: str, sources: list[FigureIndex], path: str = "") -> FigureComparison:
    """`path` is the name of the file that holds the text, which says how it is laid out."""
    missing = []
    total = 0
    for figure in _claimed_figures(path, text):
        total += 1
        if not _is_held(figure, sources):
            missing.append(" ".join(figure.spelling.split()))
    return FigureComparison(distinct(missing), total)


def _claimed_figures(path: str, text: str) -> Iterator[Figure]:
    for stretch in stretches_of(path, without_own_numbers(text, is_table=is_csv(path))):
        if stretch.is_alternative:
            continue
        for figure in figures_in(normalised(APART.join(stretch.texts)), stretch.setting):
            if figure.meanings:
                yield figure


def _is_held(figure: Figure, sources: list[FigureIndex]) -> bool:
    proofs = [proof for meaning in figure.meanings for proof in meaning.proofs()]
    return any(proof in source for proof in proofs for source in sources)
