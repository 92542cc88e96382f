"""The scripted models of the cost benchmark. They answer from a workload's labels, and err where the seed says."""

import random
from collections import Counter

from benchmarks.bill import GRID, Meter
from benchmarks.workloads import on_one_line, passage
from tests.project import ruling
from tests.tables.scripts import columns_to_rule_on, filled, items_in, ruled

WRONG_AGAIN = 0.5  # the share of wrong cells that the first retry does not mend; the next tier mends all
SCREEN_MISSES = 0.25  # of the wrong cells, unless a scenario says otherwise


class Players:
    """The verifier is always right and never uses its tools, and the screen disputes no sound cell."""

    def __init__(self, workload, wrong_share, screen_misses, seed):
        self.meter = Meter()
        self.sights = []  # for each labelled clause of a cell before the verifier, whether it was shown
        self._workload = workload
        self._answers = Counter()  # how often each cell, or each lot that is no table, has been written
        self._to_write = {}  # the columns of each item
        for item, column in workload.right:
            self._to_write.setdefault(item, []).append(column)

        chance = random.Random(seed)
        wrong = _some(chance, [*workload.right, *workload.texts], wrong_share)
        self._wrong_answers = Counter(wrong)
        if workload.right:
            self._wrong_answers.update(_some(chance, wrong, WRONG_AGAIN))
        self._missed = set(_some(chance, wrong, screen_misses))

    @property
    def left_wrong(self):
        return sum(map(self._is_wrong, self._wrong_answers))

    def __call__(self, request):
        role = request.role
        if role == "verifier" and request.model == GRID.screen_route.model:
            role = "screen"  # a batched request has no header to say so
        if self._workload.texts:
            cells = []
            reply = self._write_or_judge(request)
        elif role == "worker":
            cells = [(item, column) for item in items_in(request) for column in self._to_write[item]]
            reply = filled(request, self._fill)
        else:
            cells = [(item, column) for item in items_in(request) for column in columns_to_rule_on(request, item)]
            play = {"scout": self._scout, "screen": self._screen, "verifier": self._verify}[role]
            reply = play(request, cells)
        self.meter.add(request, role, reply, len(cells))
        return reply

    def _is_wrong(self, cell):
        return self._answers[cell] <= self._wrong_answers[cell]

    def _write_or_judge(self, request):
        text = self._workload.texts[request.lot]
        if request.role == "worker":
            self._answers[request.lot] += 1
            return f"{text}\nDraft {self._answers[request.lot]}."
        if self._is_wrong(request.lot):
            return ruling(request, passage(text), passed=False, fix="Keep to the source.")
        return ruling(request, passage(text))

    def _fill(self, request, item):
        row = {}
        for column in self._to_write[item]:
            self._answers[item, column] += 1
            answers = self._workload.wrong if self._is_wrong((item, column)) else self._workload.right
            row[column] = answers[item, column]
        return row

    def _scout(self, request, cells):
        found = [(item, clause) for item, column in cells for clause in self._workload.clauses[item, column]]
        found += [(item, stray) for item in items_in(request) for stray in self._workload.strays[item]]
        return {"passages": [{"file": item, "quote": quote} for item, quote in found]}

    def _screen(self, request, cells):
        return ruled(request, lambda _, *cell: self._is_wrong(cell) and cell not in self._missed)

    def _verify(self, request, cells):
        shown = on_one_line(request.text)
        for cell in cells:
            self.sights += [clause in shown for clause in self._workload.clauses.get(cell, [])]
        for item in items_in(request):
            self._to_write[item] = [column for of, column in cells if of == item and self._is_wrong((item, column))]
        return ruled(request, lambda _, *cell: self._is_wrong(cell))


def _some(chance, things, share):
    return chance.sample(things, round(len(things) * share))
