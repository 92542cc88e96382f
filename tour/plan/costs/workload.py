"""Measures a checked plan: a load for each lot, and one for the task as a whole."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from tour.files.instructions import instruction_files
from tour.files.workspace import EVERYTHING
from tour.plan.costs import assumptions
from tour.plan.costs.loads import ALL, Load, Part, Remaining, WordLimits, cell_tokens
from tour.plan.costs.sizes import Selection, Size, Sizer
from tour.plan.costs.whole import WholeTask
from tour.plan.rules import CheckedPlan
from tour.schema.grid import PLANNER_TIER
from tour.schema.members import Member, Piece
from tour.schema.task import DONE, Lot


@dataclass(frozen=True)
class Workload:
    parts: list[Part]
    merged: Part | None  # the verification of the merged result
    whole: Load
    unknown: list[str]  # families whose files do not exist yet


def measure(plan: CheckedPlan, remaining: Mapping[str, Remaining]) -> Workload:
    """`remaining` has the lots that --reuse spares something."""
    entries = _entries(plan)
    measurer = _Measurer(plan, entries, remaining)
    parts = [measurer.part(lot, members) for lot, members in entries]
    whole = measurer.whole.load(plan.task)
    unknown = [lot.id for lot in plan.lots if lot.for_each and lot.id not in plan.previews]
    return Workload(parts, _merged(plan, parts, whole, remaining.get(DONE, ALL)), whole, unknown)


_Entry = tuple[Lot, list[Member]]


def _entries(plan: CheckedPlan) -> list[_Entry]:
    """Each lot as it was written, with the lots that it stands for."""
    written = {lot.id: lot for lot in plan.written}
    family_of = {member: family for family, members in plan.groups.items() for member in members}
    entries: dict[str, _Entry] = {}
    for lot in plan.lots:
        if lot.id in plan.previews:
            entries[lot.id] = (lot, plan.previews[lot.id].members)
        elif lot.id in family_of:
            family = family_of[lot.id]
            if family not in entries:
                entries[family] = (written[family].model_copy(update={"tier": lot.tier}), [])
            entries[family][1].append(Member(lot=lot))
        elif not lot.for_each:
            entries[lot.id] = (lot, [Member(lot=lot)])
    return list(entries.values())


def _merged(plan: CheckedPlan, parts: list[Part], whole: Load, remaining: Remaining) -> Part | None:
    """The one lot of --solo has the criteria of the whole as its own."""
    judged = [criterion for criterion in plan.task.done if not criterion.check]
    is_solo = [lot.tier for lot in plan.lots] == [PLANNER_TIER]
    if not judged or is_solo:
        return None
    lot = Lot(id=DONE, mission=plan.task.goal, tier=plan.grid.default, criteria=judged)
    delivered = sum(load.written for part in parts for load in part.loads)
    sources = Size(min(whole.own.tokens, assumptions.MOST_BROWSED))
    load = Load(DONE, sources, min(delivered, assumptions.MOST_BROWSED), remaining=remaining)
    return Part(lot, [load], has_worker=False, needs=tuple(part.lot.id for part in parts))


class _Measurer:
    """Lots are measured each after those that it needs."""

    def __init__(self, plan: CheckedPlan, entries: list[_Entry], remaining: Mapping[str, Remaining]) -> None:
        self._sizer = Sizer(plan.files)
        self.whole = WholeTask(self._sizer)
        self._context = plan.grid.models[plan.grid.planner.model].context
        self._remaining = remaining
        self._instructions = self._sizer.select(tuple(instruction_files(plan.files)))
        self._written: dict[str, float] = {}  # tokens, by lot and by family
        self._items: dict[Selection, int] = {}

        members = [member for _, members in entries for member in members]
        self._entry_of = {member.lot.id: lot.id for lot, members in entries for member in members}
        self._readers = Counter(pattern for member in members for pattern in _materials(member))
        self._needed_by = Counter(need for member in members for need in member.lot.needs)
        self._sharers = Counter(map(self._prefix, members))

    def part(self, lot: Lot, members: list[Member]) -> Part:
        loads = [self._load(lot, member) for member in members]
        self._written.update((load.id, load.written) for load in loads)
        self._written[lot.id] = sum(load.written for load in loads)
        needs = {self._entry_of.get(need, need) for member in members for need in member.lot.needs}
        return Part(lot, loads, has_worker=not lot.script, needs=tuple(sorted(needs - {lot.id})))

    def _prefix(self, member: Member) -> tuple[str, tuple[str, ...]]:
        """Lots read one another's cache if they have the same model and the same shared materials."""
        shared = [pattern for pattern in _materials(member) if self._readers[pattern] > 1]
        return member.lot.tier, tuple(shared)

    def _load(self, entry: Lot, member: Member) -> Load:
        lot = member.lot
        piece = member.piece
        prefix = self._prefix(member)
        _, shared_patterns = prefix
        own_patterns = tuple(pattern for pattern in _materials(member) if pattern not in shared_patterns)
        shared_files = self._read(lot, shared_patterns)
        own_files = self._read(lot, own_patterns)
        shared = shared_files.size + self._handed(lot, is_shared=True)
        own = own_files.size + self._handed(lot, is_shared=False)
        if piece:
            own += self._read_piece(lot, piece)

        cells = 0
        if piece and lot.columns:
            self.whole.add_cells(entry, piece)
            cells = piece.items * len(lot.columns)
            decisions = cells
            written: float = cells * (cell_tokens(entry) + assumptions.CELL_FRAME)
        else:
            # A family's lot is about its own file. What it shares with the others is for reference.
            items = self._items_of(lot, own_files) + self._items_of_piece(lot, piece)
            subject = own
            if not entry.for_each:
                items += self._items_of(lot, shared_files)
                subject += shared
            limits = WordLimits.of(lot.criteria)
            decisions = limits.decisions_on(items)
            written = limits.deliverable(subject.tokens, items)
            if not self._needed_by[lot.id] and not self._needed_by[entry.id]:
                self.whole.add_result(limits)

        for path, size in self._instructions.files.items():
            if path not in shared_files.files and path not in own_files.files:
                shared += size

        return Load(
            lot.id,
            own,
            written,
            decisions,
            cells,
            shared,
            self._sharers[prefix],
            items=piece.items if piece else 1,
            file=piece.file if piece else "",
            in_excerpts=lot.reading == "excerpts",
            remaining=self._remaining.get(lot.id, ALL),
        )

    def _read(self, lot: Lot, patterns: tuple[str, ...]) -> Selection:
        most_tokens = assumptions.MOST_BROWSED if self._browses(lot) else math.inf
        selection = self._sizer.select(patterns, most_tokens)
        self.whole.add_reading(selection)
        return selection

    def _browses(self, lot: Lot) -> bool:
        """Whether no model reads its files through: it edits them, a script reads them, or it names none of many."""
        if lot.writes or lot.script:
            return True
        if lot.materials or lot.needs:
            return False
        return self._sizer.select((EVERYTHING,), self._context + 1).size.tokens >= self._context

    def _read_piece(self, lot: Lot, piece: Piece) -> Size:
        file = self._read(lot, (piece.file,))
        if piece.entry:
            return Size(piece.entry.size / assumptions.CHARACTERS_PER_TOKEN)
        return file.size

    def _handed(self, lot: Lot, *, is_shared: bool) -> Size:
        """The files of those of its needs that other lots need too, or of those that they do not."""
        needs = [need for need in lot.needs if (self._needed_by[need] > 1) == is_shared]
        tokens = sum(self._written.get(need, assumptions.DELIVERABLE) for need in needs)
        return Size(min(tokens, assumptions.MOST_BROWSED))

    def _items_of(self, lot: Lot, selection: Selection) -> int:
        """The files and rows that a lot without columns is taken to say something about."""
        if selection not in self._items:
            items = {}
            if not self._browses(lot):
                items = {path: self._sizer.items_in(path) for path in selection.files}
            self.whole.add_subject(selection, items)
            self._items[selection] = sum(items.values())
        return self._items[selection]

    def _items_of_piece(self, lot: Lot, piece: Piece | None) -> int:
        if piece is None:
            return 0
        in_the_file = self._items_of(lot, self._read(lot, (piece.file,)))
        return piece.items if piece.entry else in_the_file


def _materials(member: Member) -> list[str]:
    """Besides its piece. A lot that names nothing works from all the task's materials."""
    lot = member.lot
    if member.piece:
        return [pattern for pattern in lot.materials if pattern != member.piece.file]
    if lot.materials or lot.needs:
        return lot.materials
    return [EVERYTHING]
