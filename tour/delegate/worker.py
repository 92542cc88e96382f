"""A worker's attempt at a lot."""

from tour.files.workspace import Workspace
from tour.llm import briefing
from tour.llm.client import Client
from tour.llm.conversation import Conversation, Unfinished
from tour.llm.prompts import Block, PromptBudget, fixed, render, text_block
from tour.llm.toolbox import Toolbox
from tour.schema.attempt import Job, Work
from tour.schema.events import Account
from tour.schema.task import Lot
from tour.schema.text import unfence
from tour.tools import web
from tour.tools.editor import Editor
from tour.tools.environment import Environment
from tour.tools.external import ExternalTools

SEARCHES_PER_CALL = 3


async def work(job: Job, inputs: Workspace, client: Client, environment: Environment) -> Work:
    lot = job.lot
    before = job.previous.work if job.previous and job.attempt.continues else Work()
    async with Editor(job.task, lot, inputs, environment.commands, before.changes) as editor:
        external = ExternalTools(editor.files, before.fetched)
        tools = [external.mcp_tool(tool) for tool in environment.mcp if tool.is_named_by(lot.tools)]
        tools += editor.tools if lot.writes else []
        tools += [external.fetch_tool(web.public_or_named(environment.named_hosts))] if lot.web else []
        searches = min(SEARCHES_PER_CALL, job.task.limits.searches) if lot.web else 0
        talk = Conversation(
            client,
            f"{job.key}/worker",
            Account(role="worker", lot=lot.id, attempt=job.attempt.number, tier=job.attempt.tier),
            client.grid.worker_of(job.attempt.tier),
            fixed("delegate/system"),
            Toolbox(external.files, tools, lot.id, searches),
            transcript=list(before.transcript),
        )
        try:
            reply = await talk.ask(_message(job, inputs, talk))
            fault, transcript = "", talk.transcript if reply.content else []
            if lot.reply_file:
                editor.save(lot.reply_file, _as_file("".join(reply.texts), lot.reply_file, lot))
        except Unfinished as cause:
            fault, transcript = f"The worker did not finish: {cause}.", []
        changes, dropped = editor.kept()
    return Work(changes=changes, dropped=dropped, fetched=external.fetched, transcript=tuple(transcript), fault=fault)


def _message(job: Job, inputs: Workspace, talk: Conversation) -> list[Block]:
    if talk.transcript:
        return [text_block(render("delegate/rejected", job=job, faulty=""))]
    budget = PromptBudget.for_window(talk.model.context)
    shared = briefing.shared_blocks(job, inputs, budget)
    faulty = briefing.deliverable(job, inputs, job.previous.work.changes, budget) if job.previous else ""
    text = render("delegate/lot", job=job, lot=job.lot, materials=briefing.own_materials(job, inputs, budget))
    rejection = "\n\n" + render("delegate/rejected", job=job, faulty=faulty) if job.previous else ""
    return shared + budget.blocks(text + rejection)


def _as_file(reply: str, path: str, lot: Lot) -> str:
    """A code fence around the whole reply is wrapping, unless the file is Markdown and could mean it."""
    language, inner = unfence(reply)
    parsed = any(criterion.parses or criterion.schema_ or criterion.quotes for criterion in lot.criteria)
    text = inner if parsed or language in ("markdown", "md") or not path.lower().endswith(".md") else reply
    return text if text.endswith("\n") or not text else text + "\n"
