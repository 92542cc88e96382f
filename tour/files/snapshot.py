"""Chooses the files that models may read, and freezes them in the run's store.

Nothing outside the root is read, and the user's API key is never stored. A folder or a glob leaves out what git
ignores and what is likely to be secret; a file that the user names is taken as it is.
"""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from tour.files import secrets
from tour.files.git_ignores import GitIgnores
from tour.files.ignore_rules import Rules, ignore_rules, is_ignored
from tour.files.shielding import is_file_of_a_run, is_only_a_run
from tour.files.workspace import Files
from tour.journal.record import Record
from tour.schema import paths
from tour.schema.errors import InputError, suggest
from tour.schema.text import count, some

MAX_FILES = 100_000
MAX_FILE_BYTES = 100_000_000
MAX_BYTES = 2_000_000_000
CACHES = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".git", "node_modules"}
_LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\s+(?:ext-.{1,200}\s+){0,9}oid \S+\s+size \d+\s*"
)
_is_litter = paths.named_like(".DS_Store", "Thumbs.db", "desktop.ini", "~$*", ".~lock.*", "._*")
_is_backup = paths.named_like("*~", ".*.sw?", "#*#", ".#*", "*.bak")


def is_litter(path: str) -> bool:
    """Whether it is what merely looking at a folder or a document leaves there, such as a lock file."""
    return bool(_is_litter(path.rpartition("/")[2]))


def is_stray(path: str) -> bool:
    """Whether it is what an editor, a file manager or a test runner leaves beside a person's files."""
    return any(name in CACHES or _is_litter(name) or _is_backup(name) for name in path.split("/"))


