"""Tells a lot's work from what its commands leave about: caches, and ignored files that it does not ask for."""

from collections.abc import Iterable

from tour.files.ignore_rules import ignore_rules, is_ignored
from tour.files.snapshot import CACHES
from tour.files.workspace import Workspace
from tour.schema import paths

_is_leftover = paths.named_like("*.pyc", "*.egg-info", ".coverage", ".coverage.*")


class Litter:
    """`writable` are the globs that the lot may write. One that git would ignore asks for ignored files."""

    def __init__(self, inputs: Workspace, writable: Iterable[str]) -> None:
        self._ignore_rules = []
        outermost_first = sorted(inputs.select("**/.gitignore"), key=len)
        for path in outermost_first:
            folder = path.removesuffix(".gitignore")
            self._ignore_rules.append((folder, ignore_rules(inputs.read(path))))
        self._wanted_globs = [glob for glob in writable if self._is_ignored(_sample_path(glob))]

    def includes(self, path: str) -> bool:
        _, _, name = path.rstrip("/").rpartition("/")
        if name in CACHES or _is_leftover(name):
            return True
        if not self._is_ignored(path):
            return False
        return not any(paths.may_overlap(glob, path) for glob in self._wanted_globs)

    def _is_ignored(self, path: str) -> bool:
        return is_ignored(path, rules=self._ignore_rules)


def _sample_path(glob: str) -> str:
    """A path that the glob matches."""
    return glob.replace("**", "x").replace("*", "x")
