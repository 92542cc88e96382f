"""The throwaway repository of a private copy: the materials as one commit, with no history, remotes or hooks.

Git makes it once, inside the sandbox. Each copy then gets a small `.git` of its own that borrows those objects.
"""

import asyncio
import re
import shlex
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from tour.files.workspace import Workspace
from tour.journal.record import Record
from tour.sandbox.copies import PrivateCopy, remove
from tour.sandbox.sandbox import Sandbox
from tour.sandbox.view import CommandView
from tour.schema.paths import name_bytes
from tour.schema.surroundings import Checkout
from tour.schema.text import one_line
from tour.threads import in_thread

# Files are stored exactly as they are, so that `git diff` starts empty. A fixed date gives every run the same commit.
_SCRIPT = """
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_DATE=2020-01-01T00:00:00Z GIT_COMMITTER_DATE=2020-01-01T00:00:00Z
set -e
git init --quiet --template=
git symbolic-ref HEAD refs/heads/main
git config user.name tour
git config user.email tour@localhost
git config gc.auto 0
git config maintenance.auto false
mkdir .git/info
echo '* -text -filter -ident -working-tree-encoding' >.git/info/attributes
git -c core.compression=0 -c core.bigFileThreshold=0 add --all --force
git commit --quiet --allow-empty --message 'The materials'
"""
_SPECIAL_IN_A_RULE = re.compile(r"[\\*?\[ ]")


class Template:
    """The repository that every copy borrows. It is made when the first one needs it."""

    def __init__(self, sandbox: Sandbox, checkout: Checkout, record: Record) -> None:
        self.checkout = checkout
        self._sandbox = sandbox
        self._record = record
        self._making: asyncio.Task[Path | None] | None = None

    async def lend(self, files: Workspace, copy: PrivateCopy, view: CommandView) -> CommandView:
        """Give the copy its `.git`, if the user's folder has one. The view that comes back shows git's objects."""
        if not self.checkout.is_repository:
            return view
        self._making = self._making or asyncio.create_task(self._make(files.untouched))
        template = await asyncio.shield(self._making)  # others may be waiting for it too
        if template is None:
            return view
        await in_thread(lambda: _borrow(template, copy.folder, view.mounts))
        return replace(view, git_objects=template / "objects")

    async def close(self) -> None:
        if self._making:
            self._making.cancel()
            await asyncio.gather(self._making, return_exceptions=True)

    async def _make(self, materials: Workspace) -> Path | None:
        folder = self._sandbox.make_lasting_folder()
        copy = PrivateCopy(folder / "files", self._record, self.checkout.links)
        copy.folder.mkdir()
        await in_thread(lambda: copy.sync(materials))
        result = await self._sandbox.execute(_script(self.checkout.tag), copy.folder, CommandView(), variables={})
        if not result.passed:
            self._record.note(f"commands cannot use git, which failed in the sandbox: {one_line(result.output)}")
            return None
        template = (copy.folder / ".git").rename(folder / "git")
        await in_thread(lambda: remove(str(copy.folder)))
        return template


def _script(tag: str) -> str:
    """The tag is annotated, since a plain `git describe` sees no other kind."""
    if not tag:
        return _SCRIPT
    return f"{_SCRIPT}git tag --annotate --message 'The nearest tag' -- {shlex.quote(tag)}\n"


def _borrow(template: Path, copy: Path, mounts: Iterable[str]) -> None:
    """A `.git` that an earlier command had stays as that left it. A new one is told to pass over the mounts."""
    own = copy / ".git"
    if own.exists() or own.is_symlink():
        return
    shutil.copytree(template, own, ignore=lambda folder, _: ["objects"] if Path(folder) == template else [])
    (own / "objects/info").mkdir(parents=True)
    (own / "objects/info/alternates").write_bytes(bytes(template / "objects") + b"\n")
    rules = ["/" + _SPECIAL_IN_A_RULE.sub(r"\\\g<0>", path) for path in mounts]
    (own / "info/exclude").write_bytes(name_bytes("\n".join(rules) + "\n"))
