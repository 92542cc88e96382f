"""What commands need from this machine: the programs on PATH, and no more of the user's files than that."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from tour.sandbox.installations import needed_by
from tour.schema.paths import from_disk, on_disk

SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store")
# Globs for what programs read in /etc.
_SYSTEM_SETTINGS = """
    alternatives ld.so.*
    ssl/certs ssl/openssl.cnf ca-certificates* pki/tls/certs pki/ca-trust
    passwd group hosts resolv.conf nsswitch.conf localtime os-release mime.types protocols services fonts
    java* python* perl maven/m2.conf maven/logging terminfo
"""
_CERTIFICATE_VARIABLES = (
    "SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "PIP_CERT",
)
_MAX_LINK_HOPS = 5


def program_folders(environments: Iterable[Path]) -> list[Path]:
    """Where these mounted folders keep their programs."""
    folders = [environment / name for environment in environments for name in ("bin", ".bin")]
    return [folder for folder in folders if folder.is_dir() and not folder.is_symlink()]


def search_path(first: list[Path]) -> list[Path]:
    """A command's PATH: these folders, then those of the user's PATH, then the system's."""
    folders = list(first)
    for entry in os.get_exec_path():
        if os.path.isabs(entry):
            folders.append(Path(os.path.normpath(entry)))
    folders += [Path("/usr/bin"), Path("/bin")]
    return list(dict.fromkeys(folders))


def mounted_places(root: Path, mounts: list[str]) -> dict[str, Path]:
    """The real place of each of the task's mounts, and of a virtual environment in the root that is on PATH."""
    names = [mount.rstrip("/") for mount in mounts]
    for programs in search_path([]):
        prefix = programs.parent
        if (prefix / "pyvenv.cfg").exists() and root in prefix.parents:
            names.append(from_disk(prefix.relative_to(root)))
    places = {name: root / on_disk(name) for name in names}
    return {name: place.resolve() for name, place in places.items() if os.path.exists(place)}


def certificates() -> dict[str, str]:
    """The user's variables that name a file of trusted certificates, without which many a registry is refused."""
    files = {name: os.environ.get(name, "") for name in _CERTIFICATE_VARIABLES}
    return {name: file for name, file in files.items() if os.path.isabs(file) and os.path.isfile(file)}


def system_settings() -> list[Path]:
    settings = []
    for pattern in _SYSTEM_SETTINGS.split():
        settings += [place for place in Path("/etc").glob(pattern) if place.exists()]
    return settings


def toolchain(root: Path, mounted: tuple[Path, ...]) -> list[Path]:
    """The places, outside the system's and the root, that the programs on PATH need. None is inside another.

    `mounted` must be the user's own folders: a link that a command has made could name any place.
    """
    home = Path.home()
    folders, linked = _follow_links(search_path(program_folders(mounted)))
    needed = {*linked, *(Path(file) for file in certificates().values() if not file.startswith("/etc/ssl/certs/"))}
    for folder in folders:
        if not any(folder.is_relative_to(mount) for mount in mounted):
            needed.update(needed_by(folder, home))
    if home / ".cargo/bin" in folders:  # those programs only start the compilers that rustup keeps
        needed.add(home / ".rustup")

    shown: list[Path] = []
    for place in sorted(needed):  # a folder sorts before all that it holds
        is_covered = any(folder in place.parents for folder in shown)
        if not is_covered and _should_show(place, root, home):
            shown.append(place)
    return shown


def _follow_links(on_path: list[Path]) -> tuple[set[Path], set[Path]]:
    """The folders of programs that are not the system's; and the other places that links in them lead to.

    A virtual environment's python, or a tool that pipx installed, is a link into another `bin`, which may hold links
    in its turn.
    """
    folders: set[Path] = set()
    linked: set[Path] = set()
    to_visit = list(on_path)
    while to_visit:
        folder = to_visit.pop()
        if folder in folders or not folder.is_dir() or _is_system(folder):
            continue
        folders.add(folder)
        for program in folder.glob("*"):
            for target in _targets_of(program):
                linked.add(_installed_as(target))
                if target.parent.name == "bin":
                    to_visit.append(target.parent)
    return folders, linked


def _targets_of(program: Path) -> Iterator[Path]:
    """Each link on the way to a program, and the program itself."""
    if not os.path.isfile(program) or not os.access(program, os.X_OK):
        return
    for _ in range(_MAX_LINK_HOPS):
        if not program.is_symlink():
            return
        program = Path(os.path.normpath(program.parent / os.readlink(program)))
        yield program


def _installed_as(program: Path) -> Path:
    """The whole installation, where that can be told. Any other folder may be a private project, so it stays hidden."""
    for folder in reversed(program.parents):
        if folder.name == "node_modules" or folder.parent == Path("/opt"):
            return folder
    return program


def _should_show(place: Path, root: Path, home: Path) -> bool:
    """The system and the root are mounted anyway, and a folder that holds the home or the root would reveal it."""
    if not place.exists() or _is_system(place) or place.is_relative_to(root):
        return False
    real = place.resolve()
    return not home.resolve().is_relative_to(real) and not root.is_relative_to(real)


def _is_system(place: Path) -> bool:
    return any(place.is_relative_to(folder) for folder in SYSTEM_FOLDERS)
