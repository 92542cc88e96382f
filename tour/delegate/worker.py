"""A worker's attempt at a lot."""

from tour.llm import briefing
from tour.llm.client import Client
from tour.llm.conversation import Conversation, Unfinished
from tour.llm.prompts import Block, Showcase, fixed, render, text_block
from tour.llm.toolbox import Toolbox
from tour.spec.attempt import Job, Work
from tour.spec.events import Account
from tour.spec.task import Lot
from tour.spec.text import unfence
from tour.workspace import web
from tour.workspace.editor import Editor
from tour.workspace.files import Workspace
from tour.workspace.outside import Outside
from tour.workspace.workshop import Workshop

SEARCHES_PER_CALL = 3


async def work(job: Job, inputs: Workspace, client: Client, shop: Workshop) -> Work:
    lot = job.lot
    before = job.previous.work if job.previous and job.attempt.continues else Work()
    async with Editor(job.task, lot, inputs, shop.commands, before.changes) as editor:
        outside = Outside(editor.files, before.fetched)
        tools = [outside.mcp_tool(tool) for tool in shop.mcp if tool.is_named_by(lot.tools)]
        tools += editor.tools if lot.writes else []
        tools += [outside.fetch_tool(web.public_or_named(shop.named_hosts))] if lot.web else []
        searches = min(SEARCHES_PER_CALL, job.task.limits.searches) if lot.web else 0
        talk = Conversation(
            client,
            f"{job.key}/worker",
            Account(role="worker", lot=lot.id, attempt=job.attempt.number, tier=job.attempt.tier),
            client.grid.worker_of(job.attempt.tier),
            fixed("delegate/system"),
            Toolbox(outside.files, tools, lot.id, searches),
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
    return Work(changes=changes, dropped=dropped, fetched=outside.fetched, transcript=tuple(transcript), fault=fault)


def _message(job: Job, inputs: Workspace, talk: Conversation) -> list[Block]:
    if talk.transcript:
        return [text_block(render("delegate/rejected", job=job, faulty=""))]
    showcase = Showcase.for_window(talk.model.context)
    shared = briefing.shared_blocks(job, inputs, showcase)
    faulty = briefing.deliverable(job, inputs, job.previous.work.changes, showcase) if job.previous else ""
    text = render("delegate/lot", job=job, lot=job.lot, materials=briefing.own_materials(job, inputs, showcase))
    rejection = "\n\n" + render("delegate/rejected", job=job, faulty=faulty) if job.previous else ""
    return shared + showcase.blocks(text + rejection)


def _as_file(reply: str, path: str, lot: Lot) -> str:
    """A code fence around the whole reply is wrapping, unless the file is Markdown and could mean it."""
    language, inner = unfence(reply)
    parsed = any(criterion.parses or criterion.schema_ or criterion.quotes for criterion in lot.criteria)
    text = inner if parsed or language in ("markdown", "md") or not path.lower().endswith(".md") else reply
    return text if text.endswith("\n") or not text else text + "\n"
