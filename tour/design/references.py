"""Whether a path or a symbol that a document names is in the project.

A name is reported only if the document treats it as the project's own, so a library's names raise no alarm. A symbol
that may be in a file that code cannot parse is reported as not checked, never as missing.
"""

import builtins
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from tour.checks import symbols
from tour.design.claims import Claim
from tour.files.git_ignores import would_be_ignored
from tour.files.workspace import Workspace
from tour.review.findings import Severity
from tour.schema.paths import on_disk

_DATA_SUFFIXES = {".md", ".txt", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".html", ".css", ".xml", ".csv"}
_PRODUCT_NAMES = {"node.js", "next.js", "vue.js", "react.js", "d3.js", "three.js", "express.js", "chart.js"}
_PATH = re.compile(r"(?:\./)?\w[\w./-]*")
_PATH_WITH_FOLDER = re.compile(r"\w[\w.-]*(/[\w.-]+)+")
_LINE_NUMBERS = re.compile(r":\d+(-\d+)?$")
_CAMEL_CASE = re.compile(r"(?:[A-Z][a-z0-9]+){2,}")
_SYMBOL = re.compile(
    r"""
    (?: (?P<path> [\w./-]+\.\w+ ) (?: :: | : | \# ) )?    # app/store.py::
    (?P<name> [A-Za-z_]\w* (?: (?:\.|::) \w+ )* )         # Store.book
    (?P<call> \(.*\) )?                                   # (seat)
    """,
    re.VERBOSE,
)


def is_path(text: str) -> bool:
    """Whether it is a file's or a folder's path by its shape alone."""
    if not _PATH.fullmatch(text) or text.lower() in _PRODUCT_NAMES:
        return False
    suffix = PurePosixPath(text).suffix
    return suffix in symbols.SOURCE_SUFFIXES or suffix in _DATA_SUFFIXES or text.endswith("/")


@dataclass(frozen=True)
class MissingName:
    severity: Severity
    reason: str


@dataclass(frozen=True)
class UncheckedName:
    unparsed_file: str  # where it may be defined


@dataclass(frozen=True)
class _SymbolReference:
    path: str | None
    owners: list[str]  # the modules and classes before the name
    name: str
    is_call: bool

    @classmethod
    def parse(cls, text: str) -> "_SymbolReference | None":
        match = _SYMBOL.fullmatch(text)
        if match is None or is_path(text):
            return None
        *owners, name = match["name"].replace("::", ".").split(".")
        return cls(match["path"], owners, name, is_call=bool(match["call"]))

    @property
    def owner(self) -> str | None:
        return self.owners[-1] if self.owners else None


