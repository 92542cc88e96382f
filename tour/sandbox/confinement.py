"""How a command is confined: by bubblewrap, by macOS's sandbox-exec, or, with consent, not at all."""

import json
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tour.sandbox import toolchain
from tour.schema.errors import TourError

HOW_TO_GET_ONE = (
    "install bubblewrap (apt install bubblewrap, dnf install bubblewrap) and allow user namespaces; "
    "or pass --no-sandbox to let commands run with all your rights"
)
_PASSED_ON = ("LANG", "LC_ALL", "LC_CTYPE", "TZ", "JAVA_HOME", "GOROOT", "PYENV_ROOT", "PYENV_VERSION", "VIRTUAL_ENV")


@dataclass
class Unconfined:
    root: Path
    mounts: list[str]
    network: bool
    at_root = False  # whether the copy stands at the root's own path

    def wrap(self, words: list[str], copy: Path, scratch: Path) -> list[str]:
        return words

    def environment(self, scratch: Path) -> dict[str, str]:
        return {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | {
            "PATH": os.pathsep.join(map(str, toolchain.search_path(self.root, self.mounts))),
            "HOME": str(Path.home()),
            "TMPDIR": "/tmp" if self.at_root else str(scratch / "tmp"),
            "TERM": "dumb",
            "NO_COLOR": "1",
            # Python trusts a cached file if time and size match, and an edit within a second can match both.
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    @cached_property
    def _toolchain(self) -> list[Path]:
        return toolchain.toolchain(self.root, self.mounts)


class Bubblewrap(Unconfined):
    at_root = True

    def wrap(self, words: list[str], copy: Path, scratch: Path) -> list[str]:
        """Later mounts cover earlier ones, so the order is what hides the home folder and the original files."""
        line: list[str | Path] = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent"]
        line += ["--new-session", "--cap-drop", "ALL", *(["--share-net"] if self.network else [])]
        for folder in map(Path, toolchain.SYSTEM):
            line += (
                ["--symlink", os.readlink(folder), folder] if folder.is_symlink() else ["--ro-bind-try", folder, folder]
            )
        line += ["--proc", "/proc", "--dev", "/dev", "--bind", scratch / "tmp", "/tmp"]
        if Path.home() != Path("/"):
            line += ["--bind", scratch / "home", Path.home()]
        for place in (*toolchain.system_settings(), *self._toolchain):
            line += ["--ro-bind", place, place]
        line += ["--bind", copy, self.root]
        for mount in self.mounts:
            line += ["--ro-bind", self.root / mount, self.root / mount]
        return [*map(str, line), "--chdir", str(self.root), "--", *words]


class Seatbelt(Unconfined):
    def wrap(self, words: list[str], copy: Path, scratch: Path) -> list[str]:
        def under(*places: Path | str) -> str:
            return " ".join(f"(subpath {json.dumps(os.path.realpath(place), ensure_ascii=False)})" for place in places)

        hidden = (Path.home(), self.root, tempfile.gettempdir(), "/tmp", "/Users", "/Volumes")
        readable = (*self._toolchain, *(self.root / mount for mount in self.mounts))
        profile = [
            "(version 1) (allow default) (deny appleevent-send) (deny lsopen) (deny file-write*)",
            "" if self.network else "(deny network*)",
            f"(deny file-read-data {under(*hidden)})",
            f"(allow file-read-data {under(copy, scratch, *readable)})",
            f"(allow file-write* {under(copy, scratch, '/dev')})",
        ]
        return ["/usr/bin/sandbox-exec", "-p", "\n".join(profile), *words]

    def environment(self, scratch: Path) -> dict[str, str]:
        return super().environment(scratch) | {"HOME": str(scratch / "home")}


def confinement(root: Path, mounts: list[str], *, network: bool, sandbox: bool) -> Unconfined:
    mounts = toolchain.mounted_folders(root, mounts)
    if not sandbox:
        return Unconfined(root, mounts, network)
    if sys.platform == "darwin":
        return Seatbelt(root, mounts, network)
    if not shutil.which("bwrap"):
        raise TourError("commands need a sandbox, and bubblewrap is not installed", HOW_TO_GET_ONE)
    return Bubblewrap(root, mounts, network)
