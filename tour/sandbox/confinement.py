"""How a command is confined: by bubblewrap, by macOS's sandbox-exec, or, with consent, not at all.

In every case the command gets only a short list of environment variables, so it never sees an API key there.
"""

import json
import os
import shutil
import sys
import tempfile
from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path

from tour.sandbox import overlays, toolchain
from tour.sandbox.mount_points import is_copied
from tour.sandbox.view import CommandView
from tour.schema.errors import TourError
from tour.schema.paths import on_disk

HOW_TO_GET_A_SANDBOX = (
    "install bubblewrap (apt install bubblewrap, dnf install bubblewrap) and allow user namespaces; "
    "or pass --no-sandbox to let commands run with all your rights"
)
_HOW_TO_SATISFY_APPARMOR = (
    "AppArmor is the likely cause: from Ubuntu 24.04 it denies bubblewrap its user namespace. Give bwrap a profile "
    "that allows `userns`, such as bwrap-userns-restrict in the package apparmor-profiles; "
    "or pass --no-sandbox to let commands run with all your rights"
)
# AppArmor lets the namespace be made and then denies all rights in it, so bubblewrap fails at one of these steps.
_APPARMOR_SYMPTOMS = ("Failed RTM_NEWADDR", "Failed RTM_NEWLINK", "setting up uid map: Permission denied")
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_INHERITED = ("LANG", "LC_ALL", "LC_CTYPE", "TZ", "JAVA_HOME", "GOROOT", "PYENV_ROOT", "PYENV_VERSION", "VIRTUAL_ENV")


