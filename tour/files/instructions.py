"""The files in which a project tells coding agents how to work in it."""

from tour.files.workspace import Workspace

INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md")


def instruction_files(files: Workspace) -> list[str]:
    """Those at the root. One is often a link to the other, or a copy of it, and is then left out."""
    by_hash: dict[str, str] = {}
    for path in INSTRUCTION_FILES:
        entry = files.entry(path)
        if entry and entry.size:
            by_hash.setdefault(entry.hash, path)
    return list(by_hash.values())
