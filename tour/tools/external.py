"""Tools that reach outside the workspace. What they bring back becomes a file, which a verdict can quote."""

from dataclasses import dataclass
from functools import partial

from tour.files.workspace import Workspace
from tour.schema.attempt import Changes, Fetched
from tour.schema.text import one_line
from tour.tools import web
from tour.tools.mcp_servers import McpTool
from tour.tools.tool import Tool, ToolCall, ToolError, ToolResult, define, page_of

TOOL_FOLDER = "_tools/"
_FETCH_URL = define("fetch_url", "Fetch a public web page or document. It is saved as a file and shown.", "url")


@dataclass(frozen=True)
class _Brought:
    path: str = ""
    fetched: Fetched | None = None
    error: str = ""


class ExternalTools:
    """`files` shows the workspace with all that was fetched."""

    def __init__(self, files: Workspace, fetched: dict[str, Fetched]) -> None:
        self.fetched = dict(fetched)
        self._layer: Changes = {path: each.entry for path, each in fetched.items()}
        self.files = files.with_changes(self._layer)
        self._record = files.library.record

    def fetch_tool(self, allowed: web.Rule) -> Tool:
        return Tool(_FETCH_URL, partial(self._fetch_url, allowed))

    def mcp_tool(self, tool: McpTool) -> Tool:
        return Tool(tool.definition, partial(self._call, tool))

    async def _fetch_url(self, allowed: web.Rule, call: ToolCall) -> ToolResult:
        url = call.text("url")

        async def fetch() -> _Brought:
            known = ((path, each) for path, each in self.fetched.items() if each.origin == url)
            try:
                return _Brought(*next(known, None) or await web.keep(url, allowed, self._record))
            except web.FetchError as error:
                return _Brought(error=f"Could not fetch {url}: {error}.")

        return self._show(await self._record.step(call.key, _Brought, fetch), call)

    async def _call(self, tool: McpTool, call: ToolCall) -> ToolResult:
        async def use() -> _Brought:
            if not tool.read_only:
                if self._record.recall(f"{call.key}/sent"):
                    self._record.note(f"the call to {tool} with {one_line(str(call.given))} was in flight when the run "
                                      "stopped, and was not repeated: check whether it took effect")  # fmt: skip
                    return _Brought(error="The run stopped during this call. It may have taken effect: check first.")
                self._record.remember(f"{call.key}/sent", bool, True)
            text, failed = await tool.call(call.given)
            if failed:
                return _Brought(error=text)
            entry = self._record.put_file(text.encode(errors="replace"))
            path = f"{TOOL_FOLDER}{tool.definition['name']}-{entry.hash[:8]}.txt"
            return _Brought(path, Fetched(entry=entry, origin=f"{tool} {one_line(str(call.given))}", time=web.now()))

        return self._show(await self._record.step(call.key, _Brought, use), call)

    def _show(self, brought: _Brought, call: ToolCall) -> ToolResult:
        if not brought.fetched:
            raise ToolError(brought.error or "The tool failed.")
        self.fetched[brought.path], self._layer[brought.path] = brought.fetched, brought.fetched.entry
        document = self.files.document(brought.path)
        text = page_of(document.text, ToolCall(call.key, {}, call.max_characters - 200), brought.path)
        return ToolResult(f"[saved as {brought.path}]\n{text}", brought.path if document.media_type else "")
