"""The environment that a task's `setup` leaves. There is one for each state of the manifests and lock files.

`setup` works on a copy of the files and of the mounts, so the user's own environment is never written. Later commands
are shown what it left as they are shown any mount.
"""

import asyncio
import os
import re
import shutil
from collections import Counter
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from tour.files.workspace import Workspace
from tour.sandbox.copies import PrivateCopy, remove
from tour.sandbox.editable import why_distrusted
from tour.sandbox.manifests import is_manifest
from tour.sandbox.process import CommandResult
from tour.sandbox.repository import Template
from tour.sandbox.sandbox import Sandbox
from tour.sandbox.view import Cache, CommandView
from tour.schema.paths import from_disk, on_disk, parents
from tour.schema.task import Task
from tour.schema.text import fingerprint
from tour.threads import in_thread

_MAX_UNUSED = 2  # besides that of the untouched files; an environment can take gigabytes
_NEVER_KEPT = (".git", "__pycache__")
_NO_NETWORK = re.compile(
    r"ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|network is unreachable|connection refused|dns error"
    r"|name resolution|could(?:n't| not) resolve|name or service not known|nodename nor servname|unknown ?host"
    r"|failed to establish a new connection",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Prepared:
    folder: Path  # holds all that `view` shows of it
    view: CommandView
    result: CommandResult  # of `setup`
    distrust: str = ""  # why a command's success in it would say nothing of the private copy

    def view_for(self, files: Workspace) -> CommandView:
        """What a lot has written is never hidden by what `setup` made in the same place."""
        made = {path for path in self.view.made_by_setup if not files.entry(path) and not files.obstacle(path)}
        hidden = self.view.made_by_setup - made
        mounts = {path: source for path, source in self.view.mounts.items() if path not in hidden}
        return replace(self.view, mounts=mounts, made_by_setup=frozenset(made))


async def prepare(
    task: Task, files: Workspace, users_view: CommandView, sandbox: Sandbox, template: Template
) -> Prepared:
    """Run the task's `setup` on these files, starting from the environment as the user has it."""
    folder = sandbox.make_lasting_folder()
    copy = PrivateCopy(folder / "files", files.library.record, template.checkout.links)
    home = folder / "home"
    caches = [Cache(cache.place, folder / f"cache-{number}") for number, cache in enumerate(users_view.caches)]
    await in_thread(lambda: _fill(copy, files, users_view, home))
    copied = {path: copy.folder / on_disk(path) for path in users_view.mounts}
    view = CommandView(copied, home=home, caches=tuple(caches), is_setup=True)
    result = await sandbox.execute(task.setup, copy.folder, await template.lend(files, copy, view), task.env)

    kept = {path: place for path, place in copied.items() if _is_still_there(place)}
    made = await in_thread(lambda: _left_by_setup(copy.folder, [*files.all(), *template.checkout.links, *copied]))
    view = CommandView(kept | made, frozenset(made), home, tuple(caches))
    distrust = ""
    if not sandbox.confinement.copy_is_at_root:
        distrust = why_distrusted(copy.folder, list(view.mounts))
    return Prepared(folder, view, result, distrust)


def lacked_network(result: CommandResult) -> bool:
    return _NO_NETWORK.search(result.output) is not None


class Preparations:
    """Has `prepare` run once for each state of the manifests, and removes old results that nobody is using."""

    def __init__(self, setup: str, prepare: Callable[[Workspace], Coroutine[Any, Any, Prepared]]) -> None:
        self._setup = setup
        self._prepare = prepare
        self._started: dict[str, asyncio.Task[Prepared]] = {}  # the last one asked for comes last
        self._users: Counter[str] = Counter()

    @asynccontextmanager
    async def prepared_for(self, files: Workspace) -> AsyncIterator[Prepared]:
        key = self._changed_manifests(files)
        if not key:
            files = files.untouched
        preparation = self._started.pop(key, None) or asyncio.create_task(self._prepare(files))
        self._started[key] = preparation
        self._users[key] += 1
        try:
            yield await asyncio.shield(preparation)  # others may be waiting for it too
        finally:
            self._users[key] -= 1
        await self._remove_unused()

    async def close(self) -> None:
        for preparation in self._started.values():
            preparation.cancel()
        await asyncio.gather(*self._started.values(), return_exceptions=True)

    def _changed_manifests(self, files: Workspace) -> str:
        """A fingerprint, which is empty if they are all as in the snapshot."""
        changed = {path: entry for path, entry in files.differences.items() if is_manifest(path, self._setup)}
        return fingerprint(changed) if changed else ""

    async def _remove_unused(self) -> None:
        unused = [key for key, task in self._started.items() if key and task.done() and not self._users[key]]
        oldest = [self._started.pop(key) for key in unused[:-_MAX_UNUSED]]
        for task in oldest:
            if not task.cancelled() and not task.exception():
                await in_thread(partial(remove, str(task.result().folder)))


def _fill(copy: PrivateCopy, files: Workspace, users_view: CommandView, home: Path) -> None:
    home.mkdir()
    copy.folder.mkdir()
    copy.sync(files)
    for path, source in users_view.mounts.items():
        place = copy.vacate(path)
        if source.is_dir():
            shutil.copytree(source, place, symlinks=True, ignore=_special_files)
        else:
            shutil.copy2(source, place)


def _is_still_there(place: Path) -> bool:
    """`setup` may have removed a mount, or have put a link to some other folder of this machine on the way to it."""
    return os.path.lexists(place) and os.path.realpath(place.parent) == str(place.parent)


def _special_files(folder: str, names: list[str]) -> list[str]:
    """Sockets and pipes cannot be copied."""
    places = [Path(folder, name) for name in names]
    return [place.name for place in places if not (place.is_symlink() or place.is_file() or place.is_dir())]


def _left_by_setup(tree: Path, given: list[str]) -> dict[str, Path]:
    """The outermost files and folders of the tree that are not among the paths it was given."""
    folders = {parent for path in given for parent in parents(path)}
    return dict(_new_places(tree, "", set(given), folders))


def _new_places(folder: Path, prefix: str, given: set[str], folders: set[str]) -> Iterator[tuple[str, Path]]:
    for child in sorted(os.scandir(folder), key=lambda child: child.name):
        path = prefix + from_disk(child.name)
        if path in given or child.name in _NEVER_KEPT:
            continue
        if path not in folders:
            yield path, Path(child)
        elif child.is_dir(follow_symlinks=False):
            yield from _new_places(Path(child), f"{path}/", given, folders)
