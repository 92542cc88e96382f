"""Gathers the items that a table's lots wait to have verified into as few calls as keep the verifier sharp."""

from dataclasses import dataclass, field

from tour.engine.lots import LotState
from tour.engine.state import State

MAX_CELLS = 80
MAX_CHARACTERS = 50_000  # of the items, or of their excerpts
CONTEXT_PER_CHARACTER = 5  # tokens of the verifier's window; a small window takes fewer


@dataclass
class _Pool:
    items: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by lot
    cells: int = 0
    characters: int = 0


def pools_of(waiting: dict[LotState, tuple[str, ...]], state: State) -> list[dict[str, tuple[str, ...]]]:
    """Lots stay in order, and the items of one lot stay together. The same state always gives the same pools."""
    pools: list[_Pool] = []
    last_of_kind: dict[object, _Pool] = {}
    for lot, items in waiting.items():
        cells = len(items) * len(lot.lot.columns)
        characters = _characters(lot, items)
        kind = _kind_of(lot, state)
        pool = last_of_kind.get(kind)
        if (
            pool is None
            or pool.cells + cells > MAX_CELLS
            or pool.characters + characters > _most_characters(lot, state)
        ):
            pool = _Pool()
            pools.append(pool)
            last_of_kind[kind] = pool
        pool.items[lot.id] = items
        pool.cells += cells
        pool.characters += characters
    return [pool.items for pool in pools]


def _kind_of(lot: LotState, state: State) -> object:
    """Lots can share a call if they have the same verifier and the same materials, apart from their items."""
    assert lot.piece
    attempt = lot.attempts[-1]
    if lot.piece.is_picture or attempt.version(fixed=False).work.fetched:
        return lot.id
    materials = tuple(material for material in lot.lot.materials if material != lot.piece.file)
    return state.grid.verifier_of(attempt.attempt.tier).name_and_effort, materials


def _characters(lot: LotState, items: tuple[str, ...]) -> int:
    assert lot.piece
    all_excerpts = lot.attempts[-1].version(fixed=False).excerpts or ()
    excerpts = [excerpt for excerpt in all_excerpts if excerpt.source in items]
    shown_whole = len(items) - len({excerpt.source for excerpt in excerpts})
    return sum(excerpt.length for excerpt in excerpts) + shown_whole * lot.piece.characters // lot.piece.items


def _most_characters(lot: LotState, state: State) -> int:
    verifier = state.grid.verifier_of(lot.attempts[-1].attempt.tier)
    return min(MAX_CHARACTERS, state.grid.models[verifier.model].context // CONTEXT_PER_CHARACTER)
