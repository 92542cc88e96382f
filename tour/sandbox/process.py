"""Runs one process within limits. Its whole tree ends with it, and with this program."""

import asyncio
import os
import re
import signal
import uuid
from asyncio.subprocess import Process
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from tour.clock import awake_seconds, sleep_awake
from tour.schema.command_output import without_terminal_codes
from tour.schema.paths import on_disk
from tour.schema.task import Limits

EXIT_NOT_FOUND = 127  # what a shell gives for a program that it cannot find
MAX_OUTPUT_BYTES = 500_000_000
MAX_FILE_BLOCKS = 4_000_000  # of 512 bytes
KEPT_BYTES = 8_000  # of the head, and of the tail
_READ_BYTES = 65_536
_READABLE_VARIABLE = re.compile(r"\$(PATH|HOME|PWD)\b|\$\{(PATH|HOME|PWD)\}")
# As dash, bash and env say it.
_NOT_FOUND = re.compile(
    r"(?:^|: )(?P<by_shell>[^\s:]+): (?:command )?not found$"
    r"|\benv: ['‘]?(?P<by_env>[^\s:'’]+)['’]?: No such file or directory$"
    r"|sh: (?:line \d+: )?(?P<by_path>[^\s:]*/[^\s:]+): No such file or directory$",
    re.MULTILINE,
)
_SECONDS_TO_END = 0.5  # how long a tree gets to end, before its process group is killed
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
    left_disk_full: bool = False
    obstacle: str = ""  # why it says nothing of the files, if it does not
    reports: dict[str, str] = field(default_factory=dict)  # the hashes of the test reports that it wrote, by path

    @property
    def passed(self) -> bool:
        return self.code == 0 and not self.stopped

    @property
    def ending(self) -> str:
        return self.stopped or f"exit code {self.code}"

    @property
    def missing_program(self) -> str | None:
        """The one whose absence ended the command. A script may well do without one that it tried earlier."""
        mentions = list(_NOT_FOUND.finditer(self.output))
        if self.code != EXIT_NOT_FOUND or not mentions:
            return None
        last = mentions[-1]
        return last["by_shell"] or last["by_env"] or last["by_path"]

    def __str__(self) -> str:
        return f"{self.ending}\n{self.output}".strip()


def with_limits(command: str, limits: Limits) -> list[str]:
    """The command line that runs a shell command within the limits on memory and file size."""
    memory_kb = limits.command_memory_mb * 1024
    set_limits = f"ulimit -d {memory_kb}; ulimit -f {MAX_FILE_BLOCKS}; ulimit -c 0"
    script = f'{{ {set_limits}; }} 2>/dev/null; exec /bin/sh -c "$1" </dev/null'
    return ["/bin/sh", "-c", script, "sh", on_disk(command)]


def with_variables(arguments: list[str], variables: dict[str, str], environment: dict[str, str]) -> list[str]:
    """The command line that sets the task's variables, which may read $PATH, $HOME and $PWD of `environment`.

    They are set inside the sandbox, since one such as LD_PRELOAD could take over the program that makes it.
    """
    if not variables:
        return arguments
    assignments = []
    for name, text in variables.items():
        value = _READABLE_VARIABLE.sub(lambda match: environment[match[1] or match[2]], on_disk(text))
        assignments.append(f"{name}={value}")
    return ["/usr/bin/env", *assignments, *arguments]


def with_watchdog(arguments: list[str]) -> list[str]:
    """The command line that runs `arguments` beside a watchdog, which ends every process that they start."""
    marker = uuid.uuid4().hex
    return ["/bin/sh", "-c", _WATCHDOG, "sh", marker, *arguments]


class _OutputPipe:
    """Reads a command's output as it comes, and keeps only its head and its tail."""

    def __init__(self) -> None:
        self._reader, self.writer = os.pipe()
        self.ended = asyncio.Event()  # no process holds the pipe any more
        self.over_limit = asyncio.Event()
        self._head = b""
        self._tail = b""
        self._size = 0
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(self._reader, self._read)

    def _read(self) -> None:
        chunk = os.read(self._reader, _READ_BYTES)
        if not chunk:
            self._loop.remove_reader(self._reader)
            self.ended.set()
            return
        free_in_head = KEPT_BYTES - len(self._head)
        self._head += chunk[:free_in_head]
        self._tail = (self._tail + chunk[free_in_head:])[-KEPT_BYTES:]
        self._size += len(chunk)
        if self._size > MAX_OUTPUT_BYTES:
            self.over_limit.set()

    def close(self) -> None:
        self._loop.remove_reader(self._reader)
        os.close(self._reader)

    def text(self) -> str:
        cut_bytes = self._size - len(self._head) - len(self._tail)
        notice = f"\n[… {cut_bytes:,} bytes cut …]\n" if cut_bytes else ""
        kept = self._head + notice.encode() + self._tail
        return without_terminal_codes(kept.decode(errors="replace"))


async def execute(
    arguments: list[str], folder: Path, environment: dict[str, str], seconds: int, stdout: IO[bytes] | None
) -> CommandResult:
    """Run a process for at most `seconds`. Its standard output joins its errors, unless `stdout` takes it."""
    output = _OutputPipe()
    began = awake_seconds()
    try:
        process = await _start(arguments, folder, environment, stdout, output)
        stopped = await _supervise(process, output, seconds)
    finally:
        output.close()
    return CommandResult(process.returncode or 0, output.text(), awake_seconds() - began, stopped)


async def _start(
    arguments: list[str], folder: Path, environment: dict[str, str], stdout: IO[bytes] | None, output: _OutputPipe
) -> Process:
    try:
        return await asyncio.create_subprocess_exec(
            *arguments,
            cwd=folder,
            env=environment,
            stdin=asyncio.subprocess.PIPE,
            stdout=stdout or output.writer,
            stderr=output.writer,
            start_new_session=True,
        )
    finally:
        os.close(output.writer)  # or the pipe would never end


async def _supervise(process: Process, output: _OutputPipe, seconds: int) -> str:
    """Wait for the process or for a limit, then end its tree. Gives the limit, as `CommandResult.stopped` has it."""
    exited = asyncio.create_task(process.wait())
    over_limit = asyncio.create_task(output.over_limit.wait())
    timed_out = asyncio.create_task(sleep_awake(seconds))
    try:
        done, _ = await asyncio.wait([exited, over_limit, timed_out], return_when=asyncio.FIRST_COMPLETED)
    finally:
        timed_out.cancel()
        over_limit.cancel()
        await _end_tree(process, output)
        await exited
    if exited in done:
        return ""
    if over_limit in done:
        return f"stopped after {MAX_OUTPUT_BYTES // 10**6} MB of output"
    return f"timed out after {seconds} seconds"


async def _end_tree(process: Process, output: _OutputPipe) -> None:
    assert process.stdin
    process.stdin.close()  # this wakes the watchdog
    with suppress(ProcessLookupError):
        process.kill()
    with suppress(TimeoutError):
        await asyncio.wait_for(output.ended.wait(), _SECONDS_TO_END)
    if not output.ended.is_set():
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
