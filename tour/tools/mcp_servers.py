"""The user's MCP servers, and which of their tools a lot may use.

A tool's own error goes to the model. A server that is down stops the run, and is never held against a lot.
One that does not start stops only a run that needs it.
"""

import asyncio
import json
import logging
import os
import re
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tour.schema.errors import InputError, Problem, TourError, require_extra, suggest
from tour.schema.fields import Data
from tour.schema.reader import Source, read_text
from tour.schema.text import unique
from tour.tools.mcp_faults import ServerLog
from tour.tools.mcp_schema import as_plain_object, rule_in_words
from tour.tools.tool import Json, ToolError

START_SECONDS = 60
CALL_SECONDS = 300
PROBE_SECONDS = 10
_MAX_NAME_CHARACTERS = 60  # The API takes 64, and a number may be added to make a name unique.
_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_-]")
_VARIABLE = re.compile(r"\$\{ (?P<name>\w+) (?: :- (?P<default>[^}]*) )? \}", re.VERBOSE)


class Server(Data):
    """How to reach one server: by a `command` to start, or at a `url`."""

    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str = ""
    headers: dict[str, str] = {}
    disabled: bool = False


class _File(Data):
    mcpServers: dict[str, Server]


@dataclass(frozen=True)
class McpTool:
    server: str
    name: str  # as its server knows it; the model knows it by the name in `definition`
    definition: Json
    read_only: bool
    client: Any
    log: ServerLog

    def __str__(self) -> str:
        return f"{self.server}.{self.name}"

    def is_named_by(self, names: Iterable[str]) -> bool:
        spellings = {self.server, f"{self.server}.*", str(self), self.name, self.definition["name"]}
        return not spellings.isdisjoint(names)

    async def call(self, arguments: Json) -> str:
        """The result as text. Raises ToolError for the tool's own error, and TourError if the server is down."""
        try:
            result = await self.client.call_tool(self.name, arguments, read_timeout_seconds=CALL_SECONDS)
        except Exception as error:
            if await self._server_answers():
                raise ToolError(str(error)) from error
            raise self.log.fault(error) from error
        text = "\n".join(map(_text_of, result.content))
        if not text:
            text = json.dumps(result.structured_content)
        if result.is_error:
            raise ToolError(text)
        return text

    async def _server_answers(self) -> bool:
        try:
            await asyncio.wait_for(self.client.list_tools(cache_mode="bypass"), PROBE_SECONDS)
        except Exception:
            return False
        return True


def _text_of(part: Any) -> str:
    """A part of a result holds its text itself, or in an embedded resource, or has none."""
    holder = getattr(part, "resource", part)
    return getattr(holder, "text", f"({part.type} left out)")


@dataclass
class McpServers:
    """The tools of the servers that started, and why each of the others did not."""

    tools: list[McpTool] = field(default_factory=list)
    faults: dict[str, TourError] = field(default_factory=dict)

    def unknown_tools(self, names: Iterable[str]) -> Iterator[Problem]:
        """Raises the fault of a server that did not start, if a name may be one of its tools."""
        for name in dict.fromkeys(names):
            if any(tool.is_named_by([name]) for tool in self.tools):
                continue
            self._raise_fault_behind(name)
            hint = suggest(name, map(str, self.tools)) or "name its server in a file given with --mcp FILE"
            yield Problem(f'no MCP server offers the tool "{name}"', hint)

    def _raise_fault_behind(self, name: str) -> None:
        for server, fault in self.faults.items():
            if name == server or name.startswith((f"{server}.", f"{server}__")):
                raise fault
        if self.faults and "." not in name:  # a bare name could be any server's
            raise next(iter(self.faults.values()))


def read_servers(file: Path) -> dict[str, Server]:
    """The servers that a file in the usual `mcpServers` format enables."""
    require_extra("mcp", "mcp")
    try:
        data = json.loads(read_text(file))
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", where=f"{file}:{error.lineno}:{error.colno}") from None
    source = Source(str(file), _expand_variables(data))
    servers = source.validate(_File).mcpServers
    for name, server in servers.items():
        if bool(server.command) == bool(server.url):
            raise InputError(f'the server "{name}" needs either a "command" or a "url"', where=str(file))
    return {name: server for name, server in servers.items() if not server.disabled}


