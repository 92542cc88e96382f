"""The scout: a cheap model reads a lot's sources whole, and finds the passages on which the verifier should rule.

It gives no opinion, and code keeps only the passages that are really there. If it fails or finds nothing, there are no
excerpts, and the verifier is shown the sources whole.
"""

from dataclasses import dataclass

from tour.files.workspace import Workspace
from tour.llm import briefing
from tour.llm.client import Client
from tour.llm.conversation import Conversation
from tour.llm.faults import Unfinished
from tour.llm.prompts import Block, PromptBudget, fence, fixed, render, template_source, text_block
from tour.llm.structured import as_it_is, ask_for, schema_of
from tour.llm.toolbox import Toolbox
from tour.schema.events import Account
from tour.schema.excerpts import Excerpt, Scouting
from tour.schema.fields import Data
from tour.schema.job import ScoutStep
from tour.schema.text import fingerprint
from tour.tables.cells import cells_of
from tour.tables.items import items_of
from tour.tables.names import Names
from tour.tables.showing import item_budget, item_list, rest_of, table_blocks, without_item_lines
from tour.tools.external import ExternalTools
from tour.verify.cell_notes import cell_notes, source_of
from tour.verify.evidence import Quote
from tour.verify.excerpts import SourceText, in_order
from tour.verify.own_quotes import quotes_in

MAX_PASSAGES = 500


class ScoutReply(Data):
    passages: list[Quote]


@dataclass
class _Hunt:
    """What the scout is asked, and where its passages are looked for."""

    sources: list[SourceText]  # the long ones
    own_quotes: list[Quote]  # the deliverable's
    message: list[Block]
    unread: list[Excerpt]  # what the scout's window could not hold


def scout_version() -> str:
    """A calibration of excerpts holds for one scout and one prompt."""
    return fingerprint(template_source("verify/scout_system"), template_source("verify/scout_lot"))[:12]


async def scout(step: ScoutStep, inputs: Workspace, client: Client) -> Scouting:
    job = step.job
    files = ExternalTools(inputs, step.work.fetched).files
    conversation = Conversation(
        client,
        step.key,
        Account(role="scout", lot=job.lot.id, attempt=job.attempt.number, tier=job.attempt.tier),
        client.grid.scout_route,
        fixed("verify/scout_system"),
        Toolbox(files, lot=job.lot.id, clean=without_item_lines),
        schema_of(ScoutReply),
    )
    prepare = _hunt_in_items if job.lot.columns else _hunt_in_files
    hunt = prepare(step, files, conversation.model.context)
    if not hunt.sources:
        return Scouting(items=step.items)
    try:
        reply = await ask_for(conversation, hunt.message, ScoutReply, as_it_is)
    except Unfinished as cause:
        return Scouting(items=step.items, fault=str(cause))

    found = _excerpts_of(reply.passages, hunt.sources)
    if not found:
        return Scouting(items=step.items)
    sources = hunt.sources
    if job.lot.columns:  # each item stands by itself, so one in which the scout found nothing is shown whole
        sources = [source for source in sources if any(excerpt.source == source.name for excerpt in found)]
    names = {source.name for source in sources}
    unread = [excerpt for excerpt in hunt.unread if excerpt.source in names]
    return Scouting(items=step.items, excerpts=in_order(found + _excerpts_of(hunt.own_quotes, sources) + unread))


def _excerpts_of(quotes: list[Quote], sources: list[SourceText]) -> list[Excerpt]:
    """A quote is looked for in the source that it names, and failing that in the others."""
    names = Names(source.name for source in sources)
    excerpts = []
    for quote in quotes[:MAX_PASSAGES]:
        name = names.meant_by(quote.file)
        named_first = sorted(sources, key=lambda source: source.name != name)
        found = next(filter(None, (source.around(quote.quote) for source in named_first)), None)
        if found:
            excerpts.append(found)
    return excerpts


def _hunt_in_files(step: ScoutStep, files: Workspace, context: int) -> _Hunt:
    job = step.job
    paths = [*briefing.source_names(job, files), *step.work.fetched]
    sources = [SourceText(path, files.document(path)) for path in paths]
    deliverable = briefing.deliverable(job, files, step.work.changes, PromptBudget.for_window(context))
    budget = item_budget(context)
    budget.fits(deliverable)
    shown, unread = _as_much_as_fits([source for source in sources if source.document.text], budget)
    text = render("verify/scout_lot", task=job.task, lot=job.lot, sources=shown, deliverable=deliverable)

    delivered = files.with_changes(step.work.changes)
    texts = [delivered.document(path).text for path, entry in step.work.changes.items() if entry]
    own_quotes = [Quote(quote=quote) for text in texts for quote in quotes_in(text)]
    return _Hunt([source for source in sources if source.is_long], own_quotes, [text_block(text)], unread)


def _hunt_in_items(step: ScoutStep, files: Workspace, context: int) -> _Hunt:
    job = step.job
    assert job.piece
    cells = cells_of(step.work, files.library.record)
    items = [item for item in items_of(job.piece, files) if item.name in step.items and source_of(item).is_long]
    sources = list(map(source_of, items))
    budget = item_budget(context)
    shown, unread = _as_much_as_fits(sources, budget)
    table = table_blocks(job, job.lot, files, rest_of(budget, context), is_cached=job.has_verified_peers)
    notes = {item.name: cell_notes(item, cells[item.name]) for item in items}
    text = render(
        "verify/scout_table",
        sources=without_item_lines(shown),
        items=item_list(items, notes, with_rows=False),
    )

    own_quotes = []
    for item in items:
        for cell in cells[item.name].values():
            if cell.awaits_verifier:
                own_quotes += [Quote(file=item.name, quote=passage.quote) for passage in cell.passages]
    return _Hunt(sources, own_quotes, [*table, text_block(text)], unread)


def _as_much_as_fits(sources: list[SourceText], budget: PromptBudget) -> tuple[str, list[Excerpt]]:
    """The text to show, and the rest. Nobody has searched that rest, so the verifier gets all of it."""
    sections = []
    unread = []
    for source in sources:
        text = source.document.text
        length = len(text)
        while length and not budget.fits(text[:length]):
            length = length * 3 // 4
        if length == len(text):
            sections.append(fence(text, source.name))
        else:
            sections.append(f"{fence(text[:length], f'the start of {source.name}')}\nThe rest does not fit here.")
            unread.append(Excerpt(source.name, length, len(text)))
    return "\n\n".join(sections), unread