class Confinement(ABC):
    """`own_mounts` are the user's own mounted places. A `scratch` folder holds a command's `tmp` and `home`."""

    copy_is_at_root = False  # whether a command sees its copy at the root's own path
    ends_process_tree = False  # whether all that a command starts ends with it

    def __init__(self, root: Path, own_mounts: tuple[Path, ...], network: bool) -> None:
        self.root = root
        self.own_mounts = own_mounts
        self.network = network

    @abstractmethod
    def wrap(self, arguments: list[str], copy: Path, scratch: Path, view: CommandView) -> list[str]:
        """The command line that runs `arguments` confined to `copy`."""

    def environment(self, copy: Path, scratch: Path, view: CommandView) -> dict[str, str]:
        top = self.root if self.copy_is_at_root else copy
        programs = []
        if view.is_setup:  # it may be about to make these
            programs += [top / ".venv/bin", top / "node_modules/.bin"]
        variables = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        variables |= toolchain.certificates()
        for path, source in view.mounts.items():
            seen_at = top / on_disk(path)
            programs += [seen_at / folder.name for folder in toolchain.program_folders([source])]
            if "/" not in path and (source / "pyvenv.cfg").is_file():
                variables["VIRTUAL_ENV"] = str(seen_at)
        return variables | {
            "PATH": os.pathsep.join(map(str, toolchain.search_path(programs))),
            "HOME": str(Path.home()),
            "PWD": str(top),
            "TMPDIR": str(scratch / "tmp"),
            "TERM": "dumb",
            "NO_COLOR": "1",
            # Python trusts a cached file if time and size match, and an edit within a second can match both.
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    @cached_property
    def _toolchain(self) -> list[Path]:
        return toolchain.toolchain(self.root, self.own_mounts)


class Unconfined(Confinement):
    """The command runs with all the user's rights."""

    def wrap(self, arguments: list[str], copy: Path, scratch: Path, view: CommandView) -> list[str]:
        return arguments


class Bubblewrap(Confinement):
    """On Linux, the command gets a file system of its own, which holds only what is mounted in it."""

    copy_is_at_root = True
    ends_process_tree = True

    def wrap(self, arguments: list[str], copy: Path, scratch: Path, view: CommandView) -> list[str]:
        program = shutil.which("bwrap") or "bwrap"
        options = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
        if self.network:
            options.append("--share-net")
        options += self._file_system(copy, scratch, view)
        return [program, *options, "--chdir", str(self.root), "--", *arguments]

    def environment(self, copy: Path, scratch: Path, view: CommandView) -> dict[str, str]:
        return super().environment(copy, scratch, view) | {"TMPDIR": "/tmp"}

    def _file_system(self, copy: Path, scratch: Path, view: CommandView) -> list[str]:
        """Later mounts cover earlier ones, so the order is what hides the home folder and the original files."""
        options: list[str | Path] = []
        for folder in toolchain.SYSTEM_FOLDERS:
            if os.path.islink(folder):
                options += ["--symlink", os.readlink(folder), folder]
            else:
                options += ["--ro-bind-try", folder, folder]
        options += ["--proc", "/proc", "--dev", "/dev"]
        options += ["--bind", scratch / "tmp", "/tmp"]
        if Path.home() != Path("/"):
            options += ["--bind", view.own_home or scratch / "home", Path.home()]
            for path, source in view.in_home.items():
                options += overlays.mount_options(source, Path.home() / path)
        for place in toolchain.system_settings() + self._toolchain:
            options += ["--ro-bind", place, place]
        for cache in view.caches:
            options += overlays.cache_options(cache, keeps_changes=view.is_setup)
        if view.git_objects:
            options += ["--ro-bind", view.git_objects, view.git_objects]
        options += ["--bind", copy, self.root]
        for path, source in view.mounts.items():
            if not view.is_setup and not is_copied(source):
                options += overlays.mount_options(source, self.root / on_disk(path))
        return [str(option) for option in options]


class Seatbelt(Confinement):
    """On macOS, the command sees the real file system, and a profile says what it may read and write."""

    def wrap(self, arguments: list[str], copy: Path, scratch: Path, view: CommandView) -> list[str]:
        home = view.own_home or scratch / "home"
        caches = [cache.place for cache in view.caches]
        in_home = view.in_home | {
            str(place.relative_to(Path.home())): place for place in caches if Path.home() in place.parents
        }
        for path, source in in_home.items():
            _link(home / path, source)

        hidden = _subpaths(Path.home(), self.root, tempfile.gettempdir(), "/tmp", "/Users", "/Volumes")
        shown = [source for source in (*view.mounts.values(), *view.in_home.values()) if not source.is_symlink()]
        readable = _subpaths(copy, scratch, home, *self._toolchain, *shown, *caches, view.git_objects or copy)
        writable = _subpaths(copy, scratch, home, "/dev")
        network_rule = "" if self.network else "(deny network*)"
        # Of the rules that match, the last one decides.
        profile = [
            "(version 1) (allow default) (deny appleevent-send) (deny lsopen) (deny file-write*)",
            network_rule,
            f"(deny file-read-data {hidden})",
            f"(allow file-read-data {readable})",
            f"(allow file-write* {writable})",
        ]
        return ["/usr/bin/sandbox-exec", "-p", "\n".join(profile), *arguments]

    def environment(self, copy: Path, scratch: Path, view: CommandView) -> dict[str, str]:
        return super().environment(copy, scratch, view) | {"HOME": str(view.own_home or scratch / "home")}


def _link(link: Path, source: Path) -> None:
    """Unless an earlier link already leads there, since nothing may be made through that."""
    if os.path.realpath(link) == str(link) and not link.exists():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(source)


def choose_confinement(root: Path, own_mounts: tuple[Path, ...], *, network: bool, sandbox: bool) -> Confinement:
    if not sandbox:
        return Unconfined(root, own_mounts, network)
    if sys.platform == "darwin":
        return Seatbelt(root, own_mounts, network)
    if not shutil.which("bwrap"):
        raise TourError("commands need a sandbox, and bubblewrap is not installed", HOW_TO_GET_A_SANDBOX)
    return Bubblewrap(root, own_mounts, network)


def cure_for(output: str) -> str:
    """What to do about a sandbox that failed its probe with this output."""
    if any(symptom in output for symptom in _APPARMOR_SYMPTOMS):
        return _HOW_TO_SATISFY_APPARMOR
    was_denied = "bwrap:" in output and ("Permission denied" in output or "not permitted" in output)
    if was_denied and _apparmor_restricts_namespaces():
        return _HOW_TO_SATISFY_APPARMOR
    return HOW_TO_GET_A_SANDBOX


def _apparmor_restricts_namespaces() -> bool:
    try:
        return _APPARMOR_SWITCH.read_text().strip() == "1"
    except OSError:
        return False


def _subpaths(*places: Path | str) -> str:
    """The filter, in a Seatbelt profile, for everything under these places."""
    filters = []
    for place in places:
        quoted = json.dumps(os.path.realpath(place), ensure_ascii=False)
        filters.append(f"(subpath {quoted})")
    return " ".join(filters)
