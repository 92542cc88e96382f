"""One verification of a table's cells, in a new conversation. It may hold the items of several lots.

It rules only on cells that are not yet settled. Each valid ruling on an item is kept, so one item that gets none costs
no other its verdict.
"""

from dataclasses import dataclass, replace

from tour.llm.client import Client
from tour.llm.conversation import Conversation
from tour.llm.faults import Unfinished
from tour.llm.prompts import Block, PromptBudget, fixed, render
from tour.llm.structured import NoValidReply, ask_for, schema_of
from tour.llm.toolbox import Toolbox
from tour.schema.attempt import Verdict, Work
from tour.schema.events import Account
from tour.schema.excerpts import Excerpt, Reading
from tour.schema.grid import Route
from tour.schema.job import TableShare, VerifyStep
from tour.schema.task import Lot
from tour.tables.cells import Cell, cells_of
from tour.tables.items import Item, RowItem, items_of
from tour.tables.showing import (
    asking,
    has_same_words,
    item_budget,
    item_list,
    rest_of,
    table_blocks,
    whole_text,
    without_item_lines,
)
from tour.tools.environment import Environment
from tour.tools.external import ExternalTools
from tour.verify.cell_notes import cell_notes, source_of
from tour.verify.coverage import coverage_of, reading_of
from tour.verify.evidence import EvidenceFinder
from tour.verify.partial_verdicts import added_to
from tour.verify.table_verdict import CellRulings, TableVerdictReply


@dataclass
class _Case:
    """An item to rule on."""

    item: Item
    row: dict[str, Cell]
    excerpts: list[Excerpt]
    is_shown_whole: bool = True


async def judge_cells(step: VerifyStep, client: Client, environment: Environment) -> Verdict:
    """One item may be why a call is refused or cut off. The call is then halved, until that item is alone."""
    verifier = TableVerifier(step, client, environment)
    verdict = await verifier.judge()
    if not verifier.was_cut_off or len(verdict.missed) < 2:
        return verdict
    middle = len(verdict.missed) // 2
    for name, items in (("first", verdict.missed[:middle]), ("second", verdict.missed[middle:])):
        half = _narrowed(step, set(items), key=f"{step.key}/{name}")
        verdict = added_to(verdict, await judge_cells(half, client, environment))
    return verdict


def _narrowed(step: VerifyStep, items: set[str], key: str) -> VerifyStep:
    shares = [replace(share, items=tuple(item for item in share.items if item in items)) for share in step.shares]
    first, *others = [share for share in shares if share.items]
    job = replace(first.job, batched=step.job.batched)
    return replace(
        step, job=job, key=key, work=first.work, items=first.items, excerpts=first.excerpts, pooled=tuple(others)
    )


