"""What a model is told when its context window is full and it starts again. Every part is cut to a bounded size."""

from tour.llm.prompts import Block, render, text_block
from tour.llm.toolbox import Toolbox
from tour.llm.turns import Json, Reply
from tour.schema.text import head_and_tail, one_line

MAX_CUT_REPLY_CHARACTERS = 2000
MAX_TOOL_USE_CHARACTERS = 120


def overflow_note(cut_reply: Reply) -> Block:
    """For a model whose very first reply ran past the end of the window."""
    text = cut_reply.text
    return text_block(render("llm/overflowed", start=head_and_tail(text, MAX_CUT_REPLY_CHARACTERS)))


def handover_note(summary: str, tool_uses: list[Json], latest: list[Block], context: int) -> Block:
    """Stands for the conversation that is left behind, and for the `latest` message, which did not fit in it."""
    summary_characters = context // 10
    calls = [one_line(f"{use['name']} {use['input']}", MAX_TOOL_USE_CHARACTERS) for use in tool_uses]
    latest_texts = [Toolbox.text_of(block) for block in latest]
    text = render(
        "llm/handover",
        summary=head_and_tail(summary, summary_characters),
        calls=head_and_tail("\n".join(calls), summary_characters // 2),
        latest=head_and_tail("\n\n".join(latest_texts), summary_characters * 2),
    )
    return text_block(text)
