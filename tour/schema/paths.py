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
_SURROGATE_TO_PRIVATE = {0xDC80 + byte: 0xEF80 + byte for byte in range(128)}
_PRIVATE_TO_SURROGATE = {private: surrogate for surrogate, private in _SURROGATE_TO_PRIVATE.items()}

_WILDCARD = re.compile(r"[*?\[]")
_GLOB_TOKEN = re.compile(r"\[[^\]]+\]|.", re.DOTALL)  # a class in brackets, or one character
_WINDOWS_DRIVE = re.compile(r"[A-Za-z]:/")

_MAX_PATH_CHARACTERS = 1000
_MAX_NAME_BYTES = 255
_MAX_QUOTED_CHARACTERS = 80


def from_disk(name: str | os.PathLike[str]) -> str:
    """A name from the operating system, as text that can be stored. `on_disk` is the reverse."""
    text = os.fsencode(name).decode("utf-8", "surrogateescape")
    return text.translate(_SURROGATE_TO_PRIVATE)


def name_bytes(name: str) -> bytes:
    """The bytes that a stored name has on the disk."""
    return name.translate(_PRIVATE_TO_SURROGATE).encode("utf-8", "surrogateescape")


def on_disk(name: str) -> str:
    """A stored name, as the operating system wants it."""
    if name.isascii():
        return name
    return os.fsdecode(name_bytes(name))


def is_url(text: str) -> bool:
    start = text[: len("https://")].lower()
    return start.startswith(("http://", "https://"))


def is_glob(pattern: str) -> bool:
    return bool(_WILDCARD.search(pattern))


def inside(path: str) -> str:
    """The tidy form of a path or glob, which must stay in the root. A folder keeps its final slash."""
    slashed = path.replace("\\", "/")
    tidy = posixpath.normpath(slashed)
    names = tidy.split("/")

    if names[0] in ("", "..", "~") or _WINDOWS_DRIVE.match(tidy):
        raise ValueError(f'"{path}" is outside the root; paths are relative to the root and stay in it')
    if "\0" in path or len(path) > _MAX_PATH_CHARACTERS or any(map(_is_too_long, names)):
        raise ValueError(f"{path[:_MAX_QUOTED_CHARACTERS]!r} cannot be the name of a file")

    if slashed.endswith("/") and tidy != ".":
        return tidy + "/"
    return tidy


def from_root(path: str, root: str) -> str:
    """An absolute path or glob inside `root`, made relative to it. Any other comes back as it is."""
    if not root or not path.startswith("/"):
        return path
    tidy = posixpath.normpath(path)
    if tidy == root:
        return "."
    folder = root.rstrip("/") + "/"
    if not tidy.startswith(folder):
        return path
    final_slash = "/" if path.endswith("/") else ""
    return tidy.removeprefix(folder) + final_slash


def _is_too_long(name: str) -> bool:
    return len(name_bytes(name)) > _MAX_NAME_BYTES


def parents(path: str) -> list[str]:
    """The folders that hold a path, the outermost first."""
    return [path[:index] for index, character in enumerate(path) if character == "/"]


def in_git(path: str) -> bool:
    """Whether a path is in `.git`, also on a file system that ignores case, and dots and spaces at a name's end."""
    names = path.lower().split("/")
    return any(name.rstrip(". ") == ".git" for name in names)


def named_like(*patterns: str) -> Callable[[str], object]:
    """A test of whether one name of a path matches any of the patterns, in any letter case."""
    alternatives = "|".join(translate(pattern) for pattern in patterns)
    return re.compile(alternatives, re.IGNORECASE).match


def fixed_start(pattern: str) -> str:
    """What every matching path starts with."""
    if pattern == ".":
        return ""
    return _WILDCARD.split(pattern, maxsplit=1)[0]


def matches(pattern: str, path: str) -> bool:
    if pattern in (path, "."):
        return True
    as_folder = pattern.rstrip("/") + "/"
    if path.startswith(as_folder):
        return True
    if not is_glob(pattern) or not path.startswith(fixed_start(pattern)):
        return False
    return _parts_match(_parts(pattern), path.split("/"))


def matches_any(patterns: Iterable[str], path: str) -> bool:
    return any(matches(pattern, path) for pattern in patterns)


@lru_cache(4096)
def _parts(pattern: str) -> tuple[str, ...]:
    """A pattern cut at its slashes, with `**` for all that a folder holds."""
    if pattern == ".":
        return ("**",)
    if pattern.endswith("/"):
        pattern += "**"
    return tuple(pattern.split("/"))


def _parts_match(parts: Sequence[str], names: Sequence[str]) -> bool:
    """Follows every way of matching at once, so that many `**` cannot make it slow."""
    positions = {0}  # how many names the parts so far can have matched
    for part in parts:
        if part == "**":
            positions = set(range(min(positions), len(names) + 1))
            continue
        positions.discard(len(names))  # no name is left for this part
        positions = {position + 1 for position in positions if fnmatchcase(names[position], part)}
        if not positions:
            return False
    return len(names) in positions


def may_overlap(one: str, other: str) -> bool:
    """Whether some path could match both patterns."""
    if _is_plain_path(other):
        return _reaches(one, other)
    if _is_plain_path(one):
        return _reaches(other, one)
    return _sequences_overlap(_parts(one), _parts(other), "**", _parts_overlap)


def _is_plain_path(pattern: str) -> bool:
    return not is_glob(pattern) and not pattern.endswith("/") and pattern != "."


def _reaches(pattern: str, path: str) -> bool:
    """Whether a pattern matches a path, or starts inside it."""
    return matches(pattern, path) or pattern.startswith(path + "/")


def _parts_overlap(one: str, other: str) -> bool:
    return _sequences_overlap(_GLOB_TOKEN.findall(one), _GLOB_TOKEN.findall(other), "*", _tokens_overlap)


def _tokens_overlap(one: str, other: str) -> bool:
    if "?" in (one, other):
        return True
    if len(one) > 1 and len(other) > 1:
        return True  # two classes are taken to share a character
    return fnmatchcase(one, other) or fnmatchcase(other, one)


def _sequences_overlap(
    one: Sequence[str], other: Sequence[str], star: str, elements_overlap: Callable[[str, str], bool]
) -> bool:
    """Whether two sequences, in which `star` stands for any run of elements, can spell the same thing."""

    @cache
    def tails_overlap(i: int, j: int) -> bool:
        if i == len(one) or j == len(other):
            leftover = (*one[i:], *other[j:])
            return all(element == star for element in leftover)
        if star in (one[i], other[j]):
            # Either the star ends here, or it takes in the element that faces it.
            return tails_overlap(i + 1, j) or tails_overlap(i, j + 1)
        return elements_overlap(one[i], other[j]) and tails_overlap(i + 1, j + 1)

    return tails_overlap(0, 0)
