"""What a lot starts from: the accepted files of its ancestors.

A delivery never changes and points at the deliveries that it was built on. So a step can remember
exactly what it started from by keeping a few references, however large the graph is.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from tour.schema import paths
from tour.schema.attempt import Changes, Work
from tour.schema.job import EarlierLot
from tour.schema.task import Lot

NO_WORK = Work()


@dataclass(frozen=True, eq=False, slots=True)
class Delivery:
    """What one lot or family handed on, at one moment."""

    lot: Lot
    is_missing: bool  # it failed, or has not ended
    work: Work
    needs: tuple["Delivery", ...]
    members: tuple["Delivery", ...] = ()  # of a family, which hands on their files


@dataclass(frozen=True)
class Inputs:
    needs: tuple[Delivery, ...]

    @cached_property
    def ancestors(self) -> list[Delivery]:
        """Each after those that it needs."""
        ordered = []
        seen = set()
        to_visit = [(need, False) for need in reversed(self.needs)]
        while to_visit:
            delivery, is_complete = to_visit.pop()
            if is_complete:
                ordered.append(delivery)
            elif delivery not in seen:
                seen.add(delivery)
                to_visit.append((delivery, True))
                to_visit += [(before, False) for before in reversed(delivery.needs + delivery.members)]
        return ordered

    @cached_property
    def inherited(self) -> Changes:
        changes: Changes = {}
        for ancestor in self.ancestors:
            changes.update(ancestor.work.changes)
        return changes

    @cached_property
    def handed(self) -> dict[str, str]:
        """The files of the lot's own needs, each with the id of the need that hands it on."""
        handed: dict[str, str] = {}
        for need in self.needs:
            for delivery in need.members or [need]:
                handed |= {path: need.lot.id for path in delivery.work.changes if self.inherited[path]}
        return handed

    @cached_property
    def gaps(self) -> tuple[str, ...]:
        """The lots that it needs and that delivered nothing."""
        deliveries = (delivery for need in self.needs for delivery in need.members or [need])
        return tuple(delivery.lot.id for delivery in deliveries if delivery.is_missing)

    def earlier_lots(self, lot: Lot) -> tuple[EarlierLot, ...]:
        """The ancestors whose criteria `lot` could break, since it may write a file that they wrote or check."""
        concerned: set[Delivery] = set()
        for pattern in lot.writes:
            concerned.update(self._writers_of(pattern))
        if lot.reply_file:
            concerned.update(self._writers.get(lot.reply_file, ()))
        for checked, ancestors in self._checkers.items():
            if any(paths.may_overlap(checked, pattern) for pattern in lot.writable):
                concerned.update(ancestors)
        if not concerned:
            return ()
        return tuple(_as_earlier_lot(ancestor) for ancestor in self.ancestors if ancestor in concerned)

    @cached_property
    def linking_lots(self) -> tuple[EarlierLot, ...]:
        """The ancestors that check their links, which a change to any other file could break."""
        delivered = [ancestor for ancestor in self.ancestors if ancestor.work.changes]
        linking = [ancestor for ancestor in delivered if any(check.links for check in ancestor.lot.criteria)]
        return tuple(replace(_as_earlier_lot(ancestor), files=()) for ancestor in linking)

    def _writers_of(self, pattern: str) -> Iterator[Delivery]:
        if pattern in self._writers:
            yield from self._writers[pattern]
            return
        for path, writers in self._writers.items():
            if paths.matches(pattern, path):
                yield from writers

    @cached_property
    def _writers(self) -> dict[str, list[Delivery]]:
        writers: dict[str, list[Delivery]] = {}
        for ancestor in self.ancestors:
            for path in ancestor.work.changes:
                writers.setdefault(path, []).append(ancestor)
        return writers

    @cached_property
    def _checkers(self) -> dict[str, list[Delivery]]:
        """The ancestors that check a path or glob besides the files that they wrote, by that pattern."""
        checkers: dict[str, list[Delivery]] = {}
        for ancestor in self.ancestors:
            if not ancestor.work.changes:
                continue
            for criterion in ancestor.lot.criteria:
                if criterion.named_file and criterion.named_file not in ancestor.work.changes:
                    checkers.setdefault(criterion.named_file, []).append(ancestor)
        return checkers


@lru_cache(maxsize=64)
def inputs_from(needs: tuple[Delivery, ...]) -> Inputs:
    """Lots with the same needs share one answer, so a family that needs a family is not quadratic."""
    return Inputs(needs)


def _as_earlier_lot(ancestor: Delivery) -> EarlierLot:
    has_checks = len(ancestor.lot.judged) < len(ancestor.lot.criteria)
    inherited = Inputs(ancestor.needs).inherited if has_checks else {}
    return EarlierLot(ancestor.lot, tuple(ancestor.work.changes), inherited, ancestor.work.fetched)
