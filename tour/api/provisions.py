"""Settles what commands are given, each time a run is opened: the mounts, the `setup` and the variables."""

import glob
import os
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tour.files import secrets
from tour.sandbox.manifests import is_manifest
from tour.sandbox.mounts import mounts_fingerprint
from tour.schema import paths
from tour.schema.errors import InputError, Problem
from tour.schema.paths import AnyPath
from tour.schema.reader import Source
from tour.schema.surroundings import Checkout, Provisions
from tour.schema.task import Task
from tour.schema.text import fingerprint

USUAL_MOUNTS = (".venv", "node_modules")
MAX_MOUNTS = 1_000


@dataclass(frozen=True)
class Grants:
    """What --mount names."""

    in_root: list[str]
    caches: list[Path]


def read_grants(flags: Iterable[AnyPath], root: Path) -> Grants:
    """A link in the root that leads out of it is both: a mount, and a cache for it to lead to."""
    grants = Grants([], [])
    for flag in flags:
        place = Path(os.path.abspath(os.path.expanduser(flag)))
        if not os.path.exists(place):
            raise InputError(f"--mount {flag}: there is no such file or folder")
        real = place.resolve()
        if root.is_relative_to(real) or Path.home().resolve().is_relative_to(real):
            raise InputError(f"--mount {flag} holds the root or your home folder", "name the cache itself")
        as_named = place.parent.resolve() / place.name
        if as_named.is_relative_to(root):
            grants.in_root.append(paths.from_disk(as_named.relative_to(root)))
        if not real.is_relative_to(root):
            grants.caches.append(real if as_named.is_relative_to(root) else place)
    return grants


@dataclass
class Provider:
    """`materials` are the paths in the snapshot."""

    root: Path
    checkout: Checkout
    materials: Sequence[str]
    grants: Grants
    problems: list[Problem] = field(default_factory=list)

    def provide(self, task: Task, source: Source, from_earlier_flags: Iterable[str] = ()) -> Provisions:
        """A mount that cannot be made is left out, and is among `problems`."""
        from_flags = list(dict.fromkeys([*from_earlier_flags, *self.grants.in_root]))
        mounted: list[str] = []
        for index, pattern in enumerate(task.mount):
            mounted += self._expand(pattern, source.where("mount", index), may_be_made=bool(task.setup))
        for path in from_flags:
            mounted += self._expand(path, "--mount", may_be_made=False)
        if self.checkout.is_repository:
            mounted += self._usual_mounts()
        mounted = _outermost(mounted)
        if len(mounted) > MAX_MOUNTS:
            message = f"the mounts pass the limit of {MAX_MOUNTS:,} files and folders"
            self.problems.append(Problem(message, "mount the folder that holds them", source.where("mount")))
            mounted = []
        return Provisions(mount=task.mount, setup=task.setup, env=task.env, from_flags=from_flags, mounted=mounted)

    def _expand(self, pattern: str, where: str, *, may_be_made: bool) -> list[str]:
        """As among materials, a glob leaves out what is likely to be secret."""
        path = pattern.rstrip("/")
        if os.path.lexists(self._place(path)):
            if self._can_mount(path):
                return [path]
            self.problems.append(
                Problem(f'"{pattern}" is not a file or folder inside the root', self._cure(path), where)
            )
            return []
        names = glob.glob(paths.on_disk(pattern), root_dir=self.root, recursive=True, include_hidden=True)
        matches = [paths.from_disk(name).rstrip("/") for name in sorted(names)]
        matches = [path for path in matches if self._can_mount(path) and not _has_secret_name(path)]
        if not matches and not may_be_made:
            message = f'"{pattern}" is not a file or folder inside the root'
            if paths.is_glob(pattern):
                message = f'nothing in the root matches "{pattern}"'
            self.problems.append(Problem(message, "", where))
        return matches

    def _can_mount(self, path: str) -> bool:
        place = self._place(path)
        if paths.in_git(path) or not (os.path.isdir(place) or os.path.isfile(place)):
            return False
        real = place.resolve()
        if self.root in real.parents:
            return not paths.in_git(paths.from_disk(real.relative_to(self.root)))
        return any(real.is_relative_to(cache.resolve()) for cache in self.grants.caches)

    def _cure(self, path: str) -> str:
        place = self._place(path)
        if place.is_symlink() and os.path.exists(place):
            return f"it is a link that leaves the root, which only --mount {path} allows"
        return ""

    def _usual_mounts(self) -> Iterator[str]:
        """Those of the root, and of each package in it. One whose files the user has made materials is left alone."""
        packages = {posixpath.dirname(path) for path in self.materials if is_manifest(path, setup="")}
        material_folders = {parent for path in self.materials for parent in paths.parents(path)}
        for folder in sorted({"", *packages}):
            for name in USUAL_MOUNTS:
                path = posixpath.join(folder, name)
                if path not in material_folders and os.path.isdir(self._place(path)) and self._can_mount(path):
                    yield path

    def _place(self, path: str) -> Path:
        return self.root / paths.on_disk(path)


def _has_secret_name(path: str) -> bool:
    return any(map(secrets.is_secret_name, path.split("/")))


def _outermost(mounts: list[str]) -> list[str]:
    named = dict.fromkeys(mounts)
    return [path for path in named if named.keys().isdisjoint(paths.parents(path))]


def provisions_fingerprint(root: Path, task: Task, provisions: Provisions) -> str:
    """What the result of a command rests on, besides the files. A task that runs none is spared the reading."""
    mounts = provisions.mounted if task.may_run_commands else []
    of_mounts = mounts_fingerprint(root, mounts)
    if not provisions.setup and not provisions.env:
        return of_mounts
    return fingerprint(of_mounts, provisions.setup, provisions.env)[:16]


def refuse_keys(task: Task, keys: Iterable[str], source: Source) -> None:
    if any(key in task.model_dump_json() for key in keys):
        raise InputError("the task holds your API key, which is never stored", "take it out", source.name)
