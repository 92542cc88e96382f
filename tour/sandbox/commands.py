"""Runs a task's commands on private copies, in the project's environment. None runs before the sandbox is proved."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import IO

from tour.files.workspace import EVERYTHING, Workspace
from tour.journal.record import Record
from tour.sandbox import repository
from tour.sandbox.copies import PrivateCopy
from tour.sandbox.editable import why_distrusted
from tour.sandbox.mount_points import place_mounts, remove_mounts
from tour.sandbox.preparation import Preparations, Prepared, lacked_network, prepare
from tour.sandbox.process import CommandResult
from tour.sandbox.reports import remove_reports, reporting_every_test, store_reports
from tour.sandbox.sandbox import Sandbox
from tour.sandbox.toolchain import mounted_places
from tour.sandbox.view import Cache, CommandView
from tour.schema.errors import Problem
from tour.schema.surroundings import NO_CHECKOUT, Checkout
from tour.schema.task import Task
from tour.schema.text import fingerprint, one_line
from tour.threads import in_thread

NEEDS_NETWORK = "it needs the network, which only --network allows"
_MAX_CAUSE_CHARACTERS = 600


class Commands:
    """`scope` names one round of one run: within it, a check's command that passed on a tree is not run there again.

    The task's `mount` holds plain paths. With `at_once`, no more than that many commands run side by side.
    """

    def __init__(
        self,
        record: Record,
        root: Path,
        task: Task,
        *,
        scope: str,
        network: bool,
        sandbox: bool,
        at_once: int = 0,
        checkout: Checkout = NO_CHECKOUT,
        caches: Sequence[Path] = (),
    ) -> None:
        self.record = record
        self.root = root
        self.task = task
        self.scope = scope
        self.network = network
        self.sandbox = sandbox
        self.checkout = checkout
        self.caches = caches
        run_id, _, _round = scope.partition("/")
        self._sandbox = Sandbox(root, task, run_id, network=network, confines=sandbox)
        self._places = asyncio.Semaphore(at_once) if at_once else nullcontext()
        self._checks: dict[str, asyncio.Task[CommandResult]] = {}
        self._preparations = Preparations(task.setup, self._prepare)
        self._template = repository.Template(self._sandbox, checkout, record)

    @cached_property
    def _view(self) -> CommandView:
        """The environment as the user has it."""
        return CommandView(mounted_places(self.root, self.task.mount), caches=tuple(map(Cache, self.caches)))

    @cached_property
    def distrust(self) -> str:
        """Why a command's success would say nothing of the private copy. Empty if it can be trusted."""
        if self._sandbox.confinement.copy_is_at_root:
            return ""
        return why_distrusted(self.root, list(self._view.mounts))

    @property
    def need_this_machine(self) -> bool:
        """Whether they rest on folders that no other machine has."""
        return bool(self.task.mount or self.task.setup or self.caches)

    def paths_in_copy(self, files: Workspace) -> list[str]:
        return [*files.all(), *self.checkout.links, *self._view.mounts]

    def sweep(self) -> None:
        """Remove the copies that a killed process of this run left."""
        self._sandbox.sweep()

    async def close(self) -> None:
        """End the checks that are still running, and remove what was prepared for them."""
        for check in self._checks.values():
            check.cancel()
        await asyncio.gather(*self._checks.values(), return_exceptions=True)
        await self._preparations.close()
        await self._template.close()
        await self._sandbox.close()

    async def prove(self) -> None:
        """Raise unless the sandbox confines a command."""
        await self._sandbox.prove()

    @asynccontextmanager
    async def copy(self) -> AsyncIterator[PrivateCopy]:
        """An empty private copy, which `run` fills."""
        copy = PrivateCopy(self._sandbox.make_folder(), self.record, self.checkout.links)
        try:
            yield copy
        finally:
            await in_thread(copy.discard)

    async def set_up(self, files: Workspace) -> CommandResult | None:
        """How the task's `setup` ends on these files. None if it has none."""
        if not self.task.setup:
            return None
        await self.prove()
        async with self._preparations.prepared_for(files) as prepared:
            return prepared.result

    def setup_failure(self, result: CommandResult) -> Problem:
        cause = one_line(result.output[-_MAX_CAUSE_CHARACTERS:], _MAX_CAUSE_CHARACTERS)
        message = f"`setup` failed ({result.ending}): {cause or 'it printed nothing'}"
        if self._lacks_network(result):
            return Problem(message, NEEDS_NETWORK)
        return Problem(message, "mend the task's `setup` or `env`")

    async def run(
        self, command: str, files: Workspace, copy: PrivateCopy, stdout: IO[bytes] | None = None
    ) -> CommandResult:
        """Bring `copy` up to date with `files`, and run `command` in it.

        If `setup` fails on their manifests, it runs in the first environment, since it may be meant to mend them.
        """
        setup = await self.set_up(files)
        if setup is None or setup.passed:
            return await self._run_in_environment_of(files, command, files, copy, stdout)
        result = await self._run_in_environment_of(files.untouched, command, files, copy, stdout)
        notice = f"[{self.setup_failure(setup).message}]\n[so this ran in the environment of the untouched files]"
        return replace(result, output=f"{notice}\n{result.output}")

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
            self._checks[key] = asyncio.create_task(self._recall_or_run(key, command, files, reports))
        return self._checks[key]

    async def _recall_or_run(self, key: str, command: str, files: Workspace, reports: str) -> CommandResult:
        """Only a pass is kept for a resume. A failure may be this machine's, which the user may mend meanwhile."""
        recorded = self.record.recalled(key, CommandResult)
        if recorded and recorded.passed:
            return recorded
        result = await self._run_on_fresh_copy(command, files, reports)
        if result.passed and not result.left_disk_full:
            self.record.remember(key, CommandResult, result)
        return result

    async def _run_on_fresh_copy(self, command: str, files: Workspace, reports: str) -> CommandResult:
        setup = await self.set_up(files)
        if setup and not setup.passed:
            return await self._failed_in_setup(setup, files)
        async with self.copy() as copy:
            if not reports:
                return await self.run(command, files, copy)
            await in_thread(lambda: copy.sync(files))
            await in_thread(lambda: remove_reports(copy.folder, reports))
            result = await self.run(reporting_every_test(command), files, copy)
            stored = await in_thread(lambda: store_reports(copy.folder, reports, self.record))
            return replace(result, reports=stored)

    async def _failed_in_setup(self, setup: CommandResult, files: Workspace) -> CommandResult:
        """That is the work's fault only if `setup` passes on the untouched files, and did not lack the network."""
        first_setup = await self.set_up(files.untouched)
        failure = self.setup_failure(setup)
        if self._lacks_network(setup) or (first_setup and not first_setup.passed):
            return replace(setup, obstacle=f"{failure.message}; {failure.hint}")
        notice = "[`setup` failed on the changed files, so the command did not run]"
        return replace(setup, output=f"{notice}\n{setup.output}")

    def _lacks_network(self, setup: CommandResult) -> bool:
        return self.sandbox and not self.network and lacked_network(setup)

    async def _run_in_environment_of(
        self, manifests: Workspace, command: str, files: Workspace, copy: PrivateCopy, stdout: IO[bytes] | None
    ) -> CommandResult:
        await self.prove()
        if not self.task.setup:
            return await self._execute(command, files, copy, self._view, stdout)
        async with self._preparations.prepared_for(manifests) as prepared:
            result = await self._execute(command, files, copy, prepared.view_for(files), stdout)
        return replace(result, obstacle=prepared.distrust)

    async def _execute(
        self, command: str, files: Workspace, copy: PrivateCopy, view: CommandView, stdout: IO[bytes] | None
    ) -> CommandResult:
        async with self._places:
            await in_thread(lambda: copy.sync(files))
            view = await self._template.lend(files, copy, view)
            can_mount = self._sandbox.confinement.copy_is_at_root
            await in_thread(lambda: place_mounts(view, copy, can_mount=can_mount))
            result = await self._sandbox.execute(command, copy.folder, view, self.task.env, stdout)
            await in_thread(lambda: remove_mounts(view, copy))
            return result

    async def _prepare(self, files: Workspace) -> Prepared:
        return await prepare(self.task, files, self._view, self._sandbox, self._template)
