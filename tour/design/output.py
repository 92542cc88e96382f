"""What a design command leaves for the user: reports, documents, and the command to run next."""

import os
import posixpath
import shlex
from pathlib import Path

from tour.files.apply import apply, replace_file
from tour.files.workspace import Workspace
from tour.journal.sqlite import Journal
from tour.schema.markup import templates
from tour.schema.paths import on_disk

VERSIONS_FOLDER = "versions"  # in the run's folder, for each document that the run replaced


def write_report(file: Path, template: str, **values: object) -> None:
    text = templates("tour.design").get_template(template).render(values)
    replace_file(file, text.encode())


async def save_document(
    path: str, text: str, *, journal: Journal, snapshot: Workspace, root: Path, run_folder: Path
) -> str:
    """Write a document into the project, unless the user has changed it since the snapshot.

    Gives its path from the current folder.
    """
    name = posixpath.basename(path)
    before = snapshot.entry(path)
    after = journal.put_file(text.encode())
    replace_file(run_folder / name, text.encode())  # so that a refusal below loses nothing
    if before and before.hash != after.hash:
        backup = run_folder / VERSIONS_FOLDER / name
        replace_file(backup, journal.get(before.hash))
        journal.note(f"the earlier {name} is kept as {backup}")

    async def write() -> list[str]:
        return apply(journal, root, {path: before}, {path: after})

    await journal.step(f"written/{name}", list[str], write)
    return os.path.relpath(root / on_disk(path))


def design_command(name: str, document: str, flags: str) -> str:
    return f"tour design {name} {shlex.quote(document)} {flags}".strip()


def build_command(document: str, flags: str) -> str:
    return with_flags(f"tour run {shlex.quote(document)}", flags, "--root")


def with_flags(command: str, flags: str, *taken: str) -> str:
    """Adds those of the user's `flags` that the command takes. Each of them has one value."""
    words = shlex.split(flags)
    for flag, value in zip(words[::2], words[1::2], strict=True):
        if flag in taken:
            command += f" {flag} {shlex.quote(value)}"
    return command
