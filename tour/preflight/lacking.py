"""Finds the files and modules that a failing command names, that the user's folder has, and that the copy lacks."""

import glob
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tour.files.snapshot import CACHES, MaterialPicker
from tour.schema import paths

_WORD = re.compile(r"[\w@~+./-]+")
_SAYS_MISSING = re.compile(
    r"no such file|not found|no module named|can(?:not|'t|’t) (?:find|open|import|load|stat|access|resolve|read|cd)"
    r"|could(?:n't| not) (?:find|open|import|load|resolve|read)|(?:failed|unable) to (?:resolve|load|open|find|read)"
    r"|does(?:n't| not) exist|ENOENT|missing|unresolved",
    re.IGNORECASE,
)
_MODULE_SUFFIXES = (
    *(".py", ".pyi", ".so", ".pyd"),
    *(".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".json", ".node"),
    *(".rb", ".php", ".rs"),
)
_MAX_NAMED_APART = 3
_QUOTED = re.compile(r"""['"`‘“]([^'"`’”\n]+)['"`’”]""")
# Where an environment keeps a package or a program of a given name.
_INSIDE_AN_ENVIRONMENT = ("lib/python*/site-packages/{}", "lib/python*/site-packages/{}.*", "bin/{}", ".bin/{}", "{}")


class Lack(NamedTuple):
    path: str  # the outermost file or folder that the copy does not have
    is_ignored: bool  # if not, it is only left out of the materials


class _Mention(NamedTuple):
    name: str
    is_said_missing: bool


class LackFinder:
    """`held` are the paths in the copy: its files, its links and its mounts."""

    def __init__(self, root: Path, held: Iterable[str]) -> None:
        self._root = root
        self._held = set(held)
        self._folders = {"", *(parent for path in self._held for parent in paths.parents(path))}
        self._picker = MaterialPicker(root)

    def named_by(self, command: str, output: str) -> list[Lack]:
        """A file that git sees counts only where the output says that it is missing."""
        lacks = []
        for mention in dict.fromkeys(self._mentions(f"{command}\n{output}")):
            found = [Lack(path, self._is_ignored(path)) for path in dict.fromkeys(self._meant_by(mention))]
            lacks += _as_one_if_many([lack for lack in found if lack.is_ignored or mention.is_said_missing])
        return list(dict.fromkeys(lacks))

    def environments_with(self, name: str) -> list[str]:
        """The virtual environments and `node_modules` that are not mounted, and have this package or program."""
        patterns = [pattern.format(glob.escape(name)) for pattern in _INSIDE_AN_ENVIRONMENT]
        found = []
        for environment in self._environments:
            if any(glob.glob(pattern, root_dir=self._place(environment)) for pattern in patterns):
                found.append(environment)
        return found

    def _is_ignored(self, path: str) -> bool:
        return path in self._environments or not self._picker.would_take(path)

    def _mentions(self, text: str) -> Iterator[_Mention]:
        for line in text.replace(f"{self._root}/", "./").splitlines():
            is_said_missing = _SAYS_MISSING.search(line) is not None
            for name in (*_QUOTED.findall(line), *_WORD.findall(line)):
                tidy = name.rstrip(".")
                is_marked = "/" in tidy or "." in tidy or self._is_said_of(tidy, line)
                if tidy and not tidy.startswith("/") and (is_marked or self._is_lacking_file(tidy)):
                    yield _Mention(tidy, is_said_missing and is_marked)

    def _is_said_of(self, word: str, line: str) -> bool:
        """A bare word such as `build` stands for a folder only where a line says of it that it is missing."""
        if not _SAYS_MISSING.search(line):
            return False
        return word in _QUOTED.findall(line) or f"{word}: " in line or line.endswith(f" {word}")

    def _is_lacking_file(self, word: str) -> bool:
        return word in self._by_stem.get(word, []) and self._place(word).is_file()

    def _meant_by(self, mention: _Mention) -> Iterator[str]:
        names = [name for name in posixpath.normpath(mention.name).split("/") if name not in ("..", ".", "@", "~")]
        yield from self._on_the_way_to(names, as_module=mention.is_said_missing)
        if mention.is_said_missing and names:
            if len(names) == 1 and "." in names[0].strip("."):
                yield from self._on_the_way_to(names[0].strip(".").split("."), as_module=True)
            package = "/".join(names[:2]) if names[0].startswith("@") else names[0].partition(".")[0]
            if package and not mention.name.startswith("."):
                yield from self.environments_with(package)

    def _on_the_way_to(self, names: list[str], *, as_module: bool) -> Iterator[str]:
        """A name may be relative to any folder. That of a module has no suffix, or another than its file has."""
        for index, name in enumerate(names):
            before = "/".join(names[:index])
            for path in self._by_stem.get(_stem(name), []):
                folder, own_name = posixpath.split(path)
                if before and not f"/{folder}".endswith(f"/{before}"):
                    continue
                target = posixpath.join(folder, *names[index:])
                is_named = own_name == name and os.path.lexists(self._place(target))
                if is_named or (as_module and self._is_module(target, inside=path)):
                    yield path

    def _is_module(self, target: str, inside: str) -> bool:
        stem, suffix = posixpath.splitext(target)
        if suffix not in _MODULE_SUFFIXES:
            stem = target
        files = map(paths.from_disk, glob.glob(paths.on_disk(f"{glob.escape(stem)}.*"), root_dir=self._root))
        modules = [file for file in files if file.endswith(_MODULE_SUFFIXES)]
        return any(paths.matches(inside, file) for file in modules)

    @cached_property
    def _lacking(self) -> list[str]:
        lacking = []
        for folder in sorted(self._folders):
            place = self._place(folder)
            names = os.listdir(place) if os.access(place, os.R_OK) and place.is_dir() else []
            for name in sorted(names):
                path = posixpath.join(folder, paths.from_disk(name))
                is_cache = name in CACHES and name != "node_modules"
                if path not in self._held and path not in self._folders and not is_cache:
                    lacking.append(path)
        return lacking

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        by_stem: dict[str, list[str]] = {}
        for path in self._lacking:
            by_stem.setdefault(_stem(posixpath.basename(path)), []).append(path)
        return by_stem

    @cached_property
    def _environments(self) -> list[str]:
        return [path for path in self._lacking if _is_environment(self._place(path))]

    def _place(self, path: str) -> Path:
        return self._root / paths.on_disk(path)


def _as_one_if_many(lacks: list[Lack]) -> list[Lack]:
    """Files of one name in many folders, such as compiled translations, are better mounted by a glob."""
    names = {posixpath.basename(lack.path) for lack in lacks}
    if len(lacks) <= _MAX_NAMED_APART or len(names) > 1:
        return lacks
    folder = posixpath.commonpath([lack.path for lack in lacks])
    return [lacks[0]._replace(path=posixpath.join(folder, "**", *names))]


def _stem(name: str) -> str:
    """Without any of its suffixes. A leading dot is part of the name."""
    return name[:1] + name[1:].partition(".")[0]


def _is_environment(place: Path) -> bool:
    return place.name == "node_modules" or os.path.exists(place / "pyvenv.cfg")
