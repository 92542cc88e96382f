"""Tells the changes to a command's tests, their settings and its scripts from the changes to the code under test."""

from fnmatch import fnmatchcase
from posixpath import basename, join

from tour.checks.command import conventions
from tour.checks.command.scripts import ScriptFinder
from tour.files.workspace import Workspace
from tour.schema import paths
from tour.schema.attempt import Changes, ChangeToTest


def changed_tests(command: str, old: Workspace, new: Workspace) -> dict[str, ChangeToTest]:
    """The files that differ, and that may decide the command's result whatever the code does."""
    differing = _differing_paths(old, new)
    if not differing:
        return {}
    scripts = _scripts(command, old, new)
    changed: dict[str, ChangeToTest] = {}
    for path in differing:
        if path not in scripts and not _changes_tests(path, old, new):
            continue
        if not new.entry(path):
            changed[path] = "deleted"
        elif old.entry(path):
            changed[path] = "changed"
        elif conventions.is_test_settings(path) or conventions.is_manifest(path):
            changed[path] = "new settings"
        else:
            changed[path] = "new"
    return changed


def old_code_with_new_tests(command: str, old: Workspace, new: Workspace) -> Workspace:
    tests = changed_tests(command, old, new)
    changes: Changes = {}
    for path in tests:
        entry = new.entry(path)
        if not _is_rust_code(path):
            changes[path] = entry
        elif entry and old.entry(path):
            content = conventions.with_rust_tests(old.read(path), tests_from=new.read(path))
            changes[path] = new.library.record.put_file(content, entry.mode)
    if any(map(conventions.is_manifest, tests)):  # it installs only with its own lock file
        locks = [path for path in _differing_paths(old, new) if conventions.is_lock_file(basename(path))]
        changes |= {path: new.entry(path) for path in locks}
    return old.with_changes(changes)


def lacks_a_script(command: str, old: Workspace, new: Workspace) -> bool:
    """Whether the command names a script or a test file that only `new` has."""
    return any(new.entry(path) and not old.entry(path) for path in ScriptFinder(command, new).paths)


def _differing_paths(old: Workspace, new: Workspace) -> list[str]:
    touched = {path for layer in (*old.layers, *new.layers) for path in layer}
    return sorted(path for path in touched if old.entry(path) != new.entry(path))


def _scripts(command: str, old: Workspace, new: Workspace) -> set[str]:
    """A manifest is among them if a script of it that the command runs has changed."""
    before = ScriptFinder(command, old)
    after = ScriptFinder(command, new)
    rewritten = before.package_scripts.items() ^ after.package_scripts.items()
    manifests = {manifest for (manifest, _name), _script in rewritten}
    return before.paths | after.paths | manifests


def _changes_tests(path: str, old: Workspace, new: Workspace) -> bool:
    if conventions.is_test(path) or conventions.is_test_settings(path):
        return True
    if path.endswith(".py"):
        return _is_named_by_pytest_settings(path, old)
    if conventions.is_manifest(path):
        before = conventions.settings_in_manifest(path, _content(path, old))
        return before != conventions.settings_in_manifest(path, _content(path, new))
    if _is_rust_code(path):
        return conventions.rust_tests(_content(path, old)) != conventions.rust_tests(_content(path, new))
    return False


def _is_named_by_pytest_settings(path: str, files: Workspace) -> bool:
    for folder in ("", *paths.parents(path)):
        for name in conventions.PYTEST_SETTINGS:
            patterns = conventions.names_of_pytest_files(name, _content(join(folder, name), files))
            if any(fnmatchcase(basename(path), pattern) for pattern in patterns):
                return True
    return False


def _is_rust_code(path: str) -> bool:
    return path.endswith(".rs") and not conventions.is_test(path)


def _content(path: str, files: Workspace) -> bytes:
    return files.read(path) if files.entry(path) else b""
