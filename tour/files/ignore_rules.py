"""Reads files of ignore rules, for where git cannot be asked."""

import re
from typing import TYPE_CHECKING

from tour.schema.encoding import decode

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Each .gitignore with its folder, outermost first. The folder is "" for the top, and else ends in a slash.
Rules = list[tuple[str, "GitIgnoreSpec"]]


def ignore_rules(data: bytes, sparing: str = "") -> "GitIgnoreSpec":
    """The rules in a .gitignore, without those that ignore the folder `sparing`.

    Like git, this passes over a line that is not valid.
    """
    from pathspec import GitIgnoreSpec

    decoded = decode(data)
    lines = decoded.text.split("\n") if decoded else []
    return GitIgnoreSpec.from_lines(line for line in lines if _counts(line, sparing))


def is_ignored(path: str, rules: Rules) -> bool:
    """The deepest .gitignore that speaks of the path decides."""
    return bool(ruling_on(path, rules))


def ruling_on(path: str, rules: Rules) -> bool | None:
    """Whether the path is ignored. None if no rule speaks of it."""
    for folder, spec in reversed(rules):
        if path.startswith(folder):
            ignored = spec.check_file(path.removeprefix(folder)).include
            if ignored is not None:
                return ignored
    return None


def _counts(line: str, spared_folder: str) -> bool:
    from pathspec import GitIgnoreSpec

    try:
        rule = GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return not (spared_folder and rule.match_file(spared_folder))
