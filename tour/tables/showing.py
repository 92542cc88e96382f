"""Puts items before a model.

Each item that a message asks about is introduced by a line `Item: NAME`, and no other line has that form. So no
source can pass for another item, and whoever reads a request can tell what it asks about.
"""

import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass

from tour.files.workspace import Workspace
from tour.llm import briefing
from tour.llm.conversation import USUAL_MAX_TOKENS
from tour.llm.prompts import Block, PromptBudget, fence, render, text_block
from tour.schema.job import Job
from tour.tables.items import Item, RowItem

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


@dataclass
class Opening:
    """The start of a conversation about a table's items, up to the list of those items."""

    job: Job
    inputs: Workspace
    context: int  # the model's window, in tokens

    def blocks(self, more_sources: Mapping[str, Workspace] | None = None) -> list[Block]:
        """`more_sources` are files that were fetched, each with a workspace that holds it."""
        job = self.job
        budget = PromptBudget(self.context - min(USUAL_MAX_TOKENS + INSTRUCTION_TOKENS, self.context // 3))
        source = self._source(budget)
        source_pictures = budget.take_pictures()
        budget.tokens_left = min(budget.tokens_left, PromptBudget.for_window(self.context).tokens_left)
        shared = briefing.shared_blocks(job, self.inputs, budget)
        materials = [briefing.own_materials(job, self.inputs, budget)]
        materials += [budget.show(files, [path]) for path, files in (more_sources or {}).items()]
        text = render("tables/lot", job=job, lot=job.lot, materials="\n\n".join(materials).strip(), source=source)
        blocks = [*shared, *source_pictures, *budget.blocks(text)]
        return [_made_safe(block) for block in blocks]

    def _source(self, budget: PromptBudget) -> str:
        """The item's own file comes before every other material, and whole if the window can hold it."""
        assert self.job.piece
        path = self.job.piece.file
        if self.job.piece.rows:  # its rows are shown one by one, as they are asked about
            budget.withhold(self.inputs, path)
            return ""
        return budget.show(self.inputs, [path], large=len(self.inputs.document(path).text))


def _made_safe(block: Block) -> Block:
    if block["type"] != "text":
        return block
    return block | {"text": without_item_lines(block["text"])}


def asking(before: str, items: str, after: str) -> Block:
    """A request about the items that `item_list` has laid out."""
    return text_block("\n\n".join([without_item_lines(before), items, without_item_lines(after)]).strip())
