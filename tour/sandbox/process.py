"""Runs one process within limits. Its whole tree ends with it, and with this program."""

import asyncio
import os
import signal
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from tour.schema.paths import on_disk
from tour.schema.task import Limits

MAX_OUTPUT_BYTES = 500_000_000
MAX_FILE_BLOCKS = 4_000_000  # of 512 bytes
KEPT_BYTES = 8_000  # of the head, and of the tail
# Standard input is a pipe that only we hold: when it closes, however we ended, the watchdog ends the tree.
# The marker in the environment finds processes that left the group. Inside bubblewrap, its PID 1 does all this.
_WATCHDOG = """
exec 3<&0 </dev/null
( read -r _ <&3
  for found in $(grep -lsF "TOUR_COMMAND=$1" /proc/[0-9]*/environ); do pid=${found#/proc/}; kill -9 "${pid%/*}"; done
  kill -9 0 ) >/dev/null 2>&1 &
export TOUR_COMMAND="$1"; shift; exec "$@" 3<&-
"""


@dataclass(frozen=True)
class CommandResult:
    code: int
    output: str
    seconds: float = 0
    stopped: str = ""  # the limit that ended it

    @property
    def passed(self) -> bool:
        return self.code == 0 and not self.stopped

    def __str__(self) -> str:
        return f"{self.stopped or f'exit code {self.code}'}\n{self.output}".strip()


def limited(command: str, limits: Limits) -> list[str]:
    """The words that run a shell command within the limits on memory and file size."""
    bounds = f"ulimit -d {limits.command_memory_mb * 1024}; ulimit -f {MAX_FILE_BLOCKS}; ulimit -c 0"
    return ["/bin/sh", "-c", f'{{ {bounds}; }} 2>/dev/null; exec /bin/sh -c "$1" </dev/null', "sh", on_disk(command)]


def watched(words: list[str]) -> list[str]:
    return ["/bin/sh", "-c", _WATCHDOG, "sh", uuid.uuid4().hex, *words]


class _Output:
    def __init__(self) -> None:
        self.reader, self.writer = os.pipe()
        self.head, self.tail, self.size = b"", b"", 0
        self.closed, self.flooded = asyncio.Event(), asyncio.Event()
        asyncio.get_running_loop().add_reader(self.reader, self._read)

    def _read(self) -> None:
        chunk = os.read(self.reader, 1 << 16)
        room = KEPT_BYTES - len(self.head)
        self.head, self.tail = self.head + chunk[:room], (self.tail + chunk[room:])[-KEPT_BYTES:]
        self.size += len(chunk)
        if self.size > MAX_OUTPUT_BYTES:
            self.flooded.set()
        if not chunk:
            asyncio.get_running_loop().remove_reader(self.reader)
            self.closed.set()

    def close(self) -> str:
        asyncio.get_running_loop().remove_reader(self.reader)
        os.close(self.reader)
        cut = self.size - len(self.head) - len(self.tail)
        return (self.head + (f"\n[… {cut:,} bytes cut …]\n".encode() if cut else b"") + self.tail).decode(
            errors="replace"
        )


async def execute(
    words: list[str], folder: Path, env: dict[str, str], seconds: int, stdout: IO[bytes] | None
) -> CommandResult:
    output, began = _Output(), time.monotonic()
    try:
        try:
            process = await asyncio.create_subprocess_exec(
                *words,
                cwd=folder,
                env=env,
                stdin=asyncio.subprocess.PIPE,
                stdout=stdout or output.writer,
                stderr=output.writer,
                start_new_session=True,
            )
        finally:
            os.close(output.writer)
        stopped = await _supervise(process, output, seconds)
    finally:
        text = output.close()
    return CommandResult(process.returncode or 0, text, time.monotonic() - began, stopped)


async def _supervise(process: asyncio.subprocess.Process, output: _Output, seconds: int) -> str:
    ended, flooded = asyncio.create_task(process.wait()), asyncio.create_task(output.flooded.wait())
    try:
        first, _ = await asyncio.wait([ended, flooded], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    finally:
        flooded.cancel()
        assert process.stdin
        process.stdin.close()
        with suppress(ProcessLookupError):
            process.kill()
        with suppress(TimeoutError):
            await asyncio.wait_for(output.closed.wait(), 0.5)
        if not output.closed.is_set():
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        await ended
    if ended in first:
        return ""
    return f"stopped after {MAX_OUTPUT_BYTES // 10**6} MB of output" if first else f"timed out after {seconds} seconds"
