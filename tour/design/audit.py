"""What code finds in a design for free: missing headings, dead links, and paths and symbols that do not exist."""

import builtins
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from tour.checks import markdown, symbols
from tour.checks.mechanical import is_dead
from tour.review.reviewer import FindingReply, Severity
from tour.spec.paths import on_disk
from tour.workspace.files import Workspace

EXPECTED_HEADINGS = {
    "Overview": "overview|summary|problem|introduction",
    "Goals and Non-Goals": "goal",
    "User Journeys": "journey|stories|use case|scenario",
    "Technical Plan": "technical|architecture|design|proposal",
    "Alternatives": "alternative",
    "Risks and Mitigations": "risk",
}
_OTHER_SUFFIXES = {".md", ".txt", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".html", ".css", ".xml", ".csv"}
_PRODUCTS = {"node.js", "next.js", "vue.js", "react.js", "d3.js", "three.js", "express.js", "chart.js"}
_REFERENCE = re.compile(
    r"(?:(?P<path>[\w./-]+\.\w+)(?:::|:|#))?(?P<name>[A-Za-z_]\w*(?:(?:\.|::)\w+)*)(?P<call>\(.*\))?"
)
_CREATING = (
    r"\b(?:creates?|creating|adds?|adding|new|introduces?|writes?|defines?|implements?|generates?|renamed? .* to)\b"
)
# The word governs the next name, or list of names, unless a preposition comes between: "add a counter to `x`".
_CREATES_NEXT = re.compile(
    rf"{_CREATING}(?:(?!\b(?:to|in|into|from|of|with|on|using|by)\b|[.;] )[^`]){{0,50}}(?:`[^`]*`[ ,]*(?:and )?)*$",
    re.I,
)
_CREATES_LAST = re.compile(
    r"[\s*_|:(\[—–-]*(?:new\b|create[d]?\s*(?:$|[)|\]*])|(?:is |are )?(?:to|will) be created|to create)", re.I
)
_CREATES_ALL = re.compile(
    r"\bnew (?:files|modules|functions)|\bto (?:be )?created?\b(?! or| and)|^\W*(?:create|new)\b(?! or| and)", re.I
)
_MAKES_FILE = re.compile(
    r"\b(?:creates?|puts?|saved?|saves|writes?|written|generates?|stored?)\b[^`]* (?:in|into|as|to) $", re.I
)
_EXISTS_NEXT = re.compile(r"\b(?:existing|current|reuses?|already (?:has|have|provides))\b[^`]{0,30}$", re.I)
_EXISTS_LAST = re.compile(r"[, ]*(?:which |that )?(?:already\b|exists\b)", re.I)
_RELIES = re.compile(r"\b(?:calls?|calling|uses?|using|modify|extends?|via)\b", re.I)


