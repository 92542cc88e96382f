"""The messages of a conversation, and their size in tokens.

A history is built from recorded turns alone and is never edited, so a resumed conversation goes on from the same bytes.
"""

from tour.llm import tokens
from tour.llm.load import RequestLoad
from tour.llm.prompts import Block
from tour.llm.turns import Header, Json, Reply, Turn


class History:
    def __init__(self, header: Header) -> None:
        self.header = header
        self.messages: list[Json] = []
        self.opening: list[Block] = []  # the very first message, which outlives `clear`
        self.load = RequestLoad()  # of the messages
        self.last_reply: Reply | None = None
        self._tokens = 0  # of the header and the messages together

    def add(self, turn: Turn) -> None:
        if turn.opens:
            self.clear()
            if not self.opening:
                self.opening = turn.asked
        self._tokens = self._size_after(turn)
        self.messages = self.messages_with(turn.asked)
        answer = turn.reply.to_send_back
        if answer:
            self.messages.append({"role": "assistant", "content": answer})
        self.load += RequestLoad.of(turn.asked + answer)
        self.last_reply = turn.reply

    def clear(self) -> None:
        self.messages = []
        self.load = RequestLoad()

    def messages_with(self, content: list[Block]) -> list[Json]:
        """The messages so far, followed by `content` from the user."""
        messages = list(self.messages)
        if content:
            messages.append({"role": "user", "content": content})
        return messages

    def size_with(self, content: list[Block]) -> int:
        """The tokens of a prompt that adds `content` to this history."""
        size_so_far = self._tokens if self.messages else self.header.size
        return size_so_far + tokens.of_blocks(content)

    @property
    def unanswered_tool_uses(self) -> list[Json]:
        return self.last_reply.tool_uses if self.last_reply else []

    @property
    def tool_uses(self) -> list[Json]:
        uses: list[Json] = []
        for message in self.messages:
            uses += [block for block in message["content"] if block["type"] == "tool_use"]
        return uses

    def _size_after(self, turn: Turn) -> int:
        """The provider's own count where it gave one, and otherwise an estimate."""
        usage = turn.reply.usage
        if usage and usage.prompt:
            return usage.prompt + usage.output
        return self.size_with(turn.asked + turn.reply.content)
