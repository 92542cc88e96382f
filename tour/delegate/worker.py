"""A worker's attempt at a lot. Its prompt stands alone: it sees no other lot's conversation."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from tour.documents.writing.errors import CannotWrite
from tour.documents.writing.replies import converter_for, text_suffix_of
from tour.documents.writing.reply_tables import only_table_in
from tour.files.workspace import Workspace
from tour.llm import briefing
from tour.llm.client import Client
from tour.llm.conversation import Conversation
from tour.llm.faults import RequestRefused, Unfinished
from tour.llm.prompts import Block, PromptBudget, fixed, render, text_block
from tour.llm.toolbox import Toolbox
from tour.sandbox.process import CommandResult
from tour.schema.attempt import Outcome, Work
from tour.schema.events import Account
from tour.schema.job import Job
from tour.schema.task import Lot
from tour.schema.text import one_line, unfence
from tour.tools import web
from tour.tools.editor import Editor
from tour.tools.environment import Environment
from tour.tools.external import ExternalTools
from tour.tools.tool import Tool

SEARCHES_PER_CALL = 3
MAX_REASON_CHARACTERS = 4_000


async def delegate(
    job: Job, rejected: Outcome | None, inputs: Workspace, client: Client, environment: Environment
) -> Work:
    """`rejected` is the attempt that this one is to mend."""
    lot = job.lot
    start = rejected.work if rejected and job.attempt.continues else Work()
    async with Editor(job.task, lot, inputs, environment.commands, start.changes) as editor:
        external = ExternalTools(editor.files, start.fetched)
        conversation = Conversation(
            client,
            f"{job.key}/worker",
            Account(role="worker", lot=lot.id, attempt=job.attempt.number, tier=job.attempt.tier),
            client.grid.worker_of(job.attempt.tier),
            fixed("delegate/system"),
            worker_toolbox(job, external, environment, editor.tools if lot.writes else ()),
            transcript=list(start.transcript),
            needs_tools=bool(lot.writes or lot.web),
        )
        budget = PromptBudget.for_window(conversation.model.context)
        # In a conversation that goes on, it has seen the others already.
        to_see = start.unseen_inputs if start.transcript else briefing.fan_in(job, inputs)
        fault = ""
        last_reply = ""
        was_refused = False
        transcript: tuple[str, ...] = ()
        baselines = {} if start.transcript else await _baselines(job, environment)
        try:
            reply = await conversation.ask(_message(job, rejected, inputs, conversation, budget, baselines))
        except Unfinished as cause:
            fault = f"The worker did not finish: {cause}."
            was_refused = isinstance(cause, RequestRefused) and is_first_start(rejected, conversation)
        else:
            last_reply = reply.text
            if reply.to_send_back:  # the API lets no conversation go on after an empty reply
                transcript = tuple(conversation.transcript)
            if lot.reply_file:
                try:
                    _save_reply(reply.text, lot.reply_file, job, editor)
                except CannotWrite as cause:
                    fault = f"The reply cannot be made into {lot.reply_file}: {cause}."
        changes, dropped = editor.kept()
    gave_up = not fault and not lot.reply_file and all(inputs.entry(path) == changes[path] for path in changes)
    if gave_up:
        fault = _reason_for_giving_up(last_reply)
    context = conversation.model.context
    unseen = [path for path in to_see if not briefing.has_seen(inputs, path, budget, conversation.toolbox, context)]
    return Work(
        changes=changes,
        dropped=dropped,
        fetched=external.fetched,
        transcript=transcript,
        fault=fault,
        gave_up=gave_up,
        unseen_inputs=tuple(unseen),
        was_refused=was_refused,
    )


def _reason_for_giving_up(last_reply: str) -> str:
    if not last_reply.strip():
        return "The worker changed no file, and gave no reason."
    return f"The worker changed no file, and said: {one_line(last_reply, MAX_REASON_CHARACTERS)}"


def is_first_start(rejected: Outcome | None, conversation: Conversation) -> bool:
    """Whether no worker has yet had a reply in this ladder."""
    return not conversation.transcript and (rejected is None or rejected.work.was_refused)


def worker_toolbox(
    job: Job, external: ExternalTools, environment: Environment, editing: Iterable[Tool] = ()
) -> Toolbox:
    lot = job.lot
    tools = [external.mcp_tool(tool) for tool in environment.mcp if tool.is_named_by(lot.tools)]
    tools += editing
    searches = 0
    if lot.web:
        tools.append(external.fetch_tool(web.public_or_named(environment.named_hosts)))
        searches = min(SEARCHES_PER_CALL, job.task.limits.searches)
    return Toolbox(external.files, tools, lot.id, searches)


async def _baselines(job: Job, environment: Environment) -> dict[str, CommandResult]:
    """How the lot's commands end on its inputs. The checks need to know that too, so each runs only once."""
    inputs = environment.inputs_of(job)  # a workspace of their own, since the worker has not looked at what they do
    results = {}
    for criterion in job.lot.criteria:
        if criterion.command:
            check = environment.commands.check(criterion.command, inputs, reports=criterion.junit or "")
            with suppress(OSError):  # the checks will meet it again, and say what it is
                results[criterion.command] = await asyncio.shield(check)
    return results


def _message(
    job: Job,
    rejected: Outcome | None,
    inputs: Workspace,
    conversation: Conversation,
    budget: PromptBudget,
    baselines: dict[str, CommandResult],
) -> list[Block]:
    if conversation.transcript:  # it knows the lot already
        return [text_block(render("delegate/rejected", job=job, rejected=rejected, deliverable=""))]
    shared = briefing.shared_blocks(job, inputs, budget, is_cached=job.has_peers)
    rejection = ""
    if rejected:
        deliverable = briefing.deliverable(job, inputs, rejected.work.changes, budget)
        rejection = "\n\n" + render("delegate/rejected", job=job, rejected=rejected, deliverable=deliverable)
    materials = briefing.own_materials(job, inputs, budget)
    text = render(
        "delegate/lot",
        job=job,
        lot=job.lot,
        materials=materials,
        earlier=briefing.earlier_criteria(job),
        baselines=briefing.baselines(baselines),
    )
    return shared + budget.blocks(text + rejection)


def _save_reply(reply: str, path: str, job: Job, editor: Editor) -> None:
    """Raises CannotWrite."""
    text = _as_file(reply, path, editor.lot)
    if job.is_joined and job.makes_workbook and text.strip():
        only_table_in(text)  # for its error, since nobody could mend this part once it is joined
    if converter_for(path) is None:
        editor.save(path, text)
    else:
        editor.save_converted(path, text, job.unsplit_files)


def _as_file(reply: str, path: str, lot: Lot) -> str:
    """A code fence around the whole reply is wrapping, unless the file is Markdown and could mean it."""
    language, inside = unfence(reply)
    is_parsed = any(criterion.check in ("parses", "schema", "quotes") for criterion in lot.criteria)
    may_mean_it = text_suffix_of(path).lower() == ".md" and language not in ("markdown", "md") and not is_parsed
    text = reply if may_mean_it else inside
    if text and not text.endswith("\n"):
        return text + "\n"
    return text