@dataclass
class Audit:
    """`all_exist` says that the document describes the code as it is, and proposes nothing."""

    path: str
    text: str
    files: Workspace
    root: Path
    all_exist: bool = False
    not_checked: set[str] = field(default_factory=set)

    def findings(self) -> list[FindingReply]:
        return [*self.missing_headings(), *self.missing_things()]

    def missing_headings(self) -> Iterator[FindingReply]:
        titles = "\n".join(heading.title for heading in markdown.headings(self.text))
        if missing := [name for name, words in EXPECTED_HEADINGS.items() if not re.search(words, titles, re.I)]:
            first = next((line for line in self._lines if line.strip()), "")
            reason = "Readers of a design look for these sections."
            yield FindingReply(
                severity="nit", title=f"Missing headings: {', '.join(missing)}", quote=first, reason=reason
            )

    def missing_things(self) -> Iterator[FindingReply]:
        spans = markdown.code_spans(self.text)
        created = [span.text for span in spans if self._is_created(span)]
        new_names = {word for text in created for word in (text, re.split(r"[./:]", text.partition("(")[0])[-1])}
        for link in dict(reversed(markdown.links(self.text))).items():
            target = (markdown.local_target(link[0], self.path) or ("", ""))[0]
            on_the_disk = not self.files.entry(target) and os.path.exists(self.root / on_disk(target))
            if is_dead(link[0], self.path, self.files) and target not in new_names and not on_the_disk:
                yield self._finding("major", f"Dead link: {link[0]}", link[1], "It leads to no file or heading.")
        reported = set()
        for span in spans:
            if span.text not in new_names and span.text not in reported and (missing := self._missing(span, new_names)):
                reported.add(span.text)
                yield self._finding(missing[0], f"{span.text} does not exist", span.line, missing[1])

    def _finding(self, severity: Severity, title: str, line: int, reason: str) -> FindingReply:
        fix = "Correct it, or say that it is to be created."
        return FindingReply(severity=severity, title=title, quote=self._lines[line - 1].strip(), reason=reason, fix=fix)

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _defined(self) -> dict[str, frozenset[str] | None]:
        sources = filter(symbols.is_source, self.files.all())
        return {path: symbols.defined_in(path, self.files.document(path).text) for path in sources}

    def _around(self, span: markdown.Span) -> tuple[str, str]:
        """Its sentence's text before it and after it."""
        before, _, after = self._lines[span.line - 1].partition(f"`{span.text}`")
        wrapped = span.line > 1 and not re.match(r"\s*([-*|#]|\d+\.)", before)
        return re.split(r"[.;] ", f"{self._lines[span.line - 2]} {before}" if wrapped else before)[-1], after

    def _is_created(self, span: markdown.Span) -> bool:
        before, after = self._around(span)
        above = (line for line in reversed(self._lines[: span.line - 1]) if re.match(r"#|\S.*:\W*$", line))
        listed = "`" not in before and _CREATES_ALL.search(next(above, ""))
        made = self._is_path(span.text) and _MAKES_FILE.search(before)
        marked = listed or made or _CREATES_NEXT.search(before) or _CREATES_LAST.match(after)
        return bool(marked) and not self.all_exist and not self._is_said_to_exist(span)

    def _is_said_to_exist(self, span: markdown.Span) -> bool:
        before, after = self._around(span)
        return bool(_EXISTS_NEXT.search(before) or _EXISTS_LAST.match(after))

    def _paths_for(self, text: str) -> list[str]:
        """A document may give only the end of a path."""
        end = "/" + text.removeprefix("./")
        return [
            path for path in self.files.all() if (f"/{path}".endswith(end) or (end[-1] == "/" and end in f"/{path}"))
        ]

    def _is_path(self, text: str) -> bool:
        known = PurePosixPath(text).suffix in symbols.SOURCE_SUFFIXES | _OTHER_SUFFIXES or text.endswith("/")
        return known and bool(re.fullmatch(r"(?:\./)?\w[\w./-]*", text)) and text.lower() not in _PRODUCTS

    def _missing(self, span: markdown.Span, new_names: set[str]) -> tuple[Severity, str] | None:
        text = re.sub(r":\d+(-\d+)?$", "", span.text)
        reference = None if self._is_path(text) else _REFERENCE.fullmatch(text)
        path = reference["path"] if reference else text
        if path and (
            self._is_path(path) or (re.fullmatch(r"\w[\w.-]*(/[\w.-]+)+", path) and self._is_said_to_exist(span))
        ):
            if any(f"/{name}".endswith(f"/{path}") or name.startswith(path) for name in new_names):
                return None
            if not self._paths_for(path) and not os.path.exists(self.root / on_disk(path)):
                return "major", f"There is no {path} in the project."
        if not reference:
            return None
        *owners, name = reference["name"].replace("::", ".").split(".")
        if name in new_names or not new_names.isdisjoint(owners):
            return None
        return self._missing_symbol(span, owners[-1] if owners else "", name, reference)

    def _missing_symbol(
        self, span: markdown.Span, owner: str, name: str, reference: re.Match[str]
    ) -> tuple[Severity, str] | None:
        modules = [path for path in self._defined if PurePosixPath(path).stem == owner]
        if reference["path"]:
            scope = self._paths_for(reference["path"])
        else:
            scope = modules or (self._declaring(owner) if owner else self._scope_of(span, name, reference))
            scope = scope or list(self._defined) * (self._is_said_to_exist(span) and self._is_unheard_of(name))
        wanted = f"{owner}.{name}" if owner and not modules else name
        if not scope or any(wanted in (self._defined.get(path) or ()) for path in scope):
            return None
        unread = [path for path in scope if self._defined.get(path) is None]
        if len(unread) == len(scope) or any(name in self.files.document(path).text for path in unread):
            self.not_checked.add(f"{span.text} ({unread[0]} is in a language that is not checked, or does not parse)")
            return None
        if any(name in names for names in self._defined.values() if names):
            may_be_inherited = owner and not modules
            return "nit" if may_be_inherited else "major", f"{name} is defined, but not there."
        return "major", f"No source file defines {name}."

    def _declaring(self, owner: str) -> list[str]:
        """Empty for an owner from outside the project, as in `json.loads`."""
        declares = re.compile(rf"\b(?:class|struct|type|interface|enum|trait)\s+{owner}\b")
        return [path for path in self._defined if declares.search(self.files.document(path).text)]

    def _scope_of(self, span: markdown.Span, name: str, reference: re.Match[str]) -> list[str]:
        """Where a bare name must be defined. Nowhere, unless its sentence treats it as code that exists."""
        before, after = self._around(span)
        home = re.match(r" (?:in|from|of) `([^`]+)`", after)
        beside = self._paths_for(home[1]) if home else []
        is_snake_call = reference["call"] and "_" in name  # a library's own names are rarely of this shape
        if beside or self.all_exist:
            claimed = reference["call"] or re.fullmatch(r"(?:[A-Z][a-z0-9]+){2,}", name) or (beside and "_" in name)
        else:
            claimed = (reference["call"] and self._is_said_to_exist(span)) or (is_snake_call and _RELIES.search(before))
        return (beside or list(self._defined)) if claimed and not hasattr(builtins, name) else []

    def _is_unheard_of(self, name: str) -> bool:
        """So that an existing table or column, which only a string names, is not taken for a missing symbol."""
        return not any(name in self.files.document(path).text for path in self.files.all() if path != self.path)
