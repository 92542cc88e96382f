"""Runs commands on private copies, in a sandbox that has proved itself."""

import asyncio
import os
import socket
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO

from tour.files.workspace import EVERYTHING, Workspace
from tour.journal.record import Record
from tour.sandbox import toolchain
from tour.sandbox.confinement import HOW_TO_GET_ONE, Unconfined, confinement
from tour.sandbox.copies import PrivateCopy, remove
from tour.sandbox.process import CommandResult, execute, limited, watched
from tour.schema.errors import TourError
from tour.schema.task import Task
from tour.schema.text import fingerprint, one_line
from tour.threads import in_thread


class Commands:
    """`scope` names one round of one run: within it, a command runs once on each distinct tree."""

    def __init__(self, record: Record, root: Path, task: Task, *, scope: str, network: bool, sandbox: bool) -> None:
        self.record, self.root, self.task = record, root, task
        self.scope, self.network, self.sandbox = scope, network, sandbox
        self._prefix = f"tour-{fingerprint(scope.partition('/')[0])[:12]}-"
        self._proved = False
        self._running: dict[str, asyncio.Task[CommandResult]] = {}

    @cached_property
    def _confinement(self) -> Unconfined:
        return confinement(self.root, self.task.mount, network=self.network, sandbox=self.sandbox)

    @cached_property
    def distrust(self) -> str:
        """Why a command's success would say nothing of the private copy."""
        if self._confinement.at_root:
            return ""
        install = next(toolchain.editable_installs(self.root, self._confinement.mounts), None)
        cure = "use bubblewrap, or an environment without that install"
        return f"an editable install ({install}) points at the original files, not the copy; {cure}" if install else ""

    def sweep(self) -> None:
        """Remove the copies that a killed process of this run left."""
        for folder in Path(tempfile.gettempdir()).glob(f"{self._prefix}*"):
            remove(str(folder))

    async def close(self) -> None:
        for task in self._running.values():
            task.cancel()
        await asyncio.gather(*self._running.values(), return_exceptions=True)

    async def prove(self) -> None:
        """Refuse to run anything until the sandbox has shown that it runs a command and confines it."""
        if self._proved or not self.sandbox:
            return
        with self._scratch() as outside, socket.create_server(("127.0.0.1", 0)) as listener:
            (outside / "secret").write_text("")
            connect = f"bash -c ': >/dev/tcp/127.0.0.1/{listener.getsockname()[1]}'"
            leaks = [f"cat '{outside}/secret'", *([connect] if not self.network else [])]
            probe = f"if {{ {' || '.join(leaks)}; }} 2>/dev/null; then echo it confines nothing; else : >proof; fi"
            async with self.copy() as copy:
                ran = await self._execute(probe, copy)
                if not (copy.folder / "proof").exists():
                    raise TourError(f"the sandbox failed its probe: {one_line(str(ran))}", HOW_TO_GET_ONE)
        self._proved = True

    @asynccontextmanager
    async def copy(self) -> AsyncIterator[PrivateCopy]:
        copy = PrivateCopy(Path(tempfile.mkdtemp(prefix=self._prefix)).resolve(), self.record)
        try:
            yield copy
        finally:
            await in_thread(copy.discard)

    async def run(
        self, command: str, files: Workspace, copy: PrivateCopy, stdout: IO[bytes] | None = None
    ) -> CommandResult:
        await self.prove()
        await in_thread(lambda: copy.sync(files.all()))
        return await self._execute(command, copy, stdout)

    def check(self, command: str, files: Workspace) -> asyncio.Future[CommandResult]:
        """Start `command` on a fresh copy, unless it has run or is running on the same files."""
        files.looked_at.add(EVERYTHING)
        key = f"command/{self.scope}/{fingerprint(command, files.tree, self.network, self.sandbox)}"

        async def afresh() -> CommandResult:
            async with self.copy() as copy:
                return await self.run(command, files, copy)

        if key not in self._running:
            self._running[key] = asyncio.create_task(self.record.step(key, CommandResult, afresh))
        return self._running[key]

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        folder = tempfile.mkdtemp(prefix=self._prefix)
        try:
            yield Path(folder).resolve()
        finally:
            remove(folder)

    async def _execute(self, command: str, copy: PrivateCopy, stdout: IO[bytes] | None = None) -> CommandResult:
        jail = self._confinement
        for mount in jail.mounts:
            remove(place := copy.make_room(mount, {""}))
            if jail.at_root:
                os.mkdir(place)
            else:
                os.symlink(self.root / mount, place)
        with self._scratch() as scratch:
            (scratch / "tmp").mkdir()
            (scratch / "home").mkdir()
            words = jail.wrap(limited(command, self.task.limits), copy.folder, scratch)
            words = words if jail.at_root else watched(words)
            return await execute(
                words, copy.folder, jail.environment(scratch), self.task.limits.command_seconds, stdout
            )

    def is_mounted(self, path: str) -> bool:
        return path.rstrip("/") in self._confinement.mounts
