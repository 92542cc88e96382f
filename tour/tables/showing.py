"""Puts items before a model.

Each item that a message asks about is introduced by a line `Item: NAME`, and no other line has that form. So no
source can pass for another item, and whoever reads a request can tell what it asks about.
"""

import re
import textwrap
from collections.abc import Mapping

from tour.files.workspace import Workspace
from tour.llm import briefing
from tour.llm.prompts import Block, PromptBudget, fence, render, text_block
from tour.llm.room import USUAL_LEAST
from tour.schema.job import Job
from tour.schema.task import Lot
from tour.tables.items import DocumentItem, Item, RowItem

_ITEM_LINE = re.compile(r"^(?=Item:)", re.MULTILINE)
INSTRUCTION_TOKENS = 8_000  # set aside for all that surrounds an item


def without_item_lines(text: str) -> str:
    return _ITEM_LINE.sub("  ", text)


def item_list(items: list[Item], notes: Mapping[str, str], *, with_rows: bool = True) -> str:
    """`notes` holds what to say under each item, by its name. A row is short, so it is shown each time."""
    entries = []
    for item in items:
        parts = [f"Item: {item.name}"]
        if with_rows and isinstance(item, RowItem):
            # Indented, no line of the row can pass for one of the notes.
            parts.append(textwrap.indent(item.text, "  "))
        if notes.get(item.name):
            parts.append(without_item_lines(notes[item.name]))
        entries.append("\n".join(parts))
    return fence("\n\n".join(entries), "the items")


def item_budget(context: int) -> PromptBudget:
    """The items themselves may fill nearly all of the model's window."""
    return PromptBudget(context - min(USUAL_LEAST + INSTRUCTION_TOKENS, context // 3))


def rest_of(budget: PromptBudget, context: int) -> PromptBudget:
    """For the other materials, once the items are shown."""
    return PromptBudget(min(budget.tokens_left, PromptBudget.for_window(context).tokens_left))


def whole_text(item: Item, budget: PromptBudget) -> str:
    """Empty for a row, which `item_list` shows. Pictures are left with the budget."""
    if not isinstance(item, DocumentItem):
        return ""
    path = item.piece.file
    return budget.show(item.files, [path], large=len(item.files.document(path).text))


def table_blocks(job: Job, table: Lot, inputs: Workspace, budget: PromptBudget, *, is_cached: bool) -> list[Block]:
    """All that comes before the items: the task, the columns of `table`, and the other materials."""
    assert job.piece
    budget.withhold(inputs, job.piece.file)
    is_general = table.for_each is not None  # it is the family itself, with its placeholders
    is_the_same_for_all = is_general or has_same_words(table, job.family)
    shared = briefing.shared_blocks(job, inputs, budget, is_cached=is_cached and not is_the_same_for_all)
    description = render("tables/lot", job=job, lot=table, is_general=is_general)
    blocks = [*shared, text_block(description, shared=is_cached and is_the_same_for_all)]
    materials = briefing.own_materials(job, inputs, budget)
    if materials:
        blocks += budget.blocks(f"# Other materials\n\n{materials}")
    return [_made_safe(block) for block in blocks]


def has_same_words(lot: Lot, family: Lot | None) -> bool:
    """Whether no placeholder has made the lot's description differ from its family's."""
    if family is None:
        return False
    return (lot.mission, lot.columns, lot.criteria) == (family.mission, family.columns, family.criteria)


def _made_safe(block: Block) -> Block:
    if block["type"] != "text":
        return block
    return block | {"text": without_item_lines(block["text"])}


def asking(before: str, items: str, after: str) -> Block:
    """A request about the items that `item_list` has laid out."""
    return text_block("\n\n".join([without_item_lines(before), items, without_item_lines(after)]).strip())