class MaterialPicker:
    """Gathers files under a root. `leave_out` holds patterns that no folder or glob brings in."""

    def __init__(self, root: Path, leave_out: Iterable[str] = (), keys: Iterable[str] = ()) -> None:
        self.root = root
        self.picked: dict[str, bool] = {}  # for each path, whether the user named the file itself
        self.is_abandoned = False  # set from another thread, to cut `freeze` short
        self._picked_bytes = 0
        self._api_keys = secrets.encoded_forms(keys)
        self._skipped: dict[str, list[str]] = {}  # the paths left out, by the reason
        self._git = GitIgnores(root)
        self._walker = _FolderWalker(root, list(leave_out), self._git, self._skip)
        self._listings: dict[str, list[str]] = {}
        self._stray_links: set[str] = set()  # those that lead to no material
        self._lfs_pointers: list[str] = []

    def add(self, pattern: str, where: str = "") -> bool:
        """Pick what `pattern` stands for; False if that is nothing."""
        name = self._spelling_on_disk(pattern)
        if not name:
            return self._add_matches(pattern, _fixed_folder(pattern), where)
        place = _place(self.root, name)
        if not _real(place).is_relative_to(self.root):
            raise InputError(f'"{pattern}" is a link that leaves the root', "copy it into the root", where)
        if place.is_file():
            self._pick(name, where, named=True)
            return True
        return self._add_matches(name, name.rstrip("/"), where)

    def hint_for(self, pattern: str) -> str:
        """What to tell the user about a pattern that stands for nothing."""
        if _place(self.root, pattern).is_dir():
            return "the folder is empty, or holds only ignored files and likely secrets; name a file to include it"
        folder = _fixed_folder(pattern)
        if not _place(self.root, folder).is_dir():
            folder = ""
        names = os.listdir(_place(self.root, folder))
        neighbours = [f"{folder}/{paths.from_disk(name)}".lstrip("/") for name in names]
        hint = suggest(pattern, neighbours)
        if hint.startswith("did"):  # "did you mean", rather than a list of every name
            return hint
        return f"paths are relative to {self.root}"

    def freeze(self, record: Record) -> Files:
        """Store the picked files. A link brings its target with it, and points at it."""
        files: Files = {}
        for path, named in sorted(self.picked.items()):
            if self.is_abandoned:
                raise InterruptedError
            data, mode = self._read(path)
            holds_api_key = any(key in data for key in self._api_keys)
            if named and holds_api_key:
                raise InputError(f'"{path}" holds your API key, which is never stored', "leave it out of materials")
            if not named and (holds_api_key or secrets.holds_private_key(data)):
                self._skip(path, "likely secret")
                continue
            target = paths.from_disk(_real(_place(self.root, path)).relative_to(self.root))
            if _LFS_POINTER.fullmatch(data):
                self._lfs_pointers.append(path)
            entry = record.put_file(data, mode)
            files[target] = entry
            if path != target:
                files[path] = entry._replace(target=target)
        return files

    @property
    def notes(self) -> list[str]:
        return [f"left out {count(len(names), reason)}: {some(names, 5)}" for reason, names in self._skipped.items()]

    @property
    def warnings(self) -> list[str]:
        warnings = [
            f"git could not say what it ignores ({fault}), so tour read its rules" for fault in self._git.faults
        ]
        if self._lfs_pointers:
            pointers = some(self._lfs_pointers, 10)
            warnings.append(f"never fetched from Git LFS, so only a pointer is there: {pointers}; run `git lfs pull`")
        return warnings

    def would_take(self, path: str) -> bool:
        """Whether the root, as a material, would bring in this file or folder."""
        return self._walker.reaches(_place(self.root, path))

    @property
    def reached(self) -> list[str]:
        """The picked files, and the links among them that lead to no material."""
        return [*self.picked, *self._stray_links]

    def _spelling_on_disk(self, pattern: str) -> str | None:
        """The name of the file or folder that the pattern spells out; accents can be encoded in two ways."""
        for name in (pattern, unicodedata.normalize("NFC", pattern), unicodedata.normalize("NFD", pattern)):
            if os.path.lexists(_place(self.root, name)):
                return name
        return None

    def _add_matches(self, pattern: str, folder: str, where: str) -> bool:
        if folder == ".":
            folder = ""
        matches = [path for path in self._listing(folder) if paths.matches(pattern, path)]
        for path in matches:
            self._pick(path, where, named=False)
        self._stray_links.update(path for path in self._walker.stray_links if paths.matches(pattern, path))
        return bool(matches)

    def _listing(self, folder: str) -> list[str]:
        if folder not in self._listings:
            listing = self._listings[folder] = []
            for path in self._walker.files_under(folder):
                listing.append(path)
                self._check_limits(len(listing))
        return self._listings[folder]

    def _pick(self, path: str, where: str, named: bool) -> None:
        if path not in self.picked:
            size = _place(self.root, path).stat().st_size
            if size > MAX_FILE_BYTES:
                message = f'"{path}" is larger than the limit of {MAX_FILE_BYTES // 10**6} MB for a file'
                raise InputError(message, "narrow `materials`, or list the file in .gitignore", where)
            self._picked_bytes += size
        self.picked[path] = named or self.picked.get(path, False)
        self._check_limits(len(self.picked), where)

    def _check_limits(self, file_count: int, where: str = "") -> None:
        if file_count > MAX_FILES or self._picked_bytes > MAX_BYTES:
            message = f"the materials pass the limit of {MAX_FILES:,} files or {MAX_BYTES // 10**9} GB"
            raise InputError(message, "narrow `materials`", where)

    def _read(self, path: str) -> tuple[bytes, int]:
        """The content of a file, and its permissions."""
        try:
            with _place(self.root, path).open("rb") as file:
                return file.read(), os.fstat(file.fileno()).st_mode & 0o777
        except OSError as error:
            raise InputError(f'cannot read "{path}": {error.strerror}') from None

    def _skip(self, path: str, reason: str) -> None:
        skipped = self._skipped.setdefault(reason, [])
        if path not in skipped:
            skipped.append(path)


