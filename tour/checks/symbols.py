"""The names that a source file defines: by `ast` for Python, by tree-sitter for five other languages."""

import ast
import importlib
import warnings
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import PurePosixPath
from typing import Any

_GRAMMARS = {
    **dict.fromkeys([".js", ".jsx", ".mjs", ".cjs"], ("javascript", "language")),
    ".ts": ("typescript", "language_typescript"),
    ".tsx": ("typescript", "language_tsx"),
    ".go": ("go", "language"),
    ".rs": ("rust", "language"),
    ".java": ("java", "language"),
}
_UNCHECKED = ".c .h .cc .cpp .hpp .cs .rb .php .kt .swift .scala .sh .lua .pl .r .ex .exs .hs .ml .dart .zig .sql .vue"
SOURCE_SUFFIXES = {".py", ".pyi", *_GRAMMARS, *_UNCHECKED.split()}
_DEFINING = ("_declaration", "_definition", "_declarator", "_item", "_spec", "_signature", "_elem", "enum_variant")
_ALSO_DEFINING = {"enum_constant", "pair", "class", "function_expression", "type_alias", "export_specifier"}


def is_source(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in SOURCE_SUFFIXES


def is_unchecked(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _UNCHECKED.split()


@lru_cache(2048)
def defined_in(path: str, text: str) -> frozenset[str] | None:
    """Each name, bare and as `Owner.name`. None if the language is not checked or the file does not parse."""
    suffix = PurePosixPath(path).suffix.lower()
    try:
        if suffix in (".py", ".pyi"):
            with warnings.catch_warnings(action="ignore"):
                pairs = list(_python(ast.parse(text), ""))
        elif suffix in _GRAMMARS:
            pairs = list(_other(_parser(suffix).parse(text.encode()).root_node, ""))
        else:
            return None
    except (SyntaxError, ValueError, RecursionError):
        return None
    return frozenset(each for owner, name in pairs for each in (name, f"{owner}.{name}".lstrip(".")))


def _python(parent: ast.AST, owner: str, local: bool = False) -> Iterator[tuple[str, str]]:
    for node in ast.iter_child_nodes(parent):
        match node:
            case ast.ClassDef(name=name) | ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                yield owner, name
            case ast.Attribute(attr=name, ctx=ast.Store()):
                yield owner, name
            case ast.Name(id=name, ctx=ast.Store()) if not local:
                yield owner, name
            case ast.alias(name=name, asname=asname):
                yield owner, asname or name
        if isinstance(node, ast.ClassDef):
            yield from _python(node, node.name)
        else:
            yield from _python(node, owner, local or isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))


@cache
def _parser(suffix: str) -> Any:
    import tree_sitter

    language, function = _GRAMMARS[suffix]
    grammar = getattr(importlib.import_module(f"tree_sitter_{language}"), function)
    return tree_sitter.Parser(tree_sitter.Language(grammar()))


def _other(parent: Any, owner: str) -> Iterator[tuple[str, str]]:
    for node in parent.named_children:
        inner = owner
        if node.type == "impl_item":
            inner = _type_name(node.child_by_field_name("type"))
        elif node.type == "assignment_expression":  # exports.name = …, this.name = …
            if name := node.child_by_field_name("left").child_by_field_name("property"):
                yield owner, name.text.decode()
        elif node.type.endswith(_DEFINING) or node.type in _ALSO_DEFINING:
            receiver = node.child_by_field_name("receiver")
            for name in (each for part in ("name", "property", "key") for each in node.children_by_field_name(part)):
                yield _type_name(receiver) if receiver else owner, name.text.decode()
                inner = owner if "function" in node.type or "method" in node.type else name.text.decode()
        yield from _other(node, inner)


def _type_name(node: Any) -> str:
    if node.type == "type_identifier":
        return str(node.text.decode())
    return next(filter(None, map(_type_name, node.named_children)), "")
