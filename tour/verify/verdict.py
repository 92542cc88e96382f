"""A verdict as the verifier sends it, and what code requires before it counts."""

from collections import Counter
from dataclasses import dataclass

from pydantic import StrictBool

from tour.checks.quotes import MIN_CHARACTERS, find_in_text, find_quote, normal
from tour.files.workspace import Workspace
from tour.llm.structured import FaultyReply
from tour.llm.turns import Json
from tour.schema.attempt import MISSION, Evidence, MicroFix, Ruling, Work
from tour.schema.fields import Data
from tour.schema.task import Lot
from tour.schema.text import one_line, some
from tour.tools.tool import ToolResult

TOOL = "tool"


class Quote(Data):
    file: str = ""
    quote: str


class RulingReply(Data):
    id: str
    evidence: list[Quote] = []
    reason: str = ""
    passed: StrictBool
    fix: str = ""


class VerdictReply(Data):
    criteria: list[RulingReply]
    micro_fix: MicroFix | None = None


@dataclass(frozen=True)
class Verdict:
    rulings: tuple[Ruling, ...]
    micro_fix: MicroFix | None

    @property
    def passed(self) -> bool:
        return all(ruling.passed for ruling in self.rulings)


def required_ids(lot: Lot) -> list[str]:
    return [*(id for id, criterion in lot.numbered.items() if not criterion.check), MISSION]


@dataclass
class VerdictValidator:
    """Checks a verdict against the very bytes that were judged."""

    lot: Lot
    work: Work
    inputs: Workspace
    files: Workspace  # the inputs, the changes and what was fetched
    results: list[tuple[Json, ToolResult]]  # of the verifier's own tools

    def accept(self, reply: VerdictReply) -> Verdict:
        criteria = {id: str(criterion) for id, criterion in self.lot.numbered.items()} | {MISSION: self.lot.mission}
        given, required = Counter(ruling.id for ruling in reply.criteria), required_ids(self.lot)
        faults = [f'there is no ruling on "{id}"' for id in required if id not in given]
        faults += [f'there are {number} rulings on "{id}"; give one' for id, number in given.items() if number > 1]
        rulings = []
        for ruling in reply.criteria:
            if ruling.id not in criteria:
                if not ruling.passed:
                    faults.append(f'"{ruling.id}" is no criterion; use {", ".join(criteria)}')
                continue
            evidence, wrong = self._evidence(ruling)
            if not ruling.passed and not ruling.reason.strip():
                wrong.append("a fail needs a reason")
            if ruling.passed and ruling.id in required and not wrong and not self._supports(ruling.id, evidence):
                wrong.append(f"a pass must quote the deliverable ({some(list(self.work.changes), 5)})")
            faults += [f"{ruling.id}: {fault}" for fault in wrong]
            said = ruling.model_dump(exclude={"evidence"})
            rulings.append(Ruling(**said, criterion=criteria[ruling.id], evidence=tuple(evidence)))
        if faults:
            raise FaultyReply(faults)
        return Verdict(tuple(rulings), reply.micro_fix)

    def _evidence(self, ruling: RulingReply) -> tuple[list[Evidence], list[str]]:
        found, faults = [], []
        for quote in ruling.evidence:
            try:
                found += [self._locate(quote)] if quote.file or quote.quote else []
            except FaultyReply as faulty:
                faults += faulty.faults
        return found, faults

    def _supports(self, id: str, evidence: list[Evidence]) -> bool:
        kinds = {each.kind for each in evidence}
        # The job as a whole is never an absence, so a tool's result stands in only where there is no text.
        return bool(kinds & {"deliverable", "removed"}) or (TOOL in kinds and (id != MISSION or not self._has_text()))

    def _has_text(self) -> bool:
        versions = ((files, path) for path in self.work.changes for files in (self.files, self.inputs))
        return any(files.entry(path) and files.document(path).plain.strip() for files, path in versions)

    def _locate(self, given: Quote) -> Evidence:
        name = given.file.strip().removeprefix("./")
        name = next(
            (path for path, each in self.work.fetched.items() if name and name in (each.origin, each.moved_to)), name
        )
        path = self.files.find(name) or self.inputs.find(name) or name
        changed, short, unreadable = path in self.work.changes, False, False
        for files in (self.files, self.inputs) if changed else (self.files,):
            if not files.entry(path):
                continue
            document = files.document(path)
            found = find_quote(given.quote, document)
            if found and found.substantial:
                fetched = self.work.fetched.get(path)
                return Evidence(
                    file=path,
                    quote=given.quote,
                    kind="source" if not changed else "deliverable" if files is self.files else "removed",
                    hash=files[path].hash,
                    line=found.line,
                    place=f"{fetched.source}, {fetched.time}" if fetched else found.place,
                )
            short, unreadable = short or bool(found), unreadable or bool(document.media_type)
        is_text = self.files.entry(path) and self.files.document(path).text.strip()
        if not is_text and (evidence := self._in_results(given.quote)):
            return evidence
        if unreadable and given.quote.strip():
            return Evidence(file=path, quote=given.quote, kind="unchecked", hash=self._hash_of(path))
        shown = f'"{one_line(given.quote, 80)}"'
        if short:
            raise FaultyReply([f"{shown} is too short: quote at least {MIN_CHARACTERS} characters or a whole line"])
        if is_text or changed:
            raise FaultyReply([f"{shown} is not in {path}: copy it exactly, with no ellipsis and no + or - of a diff"])
        raise FaultyReply([f'{shown} is in no result of your tools, and "{given.file}" is no file with text'])

    def _hash_of(self, path: str) -> str:
        return (self.files.entry(path) or self.inputs[path]).hash

    def _in_results(self, quote: str) -> Evidence | None:
        for use, result in self.results:
            is_its_own = any(normal(quote) in normal(str(given)) for given in use["input"].values())
            if (
                not result.is_file_text
                and not is_its_own
                and (found := find_in_text(quote, result.text))
                and found.substantial
            ):
                hash = self.files.library.record.put(result.text.encode())
                call = one_line(f"{use['name']} {' '.join(map(str, use['input'].values()))}")
                return Evidence(file=TOOL, quote=quote, kind="tool", hash=hash, line=found.line, place=call)
        return None
