"""Checks a plan, whoever wrote it, and gives its lots in the order and form in which they run."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tour.files.workspace import Workspace
from tour.plan.completing import completed, with_paths
from tour.plan.families import joins, may_write, waits_for_files
from tour.plan.family_rules import growing_family_faults, written_family_faults
from tour.plan.faults import PlanFault
from tour.plan.lot_rules import LotRules
from tour.plan.members import CannotExpand, Expansion, check_count, expand_family, plain_members
from tour.plan.order import LotOrder
from tour.schema import paths
from tour.schema.grid import Grid
from tour.schema.task import DONE, REPAIR, Lot, Task


@dataclass
class CheckedPlan:
    """With no `faults`, each of `lots` comes after those that it needs.

    A plain family whose files are in the snapshot is replaced by its members. Any other stays as it is, and expands
    during the run. If its files are there already it is tried now, so that their faults cost nothing.
    """

    written: list[Lot]
    task: Task
    grid: Grid
    files: Workspace
    urls: dict[str, str]  # the path in the snapshot of each URL material
    lots: list[Lot] = field(init=False, default_factory=list)
    groups: dict[str, list[str]] = field(init=False, default_factory=dict)
    previews: dict[str, Expansion] = field(init=False, default_factory=dict)
    faults: list[PlanFault] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        self._index: dict[str, int] = {}  # of the written lot that each lot comes from
        faults = [*self._id_faults(), *self._expand_families()]
        self.lots = [self._completed(lot) for lot in self.lots]
        self._order = LotOrder(self.lots, self.groups)
        self._rules = LotRules(self.task, self.grid, self.files, self._order)
        faults += [*self._lot_faults(), *self._cycle_faults(), *self._overlap_faults(), *self._done_faults()]
        self.faults = _first_at_each_place(faults)
        if not self.faults:
            self.lots = self._order.in_order()

    @property
    def ids(self) -> list[str]:
        return [*self.groups, *(lot.id for lot in self.lots)]

    def hopeless_checks(self) -> Iterator[str]:
        for lot in self.lots:
            for file in self._rules.unreachable_files(lot):
                yield f'lot "{lot.id}" checks {file}, which is no input and which it may not write, so it will fail'

    def _id_faults(self) -> Iterator[PlanFault]:
        seen = set()
        for index, lot in enumerate(self.written):
            if lot.id.lower() in (DONE, REPAIR):
                yield PlanFault(("lots", index, "id"), f'the id "{lot.id}" is reserved', "choose another")
            elif lot.id in seen:
                yield PlanFault(("lots", index, "id"), f'the id "{lot.id}" is repeated')
            seen.add(lot.id)

    def _completed(self, lot: Lot) -> Lot:
        return completed(lot, self.task, self.grid.default, self.files, self.urls)

    def _expand_families(self) -> list[PlanFault]:
        faults = []
        taken = {lot.id for lot in self.written}
        for index, lot in enumerate(self.written):
            self._index[lot.id] = index
            lots = [lot]
            own_faults = list(written_family_faults(lot, self.task))
            try:
                if lot.for_each and self._is_plain(lot):
                    lots = self._plain_members(lot, taken)
                elif lot.for_each and not own_faults:
                    own_faults += growing_family_faults(lot)
                    self._preview(lot, taken)
                check_count(len(self.lots) + len(lots), lot)
            except CannotExpand as cause:
                if lot.id in self.groups:
                    lots = []
                place = ("lots", index, "for_each") if lot.for_each else ("lots",)
                faults.append(PlanFault(place, cause.message, cause.hint))
            faults += [self._within(lot, fault) for fault in own_faults]
            self.lots += lots
            self._index.update((member.id, index) for member in lots)
        return faults

    def _is_plain(self, family: Lot) -> bool:
        """Whether its members are ordinary lots that can be known now."""
        assert family.for_each
        if family.split or family.columns or waits_for_files(family, self.written):
            return False
        return not joins(family, len(self.files.select(family.for_each)))

    def _plain_members(self, family: Lot, taken: set[str]) -> list[Lot]:
        self.groups[family.id] = []  # whatever goes wrong below, a lot that needs the family is not at fault
        matched = self._matched_by(family)
        check_count(len(self.lots) + len(matched), family)
        members = plain_members(family, matched, taken)
        self.groups[family.id] = [member.id for member in members]
        return members

    def _preview(self, family: Lot, taken: set[str]) -> None:
        if not waits_for_files(family, self.written):
            self._matched_by(family)
            self.previews[family.id] = expand_family(self._completed(family), self.task, self.files, taken)

    def _matched_by(self, family: Lot) -> list[str]:
        assert family.for_each
        matched = self.files.select(family.for_each)
        if not matched:
            raise CannotExpand(f'for_each: no material matches "{family.for_each}"')
        return matched

    def _within(self, lot: Lot, fault: PlanFault) -> PlanFault:
        """A fault of one lot, placed in the whole task file."""
        place = ("lots", self._index[lot.id], *fault.location)
        return PlanFault(place, f'lot "{lot.id}": {fault.message}', fault.hint)

    def _lot_faults(self) -> Iterator[PlanFault]:
        for lot in self.lots:
            for fault in self._rules.faults_of(lot):
                yield self._within(lot, fault)

    def _done_faults(self) -> Iterator[PlanFault]:
        for index, criterion in enumerate(self.task.done):
            yield from self._rules.source_faults(with_paths(criterion, self.urls), ("done", index), None)

    def _cycle_faults(self) -> Iterator[PlanFault]:
        cycle = self._order.cycle()
        if cycle:
            message = f"lots need each other in a cycle: {' → '.join([*cycle, cycle[0]])}"
            yield PlanFault(("lots", self._index[cycle[0]], "needs"), message, "remove one of these `needs`")

    def _overlap_faults(self) -> Iterator[PlanFault]:
        blamed: set[str] = set()
        claims = sorted(
            (paths.fixed_start(pattern), pattern, lot.id) for lot in self.lots for pattern in may_write(lot)
        )
        for number, (start, pattern, id) in enumerate(claims):
            lot = self._order.lots[id]
            # Two patterns can only overlap if the fixed start of one begins the other's, so they sort together.
            for later in range(number + 1, len(claims)):
                other_start, other_pattern, other_id = claims[later]
                if id in blamed or not other_start.startswith(start):
                    break
                other = self._order.lots[other_id]
                if id == other_id or not paths.may_overlap(pattern, other_pattern):
                    continue
                if not self._order.are_ordered(lot, other):
                    blamed.update((id, other_id))
                    yield self._overlap_fault(lot, other, other_pattern)

    def _overlap_fault(self, lot: Lot, other: Lot, pattern: str) -> PlanFault:
        last = max(lot, other, key=lambda either: self._index[either.id])
        place = ("lots", self._index[last.id], "writes" if last.writes else "output")
        message = f'lots "{lot.id}" and "{other.id}" may both write "{pattern}"'
        return PlanFault(place, message, "give each its own files, or order them with `needs`")


def _first_at_each_place(faults: list[PlanFault]) -> list[PlanFault]:
    """The members of a family would each repeat its fault."""
    first: dict[object, PlanFault] = {}
    for fault in faults:
        first.setdefault(fault.location, fault)
    return list(first.values())
