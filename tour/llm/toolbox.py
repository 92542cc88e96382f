"""Answers a model's calls to its tools."""

from dataclasses import dataclass, field

from tour.files.workspace import Workspace
from tour.journal.tracing import span
from tour.llm.prompts import Block, picture, text_block
from tour.llm.turns import Json, Reply
from tour.schema.events import Doing
from tour.schema.text import head_and_tail, one_line
from tour.tools.tool import Reader, Tool, ToolCall, ToolError, ToolResult

MAX_RESULT = 40_000  # characters
MAX_CALLS = 30  # in one turn


@dataclass
class Toolbox:
    """The three tools that read `files`, and any `more`."""

    files: Workspace
    more: list[Tool] = field(default_factory=list)
    lot: str = ""
    searches: int = 0  # web searches that the provider may make in one call
    results: list[tuple[Json, ToolResult]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._tools = {tool.definition["name"]: tool for tool in (*Reader(self.files).tools, *self.more)}

    @property
    def definitions(self) -> list[Json]:
        search = {"type": "web_search_20250305", "name": "web_search", "max_uses": self.searches}
        return [*(tool.definition for tool in self._tools.values()), *([search] if self.searches else [])]

    async def answer(self, key: str, reply: Reply, context: int) -> tuple[list[Block], float]:
        """The results of all the calls in `reply`, and the time that commands took."""
        blocks, seconds, room = [], 0.0, max(min(MAX_RESULT, context // 6), 1000)
        for index, use in enumerate(reply.tool_uses):
            try:
                result = await self._use(use, ToolCall(f"{key}/tool{index}", use["input"], room), index)
                self.results.append((use, result))
                failed = False
            except ToolError as error:
                result, failed = ToolResult(str(error)), True
            content = [text_block(head_and_tail(result.text, room).strip("\n") if result.text.strip() else "(blank)")]
            if result.shows:
                content.append(picture(self.files, result.shows, context // 4) or text_block("(too large to show)"))
            blocks.append({"type": "tool_result", "tool_use_id": use["id"], "content": content, "is_error": failed})
            seconds += result.seconds
        return blocks, seconds

    async def _use(self, use: Json, call: ToolCall, index: int) -> ToolResult:
        if use["name"] not in self._tools:
            raise ToolError(f"There is no such tool. Yours are: {', '.join(self._tools)}.")
        if index >= MAX_CALLS or not isinstance(call.given, dict):
            raise ToolError(f"Not run: a turn may have {MAX_CALLS} calls, each with an object as its input.")
        what = one_line(f"{use['name']} {next(iter(call.given.values()), '')}", 80)
        self.files.library.record.emit(Doing(key=f"{call.key}/doing", lot=self.lot, what=what))
        with span("tool", tool=use["name"], lot=self.lot):
            return await self._tools[use["name"]].use(call)

    @staticmethod
    def not_run(uses: list[Json]) -> list[Block]:
        """The API wants a result for every call, even one that is not answered."""
        return [{"type": "tool_result", "tool_use_id": use["id"], "content": [text_block("(none)")]} for use in uses]

    @staticmethod
    def text_of(block: Block) -> str:
        if block["type"] == "tool_result":
            return "\n".join(map(Toolbox.text_of, block["content"]))
        return str(block.get("text", f"({block['type']})"))
