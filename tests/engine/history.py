"""Builds the events of a run by hand, for tests of the state and of the life cycle. No model, file or loop is used."""

from tests.project import GRID, lot
from tour.engine.state import State
from tour.schema import events
from tour.schema.arguments import RunArguments
from tour.schema.attempt import Attempt, Entry, Outcome, Ruling, Verdict, Work
from tour.schema.estimate import Estimate
from tour.schema.grid import Grid
from tour.schema.routing import Routing
from tour.schema.task import Lot, Task

ROUTING = Routing(grid=Grid.model_validate(GRID | {"default": "sonnet", "retries": 2}), lines={})
NO_COST = Estimate(by_role={}, by_lot={}, top_model_alone=0)


def make_lot(id, **fields):
    return Lot.model_validate(lot(id, tier="haiku") | fields)


def work_of(id, content="first", **fields):
    return Work(changes={f"{id}.md": Entry(content, 0o644, 1)}, **fields)


def verdict_of(passed, **fields):
    return Verdict(rulings=(Ruling("mission", "The mission.", passed, "Compared."),), **fields)


class History:
    def __init__(self, recorded=()):
        self.events = []
        self.state = State()
        for event in recorded:
            self.add(event)

    @classmethod
    def of_plan(cls, lots, groups=None, **task_fields):
        groups = groups or {}
        written = [*lots, *(make_lot(family, for_each="*") for family in groups)]
        task = Task(goal="Report.", lots=written, **task_fields)
        history = cls(
            [events.Started(run_id="r", arguments=RunArguments(), version="", task=task, root="/", snapshot="")]
        )
        history.open()
        history.add(events.Planned(plan=events.Plan(lots=[]), lots=lots, groups=groups, estimate=NO_COST))
        return history

    def add(self, event):
        self.events.append(event)
        self.state.apply(event)

    def open(self, mounts="", **settings):
        self.add(events.Opened(settings=events.Settings(budget=1, routing=ROUTING, **settings), mounts=mounts))

    def __getitem__(self, id):
        return self.state.graph[id]

    def start(self, id):
        key = f"lot/{id}/{len(self[id].attempts) + 1}"
        self.add(events.AttemptStarted(lot=id, job=key, attempt=Attempt(1, "haiku"), model="small"))

    def finish(self, id, status="verified", content="first", looked_at=()):
        """One whole attempt, and the lot's end."""
        work = work_of(id, content, looked_at=looked_at)
        verdict = verdict_of(status == "verified", looked_at=looked_at)
        outcome = Outcome(status="verified" if verdict.passed else "rejected", work=work, rulings=verdict.rulings)
        self.start(id)
        self.add(events.WorkEnded(lot=id, work=work))
        self.add(events.ChecksEnded(lot=id, checks={}))
        self.add(events.VerificationStarted(lot=id, number=1))
        self.add(events.VerificationEnded(lot=id, verdict=verdict))
        self.add(events.AttemptEnded(lot=id, outcome=outcome))
        self.add(events.LotEnded(lot=id, status=status))
