"""A real MCP server for the tests: python mcp_server.py FOLDER [PORT]"""

import os
import sys
import time
from pathlib import Path

from mcp import MCPError
from mcp.server import MCPServer
from mcp.types import ToolAnnotations

folder = Path(sys.argv[1])
server = MCPServer("port")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def count(month: str) -> str:
    """Passengers in a month."""
    if (folder / "die").exists():
        os._exit(1)
    if month == "Smarch":
        raise MCPError(-32603, "no such month")
    return f"The turnstile counted 1,250 in {month}; key {os.environ.get('ANTHROPIC_API_KEY')}."


@server.tool()
def book(seat: str) -> str:
    """Books a seat."""
    with (folder / "bookings").open("a") as file:
        print(seat, file=file)
    while (folder / "hang").exists():
        time.sleep(0.05)
    return "Booked."


if len(sys.argv) > 2:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[2]))
else:
    server.run()
