"""Finds editable installs of the user's project.

Such an install names the root by its path. Unless the private copy stands at that path, a test would load the
original code, and its success would say nothing of the changes.
"""

from collections.abc import Iterator
from pathlib import Path

from tour.sandbox.toolchain import program_folders, search_path

_USUAL_ENVIRONMENTS = (".venv", "venv")  # a command can name one of these without its being on PATH
_POINTER_FILES = ("*.pth", "*.egg-link", "_*editable*.py")
_PATH_ENDINGS = ("/", "\n", "'", '"')


def why_distrusted(root: Path, mounts: list[str]) -> str:
    """Empty if no install points at the files under `root`."""
    install = next(editable_installs(root, mounts), None)
    if install is None:
        return ""
    cure = "use bubblewrap, or an environment without that install"
    return f"an editable install ({install}) points at the original files, not the copy; {cure}"


def editable_installs(root: Path, mounts: list[str]) -> Iterator[Path]:
    """The files that would make a program load the original code."""
    for packages in _python_package_folders(root, mounts):
        yield from _python_installs(packages, root)
    for mount in mounts:
        if Path(mount).name == "node_modules":
            yield from _node_installs(root / mount, root)


def _python_package_folders(root: Path, mounts: list[str]) -> Iterator[Path]:
    environments = [root / name for name in (*mounts, *_USUAL_ENVIRONMENTS)]
    prefixes = {folder.parent for folder in search_path(program_folders(environments))}
    prefixes.add(Path.home() / ".local")
    for prefix in list(prefixes):
        prefixes.update(prefix.glob("versions/*"))  # as pyenv keeps them
    for prefix in sorted(prefixes):
        yield from prefix.glob("lib/python*/*-packages")


def _python_installs(packages: Path, root: Path) -> Iterator[Path]:
    for pattern in _POINTER_FILES:
        for file in packages.glob(pattern):
            # An environment inside the root may name its own folder, which is not the user's code.
            text = file.read_text(errors="replace").replace(str(packages), "")
            if _has_absolute_path(text, root) or _has_relative_path(text, packages, root):
                yield file


def _has_absolute_path(text: str, root: Path) -> bool:
    """Whether the text names the root or something in it, and not just a path that starts with the same letters."""
    return any(f"{root}{ending}" in f"{text}\n" for ending in _PATH_ENDINGS)


def _has_relative_path(text: str, packages: Path, root: Path) -> bool:
    relative_paths = [line for line in text.splitlines() if line.startswith("..")]
    return any((packages / path).resolve().is_relative_to(root) for path in relative_paths)


def _node_installs(modules: Path, root: Path) -> Iterator[Path]:
    """npm installs a package of the same project as a link to its folder."""
    for package in [*modules.glob("*"), *modules.glob("@*/*")]:
        target = package.resolve()
        if target.is_relative_to(root) and "node_modules" not in target.parts:
            yield package