class _FolderWalker:
    """Lists the files that a folder brings in. `skip` is told of each omission that could surprise the user."""

    def __init__(self, root: Path, leave_out: list[str], git: GitIgnores, skip: Callable[[str, str], None]) -> None:
        self._root = root
        self._leave_out = leave_out
        self._git = git
        self._skip = skip
        self.stray_links: list[str] = []  # git sees them, but what they lead to is no material

    def files_under(self, folder: str) -> Iterator[str]:
        prefix = f"{folder}/" if folder else ""
        rules: Rules = []
        if folder:
            for parent in _folders_above(folder):
                rules += self._rules_in(parent)
        # A folder that the user names is wanted, even if it is ignored as a whole.
        if is_ignored(prefix, rules):
            rules = []
        if _place(self._root, folder).is_dir():
            yield from self._walk(prefix, rules, ancestors=())

    def _walk(self, folder: str, rules: Rules, ancestors: tuple[Path, ...]) -> Iterator[str]:
        """`ancestors` are the real folders on the way here, by which a link that loops is noticed."""
        real = _real(_place(self._root, folder))
        if folder and is_only_a_run(real):
            return
        if real in ancestors or not real.is_relative_to(self._root) or paths.in_git(folder):
            return
        rules = rules + self._rules_in(folder)
        wanted = ancestors[0] if ancestors else real
        for child in self._children(real, folder):
            path = folder + paths.from_disk(child.name)
            if child.is_symlink() and not self._admit_link(path, _real(child)):
                if self._admit(path, Path(child), rules, wanted):
                    self.stray_links.append(path)
                continue
            if child.is_dir():
                if self._admit(f"{path}/", Path(child), rules, wanted) and not _is_virtual_environment(child):
                    yield from self._walk(f"{path}/", rules, (*ancestors, real))
            elif self._admit(path, Path(child), rules, wanted) and child.is_file():
                yield path

    def _children(self, real: Path, folder: str) -> list[os.DirEntry[str]]:
        try:
            return sorted(os.scandir(real), key=lambda child: child.name)
        except OSError:
            self._skip(folder, "unreadable folder")
            return []

    def _rules_in(self, folder: str) -> Rules:
        file = _place(self._root, f"{folder}.gitignore")
        if not file.is_file():
            return []
        return [(folder, ignore_rules(file.read_bytes()))]

    def _admit(self, path: str, place: Path, rules: Rules, wanted: Path) -> bool:
        """Let a file or folder in, or turn it away. A likely secret is reported."""
        name = place.name
        if name in CACHES or _is_litter(name) or is_file_of_a_run(place):
            return False
        if paths.matches_any(self._leave_out, path):
            return False
        if self._git.ignores(place, path, rules, wanted):
            if path.endswith("/") and not os.access(place, os.R_OK) and not is_ignored(path, rules):
                self._skip(path, "unreadable folder")  # git saw nothing in it either
            return False
        if secrets.is_secret_name(name):
            self._skip(path, "likely secret")
            return False
        return True

    def _admit_link(self, path: str, target: Path) -> bool:
        """Let a link in only if a walk from the root would reach its target."""
        if not target.is_relative_to(self._root) or not os.path.exists(target):
            self._skip(path, "outside or broken link")
            return False
        return self.reaches(target)

    def reaches(self, target: Path) -> bool:
        """Whether a walk from the root would let this place in."""
        rules: Rules = []
        step = ""
        for part in target.relative_to(self._root).parts:
            rules += self._rules_in(step)
            step += paths.from_disk(part)
            if _place(self._root, step).is_dir():
                step += "/"
            if not self._admit(step, _place(self._root, step), rules, self._root):
                return False
        return True


def _place(root: Path, path: str) -> Path:
    return root / paths.on_disk(path)


def _real(place: os.PathLike[str]) -> Path:
    """Unlike Path.resolve, this does not raise on a link that loops."""
    return Path(os.path.realpath(place))


def _fixed_folder(pattern: str) -> str:
    """The deepest folder that holds every match of a pattern."""
    return paths.fixed_start(pattern).rpartition("/")[0]


def _folders_above(path: str) -> list[str]:
    return ["", *(f"{parent}/" for parent in paths.parents(path))]


def _is_virtual_environment(folder: os.PathLike[str]) -> bool:
    return os.path.exists(os.path.join(folder, "pyvenv.cfg"))
