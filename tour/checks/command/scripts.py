"""Finds the scripts that a shell command runs. A file that it only reads, as `grep` does, is none."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator

from tour.files.workspace import Workspace
from tour.schema import paths

_MAX_DEPTH = 8  # of scripts that run scripts
_is_wrapper = paths.named_like(
    *("env", "exec", "time", "timeout", "nice", "xvfb-run", "cross-env", "npx", "bunx", "uvx"),
    *("uv", "poetry", "pdm", "pipenv", "hatch", "bundle"),
)
_is_shell = paths.named_like("sh", "bash", "dash", "zsh", "source", ".")
_is_interpreter = paths.named_like(
    "python", "python[23]*", "pypy*", "coverage", "node", "tsx", "ts-node", "deno", "ruby", "perl", "php", "rscript"
)
_is_test_runner = paths.named_like("pytest", "py.test", "unittest", "vitest", "jest", "mocha", "bats", "rspec")
_is_package_manager = paths.named_like("npm", "pnpm", "yarn", "bun")
_FILES_OF_TASK_RUNNER = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile", "Justfile"),
    "rake": ("Rakefile",),
}
_NOT_A_PROGRAM = re.compile(r"-.*|\w+=.*|[\d.]+[smh]?|run|exec", re.DOTALL)  # what may stand between a wrapper and it


class ScriptFinder:
    """Follows shell scripts and the scripts of `package.json`, as they are in `files`."""

    def __init__(self, command: str, files: Workspace) -> None:
        self._files = files
        self.paths: set[str] = set()  # some may not exist
        self.package_scripts: dict[tuple[str, str], str] = {}  # by the manifest's path and the script's name
        self._read_shell(command, folder="", depth=0)

    def _read_shell(self, source: str, folder: str, depth: int) -> None:
        if depth > _MAX_DEPTH:
            return
        for words, _is_negated in simple_commands(source):
            if words[0] == "cd" and len(words) > 1:
                folder = _joined(folder, words[1])
            else:
                self._read_command(words, folder, depth + 1)

    def _read_command(self, words: list[str], folder: str, depth: int) -> None:
        program, *arguments = _unwrapped(words)
        name = posixpath.basename(program)
        if "/" in program or program.endswith(".py"):
            self._add(_joined(folder, program), folder, depth)
        if _is_shell(name) or _is_interpreter(name):
            self._read_interpreter(name, arguments, folder, depth)
        elif _is_test_runner(name):
            self._add_arguments(arguments, folder)
        elif _is_package_manager(name):
            self._read_package_scripts(arguments, folder, depth)
        elif name in _FILES_OF_TASK_RUNNER:
            self._add_arguments([*_FILES_OF_TASK_RUNNER[name], *arguments], folder)

    def _read_interpreter(self, name: str, arguments: list[str], folder: str, depth: int) -> None:
        for index, argument in enumerate(arguments):
            rest = arguments[index + 1 :]
            if argument == "-c" and rest:
                if _is_shell(name):
                    self._read_shell(rest[0], folder, depth)
                return
            if argument == "-m" and rest:
                module = rest[0].replace(".", "/")
                self._add_arguments([f"{module}.py"], folder)
                self._read_command(rest, folder, depth)
                return
            if argument.startswith("-") or argument == "run":
                continue
            path = _joined(folder, argument)
            self._add(path, folder, depth, is_shell_script=bool(_is_shell(name)))
            if self._files.entry(path):  # any other word may be the value of an option
                return

    def _read_package_scripts(self, arguments: list[str], folder: str, depth: int) -> None:
        manifest = _joined(folder, "package.json")
        scripts = _scripts_of(manifest, self._files)
        for argument in arguments:
            for name in (f"pre{argument}", argument, f"post{argument}"):
                if name in scripts and (manifest, name) not in self.package_scripts:
                    self.package_scripts[manifest, name] = scripts[name]
                    self._read_shell(scripts[name], folder, depth)

    def _add_arguments(self, arguments: list[str], folder: str) -> None:
        for argument in arguments:
            value = argument.partition("::")[0].rpartition("=")[2]
            self.paths.add(_joined(folder, value))

    def _add(self, path: str, folder: str, depth: int, *, is_shell_script: bool = False) -> None:
        if path in self.paths:
            return
        self.paths.add(path)
        if not self._files.entry(path):
            return
        self.paths.add(self._files.target_of(path) or path)
        content = self._files.read(path)
        if is_shell_script or re.match(rb"#![^\n]*\b(ba|da|z)?sh\b", content):
            self._read_shell(content.decode(errors="replace"), folder, depth)


def arguments_of_test_runner(words: list[str]) -> list[str] | None:
    """None if these words start no test runner."""
    program, *arguments = _unwrapped(words)
    name = posixpath.basename(program)
    if _is_test_runner(name):
        return [argument for argument in arguments if argument != "run"]
    if _is_interpreter(name) and "-m" in arguments[:-1]:
        return arguments_of_test_runner(arguments[arguments.index("-m") + 1 :])
    if (_is_package_manager(name) or name in ("go", "cargo", "make")) and "test" in arguments[:2]:
        return arguments[arguments.index("test") + 1 :]
    return None


def ends_in_test_runner(command: str) -> bool:
    """Whether the last thing that it prints is surely a test runner's own."""
    if ">" in command or "|" in command:
        return False
    commands = [words for words, _is_negated in simple_commands(command)]
    if not commands or arguments_of_test_runner(commands[-1]) is None:
        return False
    return any(_is_test_runner(posixpath.basename(word)) for word in commands[-1])  # a script may print less


def _unwrapped(words: list[str]) -> list[str]:
    """The command that `uv run`, `timeout 60` and the like are to start."""
    if not _is_wrapper(posixpath.basename(words[0])):
        return words
    for index, word in enumerate(words[1:], 1):
        if not _NOT_A_PROGRAM.fullmatch(word) and not _is_wrapper(word):
            return words[index:]
    return words


def _joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))


def _scripts_of(manifest: str, files: Workspace) -> dict[str, str]:
    try:
        scripts = json.loads(files.read(manifest))["scripts"]
        return {name: str(script) for name, script in scripts.items()}
    except (KeyError, ValueError, TypeError, AttributeError, RecursionError):
        return {}


def simple_commands(source: str) -> Iterator[tuple[list[str], bool]]:
    """The words of each, in the order of the text and without their quotes, and whether a `!` stands before it."""
    import tree_sitter
    import tree_sitter_bash

    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))
    to_visit = [parser.parse(source.encode(errors="replace")).root_node]
    while to_visit:
        node = to_visit.pop()
        to_visit += reversed(node.children)
        if node.type != "command":
            continue
        parts = node.children_by_field_name("name") + node.children_by_field_name("argument")
        words = [_unquoted((part.text or b"").decode(errors="replace")) for part in parts]
        if words:
            yield words, node.parent is not None and node.parent.type == "negated_command"


def _unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word
