"""What surrounds the result: how the run stands, what it waits for, its tabs, and the queue of what needs a person."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlencode

from tour.engine import pilot
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.journal.questions import Question
from tour.page.consent import needed_budget, takes_jobs
from tour.page.reader import RunReader
from tour.page.runner import Runner
from tour.report import outcome
from tour.report.activities import Activities, progress_of
from tour.report.attention import Concern, attention
from tour.report.document_view import document_views

MOST_QUEUED = 200  # the next come up as these are decided
MOST_AT_WORK = 6
MOST_DRAFT_TABS = 3


class Tab(NamedTuple):
    label: str
    view: str  # its address


def link(route: str, **query: object) -> str:
    """Relative, so that it keeps the secret."""
    return f"{route}?{urlencode(query)}"


def view_of_lot(lot: LotState) -> str:
    if lot.lot.columns:
        return link("table", lot=lot.owner or lot.id)
    return link("files", lot=lot.id)


@dataclass
class Overview:
    """Of one moment."""

    reader: RunReader
    runner: Runner

    @property
    def state(self) -> State:
        return self.reader.state

    @property
    def is_running(self) -> bool:
        """Apart from the moment that a free decision takes."""
        return self.runner.is_spending or (self.reader.is_live and not self.runner.waiting)

    @property
    def version(self) -> str:
        return f"{self.reader.events_read}.{self.runner.changes}.{self.is_running:d}"

    @property
    def can_decide(self) -> bool:
        return takes_jobs(self.state) and not self.is_running

    @property
    def status(self) -> str:
        return "running" if self.is_running else outcome.status_of(self.state)

    @property
    def headline(self) -> str:
        if not self.is_running:
            return outcome.headline(self.state)
        return outcome.lot_counts(self.state) if self.state.planned else "The planner is at work"

    @cached_property
    def lots(self) -> list[LotState]:
        return pilot.lots_in_scope(self.state) if self.state.planned else []

    @cached_property
    def activities(self) -> Counter[str]:
        return Activities(self.state).count(self.lots)

    @property
    def progress(self) -> int:
        return progress_of(self.activities)

    @property
    def at_work(self) -> list[LotState]:
        return list(filter(Activities(self.state).is_at_work, self.lots))[:MOST_AT_WORK]

    @property
    def questions(self) -> list[Question]:
        return outcome.planner_questions(self.state)

    @property
    def needed_budget(self) -> float | None:
        return needed_budget(self.state)

    @property
    def awaits_approval(self) -> bool:
        return self.status == "paused" and bool(self.lots) and not any(lot.last_work for lot in self.lots)

    @property
    def can_go_on(self) -> bool:
        has_stopped_short = self.status in ("paused", "interrupted", "error", "unfinished")
        lots = [*self.state.lots.values(), *filter(None, [self.state.done])]
        is_left = any(lot.status in ("pending", "unverified") for lot in lots)
        return has_stopped_short or (is_left and self.state.started.kind == "run")

    @property
    def has_failed_lots(self) -> bool:
        return any(lot.status == "failed" for lot in self.lots)

    @property
    def can_apply(self) -> bool:
        return outcome.is_delivered_whole(self.state) and bool(self.state.deliverables) and not self.state.is_applied

    @cached_property
    def saving(self) -> dict[tuple[str, str, str], str]:
        """The cells that are not in the journal yet, by lot, item and column, with their values."""
        cells: dict[tuple[str, str, str], str] = {}
        for job in self.runner.waiting:
            if job.request and not job.may_spend:
                cells |= {(job.request.lot, item, column): value for item, column, value in job.cells}
        return cells

    @cached_property
    def concerns(self) -> list[Concern]:
        if not self.state.planned:
            return []
        requests = [job.request for job in self.runner.waiting if job.request and not job.cells and not job.may_spend]
        whole_lots = {request.lot for request in requests}
        concerns = []
        for concern in attention(self.state, self.reader.library):
            if (concern.lot, concern.item, concern.column) not in self.saving and concern.lot not in whole_lots:
                concerns.append(concern)
        return concerns

    @property
    def tabs(self) -> list[Tab]:
        """The result comes first: tables, documents, other changes, and the first drafts that need a person."""
        state = self.state
        tables = [family for family in state.graph.families.values() if family.lot.columns and family.members]
        tabs = [Tab(family.lot.reply_file or family.id, view_of_lot(family)) for family in tables]
        for document in document_views(state, self.reader.library).shown:
            tabs.append(Tab(document.path, view_of_lot(document.author)))
        if set(state.deliverables) - {tab.label for tab in tabs}:
            tabs.append(Tab("All changes", "changes"))
        drafts = [state.graph[concern.lot] for concern in self.concerns if not concern.item]
        for draft in drafts[:MOST_DRAFT_TABS]:
            view = view_of_lot(draft)
            if view not in [tab.view for tab in tabs]:
                tabs.append(Tab(draft.id, view))
        tabs.append(Tab("Plan and lots", "lots"))
        if state.decisions.records:
            tabs.append(Tab("Decisions", "decisions"))
        return tabs
