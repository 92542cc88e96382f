"""Looks at the user's folder for what a private copy needs besides the files: its links, and its nearest tag."""

import os
from collections.abc import Iterable
from pathlib import Path

from tour.files.git import GitError, git_line, nearest_checkout
from tour.schema.paths import from_disk, on_disk, parents
from tour.schema.surroundings import Checkout


def checkout_of(root: Path, materials: Iterable[str]) -> Checkout:
    links = _links_on_the_way_to(materials, root)
    if nearest_checkout(root) is None:
        return Checkout(links=links)
    return Checkout(links=links, is_repository=True, tag=_nearest_tag(root))


def _nearest_tag(root: Path) -> str:
    try:
        return from_disk(git_line(root, "describe", "--tags", "--abbrev=0"))
    except GitError:  # it has no tag, or no commit
        return ""


def _links_on_the_way_to(materials: Iterable[str], root: Path) -> dict[str, str]:
    """None of them lies behind another."""
    links: dict[str, str] = {}
    real_folders: set[str] = set()
    for material in materials:
        for path in (*parents(material), material):
            if path in real_folders:
                continue
            place = root / on_disk(path)
            if path in links or place.is_symlink():
                links[path] = links.get(path) or from_disk(_target_in_a_copy(place, root))
                break
            real_folders.add(path)
    return dict(sorted(links.items()))


def _target_in_a_copy(link: Path, root: Path) -> str:
    """As the link has it, unless that leads to a place in the root by a way that a copy may lack."""
    written = os.readlink(link)
    real = os.path.realpath(link)
    is_direct = not os.path.isabs(written) and os.path.normpath(link.parent / written) == real
    if is_direct or not Path(real).is_relative_to(root):
        return written
    return os.path.relpath(real, link.parent)
