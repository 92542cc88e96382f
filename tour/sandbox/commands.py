"""Runs commands on private copies. None runs until the sandbox has proved that it confines them."""

import asyncio
import os
import shutil
import socket
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import IO

from tour.files.workspace import EVERYTHING, Workspace
from tour.journal.record import Record
from tour.sandbox.confinement import Confinement, choose_confinement, cure_for
from tour.sandbox.copies import PrivateCopy, remove
from tour.sandbox.editable import editable_installs
from tour.sandbox.process import CommandResult, execute, with_limits, with_watchdog
from tour.sandbox.reports import remove_reports, store_reports
from tour.schema.errors import TourError
from tour.schema.task import Task
from tour.schema.text import fingerprint, one_line
from tour.threads import in_thread

_FULL_DISK_BYTES = 65_536  # a disk with less than this free is full


class Commands:
    """`scope` names one round of one run: within it, a check's command runs once on each distinct tree.

    With `at_once`, no more than that many commands run side by side.
    """

    def __init__(
        self, record: Record, root: Path, task: Task, *, scope: str, network: bool, sandbox: bool, at_once: int = 0
    ) -> None:
        self.record = record
        self.root = root
        self.task = task
        self.scope = scope
        self.network = network
        self.sandbox = sandbox
        # Temporary folders are named after the run, so that a later round finds those of an earlier one.
        run_id, _, _round = scope.partition("/")
        self._folder_prefix = f"tour-{fingerprint(run_id)[:12]}-"
        self._places = asyncio.Semaphore(at_once) if at_once else nullcontext()
        self._proved = False
        self._checks: dict[str, asyncio.Task[CommandResult]] = {}

    @cached_property
    def _confinement(self) -> Confinement:
        """Chosen at first use, since a run without commands needs no sandbox."""
        return choose_confinement(self.root, self.task.mount, network=self.network, sandbox=self.sandbox)

    @cached_property
    def distrust(self) -> str:
        """Why a command's success would say nothing of the private copy. Empty if it can be trusted."""
        if self._confinement.copy_is_at_root:
            return ""
        install = next(editable_installs(self.root, self._confinement.mounts), None)
        if install is None:
            return ""
        cure = "use bubblewrap, or an environment without that install"
        return f"an editable install ({install}) points at the original files, not the copy; {cure}"

    def is_mounted(self, path: str) -> bool:
        return path.rstrip("/") in self._confinement.mounts

    def sweep(self) -> None:
        """Remove the copies that a killed process of this run left."""
        for folder in Path(tempfile.gettempdir()).glob(f"{self._folder_prefix}*"):
            remove(str(folder))

    async def close(self) -> None:
        """End the checks that are still running."""
        for check in self._checks.values():
            check.cancel()
        await asyncio.gather(*self._checks.values(), return_exceptions=True)

    async def prove(self) -> None:
        """Raise unless the sandbox runs a command, and keeps it from a file and a port that are outside."""
        if self._proved or not self.sandbox:
            return
        with self._scratch_folder() as outside, socket.create_server(("127.0.0.1", 0)) as listener:
            secret = outside / "secret"
            secret.write_text("")
            _, port = listener.getsockname()
            escape = f"cat '{secret}'"
            if not self.network:
                escape += f" || bash -c ': >/dev/tcp/127.0.0.1/{port}'"
            probe = f"if {{ {escape}; }} 2>/dev/null; then echo it confines nothing; else : >proof; fi"
            async with self.copy() as copy:
                result = await self._execute(probe, copy)
                if not (copy.folder / "proof").exists():
                    raise TourError(f"the sandbox failed its probe: {one_line(str(result))}", cure_for(str(result)))
        self._proved = True

    @asynccontextmanager
    async def copy(self) -> AsyncIterator[PrivateCopy]:
        """An empty private copy, which `run` fills."""
        copy = PrivateCopy(self._make_folder(), self.record)
        try:
            yield copy
        finally:
            await in_thread(copy.discard)

    async def run(
        self, command: str, files: Workspace, copy: PrivateCopy, stdout: IO[bytes] | None = None
    ) -> CommandResult:
        """Bring `copy` up to date with `files`, and run `command` in it."""
        await self.prove()
        async with self._places:
            await in_thread(lambda: copy.sync(files.all()))
            return await self._execute(command, copy, stdout)

    def check(
        self, command: str, files: Workspace, *, reports: str = "", again: bool = False
    ) -> asyncio.Future[CommandResult]:
        """Start `command` on a fresh copy, unless it has run or is running on the same files.

        `reports` is a glob of the files to bring back. With `again`, it is a second run, apart from the first.
        """
        files.looked_at.add(EVERYTHING)
        key = f"command/{self.scope}/{fingerprint(command, files.tree, self.network, self.sandbox)}"
        if reports or again:
            key += f"/{fingerprint(reports, again)}"
        if key not in self._checks:
            step = self.record.step(key, CommandResult, lambda: self._run_on_fresh_copy(command, files, reports))
            self._checks[key] = asyncio.create_task(step)
        return self._checks[key]

    async def _run_on_fresh_copy(self, command: str, files: Workspace, reports: str) -> CommandResult:
        async with self.copy() as copy:
            if not reports:
                return await self.run(command, files, copy)
            await in_thread(lambda: copy.sync(files.all()))
            await in_thread(lambda: remove_reports(copy.folder, reports))
            result = await self.run(command, files, copy)
            stored = await in_thread(lambda: store_reports(copy.folder, reports, self.record))
            return replace(result, reports=stored)

    async def _execute(self, command: str, copy: PrivateCopy, stdout: IO[bytes] | None = None) -> CommandResult:
        confinement = self._confinement
        limits = self.task.limits
        self._prepare_mounts(copy)
        with self._scratch_folder() as scratch:
            (scratch / "tmp").mkdir()
            (scratch / "home").mkdir()
            arguments = confinement.wrap(with_limits(command, limits), copy.folder, scratch)
            if not confinement.ends_process_tree:
                arguments = with_watchdog(arguments)
            environment = confinement.environment(scratch)
            result = await execute(arguments, copy.folder, environment, limits.command_seconds, stdout)
            disk = shutil.disk_usage(scratch)  # some file systems state no size at all
            return replace(result, left_disk_full=disk.free < _FULL_DISK_BYTES < disk.total)

    def _prepare_mounts(self, copy: PrivateCopy) -> None:
        """Give each mounted folder a place in the copy: an empty folder to mount it on, or else a link to it."""
        for mount in self._confinement.mounts:
            place = copy.vacate(mount)
            if self._confinement.copy_is_at_root:
                os.mkdir(place)
            else:
                os.symlink(self.root / mount, place)

    def _make_folder(self) -> Path:
        return Path(tempfile.mkdtemp(prefix=self._folder_prefix)).resolve()

    @contextmanager
    def _scratch_folder(self) -> Iterator[Path]:
        folder = self._make_folder()
        try:
            yield folder
        finally:
            remove(str(folder))
