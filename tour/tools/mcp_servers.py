"""The user's MCP servers, and which of their tools a lot may use."""

import asyncio
import json
import logging
import os
import re
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tour.schema.errors import InputError, Problem, TourError, require_extra, suggest
from tour.schema.fields import Data
from tour.schema.reader import Source, read_text
from tour.schema.text import one_line, unique
from tour.tools.tool import Json

START_SECONDS = 60
CALL_SECONDS = 300
PROBE_SECONDS = 10


class Server(Data):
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
    name: str
    definition: Json
    read_only: bool
    client: Any

    def __str__(self) -> str:
        return f"{self.server}.{self.name}"

    def is_named_by(self, names: Iterable[str]) -> bool:
        return not {self.server, f"{self.server}.*", str(self), self.name, self.definition["name"]}.isdisjoint(names)

    async def call(self, given: Json) -> tuple[str, bool]:
        """The result as text, and whether it is the tool's own error."""
        try:
            result = await self.client.call_tool(self.name, given, read_timeout_seconds=CALL_SECONDS)
        except Exception as error:
            try:  # a server that still answers has only refused this call
                await asyncio.wait_for(self.client.list_tools(cache_mode="bypass"), PROBE_SECONDS)
            except Exception:
                raise _down(self.server, error) from error
            return str(error), True
        parts = [getattr(getattr(part, "resource", part), "text", f"({part.type} left out)") for part in result.content]
        return "\n".join(parts) or json.dumps(result.structured_content), bool(result.is_error)


def unknown_tools(names: Iterable[str], tools: list[McpTool]) -> Iterator[Problem]:
    for name in dict.fromkeys(names):
        if not any(tool.is_named_by([name]) for tool in tools):
            hint = suggest(name, map(str, tools)) or "name its server in a file given with --mcp FILE"
            yield Problem(f'no MCP server offers the tool "{name}"', hint)


def read_servers(file: Path) -> dict[str, Server]:
    require_extra("mcp", "mcp")
    try:
        data = json.loads(read_text(file))
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", where=f"{file}:{error.lineno}:{error.colno}") from None
    servers = Source(str(file), _expanded(data)).validate(_File).mcpServers
    for name, server in servers.items():
        if bool(server.command) == bool(server.url):
            raise InputError(f'the server "{name}" needs either a "command" or a "url"', where=str(file))
    return {name: server for name, server in servers.items() if not server.disabled}


def _expanded(value: Any) -> Any:
    """${NAME} and ${NAME:-default} are read from the environment, so that the file need hold no secret."""
    if isinstance(value, dict):
        return {key: _expanded(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_expanded, value))
    if isinstance(value, str):
        return re.sub(r"\$\{(\w+)(?::-([^}]*))?\}", lambda name: os.environ.get(name[1], name[2] or ""), value)
    return value


@asynccontextmanager
async def connected(servers: dict[str, Server]) -> AsyncIterator[list[McpTool]]:
    """Each connection lives in a task of its own, so that one that breaks cancels nothing else."""
    taken: set[str] = set()
    ready = {name: asyncio.get_running_loop().create_future() for name in servers}
    tasks = [asyncio.create_task(_hold(server, ready[name])) for name, server in servers.items()]
    try:
        tools = []
        for name in servers:
            try:
                client, listed = await asyncio.wait_for(ready[name], START_SECONDS)
            except Exception as error:
                raise _down(name, error) from error
            for tool in listed:
                called = unique(re.sub(r"[^A-Za-z0-9_-]", "_", f"{name}__{tool.name}")[:60], taken)
                definition = {"name": called, "description": tool.description or "", "input_schema": tool.input_schema}
                read_only = bool(tool.annotations and tool.annotations.read_only_hint)
                tools.append(McpTool(name, tool.name, definition, read_only, client))
        yield tools
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _hold(server: Server, ready: asyncio.Future[Any]) -> None:
    import httpx2
    from mcp import Client, StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    logging.getLogger("mcp").setLevel(logging.CRITICAL)
    try:
        async with AsyncExitStack() as stack:
            if server.url:
                http = await stack.enter_async_context(httpx2.AsyncClient(headers=server.headers, timeout=CALL_SECONDS))
                transport = streamable_http_client(server.url, http_client=http)
            else:
                launch = StdioServerParameters(command=server.command, args=server.args, env=server.env, cwd=server.cwd)
                transport = stdio_client(launch, stack.enter_context(open(os.devnull, "w")))  # noqa: SIM115
            client = await stack.enter_async_context(Client(transport))
            page = await client.list_tools()
            listed = list(page.tools)
            while page.next_cursor:
                page = await client.list_tools(cursor=page.next_cursor)
                listed += page.tools
            ready.set_result((client, listed))
            await asyncio.Event().wait()
    except Exception as error:
        if not ready.done():
            ready.set_exception(error)


def _down(server: str, error: BaseException) -> TourError:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    cause = one_line(re.sub(r"https?://\S+", "its address", str(error))) or type(error).__name__
    return TourError(f'the MCP server "{server}" does not answer: {cause}', "start it by hand to see why, then resume")