class TableVerifier:
    def __init__(self, step: VerifyStep, client: Client, environment: Environment, route: Route | None = None) -> None:
        job = step.job
        assert job.piece
        self.was_cut_off = False  # by a refusal or a limit, rather than by replies that stayed faulty
        self._step = step
        self._cases = [case for share in step.shares for case in _cases_of(share, environment)]
        self._inputs = environment.inputs_of(job)
        if step.pooled and job.unsplit:  # its tools must reach the pieces of all its lots
            self._inputs = self._inputs.with_changes({job.piece.file: job.unsplit})
        files = ExternalTools(self._inputs, step.work.fetched).files
        self._toolbox = Toolbox(files, lot=job.lot.id, clean=without_item_lines)
        self._route = route or client.grid.judge_of(step.role, job.attempt.tier)
        self._unshown_materials: list[str] = []
        self._conversation = Conversation(
            client,
            step.key,
            _account_of(step),
            self._route,
            fixed("verify/table_system"),
            self._toolbox,
            schema_of(TableVerdictReply),
        )

    async def judge(self) -> Verdict:
        work = Work(fetched=self._step.work.fetched)
        finder = EvidenceFinder(work, self._inputs, self._toolbox.files, self._toolbox.results)
        rulings = CellRulings([(case.item, case.row) for case in self._cases], finder)
        fault = ""
        try:
            message = self._message()
            await ask_for(self._conversation, message, TableVerdictReply, rulings.take, reminder=rulings.reminder)
        except Unfinished as cause:
            fault = f"No valid verdict: {cause}."
            self.was_cut_off = not isinstance(cause, NoValidReply)
        return Verdict(
            ruled=dict.fromkeys(rulings.ruled, self._route.name_and_effort),
            missed=tuple(rulings.unruled),
            disputes=tuple(rulings.disputes),
            close_passes=tuple(rulings.close_passes),
            fault=fault,
            looked_at=tuple(sorted(self._inputs.looked_at)),
            reading=self._reading() if rulings.ruled else None,
        )

    def _message(self) -> list[Block]:
        job = self._step.job
        context = self._conversation.model.context
        budget = item_budget(context)
        items = self._items(budget)
        pictures = budget.take_pictures()

        rest = rest_of(budget, context)
        blocks = table_blocks(job, self._table(), self._inputs, rest, is_cached=job.has_verified_peers)
        fetched = rest.show(self._toolbox.files, self._step.work.fetched)
        if fetched:
            blocks += rest.blocks(without_item_lines(f"# What the worker fetched\n\n{fetched}"))
        self._unshown_materials = rest.only_named

        heading = render("verify/table_ask", has_excerpts=any(case.excerpts for case in self._cases))
        return [*blocks, *pictures, asking(heading, items, fixed("verify/table_reply"))]

    def _table(self) -> Lot:
        """The description of the table that fits all the items."""
        job = self._step.job
        if self._step.pooled and job.family and not has_same_words(job.lot, job.family):
            return job.family
        return job.lot

    def _items(self, budget: PromptBudget) -> str:
        """Rows make one list. A longer item has its text after its cells."""
        rows = [case for case in self._cases if isinstance(case.item, RowItem) and not case.excerpts]
        parts = [_listed(rows)] if rows else []
        for case in self._cases:
            if case.excerpts or not isinstance(case.item, RowItem):
                parts.append(f"{_listed([case], with_rows=False)}\n{without_item_lines(_text_of(case, budget))}")
        return "\n\n".join(parts)

    def _reading(self) -> Reading | None:
        partial = [
            coverage_of(source_of(case.item), case.item.piece.file, case.excerpts, self._toolbox)
            for case in self._cases
            if not case.is_shown_whole
        ]
        if not partial and not self._unshown_materials:
            return None
        of_materials = reading_of(self._unshown_materials, self._toolbox.files, [], self._toolbox)
        return Reading(partial=tuple(partial)) + of_materials


def _cases_of(share: TableShare, environment: Environment) -> list[_Case]:
    assert share.job.piece
    cells = cells_of(share.work, environment.library.record)
    asked = set(share.items)
    cases = []
    for item in items_of(share.job.piece, environment.inputs_of(share.job)):
        if item.name in asked:
            excerpts = [excerpt for excerpt in share.excerpts or () if excerpt.source == item.name]
            cases.append(_Case(item, cells[item.name], excerpts))
    return cases


def _account_of(step: VerifyStep) -> Account:
    job = step.job
    if step.pooled and job.family:
        shares = {share.job.lot.id: len(share.items) for share in step.shares}
        return Account(role=step.role, lot=job.family.id, tier=job.attempt.tier, shares=shares)
    return Account(role=step.role, lot=job.lot.id, attempt=job.attempt.number, tier=job.attempt.tier)


def _listed(cases: list[_Case], *, with_rows: bool = True) -> str:
    notes = {case.item.name: cell_notes(case.item, case.row, shortens_quotes=bool(case.excerpts)) for case in cases}
    return item_list([case.item for case in cases], notes, with_rows=with_rows)


def _text_of(case: _Case, budget: PromptBudget) -> str:
    if case.excerpts:
        text = source_of(case.item).show(case.excerpts)
        if budget.fits(text):
            case.is_shown_whole = False
            return text
        case.excerpts = []
    text = whole_text(case.item, budget)
    case.is_shown_whole = case.item.piece.file not in budget.only_named
    if case.item.piece.number:
        return f"It is piece {case.item.piece.number} of its file, whose other pieces do not count here.\n{text}"
    return text
