"""Tools that reach outside the workspace. What they bring back becomes a file, which a verdict can quote.

Each use is a step of the journal, so a resumed run sees the same result and repeats no side effect.
"""

from dataclasses import dataclass
from functools import partial

from tour.files.read_ahead import read_ahead
from tour.files.workspace import Workspace
from tour.schema.attempt import Changes, Fetched
from tour.schema.text import one_line
from tour.tools import web
from tour.tools.mcp_servers import McpTool
from tour.tools.reading import NOTICE_CHARACTERS, page_of
from tour.tools.tool import Tool, ToolCall, ToolError, ToolResult, define

TOOL_FOLDER = "_tools/"
_HASH_DIGITS_IN_NAME = 8
_FETCH_URL = define("fetch_url", "Fetch a public web page or document. It is saved as a file and shown.", "url")


@dataclass(frozen=True)
class _Retrieval:
    """A file that was brought back, or else an error for the model, as the journal keeps it."""

    path: str = ""
    fetched: Fetched | None = None
    error: str = ""


class ExternalTools:
    """`files` shows the workspace with all that was fetched."""

    def __init__(self, files: Workspace, fetched: dict[str, Fetched]) -> None:
        self.fetched = dict(fetched)
        self._fetched_entries: Changes = {path: file.entry for path, file in fetched.items()}
        self.files = files.with_changes(self._fetched_entries)
        self._record = files.library.record

    def fetch_tool(self, allowed: web.Rule) -> Tool:
        return Tool(_FETCH_URL, partial(self._use_fetch_url, allowed))

    def mcp_tool(self, tool: McpTool) -> Tool:
        return Tool(tool.definition, partial(self._use_mcp_tool, tool))

    async def _use_fetch_url(self, allowed: web.Rule, call: ToolCall) -> ToolResult:
        url = call.text("url")
        retrieval = await self._record.step(call.key, _Retrieval, lambda: self._fetch(url, allowed))
        return await self._add_and_show(retrieval, call.max_characters)

    async def _use_mcp_tool(self, tool: McpTool, call: ToolCall) -> ToolResult:
        retrieval = await self._record.step(call.key, _Retrieval, lambda: self._call_server(tool, call))
        return await self._add_and_show(retrieval, call.max_characters)

    async def _fetch(self, url: str, allowed: web.Rule) -> _Retrieval:
        for path, fetched in self.fetched.items():
            if fetched.origin == url:
                return _Retrieval(path, fetched)
        try:
            path, fetched = await web.keep(url, allowed, self._record)
        except web.FetchError as error:
            return _Retrieval(error=f"Could not fetch {url}: {error}.")
        return _Retrieval(path, fetched)

    async def _call_server(self, tool: McpTool, call: ToolCall) -> _Retrieval:
        arguments = one_line(str(call.arguments))
        if not tool.read_only:
            # The mark is written before the call, so finding it means that a run stopped with the call in flight.
            sent_key = f"{call.key}/sent"
            if self._record.recall(sent_key):
                self._record.note(
                    f"the call to {tool} with {arguments} was in flight when the run stopped, "
                    "and was not repeated: check whether it took effect"
                )
                return _Retrieval(error="The run stopped during this call. It may have taken effect: check first.")
            self._record.remember(sent_key, bool, True)

        try:
            text = await tool.call(call.arguments)
        except ToolError as error:
            return _Retrieval(error=str(error))
        entry = self._record.put_file(text.encode(errors="replace"))
        path = f"{TOOL_FOLDER}{tool.definition['name']}-{entry.hash[:_HASH_DIGITS_IN_NAME]}.txt"
        return _Retrieval(path, Fetched(entry=entry, origin=f"{tool} {arguments}", time=web.now()))

    async def _add_and_show(self, retrieval: _Retrieval, max_characters: int) -> ToolResult:
        if not retrieval.fetched:
            raise ToolError(retrieval.error or "The tool failed.")
        path = retrieval.path
        self.fetched[path] = retrieval.fetched
        self._fetched_entries[path] = retrieval.fetched.entry

        await read_ahead(self.files, [path])
        document = self.files.document(path)
        page = page_of(document.text, path, max_characters - NOTICE_CHARACTERS)
        picture_path = path if document.media_type else ""
        return ToolResult(f"[saved as {path}]\n{page}", picture_path)