def _expand_variables(value: Any) -> Any:
    """${NAME} and ${NAME:-default} are read from the environment, so that the file need hold no secret."""
    if isinstance(value, dict):
        return {key: _expand_variables(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_expand_variables(item) for item in value]
    if isinstance(value, str):
        return _VARIABLE.sub(_value_of_variable, value)
    return value


def _value_of_variable(variable: re.Match[str]) -> str:
    default = variable["default"] or ""
    return os.environ.get(variable["name"], default)


@asynccontextmanager
async def connected(servers: dict[str, Server]) -> AsyncIterator[McpServers]:
    """Give the tools of all the servers, which start side by side and stay connected until the block ends."""
    connections = [_Connection(name, server) for name, server in servers.items()]
    try:
        started = McpServers()
        names_taken: set[str] = set()
        for name, connection in zip(servers, connections, strict=True):
            try:
                started.tools += await connection.tools(names_taken)
            except TourError as fault:
                started.faults[name] = fault
        yield started
    finally:
        tasks = [connection.task for connection in connections]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for connection in connections:
            connection.log.file.close()


class _Connection:
    """It lives in a task of its own until that is cancelled, so that one that breaks cancels nothing else."""

    def __init__(self, name: str, server: Server) -> None:
        self._name = name
        self._server = server
        self._deadline = asyncio.get_running_loop().time() + START_SECONDS
        self.log = ServerLog(name, [*server.env.values(), *server.headers.values()])
        self._ready: asyncio.Future[tuple[Any, list[Any]]] = asyncio.get_running_loop().create_future()
        self.task = asyncio.create_task(self._hold_open())

    async def tools(self, names_taken: set[str]) -> list[McpTool]:
        """Wait for the server to start. Each of its tools gets a name for the model, which joins `names_taken`."""
        try:
            async with asyncio.timeout_at(self._deadline):
                client, listed_tools = await self._ready
        except Exception as error:
            raise self.log.fault(error) from error
        tools = []
        for tool in listed_tools:
            valid_name = _NOT_IN_A_NAME.sub("_", f"{self._name}__{tool.name}")
            definition = {
                "name": unique(valid_name[:_MAX_NAME_CHARACTERS], names_taken),
                "description": (tool.description or "") + rule_in_words(tool.input_schema),
                "input_schema": as_plain_object(tool.input_schema),
            }
            read_only = bool(tool.annotations and tool.annotations.read_only_hint)
            tools.append(McpTool(self._name, tool.name, definition, read_only, client, self.log))
        return tools

    async def _hold_open(self) -> None:
        from mcp import Client

        logging.getLogger("mcp").setLevel(logging.CRITICAL)
        try:
            async with AsyncExitStack() as stack:
                transport = await _open_transport(self._server, self.log, stack)
                client = await stack.enter_async_context(Client(transport))
                listed_tools = await _list_tools(client)
                self._ready.set_result((client, listed_tools))
                await asyncio.Event().wait()  # Nothing sets it: only a cancellation ends the wait.
        except Exception as error:
            if not self._ready.done():
                self._ready.set_exception(error)


async def _open_transport(server: Server, log: ServerLog, stack: AsyncExitStack) -> Any:
    import httpx2
    from mcp import StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    if server.url:
        http = await stack.enter_async_context(httpx2.AsyncClient(headers=server.headers, timeout=CALL_SECONDS))
        return streamable_http_client(server.url, http_client=http)
    launch = StdioServerParameters(command=server.command, args=server.args, env=server.env, cwd=server.cwd)
    return stdio_client(launch, log.file)


async def _list_tools(client: Any) -> list[Any]:
    page = await client.list_tools()
    tools = list(page.tools)
    while page.next_cursor:
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    return tools
