"""Chooses the files that models may read, and freezes them in the run's store."""

import os
import re
import stat
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from tour.files.workspace import Files
from tour.journal.record import Record
from tour.journal.sqlite import FILE_NAME, LOCK_NAME
from tour.schema import paths
from tour.schema.encoding import decode
from tour.schema.errors import InputError, suggest
from tour.schema.text import count, some

MAX_FILES = 100_000
MAX_FILE_BYTES = 100_000_000
MAX_BYTES = 2_000_000_000
CACHES = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".git", "node_modules"}
_PRIVATE_KEY = re.compile(rb"(?:\A|\n|\"private_key\": *\")-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----")
Rules = list[tuple[str, GitIgnoreSpec]]


def ignore_rules(data: bytes) -> GitIgnoreSpec:
    def valid(line: str) -> bool:
        try:
            return GitIgnoreSpec.from_lines([line]) is not None
        except (ValueError, re.error):
            return False  # git passes over such a line too

    saved = decode(data)
    return GitIgnoreSpec.from_lines(filter(valid, saved.text.split("\n") if saved else []))


_is_litter = paths.named_like(".DS_Store", "Thumbs.db", "desktop.ini", "~$*", ".~lock.*", "._*")
_is_secret = paths.named_like(
    *(".env*", "*.env", "id_rsa", "id_dsa", "id_ecdsa*", "id_ed25519*", "*.key", "*.p12", "*.pfx", "*.ppk", "*.jks"),
    *(".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".ssh", ".aws", ".gnupg", "credentials.json"),
)


class MaterialPicker:
    """Gathers files under a root. `leave_out` holds patterns that no folder or glob brings in."""

    def __init__(self, root: Path, leave_out: Iterable[str] = (), keys: Iterable[str] = ()) -> None:
        self.root, self.leave_out = root, list(leave_out)
        self.keys = [key.encode(encoding) for key in keys for encoding in ("utf-8", "utf-16-le", "utf-16-be")]
        self.picked: dict[str, bool] = {}  # whether the user named the file itself
        self.skipped: dict[str, list[str]] = {}
        self._bytes = 0
        self._walked: dict[str, list[str]] = {}

    def add(self, pattern: str, where: str = "") -> bool:
        """Pick what `pattern` stands for; False if that is nothing."""
        spellings = (unicodedata.normalize(form, pattern) for form in ("NFC", "NFD"))
        name = next((name for name in (pattern, *spellings) if os.path.lexists(self._place(name))), None)
        if name and not Path(os.path.realpath(self._place(name))).is_relative_to(self.root):
            raise InputError(f'"{pattern}" is a link that leaves the root', "copy it into the root", where)
        if name and self._place(name).is_file():
            self._pick(name, where, named=True)
            return True
        folder = name.rstrip("/") if name else paths.fixed_start(pattern).rpartition("/")[0]
        found = [path for path in self._under("" if folder == "." else folder) if paths.matches(name or pattern, path)]
        for path in found:
            self._pick(path, where, named=False)
        return bool(found)

    def hint_for(self, pattern: str) -> str:
        if self._place(pattern).is_dir():
            return "the folder is empty, or holds only ignored files and likely secrets; name a file to include it"
        folder = paths.fixed_start(pattern).rpartition("/")[0]
        folder = folder if self._place(folder).is_dir() else ""
        near = [f"{folder}/{paths.from_disk(name)}".lstrip("/") for name in os.listdir(self._place(folder))]
        hint = suggest(pattern, near)
        return hint if hint.startswith("did") else f"paths are relative to {self.root}"

    def freeze(self, record: Record) -> Files:
        files: Files = {}
        for path, named in sorted(self.picked.items()):
            try:
                with self._place(path).open("rb") as file:
                    data, mode = file.read(), stat.S_IMODE(os.fstat(file.fileno()).st_mode) & 0o777
            except OSError as error:
                raise InputError(f'cannot read "{path}": {error.strerror}') from None
            holds_key = any(key in data for key in self.keys)
            if holds_key and named:
                raise InputError(f'"{path}" holds your API key, which is never stored', "leave it out of materials")
            if holds_key or (not named and _PRIVATE_KEY.search(data[:20_000])):
                self._skip(path, "likely secret")
            else:
                real = paths.from_disk(Path(os.path.realpath(self._place(path))).relative_to(self.root))
                files[real] = entry = record.put_file(data, mode)
                files[path] = entry._replace(target=real if real != path else "")
        return files

    @property
    def notes(self) -> list[str]:
        return [f"left out {count(len(names), kind)}: {some(names, 5)}" for kind, names in self.skipped.items()]

    def _place(self, path: str) -> Path:
        return self.root / paths.on_disk(path)

    def _skip(self, path: str, kind: str) -> None:
        if path not in self.skipped.setdefault(kind, []):
            self.skipped[kind].append(path)

    def _pick(self, path: str, where: str, named: bool) -> None:
        if path not in self.picked:
            size = self._place(path).stat().st_size
            if size > MAX_FILE_BYTES:
                message = f'"{path}" is larger than the limit of {MAX_FILE_BYTES // 10**6} MB for a file'
                raise InputError(message, "narrow `materials`, or list the file in .gitignore", where)
            self._bytes += size
        self.picked[path] = named or self.picked.get(path, False)
        self._within_limits(len(self.picked), where)

    def _within_limits(self, files: int, where: str = "") -> None:
        if files > MAX_FILES or self._bytes > MAX_BYTES:
            message = f"the materials pass the limit of {MAX_FILES:,} files or {MAX_BYTES // 10**9} GB"
            raise InputError(message, "narrow `materials`", where)

    def _under(self, folder: str) -> list[str]:
        if folder not in self._walked:
            names = folder.split("/") if folder else []
            above = ["".join(f"{name}/" for name in names[:depth]) for depth in range(len(names))]
            rules = [rule for parent in above for rule in self._rules_in(parent)]
            start = f"{folder}/" if folder else ""
            # A folder that the user names is wanted, even if it is ignored as a whole.
            rules = [] if is_ignored(start, rules) else rules
            self._walked[folder] = found = []
            for path in self._walk(start, rules, ()) if self._place(folder).is_dir() else ():
                found.append(path)
                self._within_limits(len(found))
        return self._walked[folder]

    def _rules_in(self, folder: str) -> Rules:
        file = self._place(f"{folder}.gitignore")
        return [(folder, ignore_rules(file.read_bytes()))] if file.is_file() else []

    def _walk(self, folder: str, rules: Rules, parents: tuple[Path, ...]) -> Iterator[str]:
        real = Path(os.path.realpath(self._place(folder)))
        is_run = folder and (real / FILE_NAME).exists() and (real / LOCK_NAME).exists()
        if is_run or real in parents or not real.is_relative_to(self.root) or paths.in_git(folder):
            return
        rules = rules + self._rules_in(folder)
        try:
            children = sorted(os.scandir(real), key=lambda child: child.name)
        except OSError:
            self._skip(folder, "unreadable folder")
            return
        for child in children:
            path = folder + paths.from_disk(child.name)
            if child.is_symlink() and not self._may_follow(Path(os.path.realpath(child)), path):
                continue
            if self._wanted(path + ("/" if child.is_dir() else ""), child.name, rules):
                if not child.is_dir():
                    if child.is_file():
                        yield path
                elif not os.path.exists(os.path.join(child, "pyvenv.cfg")):
                    yield from self._walk(f"{path}/", rules, (*parents, real))

    def _wanted(self, path: str, name: str, rules: Rules) -> bool:
        if name in CACHES or _is_litter(name) or is_ignored(path, rules) or paths.matches_any(self.leave_out, path):
            return False
        if _is_secret(name):
            self._skip(path, "likely secret")
        return not _is_secret(name)

    def _may_follow(self, target: Path, path: str) -> bool:
        if not target.is_relative_to(self.root) or not os.path.exists(target):
            self._skip(path, "outside or broken link")
            return False
        names = [paths.from_disk(name) for name in target.relative_to(self.root).parts]
        rules: Rules = []
        for depth, name in enumerate(names):
            rules += self._rules_in(folder := "".join(f"{parent}/" for parent in names[:depth]))
            if not self._wanted(folder + name + ("/" if self._place(folder + name).is_dir() else ""), name, rules):
                return False
        return True


def is_ignored(path: str, rules: Rules) -> bool:
    """The deepest .gitignore that speaks of the path decides."""
    verdicts = (
        spec.check_file(path[len(folder) :]).include for folder, spec in reversed(rules) if path.startswith(folder)
    )
    return next((verdict for verdict in verdicts if verdict is not None), False)
