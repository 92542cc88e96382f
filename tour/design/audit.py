"""What code finds in a design for free: missing headings, dead links, and paths and symbols that do not exist."""

import builtins
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from tour.checks import markdown, symbols
from tour.checks.mechanical.links import is_dead
from tour.design.claims import Claim
from tour.files.workspace import Workspace
from tour.review.reviewer import FindingReply, Severity
from tour.schema.paths import on_disk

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


@dataclass
class DocumentAudit:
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
        proposed = [] if self.all_exist else spans
        created = [span.text for span in proposed if self._claim(span).is_to_be_made(is_file=self._is_path(span.text))]
        new_names = {word for text in created for word in (text, re.split(r"[./:]", text.partition("(")[0])[-1])}
        for link, line in dict(reversed(markdown.links(self.text))).items():
            target, _ = markdown.local_target(link, self.path) or ("", "")
            on_the_disk = not self.files.entry(target) and os.path.exists(self.root / on_disk(target))
            if is_dead(link, self.path, self.files) and target not in new_names and not on_the_disk:
                yield self._finding("major", f"Dead link: {link}", line, "It leads to no file or heading.")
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

    def _claim(self, span: markdown.Span) -> Claim:
        return Claim.about(span, self._lines)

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
        if path and (self._is_path(path) or (re.fullmatch(r"\w[\w.-]*(/[\w.-]+)+", path) and self._claim(span).exists)):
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
            if not scope and self._claim(span).exists and self._is_unheard_of(name):
                scope = list(self._defined)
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
        claim = self._claim(span)
        beside = self._paths_for(claim.home) if claim.home else []
        is_snake_call = reference["call"] and "_" in name  # a library's own names are rarely of this shape
        if beside or self.all_exist:
            claimed = reference["call"] or re.fullmatch(r"(?:[A-Z][a-z0-9]+){2,}", name) or (beside and "_" in name)
        else:
            claimed = (reference["call"] and claim.exists) or (is_snake_call and claim.is_used)
        return (beside or list(self._defined)) if claimed and not hasattr(builtins, name) else []

    def _is_unheard_of(self, name: str) -> bool:
        """So that an existing table or column, which only a string names, is not taken for a missing symbol."""
        return not any(name in self.files.document(path).text for path in self.files.all() if path != self.path)
