"""Puts file names into a shell command, so that each stays one word and none can become code.

A plain name is written as it is. Any other goes into a variable, and the shell's grammar says how to read that
variable at each place. Stored lots hold the text that this gives, so a form that works must not change.
"""

import re
import shlex
from functools import cache
from typing import Any, NamedTuple

SyntaxNode = Any  # a node of tree-sitter, which is imported only when it is needed

_BARE = '"${NAME}"'
_IN_DOUBLE_QUOTES = "${NAME}"
_IN_SINGLE_QUOTES = "'\"${NAME}\"'"
_BARE_OR_IN_DOUBLE_QUOTES = '${NAME+"${NAME}"}'  # one word in both, for where the grammar cannot tell

_SUBSTITUTIONS = ("command_substitution", "process_substitution")  # quoting starts afresh inside these
_SPECIAL_IN_HERE_DOCUMENT = re.compile(r"[\\$`]")
_QUOTING = re.compile(r"""['"\\]""")
_BACKTICKS = re.compile(r"\\.|`(?P<command>(?:\\.|[^`\\])*)`", re.DOTALL)


class Slot(NamedTuple):
    """`command[start:end]` is to stand for the value called `name`."""

    start: int
    end: int
    name: str
    expansion: str = ""  # as written, if the shell is to work on the value, as in `${file%.txt}`
    other_names: tuple[str, ...] = ()  # of the values that the expansion reads too


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def fill_slots(command: str, slots: list[Slot], values: dict[str, str]) -> str:
    odd_slots = [slot for slot in slots if slot.expansion or shlex.quote(values[slot.name]) != values[slot.name]]
    edits = {_Edit(slot.start, slot.end, values[slot.name]) for slot in slots if slot not in odd_slots}
    # To the grammar, each slot is a plain word of the same length.
    outline = _edited(command, {_Edit(slot.start, slot.end, "x" * (slot.end - slot.start)) for slot in slots})
    for slot in odd_slots:
        form = _form_at(slot.start, outline).replace("NAME", slot.name)
        if slot.expansion:
            form = form.replace(f"${{{slot.name}}}", slot.expansion)
        edits.add(_Edit(slot.start, slot.end, form))
        edits.update(_letting_variables_in(slot.start, outline))

    names = dict.fromkeys(name for slot in odd_slots for name in (slot.name, *slot.other_names))
    assignments = [f"{name}={shlex.quote(values[name])}; " for name in names]
    return "".join(assignments) + _edited(command, edits)


def _edited(text: str, edits: set[_Edit]) -> str:
    for edit in sorted(edits, reverse=True):
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


def _form_at(offset: int, command: str) -> str:
    """How a variable is read as one word at this place."""
    nodes = _nodes_around(offset, command)
    kinds = []
    for node in nodes:
        if node.type == "comment":  # it is never run, but is quoted as if it were
            start = node.start_byte + 1
            return _form_at(offset - start, command[start : node.end_byte])
        if node.type == "heredoc_body":
            return _form_in_here_document(offset, command, node)
        if node.type in _SUBSTITUTIONS:
            break
        kinds.append(node.type)

    if "string" not in kinds and ("raw_string" in kinds or "ansi_c_string" in kinds):
        return _IN_SINGLE_QUOTES
    if any(map(_is_in_doubt, nodes)):
        return _BARE_OR_IN_DOUBLE_QUOTES
    return _IN_DOUBLE_QUOTES if "string" in kinds else _BARE


def _is_in_doubt(node: SyntaxNode) -> bool:
    """The shell takes a layer of backslashes off what is between backticks, and the grammar does not."""
    if node.type == "command_substitution":
        return bool(node.text.startswith(b"`") and b'\\"' in node.text)
    return bool(node.is_error)


def _form_in_here_document(offset: int, command: str, body: SyntaxNode) -> str:
    if _is_literal(body):
        return _IN_DOUBLE_QUOTES
    # The grammar takes backticks for text here, though the shell runs them.
    for match in _BACKTICKS.finditer(command, body.start_byte, body.end_byte):
        if match.start("command") <= offset < match.end("command"):
            return _form_at(offset - match.start("command"), match["command"])
    return _IN_DOUBLE_QUOTES


def _letting_variables_in(offset: int, command: str) -> list[_Edit]:
    """A here-document with a quoted delimiter reads no variable. This unquotes it, and escapes its text instead."""
    bodies = [node for node in _nodes_around(offset, command) if node.type == "heredoc_body"]
    if not bodies or not _is_literal(bodies[0]):
        return []
    body = bodies[0]
    delimiter = "END"
    while delimiter in command:
        delimiter += "_"
    edits = []
    for node in body.parent.children:
        if node.type in ("heredoc_start", "heredoc_end"):
            edits.append(_Edit(node.start_byte, node.end_byte, delimiter))
    for special in _SPECIAL_IN_HERE_DOCUMENT.finditer(command, body.start_byte, body.end_byte):
        edits.append(_Edit(special.start(), special.end(), f"\\{special[0]}"))
    return edits


def _is_literal(body: SyntaxNode) -> bool:
    delimiters = [node.text.decode() for node in body.parent.children if node.type == "heredoc_start"]
    return any(map(_QUOTING.search, delimiters))


def _nodes_around(offset: int, command: str) -> list[SyntaxNode]:
    """The innermost comes first."""
    node = syntax_tree(command).descendant_for_byte_range(offset, offset + 1)
    nodes = []
    while node:
        nodes.append(node)
        node = node.parent
    return nodes


def syntax_tree(command: str) -> SyntaxNode:
    source = command.encode("ascii", errors="replace")  # one byte for each character, so that offsets agree
    return _parser().parse(source + b"\n").root_node


@cache
def _parser() -> Any:
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))
