"""The one way to run git. A repository's configuration can name programs, and none of them is ever started."""

import os
import shutil
import subprocess
from collections.abc import Container, Mapping
from pathlib import Path

# Other commands can start a filter, a diff driver, an editor or a signer, and so can `ls-files --modified` and
# `describe --dirty`. Before adding one, turn off what it can start.
_COMMANDS = ("check-ignore", "config", "describe", "ls-files", "rev-parse")
# These merge a file and build a branch. `hash-object --path` would start a file's filter, so its caller looks first.
_COMMANDS_OF_APPLY = (
    *("cat-file", "check-attr", "check-ref-format", "ls-tree", "symbolic-ref", "var"),
    *("commit-tree", "hash-object", "merge-file", "read-tree", "update-index", "update-ref", "write-tree"),
)
_OPTIONS = (
    "--no-pager",
    *("-c", "core.fsmonitor=false"),
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "core.splitIndex=false"),  # or an index of our own would leave a part of itself in .git
)
# These find the user's own settings. GIT_DIR and its like are left out, since they would name another repository.
_INHERITED = (
    "HOME",
    "XDG_CONFIG_HOME",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CEILING_DIRECTORIES",
    "SUDO_UID",
)
_FIXED = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_ALLOW_PROTOCOL": "",  # a partial clone fetches what it lacks, with a program that its configuration names
    "GIT_NO_LAZY_FETCH": "1",
}
_MAX_SECONDS = 120


class GitError(Exception):
    """Git gave no answer. The message says why."""


def run_git(
    folder: Path,
    command: str,
    *arguments: str,
    stdin: bytes = b"",
    may_find_nothing: bool = False,
    also_good: Container[int] = (),
    variables: Mapping[str, str] | None = None,
) -> bytes:
    """What the command prints. With `may_find_nothing`, exit code 1 is an answer too, as are those in `also_good`."""
    if command not in _COMMANDS + _COMMANDS_OF_APPLY:
        raise ValueError(f"git {command} may start a program that the repository names")
    program = _program()
    if program is None:
        raise GitError("git is not installed")
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    try:
        ended = subprocess.run(
            [program, *_OPTIONS, command, *arguments],
            cwd=folder,
            env=inherited | dict(variables or {}) | _FIXED | {"PATH": _search_path()},
            input=stdin,
            capture_output=True,
            timeout=_MAX_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GitError(str(error)) from error
    found_nothing = may_find_nothing and ended.returncode == 1
    if ended.returncode != 0 and not found_nothing and ended.returncode not in also_good:
        first_line, _, _ = ended.stderr.decode(errors="replace").partition("\n")
        raise GitError(first_line.removeprefix("fatal: "))
    return ended.stdout


def git_line(folder: Path, command: str, *arguments: str) -> str:
    """The answer of a command that prints one line. Empty if it finds nothing."""
    printed = run_git(folder, command, *arguments, may_find_nothing=True)
    return os.fsdecode(printed).removesuffix("\n")


def repository_top(folder: Path) -> Path | None:
    """The top of the working tree that holds a folder. None outside a repository, and without git."""
    if _program() is None or nearest_checkout(folder) is None:
        return None
    try:
        top = Path(git_line(folder, "rev-parse", "--show-toplevel"))
    except GitError as error:
        if "not a git repository" in str(error):
            return None
        raise
    return top if folder.is_relative_to(top) else None


def nearest_checkout(folder: Path) -> Path | None:
    """The nearest folder, from this one up, that holds a `.git`. Git itself is not asked."""
    for place in (folder, *folder.parents):
        if os.path.exists(place / ".git"):
            return place
    return None


def _program() -> str | None:
    return shutil.which("git", path=_search_path())


def _search_path() -> str:
    """A relative entry could find a `git` that the repository brought with it."""
    return os.pathsep.join(entry for entry in os.get_exec_path() if os.path.isabs(entry))
