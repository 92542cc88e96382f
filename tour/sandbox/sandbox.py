"""Runs one command in a private copy, confined, and proves first that the confinement holds."""

import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import IO

from tour.sandbox.confinement import Confinement, choose_confinement, cure_for
from tour.sandbox.copies import remove
from tour.sandbox.process import CommandResult, execute, with_limits, with_variables, with_watchdog
from tour.sandbox.toolchain import mounted_places
from tour.sandbox.view import CommandView
from tour.schema.errors import TourError
from tour.schema.task import Task
from tour.schema.text import fingerprint, one_line
from tour.threads import in_thread

_FULL_DISK_BYTES = 65_536  # a disk with less than this free is full


class Sandbox:
    """Temporary folders are named after `run_id`, so that a later process finds those of a killed one."""

    def __init__(self, root: Path, task: Task, run_id: str, *, network: bool, confines: bool) -> None:
        self.root = root
        self._task = task
        self._network = network
        self._confines = confines
        self._folder_prefix = f"tour-{fingerprint(run_id)[:12]}-"
        self._proved = False
        self._lasting_folders: list[Path] = []

    @cached_property
    def confinement(self) -> Confinement:
        """Chosen at first use, since a run without commands needs no sandbox."""
        own_mounts = tuple(mounted_places(self.root, self._task.mount).values())
        return choose_confinement(self.root, own_mounts, network=self._network, sandbox=self._confines)

    def make_folder(self) -> Path:
        return Path(tempfile.mkdtemp(prefix=self._folder_prefix)).resolve()

    def make_lasting_folder(self) -> Path:
        """One that `close` removes."""
        folder = self.make_folder()
        self._lasting_folders.append(folder)
        return folder

    async def close(self) -> None:
        while self._lasting_folders:
            await in_thread(partial(remove, str(self._lasting_folders.pop())))

    def sweep(self) -> None:
        """Remove the folders that a killed process of this run left."""
        for folder in Path(tempfile.gettempdir()).glob(f"{self._folder_prefix}*"):
            remove(str(folder))

    async def prove(self) -> None:
        """Raise unless the sandbox runs a command, and keeps it from a file and a port that are outside."""
        if self._proved or not self._confines:
            return
        with (
            self._scratch_folder() as outside,
            self._scratch_folder() as copy,
            socket.create_server(("127.0.0.1", 0)) as listener,
        ):
            secret = outside / "secret"
            secret.write_text("")
            _, port = listener.getsockname()
            escape = f"cat '{secret}'"
            if not self._network:
                escape += f" || bash -c ': >/dev/tcp/127.0.0.1/{port}'"
            probe = f"if {{ {escape}; }} 2>/dev/null; then echo it confines nothing; else : >proof; fi"
            result = await self.execute(probe, copy, CommandView(), variables={})
            if not (copy / "proof").exists():
                raise TourError(f"the sandbox failed its probe: {one_line(str(result))}", cure_for(str(result)))
        self._proved = True

    async def execute(
        self, command: str, copy: Path, view: CommandView, variables: dict[str, str], stdout: IO[bytes] | None = None
    ) -> CommandResult:
        confinement = self.confinement
        limits = self._task.limits
        with self._scratch_folder() as scratch:
            (scratch / "tmp").mkdir()
            (scratch / "home").mkdir()
            environment = confinement.environment(copy, scratch, view)
            inside = with_variables(with_limits(command, limits), variables, environment)
            arguments = await in_thread(lambda: confinement.wrap(inside, copy, scratch, view))
            if not confinement.ends_process_tree:
                arguments = with_watchdog(arguments)
            result = await execute(arguments, copy, environment, limits.command_seconds, stdout)
            disk = shutil.disk_usage(scratch)  # some file systems state no size at all
            return replace(result, left_disk_full=disk.free < _FULL_DISK_BYTES < disk.total)

    @contextmanager
    def _scratch_folder(self) -> Iterator[Path]:
        folder = self.make_folder()
        try:
            yield folder
        finally:
            remove(str(folder))
