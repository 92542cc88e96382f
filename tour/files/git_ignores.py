"""What git ignores under a root, by whichever rule, and in whichever repository a file lies.

Git lists the files that it sees. Inside a folder that is ignored as a whole it sees none, so if that folder is
wanted all the same, the rules are read here, without those that ignore the folder itself.
"""

import os
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tour.files.git import GitError, git_line, nearest_checkout, repository_top, run_git
from tour.files.ignore_rules import Rules, ignore_rules, is_ignored, ruling_on
from tour.schema.paths import from_disk, on_disk, parents

_UNTRACKED = "?"


class _Listing:
    """The files that git sees under a folder, and the folders on the way to them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._ignores_case = git_line(folder, "config", "--bool", "core.ignoreCase") == "true"
        self._seen: set[str] = set()
        self._tracked: set[str] = set()
        printed = run_git(folder, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
        for line in os.fsdecode(printed).split("\0"):
            tag, _, path = line.partition(" ")
            key = self._key(path.rstrip("/"))
            way = [key, *parents(key)]
            self._seen.update(way)
            if tag != _UNTRACKED:
                self._tracked.update(way)

    def ignores(self, place: Path, by_gitignore: bool | None) -> bool:
        key = self._key(str(place.relative_to(self._folder)))
        if key in self._tracked:
            return False
        return bool(by_gitignore) or key not in self._seen

    def _key(self, path: str) -> str:
        """On a Mac, git may spell a name otherwise than the disk does."""
        composed = unicodedata.normalize("NFC", path)
        return composed.casefold() if self._ignores_case else composed


@dataclass
class _OuterRules:
    """The rules from outside the root, for paths from `top`. A .gitignore in the root overrules them."""

    top: Path
    rules: Rules = field(default_factory=list)

    def ignores(self, place: Path, by_gitignore: bool | None) -> bool:
        if by_gitignore is not None or not self.rules:
            return bool(by_gitignore)
        path = from_disk(place.relative_to(self.top))
        return is_ignored(f"{path}/" if place.is_dir() else path, self.rules)


class GitIgnores:
    """All places are real paths inside the root."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._starts: dict[Path, Path] = {root: root}
        self._views: dict[Path, _Listing | _OuterRules] = {}  # by the folder from which each holds
        self._named_views: dict[Path, _OuterRules | None] = {}
        self.faults: list[str] = []  # why git could not be asked

    def ignores(self, place: Path, path: str, rules: Rules, wanted: Path) -> bool:
        """`rules` are the root's own, and know the file as `path`. `wanted` is the folder that the user named."""
        start = self._start_of(place.parent)
        named_view = None
        if start in wanted.parents and wanted in place.parents:
            named_view = self._view_if_ignored(wanted)
        view = named_view or self._view_from(start)
        return view.ignores(place, ruling_on(path, rules))

    def _start_of(self, folder: Path) -> Path:
        """The top of the repository inside the root that holds a folder, or else the root."""
        if folder not in self._starts:
            is_top = os.path.exists(folder / ".git")
            self._starts[folder] = folder if is_top else self._start_of(folder.parent)
        return self._starts[folder]

    def _view_from(self, start: Path) -> _Listing | _OuterRules:
        if start not in self._views:
            try:
                view = self._ask_git(start)
            except GitError as error:
                self.faults.append(str(error))
                view = self._outer_rules(nearest_checkout(start) or start, start)
            self._views[start] = view
        return self._views[start]

    def _ask_git(self, start: Path) -> _Listing | _OuterRules:
        top = repository_top(start)
        if top is None:
            return self._without_repository(start)
        if _is_ignored_whole(start, top):
            return self._outer_rules(top, start)
        return _Listing(start)

    def _without_repository(self, start: Path) -> _OuterRules:
        """Git may only be missing from this machine, and then a checkout's rules still count."""
        top = nearest_checkout(start)
        return self._outer_rules(top, start) if top else _OuterRules(start)

    def _view_if_ignored(self, folder: Path) -> _OuterRules | None:
        if folder not in self._named_views:
            self._named_views[folder] = None
            try:
                top = repository_top(folder)
                is_ignored_whole = top is not None and _is_ignored_whole(folder, top)
            except GitError:
                top = nearest_checkout(folder)
                is_ignored_whole = True  # it may be
            if top and is_ignored_whole:
                self._named_views[folder] = self._outer_rules(top, folder)
        return self._named_views[folder]

    def _outer_rules(self, top: Path, wanted: Path) -> _OuterRules:
        files = [(top, file) for file in _exclude_files(top)]
        for folder in reversed(self._root.parents):
            if folder.is_relative_to(top):
                files.append((folder, folder / ".gitignore"))
        outer = _OuterRules(top)
        for folder, file in files:
            if os.path.isfile(file) and os.access(file, os.R_OK):
                spec = ignore_rules(file.read_bytes(), sparing=_prefix(wanted, folder))
                outer.rules.append((_prefix(folder, top), spec))
        return outer


def would_be_ignored(root: Path, path: str) -> bool:
    """Whether a rule covers a path, which need not exist. Where git cannot say, the .gitignore files are read."""
    with suppress(GitError):
        top = repository_top(root)
        if top and not _is_ignored_whole(root, top):
            asked = os.fsencode(f"./{on_disk(path)}\0")
            return bool(run_git(root, "check-ignore", "-z", "--stdin", stdin=asked, may_find_nothing=True))
    rules: Rules = []
    folders = [f"{parent}/" for parent in parents(path.rstrip("/"))]
    for folder in ["", *folders]:
        file = root / on_disk(folder) / ".gitignore"
        if file.is_file() and file.resolve().is_relative_to(root.resolve()):
            rules.append((folder, ignore_rules(file.read_bytes())))
    return is_ignored(path, rules)


def _is_ignored_whole(folder: Path, top: Path) -> bool:
    if folder == top:
        return False
    path = os.fsencode(f"./{folder.relative_to(top)}\0")
    return bool(run_git(top, "check-ignore", "--no-index", "-z", "--stdin", stdin=path, may_find_nothing=True))


def _exclude_files(top: Path) -> list[Path]:
    """The user's global file, then the repository's own. Where git does not say, they are in their usual places."""
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    global_file = settings / "git/ignore"
    own_file = top / ".git/info/exclude"
    with suppress(GitError):
        global_file = top / (git_line(top, "config", "--path", "core.excludesFile") or global_file)
        own_file = top / git_line(top, "rev-parse", "--git-path", "info/exclude")
    return [global_file, own_file]


def _prefix(folder: Path, base: Path) -> str:
    return "" if folder == base else f"{from_disk(folder.relative_to(base))}/"
