"""What commands need from this machine: the programs on PATH, and no more of the user's files than that."""

import os
from collections.abc import Iterator
from pathlib import Path

from tour.sandbox.installations import needed_by

SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store")
# Globs for what programs read in /etc.
_SYSTEM_SETTINGS = """
    alternatives ld.so.*
    ssl/certs ssl/openssl.cnf ca-certificates* pki/tls/certs pki/ca-trust
    passwd group hosts resolv.conf nsswitch.conf localtime os-release mime.types protocols services fonts
    java* python* perl maven/m2.conf maven/logging terminfo
"""
_MAX_LINK_HOPS = 5


def search_path(root: Path, mounts: list[str]) -> list[Path]:
    """A command's PATH: the programs in mounted folders, then those of the user's PATH, then the system's."""
    folders = []
    for mount in mounts:
        for name in ("bin", ".bin"):
            folder = root / mount / name
            if folder.is_dir():
                folders.append(folder)
    for entry in os.get_exec_path():
        if os.path.isabs(entry):
            folders.append(Path(os.path.normpath(entry)))
    folders += [Path("/usr/bin"), Path("/bin")]
    return list(dict.fromkeys(folders))


def mounted_folders(root: Path, mounts: list[str]) -> list[str]:
    """The task's mounts, and a virtual environment in the root that is on PATH."""
    folders = [mount.rstrip("/") for mount in mounts]
    for programs in search_path(root, []):
        prefix = programs.parent
        if (prefix / "pyvenv.cfg").exists() and root in prefix.parents:
            folders.append(prefix.relative_to(root).as_posix())
    return list(dict.fromkeys(folders))


def system_settings() -> list[Path]:
    settings = []
    for pattern in _SYSTEM_SETTINGS.split():
        settings += [place for place in Path("/etc").glob(pattern) if place.exists()]
    return settings


def toolchain(root: Path, mounts: list[str]) -> list[Path]:
    """The folders, outside the system's and the root, that the programs on PATH need. None is inside another."""
    home = Path.home()
    program_folders = _program_folders(root, mounts)
    needed: set[Path] = set()
    for folder in program_folders:
        needed.update(needed_by(folder, home))
    if home / ".cargo/bin" in program_folders:  # those programs only start the compilers that rustup keeps
        needed.add(home / ".rustup")

    shown: list[Path] = []
    for place in sorted(needed):  # a folder sorts before all that it holds
        is_covered = any(folder in place.parents for folder in shown)
        if not is_covered and _should_show(place, root, home):
            shown.append(place)
    return shown


def _program_folders(root: Path, mounts: list[str]) -> set[Path]:
    """The folders on PATH that are not the system's, and those that their links lead to."""
    folders = set()
    for folder in search_path(root, mounts):
        if folder.is_dir() and not _is_system(folder):
            folders.add(folder)
            for program in folder.glob("*"):
                folders.update(_folders_linked_from(program))
    return folders


def _folders_linked_from(program: Path) -> Iterator[Path]:
    """A virtual environment's python, or a tool that pipx installed, is a link into another `bin`."""
    for _ in range(_MAX_LINK_HOPS):
        if not program.is_symlink():
            return
        program = Path(os.path.normpath(program.parent / os.readlink(program)))
        if program.parent.name == "bin" and os.access(program, os.X_OK):
            yield program.parent


def _should_show(place: Path, root: Path, home: Path) -> bool:
    """The system and the root are mounted anyway, and a folder that holds the home or the root would reveal it."""
    if not place.exists() or _is_system(place) or place.is_relative_to(root):
        return False
    real = place.resolve()
    return not home.resolve().is_relative_to(real) and not root.is_relative_to(real)


def _is_system(place: Path) -> bool:
    return any(place.is_relative_to(folder) for folder in SYSTEM_FOLDERS)
