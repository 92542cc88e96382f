"""Answers a model's calls to its tools. Every call gets a result of bounded size, even one that fails."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tour.files.workspace import Workspace
from tour.journal.tracing import span
from tour.llm.prompts import PICTURES_SHARE, Block, picture, text_block
from tour.llm.turns import Json, Reply
from tour.schema.events import Doing
from tour.schema.text import head_and_tail, one_line
from tour.threads import in_thread
from tour.tools.reading import ReadingTools
from tour.tools.tool import Tool, ToolCall, ToolError, ToolResult

# The limit on a result follows the size of the model's context window, between these two.
MIN_RESULT_CHARACTERS = 1000
MAX_RESULT_CHARACTERS = 40_000
MAX_CALLS_PER_TURN = 30
MAX_ACTIVITY_CHARACTERS = 80


@dataclass
class Toolbox:
    """The three tools that read `files`, and any `more`. `results` keeps each call that succeeded."""

    files: Workspace
    more: list[Tool] = field(default_factory=list)
    lot: str = ""
    searches: int = 0  # web searches that the provider may make in one call
    clean: Callable[[str], str] = str  # applied to the text of each result, as it is shown
    results: list[tuple[Json, ToolResult]] = field(default_factory=list)

    def __post_init__(self) -> None:
        tools = [*ReadingTools(self.files).tools, *self.more]
        self._tools = {tool.definition["name"]: tool for tool in tools}

    @property
    def definitions(self) -> list[Json]:
        definitions = [tool.definition for tool in self._tools.values()]
        if self.searches:
            definitions.append({"type": "web_search_20250305", "name": "web_search", "max_uses": self.searches})
        return definitions

    async def answer(self, key: str, reply: Reply, context: int) -> tuple[list[Block], float]:
        """The results of all the calls in `reply`, and the seconds that commands took."""
        max_characters = _result_limit(context)
        blocks = []
        seconds = 0.0
        for index, use in enumerate(reply.tool_uses):
            call = ToolCall(f"{key}/tool{index}", use["input"], max_characters, self.files.library.root)
            try:
                result = await self._run(use["name"], call, index)
                self.results.append((use, result))
                failed = False
            except ToolError as error:
                result = ToolResult(str(error))
                failed = True
            content = await self._content_of(result, context)
            blocks.append({"type": "tool_result", "tool_use_id": use["id"], "content": content, "is_error": failed})
            seconds += result.seconds
        return blocks, seconds

    async def _run(self, name: str, call: ToolCall, index: int) -> ToolResult:
        if name not in self._tools:
            raise ToolError(f"There is no such tool. Yours are: {', '.join(self._tools)}.")
        if index >= MAX_CALLS_PER_TURN or not isinstance(call.arguments, dict):
            raise ToolError(f"Not run: a turn may have {MAX_CALLS_PER_TURN} calls, each with an object as its input.")
        self._announce(name, call)
        with span("tool", tool=name, lot=self.lot):
            return await self._tools[name].use(call)

    def _announce(self, name: str, call: ToolCall) -> None:
        """Tell the live view what the lot is doing."""
        first_argument = next(iter(call.arguments.values()), "")
        activity = one_line(f"{name} {first_argument}", MAX_ACTIVITY_CHARACTERS)
        self.files.library.record.emit(Doing(key=f"{call.key}/doing", lot=self.lot, what=activity))

    async def _content_of(self, result: ToolResult, context: int) -> list[Block]:
        text = "(blank)"  # The API refuses an empty text.
        if result.text.strip():
            text = self.clean(head_and_tail(result.text, _result_limit(context)).strip("\n"))
        if not result.picture_path:
            return [text_block(text)]
        max_tokens = int(context * PICTURES_SHARE)
        attachment = await in_thread(lambda: picture(self.files, result.picture_path, max_tokens))
        if attachment is None:
            attachment = text_block("(too large to show, or broken)")
        return [text_block(text), attachment]

    @staticmethod
    def text_of(block: Block) -> str:
        """The words in a block. One without any, such as an image, is named by its type."""
        if block["type"] == "tool_result":
            return "\n".join(map(Toolbox.text_of, block["content"]))
        return str(block.get("text", f"({block['type']})"))


def placeholder_results(tool_uses: list[Json]) -> list[Block]:
    """The API wants a result for every call, even one that is not run."""
    return [{"type": "tool_result", "tool_use_id": use["id"], "content": [text_block("(none)")]} for use in tool_uses]


def _result_limit(context: int) -> int:
    characters = min(context // 6, MAX_RESULT_CHARACTERS)
    return max(characters, MIN_RESULT_CHARACTERS)
