"""The programs that a command needs, and how to look them up."""

import re
from collections.abc import Iterator

from tour.plan.shell import SyntaxNode, syntax_tree

_PATH_ASSIGNMENT = re.compile(r"\bPATH=([^\s;]+)")
_ROOT_PREFIX = re.compile(r"^(?:\.|\$PWD|\$\{PWD\}|\$\(pwd\))/")
_PLAIN_NAME = re.compile(r"\w[\w.+-]*")
# With any of these, a command may do without a program, or may find it in a way that no lookup would.
_ALTERNATIVES = re.compile(
    r"\|\||PATH|\(\)|(?:^|[\s;&(])(?:\.|source|eval|alias|if|case|while|until|type|which|command)\s"
)


def programs_of(command: str) -> list[str]:
    """The names that it surely looks up on PATH, even if it stops before it gets to them."""
    if _ALTERNATIVES.search(command):
        return []
    tree = syntax_tree(command)
    if tree.has_error:
        return []
    names = [node.text.decode() for node in _command_names(tree)]
    return [name for name in dict.fromkeys(names) if _PLAIN_NAME.fullmatch(name)]


def _command_names(node: SyntaxNode) -> Iterator[SyntaxNode]:
    if node.type == "command_name":
        yield node
    for child in node.children:
        yield from _command_names(child)


def own_path_folders(command: str, variables: dict[str, str]) -> list[str]:
    """The folders of the root that the command, or the task's `env`, puts on PATH."""
    values = [*_PATH_ASSIGNMENT.findall(command), variables.get("PATH", "")]
    entries = [_ROOT_PREFIX.sub("", entry) for value in values for entry in re.sub("[\"']", "", value).split(":")]
    return [entry.rstrip("/") for entry in entries if entry and not entry.startswith(("/", "$", "~"))]


def lookup_command(programs: list[str]) -> str:
    """It prints the name of each program that is missing. It always fails, since a pass would be recalled."""
    return f'for name in {" ".join(programs)}; do command -v "$name" >/dev/null || echo "$name"; done; false'
