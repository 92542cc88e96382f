"""Paths relative to the root, and globs over them.

`*`, `?` and `[…]` stay within a name, and `**` stands for zero or more folders. A pattern always matches
its own text, so a file with brackets in its name can be named as it is, and a folder stands for all it holds.
"""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase, translate
from functools import cache, lru_cache

AnyPath = str | os.PathLike[str]

# Bytes of a file name that are not UTF-8 travel as private-use characters, which JSON and SQLite can hold.
_TO_PRIVATE = {0xDC80 + byte: 0xEF80 + byte for byte in range(128)}
_FROM_PRIVATE = {private: escape for escape, private in _TO_PRIVATE.items()}
_WILDCARD = re.compile(r"[*?\[]")


def from_disk(name: str | os.PathLike[str]) -> str:
    return os.fsencode(name).decode("utf-8", "surrogateescape").translate(_TO_PRIVATE)


def name_bytes(name: str) -> bytes:
    return name.translate(_FROM_PRIVATE).encode("utf-8", "surrogateescape")


def on_disk(name: str) -> str:
    return name if name.isascii() else os.fsdecode(name_bytes(name))


def is_url(text: str) -> bool:
    return text[:8].lower().startswith(("http://", "https://"))


def is_glob(pattern: str) -> bool:
    return bool(_WILDCARD.search(pattern))


def inside(path: str) -> str:
    """The tidy form of a path or glob, which must stay in the root. A folder keeps its final slash."""
    slashed = path.replace("\\", "/")
    tidy = posixpath.normpath(slashed)
    if tidy.partition("/")[0] in ("", "..", "~") or re.match(r"[A-Za-z]:/", tidy):
        raise ValueError(f'"{path}" is outside the root; paths are relative to the root and stay in it')
    if "\0" in path or len(path) > 1000 or any(len(name_bytes(name)) > 255 for name in tidy.split("/")):
        raise ValueError(f"{path[:80]!r} cannot be the name of a file")
    return tidy + "/" if slashed.endswith("/") and tidy != "." else tidy


def parents(path: str) -> list[str]:
    return [path[:at] for at, letter in enumerate(path) if letter == "/"]


def in_git(path: str) -> bool:
    return ".git" in (name.rstrip(". ") for name in path.lower().split("/"))


def fixed_start(pattern: str) -> str:
    """What every matching path starts with."""
    return "" if pattern == "." else _WILDCARD.split(pattern, maxsplit=1)[0]


def matches(pattern: str, path: str) -> bool:
    if pattern in (path, ".") or path.startswith(pattern.rstrip("/") + "/"):
        return True
    return is_glob(pattern) and path.startswith(fixed_start(pattern)) and _fits(_names(pattern), path.split("/"))


def named_like(*patterns: str) -> Callable[[str], object]:
    """A test of one name of a path, in any letter case."""
    return re.compile("|".join(map(translate, patterns)), re.IGNORECASE).match


def matches_any(patterns: Iterable[str], path: str) -> bool:
    return any(matches(pattern, path) for pattern in patterns)


def may_overlap(one: str, other: str) -> bool:
    """Whether some path could match both patterns."""
    for pattern, plain in [(one, other), (other, one)]:
        if not is_glob(plain) and not plain.endswith("/") and plain != ".":
            return matches(pattern, plain) or pattern.startswith(plain + "/")
    return _meet(_names(one), _names(other), "**", _names_meet)


@lru_cache(4096)
def _names(pattern: str) -> tuple[str, ...]:
    return tuple(("**" if pattern == "." else pattern + "**" if pattern.endswith("/") else pattern).split("/"))


def _fits(pattern: Sequence[str], names: Sequence[str]) -> bool:
    reached = {0}
    for part in pattern:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
        if not reached:
            return False
    return len(names) in reached


def _names_meet(one: str, other: str) -> bool:
    def letters_meet(a: str, b: str) -> bool:
        return "?" in (a, b) or min(len(a), len(b)) > 1 or fnmatchcase(a, b) or fnmatchcase(b, a)

    letters = re.compile(r"\[[^\]]+\]|.", re.DOTALL).findall
    return _meet(letters(one), letters(other), "*", letters_meet)


def _meet(one: Sequence[str], other: Sequence[str], star: str, same: Callable[[str, str], bool]) -> bool:
    """Whether two sequences, in which `star` stands for any run of items, can spell the same thing."""

    @cache
    def from_(i: int, j: int) -> bool:
        if i == len(one) or j == len(other):
            return all(item == star for item in (*one[i:], *other[j:]))
        if star in (one[i], other[j]):
            return from_(i + 1, j) or from_(i, j + 1)
        return same(one[i], other[j]) and from_(i + 1, j + 1)

    return from_(0, 0)