@dataclass
class ReferenceChecker:
    document: str  # its path
    files: Workspace
    root: Path
    new_names: set[str]  # those that the document says are to be created
    all_exist: bool  # the document describes the code as it is, and proposes nothing

    def check(self, text: str, claim: Claim) -> MissingName | UncheckedName | None:
        """Check one piece of inline code. None if nothing is wrong with it."""
        if text in self.new_names:
            return None
        text = _LINE_NUMBERS.sub("", text)
        symbol = _SymbolReference.parse(text)
        path = symbol.path if symbol else text
        if path and _is_meant_as_path(path, claim):
            if self._is_new_path(path):
                return None
            if not self._paths_like(path) and not self.is_on_disk(path):
                return self._missing_path(path, claim)
        if symbol is None or self._is_new_symbol(symbol):
            return None
        return self._check_symbol(symbol, claim)

    def _missing_path(self, path: str, claim: Claim) -> MissingName | None:
        """A document also names examples, the files of other projects, and those that it takes to be new."""
        if self.is_ignored(path):
            return None
        reason = f"There is no {path} in the project."
        if self.all_exist or claim.exists or claim.is_to_be_changed:
            return MissingName("major", reason)
        return MissingName("nit", f"{reason} The document does not say that there is.")

    def is_ignored(self, path: str) -> bool:
        """Such a file, like a build's output, is there on one machine and not on another."""
        return would_be_ignored(self.root, path.removeprefix("./"))

    def is_on_disk(self, path: str) -> bool:
        """The snapshot lacks folders, and the files that git ignores."""
        return os.path.exists(self.root / on_disk(path))

    def _is_new_path(self, path: str) -> bool:
        return any(f"/{name}".endswith(f"/{path}") or name.startswith(path) for name in self.new_names)

    def _is_new_symbol(self, symbol: _SymbolReference) -> bool:
        return any(name in self.new_names for name in [*symbol.owners, symbol.name])

    def _paths_like(self, text: str) -> list[str]:
        """The files that it could mean, since a document may leave out the start of a path."""
        ending = "/" + text.removeprefix("./")
        if ending.endswith("/"):
            return [path for path in self.files.all() if ending in f"/{path}"]
        return [path for path in self.files.all() if f"/{path}".endswith(ending)]

    def _check_symbol(self, symbol: _SymbolReference, claim: Claim) -> MissingName | UncheckedName | None:
        scope = self._scope(symbol, claim)
        if not scope:
            return None
        is_member = symbol.owner is not None and not self._modules_named(symbol.owner)
        full_name = f"{symbol.owner}.{symbol.name}" if is_member else symbol.name
        if any(self._defines(path, full_name) for path in scope):
            return None

        unparsed = [path for path in scope if self._definitions.get(path) is None]
        if unparsed == scope or any(self._mentions(path, symbol.name) for path in unparsed):
            return UncheckedName(unparsed[0])
        if not any(self._defines(path, symbol.name) for path in self._definitions):
            return MissingName("major", f"No source file defines {symbol.name}.")
        severity: Severity = "nit" if is_member else "major"  # a member may be inherited
        return MissingName(severity, f"{symbol.name} is defined, but not there.")

    def _scope(self, symbol: _SymbolReference, claim: Claim) -> list[str]:
        """The files of which one must define the symbol. Empty if it need not be the project's own."""
        if symbol.path:
            return self._paths_like(symbol.path)
        if symbol.owner:
            scope = self._modules_named(symbol.owner) or self._files_declaring(symbol.owner)
        else:
            scope = self._scope_of_bare_name(symbol, claim)
        if not scope and claim.exists and not self._is_mentioned_elsewhere(symbol.name):
            return list(self._definitions)
        return scope

    def _scope_of_bare_name(self, symbol: _SymbolReference, claim: Claim) -> list[str]:
        """Empty unless its sentence treats it as code that exists."""
        if hasattr(builtins, symbol.name):
            return []
        is_snake_case = "_" in symbol.name
        looks_like_code = symbol.is_call or bool(_CAMEL_CASE.fullmatch(symbol.name))
        named_files = self._paths_like(claim.file) if claim.file else []
        if named_files:
            return named_files if looks_like_code or is_snake_case else []
        if self.all_exist:
            return list(self._definitions) if looks_like_code else []
        is_own_function = claim.is_used and is_snake_case  # a library's names are rarely of this shape
        if symbol.is_call and (claim.exists or is_own_function):
            return list(self._definitions)
        return []

    def _modules_named(self, name: str) -> list[str]:
        return [path for path in self._definitions if PurePosixPath(path).stem == name]

    def _files_declaring(self, type_name: str) -> list[str]:
        """Empty for a name from outside the project, as in `json.loads`."""
        declaration = re.compile(rf"\b(?:class|struct|type|interface|enum|trait)\s+{type_name}\b")
        return [path for path in self._definitions if declaration.search(self.files.document(path).text)]

    def _is_mentioned_elsewhere(self, name: str) -> bool:
        """So that an existing table or column, which only a string names, is not taken for a missing symbol."""
        return any(self._mentions(path, name) for path in self.files.all() if path != self.document)

    def _mentions(self, path: str, name: str) -> bool:
        return name in self.files.document(path).text

    def _defines(self, path: str, name: str) -> bool:
        names = self._definitions.get(path)
        return names is not None and name in names

    @cached_property
    def _definitions(self) -> dict[str, frozenset[str] | None]:
        """The names that each source file defines; None for a file that cannot be parsed."""
        sources = [path for path in self.files.all() if symbols.is_source(path)]
        return {path: symbols.defined_in(path, self.files.document(path).text) for path in sources}


def _is_meant_as_path(text: str, claim: Claim) -> bool:
    """One with no known suffix, like `infra/Dockerfile`, counts only if the document says that it exists."""
    if is_path(text):
        return True
    return bool(_PATH_WITH_FOLDER.fullmatch(text)) and claim.exists
