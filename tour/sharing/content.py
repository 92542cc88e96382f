"""Fills in the shared report, field by field, from a run's state."""

from collections.abc import Iterator

from tour.engine import pilot
from tour.engine.acceptance import reported_status
from tour.engine.assembly import Assembly
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.workspace import Library
from tour.report import outcome
from tour.report.document_view import document_views
from tour.report.formulas import formula_caveats
from tour.schema.attempt import MISSION, Outcome
from tour.schema.status import LotStatus
from tour.schema.text import digest, some
from tour.sharing.caveats import shared_caveats
from tour.sharing.deliverables import SharedFiles
from tour.sharing.masking import MASK
from tour.sharing.model import SharedCriterion, SharedDecision, SharedFile, SharedLot, SharedQuote, SharedReport
from tour.sharing.quotes import QuotePicker
from tour.sharing.tables import delivered_tables, shared_table, without_reasons
from tour.sharing.wording import Wording

_STATUS_IN_WORDS = {"failed": "Not verified", "error": "Stopped by an error"}
_ALWAYS_WITHHELD = (
    "The materials, but for the quoted passages and what the deliverables themselves hold.",
    "The text around each quote, and quotes of removed lines, of tools' results and of earlier versions.",
    "The journal, with all drafts, diffs, transcripts and costs.",
    "The verifier's reasons, what each check looked for and found, and the output of commands.",
    "The plan's assumptions and notes, the user's name and the paths of their machine.",
    f"Words and figures that a goal, a criterion or a decision repeats from the materials. They read {MASK}.",
)


class ShareBuilder:
    def __init__(self, state: State, library: Library, *, with_planners: bool) -> None:
        self._state = state
        self._library = library
        self._tables = {family: Assembly(family, state, library) for family in delivered_tables(state)}
        content = {path: library.record.get(entry.hash) for path, entry in state.deliverables.items() if entry}
        self._rebuilt = self._workbooks_without_reasons()
        self.files = SharedFiles(content | self._rebuilt)

        picker = QuotePicker(state, library.snapshot(state.started.snapshot), self.files)
        self._quotes = {lot: picker.of_rulings(lot) for lot in self._lots()}
        self._wording = Wording(state, library, self._shared_texts(), with_planners=with_planners)

    def report(self) -> SharedReport:
        state = self._state
        lots = [self._lot(lot) for lot in self._lots()]
        tables = [shared_table(family, assembly, self._wording) for family, assembly in self._tables.items()]
        documents = document_views(state, self._library).shown
        return SharedReport(
            run_id=state.started.run_id,
            status=outcome.status_of(state),
            headline=self._headline(),
            goal=self._wording.of_user(state.started.task.goal),
            caveats=[*formula_caveats(state, self._library), *shared_caveats(state)],
            produced=list(self._produced()),
            shown=[document.path for document in documents if document.path in self.files.content],
            tables=tables,
            lots=lots,
            decisions=list(self._decisions()),
            withheld=list(self._withheld()),
        )

    @property
    def left_out_planners(self) -> bool:
        """Whether the report lacks any of the planner's wording."""
        return self._wording.left_out_planners

    def _lots(self) -> list[LotState]:
        lots = list(pilot.lots_in_scope(self._state))
        if self._state.done:
            lots.append(self._state.done)
        return lots

    def _workbooks_without_reasons(self) -> dict[str, bytes]:
        """They are found by their content, since a later lot may have copied or moved one."""
        by_hash = {}
        for family in self._state.graph.families.values():
            if family.lot.columns and family.accepted:
                assembly = Assembly(family, self._state, self._library)
                entry = family.accepted.get(assembly.path)
                content = without_reasons(family, assembly)
                if entry and content:
                    by_hash[entry.hash] = content
        delivered = self._state.deliverables.items()
        return {path: by_hash[entry.hash] for path, entry in delivered if entry and entry.hash in by_hash}

    def _shared_texts(self) -> Iterator[str]:
        for path in self.files.content:
            yield path
            yield self.files.document(path).plain
        for by_criterion in self._quotes.values():
            for quotes in by_criterion.values():
                yield from (f"{quote.file} {quote.quote}" for quote in quotes)

    def _headline(self) -> str:
        status = outcome.status_of(self._state)
        words = _STATUS_IN_WORDS.get(status, status.capitalize())
        if pilot.is_pilot(self._state):
            words += ", as a pilot"
        return f"{words}: {outcome.lot_counts(self._state)}"

    def _produced(self) -> Iterator[SharedFile]:
        writers: dict[str, list[LotState]] = {}
        for lot in self._state.graph.deliverers():
            for path in lot.accepted:
                writers.setdefault(path, []).append(lot)
        for path, lots in writers.items():
            content = self.files.content.get(path)
            hash = None if content is None else digest(content)
            size = None if content is None else len(content)
            yield SharedFile(path=path, lot=lots[-1].id, status=_status_of_file(lots), sha256=hash, bytes=size)

    def _lot(self, lot: LotState) -> SharedLot:
        criteria = []
        # A merged result that was repaired keeps its rejection, and the repair has the rulings that now hold.
        if lot.delivers and lot.outcome and lot.outcome.status != "rejected" and not lot.is_passed_over:
            criteria = list(self._criteria(lot, lot.outcome, self._quotes[lot]))
        verifier = ""
        if any(criterion.by == "verifier" for criterion in criteria):
            verifier = lot.attempts[-1].verifier.model.rpartition("/")[2]  # a local model may be named by its path
        status = reported_status(lot, self._state)
        return SharedLot(id=lot.id, status=status, attempts=len(lot.attempts), verifier=verifier, criteria=criteria)

    def _criteria(
        self, lot: LotState, ended: Outcome, quotes: dict[str, list[SharedQuote]]
    ) -> Iterator[SharedCriterion]:
        """The text of a check or a ruling is never used, since it holds the check's value."""
        numbered = lot.lot.numbered
        for check in (*ended.checks, *ended.waived):
            text = "A check of an earlier lot"
            if check.id in numbered:
                text = self._wording.of_criterion(numbered[check.id], lot)
            yield SharedCriterion(id=check.id, text=text, by="code", status=check.status)
        for ruling in ended.rulings:
            if ruling.id == MISSION:
                text = self._wording.of_mission(lot)
            elif ruling.id in numbered:
                text = self._wording.of_criterion(numbered[ruling.id], lot)
            else:
                continue
            yield SharedCriterion(
                id=ruling.id,
                text=text,
                by="verifier",
                status="passed" if ruling.passed else "failed",
                is_close=ruling.is_close,
                quotes=quotes[ruling.id],
            )

    def _decisions(self) -> Iterator[SharedDecision]:
        for record in self._state.decisions.records:
            decision = record.decision
            yield SharedDecision(
                kind=decision.kind,
                lot=decision.lot,
                cells=len(decision.cells),
                has_own_files=bool(decision.files),
                text=self._wording.of_user(decision.text),
            )

    def _withheld(self) -> Iterator[str]:
        yield from _ALWAYS_WITHHELD
        if self._wording.left_out_planners:
            yield "The wording of the criteria and questions that the planner wrote, since it had read the materials."
        if self._rebuilt:
            yield f"The reasons for disputes in the comments of {some(list(self._rebuilt))}, which was written again."


def _status_of_file(writers: list[LotState]) -> LotStatus:
    """A file is no more verified than any lot that had a hand in it."""
    for lot in reversed(writers):
        if lot.status != "verified":
            return lot.status
    return "verified"
