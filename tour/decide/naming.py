"""Finds the lot, the item or the column that the user means."""

from collections.abc import Collection, Iterable

from tour.engine.lots import LotState
from tour.engine.state import State
from tour.schema.errors import InputError, suggest
from tour.schema.text import some
from tour.tables.names import Names


def find_lot(name: str, state: State) -> LotState:
    """By any unique part of its id. A part of a family's own id means the family, although its lots have it too."""
    nodes = state.graph.nodes
    if name in nodes:
        return nodes[name]
    matching = _holding(name, nodes)
    outermost = [id for id in matching if nodes[id].owner not in matching]
    return nodes[_the_one(name, outermost, "lot", known=nodes)]


def with_whole_ids(names: Iterable[str], state: State) -> list[str]:
    """A name that is a part of no lot's id stays as it is."""
    nodes = state.graph.nodes
    return [find_lot(name, state).id if _holding(name, nodes) else name for name in names]


def find_name(name: str, known: Collection[str], noun: str) -> str:
    """An item or a column, by any unique part of its name."""
    return Names(known).meant_by(name) or _the_one(name, list(_holding(name, known)), noun, known)


def _holding(part: str, names: Collection[str]) -> dict[str, None]:
    return dict.fromkeys(name for name in names if part.strip() and part.casefold() in name.casefold())


def _the_one(name: str, matching: list[str], noun: str, known: Collection[str]) -> str:
    if not matching:
        raise InputError(f'there is no {noun} "{name}"', suggest(name, known))
    if len(matching) > 1:
        raise InputError(f'"{name}" could be any of {some(matching)}', f"give more of the {noun}'s name")
    return matching[0]
