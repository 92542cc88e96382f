"""The folders of a project that deserve a README: those with source code that is neither vendored nor a test."""

import posixpath
from dataclasses import dataclass

from tour.checks.symbols import is_source
from tour.design.readme import Readme
from tour.files.workspace import Workspace
from tour.schema import paths
from tour.schema.encoding import DecodedText
from tour.schema.text import fingerprint

_DIGEST_LENGTH = 12
_is_vendored = paths.named_like(
    "vendor", "vendored", "_vendor", "third[_-]party", "site-packages", "dist", "build", ".*"
)
_is_test_folder = paths.named_like("test", "tests", "__tests__", "testdata")
_is_test_file = paths.named_like("test_*", "*_test.*", "*.test.*", "*.spec.*", "conftest.py", "*Test.java")


@dataclass(frozen=True)
class SourceFolder:
    path: str  # empty for the root
    sources: list[str]
    children: list["SourceFolder"]  # the nearest source folders below it
    readme: Readme
    digest: str  # of its sources and those below, so that a later run can tell that nothing has changed

    @property
    def label(self) -> str:
        return self.path or "."

    @property
    def is_up_to_date(self) -> bool:
        return self.readme.digest == self.digest


def source_folders(files: Workspace, top: str) -> list[SourceFolder]:
    """The source folders under `top`, each after those inside it. `top` comes last, even with no source of its own."""
    sources_by_folder = _sources_by_folder(files, top)
    if not sources_by_folder:
        return []
    sources_by_folder.setdefault(top, [])
    readme_paths = _readme_paths(files)

    folders = []
    without_parent: list[SourceFolder] = []
    for path in sorted(sources_by_folder, key=_deepest_first):
        children = [folder for folder in without_parent if _is_inside(folder.path, path)]
        without_parent = [folder for folder in without_parent if not _is_inside(folder.path, path)]
        sources = sources_by_folder[path]
        readme_path = readme_paths.get(path, posixpath.join(path, "README.md"))
        digest = fingerprint(files.hashes(*sources), [child.digest for child in children])
        folder = SourceFolder(path, sources, children, _read_readme(files, readme_path), digest[:_DIGEST_LENGTH])
        folders.append(folder)
        without_parent.append(folder)
    return folders


def _sources_by_folder(files: Workspace, top: str) -> dict[str, list[str]]:
    prefix = f"{top}/" if top else ""
    sources: dict[str, list[str]] = {}
    for path in files.select(prefix or "."):
        if not is_source(path) or files[path].size == 0:
            continue
        names_below_top = path.removeprefix(prefix).split("/")
        if not any(_is_left_out(name) for name in names_below_top):
            sources.setdefault(posixpath.dirname(path), []).append(path)
    return sources


def _is_left_out(name: str) -> bool:
    return bool(_is_vendored(name) or _is_test_folder(name) or _is_test_file(name))


def _readme_paths(files: Workspace) -> dict[str, str]:
    """The README of each folder that has one, in whatever letter case."""
    readmes = {}
    for path in files.all():
        folder, name = posixpath.split(path)
        if name.lower() == "readme.md":
            readmes[folder] = path
    return readmes


def _read_readme(files: Workspace, path: str) -> Readme:
    saved = files.decoded(path) if files.entry(path) else None
    return Readme(path, saved or DecodedText())


def _deepest_first(path: str) -> tuple[int, str]:
    depth = len(path.split("/")) if path else 0
    return -depth, path


def _is_inside(path: str, folder: str) -> bool:
    return folder == "" or path.startswith(f"{folder}/")
