"""A family is a lot with `for_each`. This says when its members can be known, and what they may write."""

from collections.abc import Iterable

from tour.plan.placeholders import as_glob, has_placeholder
from tour.schema import paths
from tour.schema.errors import InputError, suggest
from tour.schema.task import Lot
from tour.schema.text import distinct

MAX_PREFIX = 40  # characters of a family's id that begin each member's


def member_prefix(family_id: str) -> str:
    return f"{family_id[:MAX_PREFIX]}-"


def has_one_output(family: Lot) -> bool:
    """Whether it names one file for all its members, which code must then build from their replies."""
    if family.columns:
        return True
    return family.output is not None and not has_placeholder(family.output, with_part=bool(family.split))


def joins(family: Lot, matches: int) -> bool:
    """A lone file that is not split needs no joining: its lot writes the output itself."""
    return has_one_output(family) and (matches > 1 or bool(family.split or family.columns))


def may_write(lot: Lot) -> list[str]:
    """Patterns for all that a lot may write; for a family, for all that it or any of its members may deliver."""
    if not lot.for_each:
        return lot.writable
    if lot.output or lot.writes or lot.columns:
        return [as_glob(pattern) for pattern in lot.writable]
    return [f"{member_prefix(lot.id)}*.md"]


def waits_for_files(family: Lot, written: list[Lot]) -> bool:
    """Whether a lot that the family needs may make its files, so that its members cannot be known before the run.

    Members that are needed by name, or that need others by name, must be known before it.
    """
    if not family.for_each or any(map(has_placeholder, family.needs)):
        return False
    ids = {lot.id for lot in written}
    named_members = [need for lot in written for need in lot.needs if need not in ids]
    if any(need.startswith(member_prefix(family.id)) for need in named_members):
        return False
    made = distinct(pattern for ancestor in _ancestors(family, written) for pattern in may_write(ancestor))
    return any(paths.may_overlap(family.for_each, pattern) for pattern in made)


def _ancestors(lot: Lot, written: list[Lot]) -> list[Lot]:
    """Among the lots as they are written, where a need may name one member of a family."""
    by_id = {other.id: other for other in written}
    families = [other for other in written if other.for_each]
    ancestors: dict[str, Lot] = {}
    to_visit = list(lot.needs)
    while to_visit:
        need = to_visit.pop()
        if need in by_id:
            needed = [by_id[need]]
        else:
            needed = [family for family in families if need.startswith(member_prefix(family.id))]
        for ancestor in needed:
            if ancestor.id not in ancestors:
                ancestors[ancestor.id] = ancestor
                to_visit += ancestor.needs
    return list(ancestors.values())


def check_only(only: Iterable[str], ids: list[str], growing: Iterable[str]) -> None:
    """`growing` names the families whose members are not known yet."""
    prefixes = tuple(map(member_prefix, growing))
    for name in only:
        if name not in ids and not name.startswith(prefixes):
            raise InputError(f'--only: there is no lot "{name}"', suggest(name, ids))
