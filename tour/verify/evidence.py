"""Finds each quote of a verdict in the very bytes that were judged. A quote that code cannot find is no evidence."""

from dataclasses import dataclass

from tour.checks.quotes import MIN_CHARACTERS, find_in_text, find_quote
from tour.documents.passages.exact import normal_form
from tour.files.workspace import Workspace
from tour.llm.structured import FaultyReply
from tour.llm.turns import Json
from tour.schema.attempt import Evidence, EvidenceKind, Work
from tour.schema.excerpts import CHANGES_FOLDER
from tour.schema.fields import Data
from tour.schema.members import Piece
from tour.schema.paths import from_root
from tour.schema.text import one_line
from tour.tools.tool import ToolResult

TOOL = "tool"  # stands for a file's name, where the quote is from a tool's result


class Quote(Data):
    file: str = ""
    quote: str


@dataclass
class EvidenceFinder:
    work: Work
    inputs: Workspace
    files: Workspace  # the inputs, the changes and what was fetched
    tool_results: list[tuple[Json, ToolResult]]  # each call of the verifier's own, with its result
    piece: Piece | None = None

    def locate(self, quote: Quote) -> Evidence:
        """Raises FaultyReply, saying how to mend the quote."""
        path = self._path_of(quote.file)
        versions = self._versions_of(path)
        is_too_short = False
        for kind, files in versions:
            match = find_quote(quote.quote, files.document(path))
            if match and match.substantial:
                return Evidence(path, quote.quote, kind, files[path].hash, match.line, self._place(path, match.place))
            is_too_short = is_too_short or match is not None

        has_text = _has_text(self.files, path)
        in_results = None if has_text else self._in_tool_results(quote.quote)
        if in_results:
            return in_results
        is_picture = any(files.document(path).media_type for _, files in versions)
        if is_picture and quote.quote.strip():
            _, files = versions[0]
            return Evidence(path, quote.quote, "unchecked", files[path].hash)

        shown = f'"{one_line(quote.quote, 80)}"'
        if is_too_short:
            raise FaultyReply([f"{shown} is too short: quote at least {MIN_CHARACTERS} characters or a whole line"])
        if has_text or path in self.work.changes:
            raise FaultyReply([f"{shown} is not in {path}: copy it exactly, with no ellipsis and no + or - of a diff"])
        raise FaultyReply([f'{shown} is in no result of your tools, and "{quote.file}" is no file with text'])

    def deliverable_has_text(self) -> bool:
        return any(_has_plain_text(files, path) for path in self.work.changes for files in (self.files, self.inputs))

    def _place(self, path: str, page_or_cell: str) -> str:
        fetched = self.work.fetched.get(path)
        if fetched:
            return f"{fetched.source}, {fetched.time}"
        if self.piece and self.piece.number and path == self.piece.file:  # its line is counted within the piece
            return f"piece {self.piece.number}, {page_or_cell}".removesuffix(", ")
        return page_or_cell

    def _path_of(self, name: str) -> str:
        """A fetched page may be named by its address, and a changed file by the one that holds its changes."""
        name = from_root(name.strip(), self.files.library.root).removeprefix("./")
        if name.startswith(CHANGES_FOLDER) and not self.files.entry(name):
            name = name.removeprefix(CHANGES_FOLDER).removesuffix(".txt")
        for path, page in self.work.fetched.items():
            if name and name in (page.origin, page.moved_to):
                return path
        return self.files.find(name) or self.inputs.find(name) or name

    def _versions_of(self, path: str) -> list[tuple[EvidenceKind, Workspace]]:
        """A changed file can be quoted as it is, or as it was."""
        versions: list[tuple[EvidenceKind, Workspace]] = [("source", self.files)]
        if path in self.work.changes:
            versions = [("deliverable", self.files), ("removed", self.inputs)]
        return [(kind, files) for kind, files in versions if files.entry(path)]

    def _in_tool_results(self, quote: str) -> Evidence | None:
        for call, result in self.tool_results:
            arguments = [str(argument) for argument in call["input"].values()]
            is_echo = any(normal_form(quote) in normal_form(argument) for argument in arguments)
            if result.is_file_text or is_echo:
                continue
            match = find_in_text(quote, result.text)
            if match and match.substantial:
                hash = self.files.library.record.put(result.text.encode())
                return Evidence(TOOL, quote, "tool", hash, match.line, one_line(" ".join([call["name"], *arguments])))
        return None


def _has_text(files: Workspace, path: str) -> bool:
    return bool(files.entry(path) and files.document(path).text.strip())


def _has_plain_text(files: Workspace, path: str) -> bool:
    """Page and cell markers alone are no text."""
    return bool(files.entry(path) and files.document(path).plain.strip())
