"""A worker's attempt at the cells of a table. It is asked only for cells that are missing or disputed.

Code checks each cell, keeps the sound ones, and sends the others back. So one bad cell costs only itself.
"""

import json
from dataclasses import replace

from tour.delegate.table_reply import RowsReply, checked_cell
from tour.delegate.worker import is_first_start, worker_toolbox
from tour.files.workspace import Workspace
from tour.llm.client import Client
from tour.llm.conversation import Conversation
from tour.llm.faults import RequestRefused, Unfinished
from tour.llm.prompts import Block, fixed, render, text_block
from tour.llm.structured import FaultyReply, read, schema_of
from tour.schema.attempt import Work
from tour.schema.decisions import Complaint
from tour.schema.events import Account
from tour.schema.job import WorkStep
from tour.tables import cells as table_cells
from tour.tables.cells import Cell, Cells
from tour.tables.items import Item, items_of
from tour.tables.names import Names
from tour.tables.row_checks import RowCheckCannotRun, row_faults
from tour.tables.showing import asking, item_budget, item_list, rest_of, table_blocks, whole_text, without_item_lines
from tour.tools.environment import Environment
from tour.tools.external import ExternalTools

TRIES = 3  # the first reply, and two that are sent back


class TableWorker:
    def __init__(self, step: WorkStep, inputs: Workspace, client: Client, environment: Environment) -> None:
        job = step.job
        assert job.piece
        self._job = job
        self._inputs = inputs
        self._record = inputs.library.record
        self._items = items_of(job.piece, inputs)
        self._cells = self._known_cells(step)
        self._resting = self._cells_on_a_higher_rung()
        if step.complaints and step.rejected:
            self._resting = {(item, column) for item, column, _ in table_cells.each_cell(self._cells)}
            self._send_back(step.complaints)
        self._rejected = step.rejected
        self._was_refused = False
        self._is_carried = step.carried is not None
        self._unchecked_rows: set[str] = set()
        earlier = step.rejected.work if step.rejected else step.carried or Work()
        self._external = ExternalTools(inputs, earlier.fetched)
        toolbox = worker_toolbox(job, self._external, environment)
        toolbox.clean = without_item_lines
        self._conversation = Conversation(
            client,
            f"{job.key}/worker",
            Account(role="worker", lot=job.lot.id, attempt=job.attempt.number, tier=job.attempt.tier),
            client.grid.worker_of(job.attempt.tier),
            fixed("delegate/table_system"),
            toolbox,
            schema_of(RowsReply),
            transcript=list(earlier.transcript) if job.attempt.continues else [],
        )

    def _known_cells(self, step: WorkStep) -> Cells:
        cells: Cells = {item.name: {} for item in self._items}
        if step.rejected:
            cells |= table_cells.cells_after(step.rejected, self._record)
        elif step.carried:
            cells |= table_cells.cells_of(step.carried, self._record)
        if step.retries_tolerated:
            for item, column, cell in table_cells.each_cell(cells):
                if cell.standing == "tolerated":
                    cells[item][column] = replace(cell, standing="disputed")
        return cells

    def _cells_on_a_higher_rung(self) -> set[tuple[str, str]]:
        """A sample may find a fault late, and its retry is not for cells that have had that one already."""
        number = self._job.attempt.number
        if number == 1:
            return set()
        cells = table_cells.each_cell(self._cells)
        return {(item, column) for item, column, cell in cells if cell.is_disputed and cell.rung >= number}

    def _send_back(self, complaints: tuple[Complaint, ...]) -> None:
        """A complaint about the whole table leaves the user's own cells alone."""
        for complaint in complaints:
            for item, column, cell in table_cells.each_cell(self._cells):
                is_meant = (item, column) == complaint.cell if complaint.cell else cell.standing != "decided"
                if is_meant:
                    self._cells[item][column] = _sent_back(cell, complaint)
                    self._resting.discard((item, column))

    async def work(self) -> Work:
        if self._is_carried:
            await self._check_carried_rows()
        can_go_on = await self._fill()
        summary = table_cells.summary_of(self._cells)
        assert self._job.lot.reply_file
        return Work(
            changes={self._job.lot.reply_file: table_cells.store(self._cells, self._record)},
            fetched=self._external.fetched,
            transcript=tuple(self._conversation.transcript) if can_go_on else (),
            was_refused=self._was_refused,
            table=summary.model_copy(update={"not_run": min(self._unchecked_rows, default="")}),
        )

    async def _fill(self) -> bool:
        """Gives whether the conversation could go on afterwards."""
        unreadable = ""
        for _ in range(TRIES):
            asked = self._asked()
            if not asked:
                break
            try:
                reply = await self._conversation.ask(self._message(asked, unreadable))
                await self._take(read(reply, RowsReply), asked)
                unreadable = ""
            except FaultyReply as faulty:
                unreadable = str(faulty)
            except Unfinished as cause:
                self._dispute_missing(f"the worker did not finish: {cause}")
                self._was_refused = isinstance(cause, RequestRefused) and is_first_start(
                    self._rejected, self._conversation
                )
                return False
        self._dispute_missing(f"the worker's reply could not be read: {unreadable}")
        return True

    def _asked(self) -> dict[str, list[str]]:
        """The columns to ask for, by item."""
        asked = {}
        for item, row in self._cells.items():
            unfilled = [name for name in self._job.lot.columns if name not in row or row[name].standing == "disputed"]
            columns = [name for name in unfilled if (item, name) not in self._resting]
            if columns:
                asked[item] = columns
        return asked

    def _dispute_missing(self, reason: str) -> None:
        for item, columns in self._asked().items():
            for column in columns:
                unanswered = self._cells[item].get(column) or Cell("", standing="disputed", reason=reason)
                self._cells[item][column] = replace(unanswered, rung=self._job.attempt.number)

    async def _take(self, reply: RowsReply, asked: dict[str, list[str]]) -> None:
        columns = self._job.lot.columns
        answers = reply.by_cell(Names(self._cells), Names(columns))
        for item in self._items:
            row = self._cells[item.name]
            for name in asked.get(item.name, []):
                given = answers.get((item.name, name), [])
                if given or name not in row:  # else the last value and its complaint say more
                    cell = checked_cell(given, item, columns[name], self._job.attempt.tier)
                    old = row.get(name, cell)
                    rung = self._job.attempt.number
                    row[name] = replace(cell, rung=rung, was_rejected=old.was_rejected, demand=old.demand)
            if item.name in asked:
                await self._check_row(row, blamed=asked[item.name])

    async def _check_carried_rows(self) -> None:
        """Another run's cells were made under that run's checks."""
        for row in self._cells.values():
            is_whole = len(row) == len(self._job.lot.columns)
            if is_whole and not any(cell.is_disputed for cell in row.values()):
                await self._check_row(row, blamed=list(row))

    async def _check_row(self, row: dict[str, Cell], blamed: list[str]) -> None:
        """A check is about the whole row, so it cannot tell which of the cells just asked for is at fault."""
        if any(row[name].standing == "disputed" for name in blamed):
            return  # the row is checked once those are mended
        if any(cell.standing == "decided" for cell in row.values()):
            return  # the user's value may be what fails
        try:
            faults = [fault async for fault in row_faults(row, self._job.lot, self._inputs)]
        except RowCheckCannotRun as cause:
            self._unchecked_rows.add(str(cause))
            return
        if faults:
            for name in blamed:
                row[name] = replace(row[name], standing="disputed", reason="; ".join(faults), fix="", is_close=False)

    def _message(self, asked: dict[str, list[str]], unreadable: str) -> list[Block]:
        items = [item for item in self._items if item.name in asked]
        notes = {item.name: self._note(item, asked[item.name]) for item in items}
        is_first = not self._conversation.transcript
        heading = render("delegate/table_ask", unreadable=unreadable, has_notes=any(notes.values()))
        request = asking(heading, item_list(items, notes), fixed("delegate/table_reply"))
        if not is_first:
            return [request]
        return [*self._opening(), request]

    def _opening(self) -> list[Block]:
        """The item's own file comes before every other material, and whole if the window can hold it."""
        job = self._job
        context = self._conversation.model.context
        budget = item_budget(context)
        source = whole_text(self._items[0], budget)
        pictures = budget.take_pictures()
        table = table_blocks(job, job.lot, self._inputs, rest_of(budget, context), is_cached=job.has_peers)
        if not source:  # rows are shown one by one, as they are asked about
            return table
        text = render("tables/item", piece=job.piece, source=source)
        return [*table, *pictures, text_block(without_item_lines(text))]

    def _note(self, item: Item, columns: list[str]) -> str:
        """Empty for an item that is asked about whole, and for the first time."""
        row = self._cells[item.name]
        if not row:
            return ""
        lines = [f"Give only: {', '.join(columns)}"]
        for name in columns:
            cell = row.get(name)
            if cell:
                complaint = " ".join(f"{cell.reason} {cell.fix}".split())
                lines.append(f"- {name} was {json.dumps(cell.value, ensure_ascii=False)}, and is disputed: {complaint}")
            if cell and cell.demand and cell.demand not in cell.reason:
                lines.append(f"  The user said of an earlier value: {' '.join(cell.demand.split())}")
        return "\n".join(lines)


def _sent_back(cell: Cell, complaint: Complaint) -> Cell:
    demand = f"{cell.demand} {complaint.text}".strip() if complaint.cell else cell.demand
    reason = f"the user asks: {complaint.text}"
    return replace(cell, standing="disputed", reason=reason, fix="", was_rejected=True, demand=demand, is_close=False)
