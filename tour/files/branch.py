"""Builds commits on top of HEAD, and names the last one as a new branch.

It has an index of its own, so the working tree, the user's index and the current branch stay as they are. Until the
branch is named, nothing that it wrote can be seen.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tour.files.git import GitError, git_line, repository_top, run_git
from tour.schema import paths
from tour.schema.errors import Failed, InputError

FILE_MODE = "100644"
PROGRAM_MODE = "100755"
_IDENTITY = ("NAME", "EMAIL", "DATE")
_SHA1_DIGITS = 40


class Blob(NamedTuple):
    """A file as git has it."""

    mode: str
    id: str


class BranchBuilder:
    """Paths are from the root, which may lie below the top of the repository."""

    def __init__(self, root: Path, top: Path, name: str, index: Path) -> None:
        self._top = top
        self._prefix = "" if root == top else f"{paths.from_disk(root.relative_to(top))}/"
        self._name = name
        self._ref = f"refs/heads/{name}"
        self._own_index = {"GIT_INDEX_FILE": str(index)}
        self._filters: dict[str, str] = {}
        self._check_name()
        self.start = git_line(top, "rev-parse", "--quiet", "--verify", "HEAD^{commit}")  # empty before the first commit
        self.tip = self.start
        self._files = self._files_at_start()
        run_git(top, "read-tree", self.start or "--empty", variables=self._own_index)

    def _check_name(self) -> None:
        answer = git_line(self._top, "check-ref-format", "--normalize", self._ref)
        if answer != self._ref or self._name.startswith("-") or self._name in ("HEAD", "@"):
            raise InputError(f'"{self._name}" is not a name that git allows for a branch')
        exists = git_line(self._top, "rev-parse", "--quiet", "--verify", self._ref)
        is_current = git_line(self._top, "symbolic-ref", "--quiet", "HEAD") == self._ref
        if exists or is_current:
            raise Failed(f'there is a branch "{self._name}" already, so nothing was written', "give another name")

    def _files_at_start(self) -> dict[str, Blob]:
        """By their paths from the top. Links and submodules are among them."""
        if not self.start:
            return {}
        files = {}
        for line in run_git(self._top, "ls-tree", "-r", "-z", self.start).split(b"\0")[:-1]:
            description, _, path = line.partition(b"\t")
            mode, _, id = description.decode().split()
            files[paths.from_disk(os.fsdecode(path))] = Blob(mode, id)
        return files

    def at_start(self, path: str) -> Blob | None:
        return self._files.get(self._prefix + path)

    def obstacle(self, path: str, deleted: set[str]) -> str:
        """Why the branch cannot have a file at this path, in words that read on from it. Empty if it can."""
        full_path = self._prefix + path
        gone = {self._prefix + other for other in deleted}
        if paths.in_git(path):
            return "is in .git, where nothing is ever written"
        for parent in paths.parents(full_path):
            if parent in self._files and parent not in gone:
                return f"needs a folder where HEAD has the file, link or submodule {parent}"
        if full_path in self._folders:
            inside = {other for other in self._files if other.startswith(f"{full_path}/")}
            if not inside <= gone:
                return "is a folder in HEAD"
        blob = self._files.get(full_path)
        if blob and blob.mode not in (FILE_MODE, PROGRAM_MODE):
            return "is a link or a submodule in HEAD"
        return ""

    @cached_property
    def _folders(self) -> set[str]:
        return {parent for path in self._files for parent in paths.parents(path)}

    def filter_of(self, path: str) -> str:
        """The program, such as LFS or git-crypt, through which git would pass the file. Empty if there is none."""
        if path not in self._filters:
            printed = run_git(self._top, "check-attr", "-z", "filter", "--", self._on_disk(path))
            name = printed.split(b"\0")[2].decode(errors="replace")
            self._filters[path] = "" if name in ("unspecified", "unset") else name
        return self._filters[path]

    def read(self, blob: Blob) -> bytes:
        return run_git(self._top, "cat-file", "blob", blob.id)

    def store(self, content: bytes) -> str:
        return self._store(content, "--no-filters")

    def as_committed(self, path: str, content: bytes) -> bytes:
        """With the line ends and the encoding that `git add` would give it."""
        if self.filter_of(path):
            raise ValueError(f"git would start a filter for {path}")
        id = self._store(content, f"--path={self._on_disk(path)}")
        return run_git(self._top, "cat-file", "blob", id)

    def _store(self, content: bytes, option: str) -> str:
        return run_git(self._top, "hash-object", "-w", "--stdin", option, stdin=content).decode().strip()

    def starts_with(self, path: str, content: bytes) -> bool:
        """Whether HEAD has this file, line ends aside. Git is not asked, since a project may have many files."""
        blob = self.at_start(path)
        if blob is None:
            return False
        algorithm = "sha1" if len(blob.id) == _SHA1_DIGITS else "sha256"
        for version in (content, content.replace(b"\r\n", b"\n")):
            header = b"blob %d\0" % len(version)
            if hashlib.new(algorithm, header + version, usedforsecurity=False).hexdigest() == blob.id:
                return True
        return False

    def commit(self, changes: dict[str, Blob | None], message: str) -> str:
        """None deletes a path. Gives the commit's id."""
        lines = []
        for path, blob in changes.items():
            if blob:
                lines.append(f"{blob.mode} {blob.id}\t{self._on_disk(path)}\0")
            else:
                no_id = "0" * len(self.tip)
                lines.insert(0, f"0 {no_id}\t{self._on_disk(path)}\0")  # first, as it may give its name to a folder
        entries = os.fsencode("".join(lines))
        run_git(self._top, "update-index", "-z", "--index-info", stdin=entries, variables=self._own_index)
        tree = run_git(self._top, "write-tree", variables=self._own_index).decode().strip()
        parents = ["-p", self.tip] if self.tip else []
        text = message.encode(errors="replace")
        printed = run_git(
            self._top, "commit-tree", "--no-gpg-sign", *parents, tree, stdin=text, variables=self._identity
        )
        self.tip = printed.decode().strip()
        return self.tip

    @cached_property
    def _identity(self) -> dict[str, str]:
        """The user's own. Where git knows none, as on a fresh CI machine, the commits are tour's."""
        names = ["EMAIL", *(f"GIT_{role}_{part}" for role in ("AUTHOR", "COMMITTER") for part in _IDENTITY)]
        identity = {name: os.environ[name] for name in names if name in os.environ}
        for role in ("AUTHOR", "COMMITTER"):
            try:
                run_git(self._top, "var", f"GIT_{role}_IDENT", variables=identity)
            except GitError:
                identity |= {f"GIT_{role}_NAME": "tour", f"GIT_{role}_EMAIL": "tour@localhost"}
        return identity

    def name_the_branch(self) -> None:
        must_not_exist = ""
        run_git(self._top, "update-ref", "--no-deref", "-m", "tour apply", self._ref, self.tip, must_not_exist)

    def _on_disk(self, path: str) -> str:
        return paths.on_disk(self._prefix + path)


@contextmanager
def new_branch(root: Path, name: str) -> Iterator[BranchBuilder]:
    try:
        top = repository_top(root)
        if top is None:
            message = f"{root} is not in a git repository, or git is not installed, so no branch was made"
            raise Failed(message, "`tour apply` without --branch writes the files themselves")
        with TemporaryDirectory(prefix="tour-index-") as folder:
            yield BranchBuilder(root, top, name, Path(folder) / "index")
    except GitError as error:
        raise Failed(f"no branch was made, since git says: {error}") from error
