"""Finds the names that a source file defines: by `ast` for Python, by tree-sitter for five other languages.

A name that is only mentioned, in a call or a comment, is not defined. A file that cannot be read is told apart from
one that defines nothing.
"""

import ast
import importlib
import warnings
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple

SyntaxNode = Any  # a node of tree-sitter, which is imported only when it is needed


class _Grammar(NamedTuple):
    module: str
    function: str = "language"


class _Definition(NamedTuple):
    owner: str  # the class or type that it belongs to; empty at the top level
    name: str


_PYTHON_SUFFIXES = {".py", ".pyi"}
_GRAMMARS = {
    ".js": _Grammar("tree_sitter_javascript"),
    ".jsx": _Grammar("tree_sitter_javascript"),
    ".mjs": _Grammar("tree_sitter_javascript"),
    ".cjs": _Grammar("tree_sitter_javascript"),
    ".ts": _Grammar("tree_sitter_typescript", "language_typescript"),
    ".tsx": _Grammar("tree_sitter_typescript", "language_tsx"),
    ".go": _Grammar("tree_sitter_go"),
    ".rs": _Grammar("tree_sitter_rust"),
    ".java": _Grammar("tree_sitter_java"),
}
_UNCHECKED_SUFFIXES = {
    ".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".rb", ".php", ".kt", ".swift", ".scala", ".sh",
    ".lua", ".pl", ".r", ".ex", ".exs", ".hs", ".ml", ".dart", ".zig", ".sql", ".vue",
}  # fmt: skip
SOURCE_SUFFIXES = {*_PYTHON_SUFFIXES, *_GRAMMARS, *_UNCHECKED_SUFFIXES}

# The types of tree-sitter node that define a name. The grammars name most of them alike.
_DEFINING_ENDINGS = (
    "_declaration",
    "_definition",
    "_declarator",
    "_item",
    "_spec",
    "_signature",
    "_elem",
    "enum_variant",
)
_OTHER_DEFINING_TYPES = {"enum_constant", "pair", "class", "function_expression", "type_alias", "export_specifier"}
_NAME_FIELDS = ("name", "property", "key")


def is_source(path: str) -> bool:
    return _suffix(path) in SOURCE_SUFFIXES


def is_unchecked(path: str) -> bool:
    """Whether it is source code in a language for which there is no parser here."""
    return _suffix(path) in _UNCHECKED_SUFFIXES


@lru_cache(maxsize=2048)
def defined_in(path: str, text: str) -> frozenset[str] | None:
    """Each name, bare and as `Owner.name`. None if the language is not checked or the file does not parse."""
    try:
        definitions = _definitions(_suffix(path), text)
    except (SyntaxError, ValueError, RecursionError):
        return None
    if definitions is None:
        return None
    names = set()
    for owner, name in definitions:
        names.add(name)
        names.add(f"{owner}.{name}".lstrip("."))
    return frozenset(names)


def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def _definitions(suffix: str, text: str) -> list[_Definition] | None:
    if suffix in _PYTHON_SUFFIXES:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
        return list(_python_definitions(module, owner="", in_function=False))
    if suffix in _GRAMMARS:
        tree = _parser(_GRAMMARS[suffix]).parse(text.encode())
        return list(_tree_definitions(tree.root_node, owner=""))
    return None


def _python_definitions(parent: ast.AST, owner: str, in_function: bool) -> Iterator[_Definition]:
    for node in ast.iter_child_nodes(parent):
        match node:
            case ast.ClassDef(name=name):
                yield _Definition(owner, name)
                yield from _python_definitions(node, owner=name, in_function=False)
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                yield _Definition(owner, name)
                yield from _python_definitions(node, owner, in_function=True)
            case ast.Attribute(attr=name, ctx=ast.Store()):
                yield _Definition(owner, name)
                yield from _python_definitions(node, owner, in_function)
            case ast.Name(id=name, ctx=ast.Store()) if not in_function:
                yield _Definition(owner, name)
            case ast.alias(name=name, asname=None) | ast.alias(asname=str(name)):
                yield _Definition(owner, name)
            case _:
                yield from _python_definitions(node, owner, in_function)


@cache
def _parser(grammar: _Grammar) -> Any:
    import tree_sitter

    module = importlib.import_module(grammar.module)
    language = getattr(module, grammar.function)()
    return tree_sitter.Parser(tree_sitter.Language(language))


def _tree_definitions(parent: SyntaxNode, owner: str) -> Iterator[_Definition]:
    for node in parent.named_children:
        inner_owner = owner
        if node.type == "impl_item":  # Rust's `impl Store { … }`
            inner_owner = _type_name(node.child_by_field_name("type"))
        elif node.type == "assignment_expression":  # JavaScript's `exports.name = …` and `this.name = …`
            target = node.child_by_field_name("left").child_by_field_name("property")
            if target:
                yield _Definition(owner, target.text.decode())
        elif node.type.endswith(_DEFINING_ENDINGS) or node.type in _OTHER_DEFINING_TYPES:
            for name in _declared_names(node):
                yield _Definition(_owner_of(node, owner), name)
                if not _is_function(node):
                    inner_owner = name
        yield from _tree_definitions(node, inner_owner)


def _declared_names(node: SyntaxNode) -> Iterator[str]:
    for field in _NAME_FIELDS:
        for child in node.children_by_field_name(field):
            yield child.text.decode()


def _owner_of(node: SyntaxNode, enclosing: str) -> str:
    """A method in Go stands outside its type, and names it as its receiver."""
    receiver = node.child_by_field_name("receiver")
    if receiver:
        return _type_name(receiver)
    return enclosing


def _is_function(node: SyntaxNode) -> bool:
    return "function" in node.type or "method" in node.type


def _type_name(node: SyntaxNode) -> str:
    """The first type that is named in or under this node; empty if there is none."""
    if node.type == "type_identifier":
        return str(node.text.decode())
    for child in node.named_children:
        name = _type_name(child)
        if name:
            return name
    return ""
