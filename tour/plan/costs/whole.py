"""The task as a whole: what there is to read, decide and write, however the plan cuts it.

Each file counts once, and nothing here counts lots. That is what keeps the figure for the top model alone the same.
"""

import math
from dataclasses import dataclass, field

from tour.plan.costs import assumptions
from tour.plan.costs.loads import Load, WordLimits, cell_tokens
from tour.plan.costs.sizes import Selection, Size, Sizer
from tour.schema.members import Piece
from tour.schema.task import Lot, Task


@dataclass
class WholeTask:
    sizer: Sizer
    _read: dict[str, Size] = field(default_factory=dict)
    _seen: set[Selection] = field(default_factory=set)
    _cells: int = 0
    _cell_tokens: int = 0
    _written_about: dict[str, Size] = field(default_factory=dict)  # by lots that are no table's
    _items: dict[str, int] = field(default_factory=dict)  # in each of those files
    _results: list[WordLimits] = field(default_factory=list)

    def add_reading(self, selection: Selection) -> None:
        if selection in self._seen:
            return
        self._seen.add(selection)
        for path, size in selection.files.items():
            if size.tokens >= self._read.get(path, size).tokens:
                self._read[path] = size

    def add_subject(self, selection: Selection, items: dict[str, int]) -> None:
        """Files that a lot without columns writes about."""
        self._written_about.update(selection.files)
        self._items.update(items)

    def add_result(self, limits: WordLimits) -> None:
        """Of a lot without columns that no other lot needs. What is only handed on is the cut's doing."""
        self._results.append(limits)

    def add_cells(self, table: Lot, piece: Piece) -> None:
        items = piece.items
        if table.split and table.split.words:
            if piece.number > 1:
                return
            items = math.ceil(self.sizer.of_file(piece.file).tokens / assumptions.USUAL_SECTION)
        cells = items * len(table.columns)
        self._cells += cells
        self._cell_tokens += cells * cell_tokens(table)

    def load(self, task: Task) -> Load:
        decisions = self._cells
        written = float(self._cell_tokens)
        if self._results or self._written_about:
            limits = self._limits(task)
            items = sum(self._items.values())
            decisions += limits.decisions_on(items)
            written += limits.deliverable(sum(size.tokens for size in self._written_about.values()), items)
        return Load("", sum(self._read.values(), Size()), written, decisions, self._cells)

    def _limits(self, task: Task) -> WordLimits:
        """Those of `done` if it has any, and otherwise those of the results added up."""
        of_the_whole = WordLimits.of(task.done)
        if of_the_whole != WordLimits() or not self._results:
            return of_the_whole
        return WordLimits(sum(result.least for result in self._results), sum(result.most for result in self._results))
