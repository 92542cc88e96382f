"""What commands need from this machine: the programs on PATH, and no more of the user's files than that."""

import os
from collections.abc import Iterator
from pathlib import Path

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store")
_SYSTEM_SETTINGS = (
    *("alternatives", "ld.so.*", "ssl/certs", "ssl/openssl.cnf", "ca-certificates*", "pki/tls/certs", "pki/ca-trust"),
    *("passwd", "group", "hosts", "resolv.conf", "nsswitch.conf", "localtime", "os-release", "mime.types"),
    *("protocols", "services", "fonts", "java*", "python*", "perl", "maven/m2.conf", "maven/logging", "terminfo"),
)
# The parts of an installation beside its `bin`. The rest may be private, like ~/.cargo/credentials.toml.
_PARTS = (
    *("bin", "lib", "lib64", "libexec", "include", "share", "ssl", "pyvenv.cfg", "shims", "versions", "version"),
    *("plugins", "pyenv.d", "installs", "pkg", "src", "go.env", "VERSION", "jmods", "boot", "release", "registry"),
)


def search_path(root: Path, mounts: list[str]) -> list[Path]:
    mounted = [folder for mount in mounts for name in ("bin", ".bin") if (folder := root / mount / name).is_dir()]
    inherited = [Path(os.path.normpath(entry)) for entry in os.get_exec_path() if os.path.isabs(entry)]
    return list(dict.fromkeys([*mounted, *inherited, Path("/usr/bin"), Path("/bin")]))


def mounted_folders(root: Path, mounts: list[str]) -> list[str]:
    """The task's mounts, and a virtual environment in the root that is on PATH."""
    active = [folder.parent for folder in search_path(root, []) if (folder.parent / "pyvenv.cfg").exists()]
    inside = [folder.relative_to(root).as_posix() for folder in active if root in folder.parents]
    return list(dict.fromkeys([*(mount.rstrip("/") for mount in mounts), *inside]))


def system_settings() -> list[Path]:
    return [file for pattern in _SYSTEM_SETTINGS for file in Path("/etc").glob(pattern) if file.exists()]


def toolchain(root: Path, mounts: list[str]) -> list[Path]:
    """The folders, outside the system's and the root, that the programs on PATH need."""
    home = Path.home()
    programs = {folder for folder in search_path(root, mounts) if folder.is_dir() and not _is_system(folder)}
    programs |= {target for folder in programs for target in _link_targets(folder)}
    wanted = {part for folder in programs for part in _installation(folder, home)}
    if home / ".cargo/bin" in programs:
        wanted.add(home / ".rustup")
    safe = [
        place
        for place in sorted(wanted)
        if place.exists() and not _is_system(place) and not place.is_relative_to(root)
        if not any(private.is_relative_to(place.resolve()) for private in (home.resolve(), root))
    ]
    return [place for place in safe if not any(other in place.parents for other in safe)]


def _is_system(place: Path) -> bool:
    return any(place.is_relative_to(folder) for folder in SYSTEM)


def _link_targets(folder: Path) -> Iterator[Path]:
    """A virtual environment's python, or a tool that pipx installed, is a link into another `bin`."""
    for program in folder.glob("*"):
        for _ in range(5):
            if not program.is_symlink():
                break
            program = Path(os.path.normpath(program.parent / os.readlink(program)))
            if program.parent.name == "bin" and os.access(program, os.X_OK):
                yield program.parent


def _installation(folder: Path, home: Path) -> list[Path]:
    prefix = folder.parent
    if folder.name not in ("bin", "shims") or home.is_relative_to(prefix):
        return [folder]
    return [prefix / part for part in (("bin", "lib") if prefix == home / ".local" else _PARTS)]


def editable_installs(root: Path, mounts: list[str]) -> Iterator[Path]:
    """Files that would make a program load the original code, wherever the private copy stands."""
    folders = search_path(root, [*mounts, ".venv", "venv"])
    prefixes = {Path.home() / ".local", *(folder.parent for folder in folders)}
    prefixes |= {version for prefix in prefixes for version in prefix.glob("versions/*")}
    for packages in (found for prefix in sorted(prefixes) for found in prefix.glob("lib/python*/*-packages")):
        for pattern in ("*.pth", "*.egg-link", "_*editable*.py"):
            for file in packages.glob(pattern):
                text = file.read_text(errors="replace").replace(str(packages), "")
                linked = ((packages / line).resolve() for line in text.splitlines() if line.startswith(".."))
                if any(f"{root}{end}" in f"{text}\n" for end in "/\n'\"") or any(
                    root in (p, *p.parents) for p in linked
                ):
                    yield file
    for modules in (root / mount for mount in mounts if Path(mount).name == "node_modules"):
        for link in (*modules.glob("*"), *modules.glob("@*/*")):
            if link.resolve().is_relative_to(root) and "node_modules" not in link.resolve().parts:
                yield link
