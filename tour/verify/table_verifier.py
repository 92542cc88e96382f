"""One verification of a table's cells, in a new conversation. It rules only on cells that are not yet settled."""

import json

from tour.files.workspace import Workspace
from tour.llm.client import Client
from tour.llm.conversation import Conversation
from tour.llm.prompts import fixed
from tour.llm.structured import ask_for, schema_of
from tour.llm.toolbox import Toolbox
from tour.schema.attempt import Dispute, Verdict, Work
from tour.schema.events import Account
from tour.schema.job import VerifyStep
from tour.tables.cells import Cell, cells_of
from tour.tables.items import Item, items_of
from tour.tables.showing import Opening, asking, item_list, without_item_lines
from tour.tools.external import ExternalTools
from tour.verify.evidence import EvidenceFinder
from tour.verify.table_verdict import TableVerdictReply, TableVerdictValidator


async def judge_cells(step: VerifyStep, inputs: Workspace, client: Client) -> Verdict:
    """Raises Unfinished if no valid verdict comes."""
    job = step.job
    assert job.piece
    cells = cells_of(step.work, inputs.library.record)
    items = {item.name: item for item in items_of(job.piece, inputs)}
    asked = {}
    for name, row in cells.items():
        unruled = [column for column, cell in row.items() if cell.standing == "unruled"]
        if unruled:
            asked[name] = unruled

    files = ExternalTools(inputs, step.work.fetched).files
    toolbox = Toolbox(files, lot=job.lot.id, clean=without_item_lines)
    route = client.grid.verifier_of(job.attempt.tier)
    conversation = Conversation(
        client,
        step.key,
        Account(role="verifier", lot=job.lot.id, attempt=job.attempt.number, tier=job.attempt.tier),
        route,
        fixed("verify/table_system"),
        toolbox,
        schema_of(TableVerdictReply),
    )
    shown = [items[name] for name in asked]
    notes = {item.name: _cells_to_rule_on(item, cells[item.name]) for item in shown}
    message = Opening(job, inputs, conversation.model.context).blocks(dict.fromkeys(step.work.fetched, files))
    message.append(asking(fixed("verify/table_ask"), item_list(shown, notes), fixed("verify/table_reply")))
    columns = {name: f"Rule on: {', '.join(columns)}" for name, columns in asked.items()}
    reminder = item_list(shown, columns, with_rows=False)

    def accept(reply: TableVerdictReply) -> tuple[Dispute, ...]:
        finder = EvidenceFinder(Work(fetched=step.work.fetched), inputs, files, toolbox.results)
        return TableVerdictValidator(items, asked, finder).accept(reply)

    disputes = await ask_for(conversation, message, TableVerdictReply, accept, reminder=reminder)
    return Verdict(disputes=disputes, verifier=route.name_and_effort)


def _cells_to_rule_on(item: Item, row: dict[str, Cell]) -> str:
    lines = ["Rule on:"]
    for column, cell in row.items():
        if cell.standing == "unruled":
            lines.append(f"- {column} = {_value(cell)}")
            lines += _passages(item, cell)
    settled = [f"{column} = {_value(cell)}" for column, cell in row.items() if cell.standing == "settled"]
    if settled:
        lines.append(f"Already settled, and not to be ruled on: {'; '.join(settled)}")
    return "\n".join(lines)


def _value(cell: Cell) -> str:
    return _quoted(cell.value) if cell.value else "(not stated)"


def _passages(item: Item, cell: Cell) -> list[str]:
    if not cell.passages:
        return ["  (no passage)"]
    return [f"  {item.place_of(passage)}: {_quoted(passage.quote)}" for passage in cell.passages]


def _quoted(text: str) -> str:
    """On one line, so that nothing which the worker wrote can pass for a line of ours."""
    return json.dumps(text, ensure_ascii=False)
