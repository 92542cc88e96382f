"""Reads the user's decisions as labels: which drafts and which values of cells they found sound, and which faulty.

Only a decision on a model's work, as it was, is a label. The user's last word on the same work is the one that counts.
"""

from collections import Counter
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

from tour.engine.decisions import DecisionRecord
from tour.engine.lots import AttemptRecord, LotState, Version
from tour.engine.state import State
from tour.journal.record import Record
from tour.schema.decisions import CellDecision
from tour.tables.cells import Cell, Cells, cells_after, cells_of


class NoLabel(Enum):
    """Why a decision says nothing of a model's work. Each value completes "3 …"."""

    REVISION = "asked for a revision, which is a new wish and no verdict"
    CORRECTION = "gave the user's own version of a file, which does not say that the draft failed its criteria"
    IN_BULK = "rejected several lots or rows at once, without saying which were faulty"
    OWN_WORK = "concerned the user's own version, or no work at all"
    SUPERSEDED = "gave way to a later decision on the same work"
    REPLAY = "concerned a replay"


class RuledOn(NamedTuple):
    """What a verifier or the user rules on: the files of a lot, or one value of a cell."""

    lot: str  # for a cell, its family
    content: object  # the files' hashes, or the cell's value
    item: str = ""
    column: str = ""


@dataclass(frozen=True)
class Label:
    subject: RuledOn
    is_sound: bool
    number: int  # of the decision
    lot: LotState
    attempt: AttemptRecord  # that held the work
    row: dict[str, Cell] | None = None  # of a cell, as it then stood


def subject_of(lot: LotState, version: Version) -> RuledOn:
    hashes = {(path, entry.hash if entry else "") for path, entry in version.work.changes.items()}
    return RuledOn(lot.id, frozenset(hashes))


def _cells_at(attempt: AttemptRecord, record: Record) -> Cells:
    if attempt.outcome:
        return cells_after(attempt.outcome, record)
    return cells_of(attempt.draft.work, record) if attempt.draft else {}


class Labels:
    """A decision on several lots or cells counts once for each."""

    def __init__(self, state: State, record: Record) -> None:
        self._state = state
        self._record = record
        self.by_subject: dict[RuledOn, Label] = {}
        self.left_out: Counter[NoLabel] = Counter()
        for decided in state.decisions.records:
            self._read(decided)

    def _read(self, decided: DecisionRecord) -> None:
        decision = decided.decision
        nodes = self._state.graph.nodes
        lots = [nodes.get(id) or self._state.graph.retired[id] for id in decided.judged]
        is_in_bulk = len(lots) > 1 or any(lot.lot.columns for lot in lots)
        if self._state.started.recording:
            self.left_out[NoLabel.REPLAY] += 1
        elif decision.kind == "revise":
            self.left_out[NoLabel.REVISION] += 1
        elif decision.cells:
            self._read_cells(decided, lots)
        elif decision.kind == "reject" and is_in_bulk:
            self.left_out[NoLabel.IN_BULK] += 1
        elif not lots:
            self.left_out[NoLabel.OWN_WORK] += 1
        else:
            for lot in lots:
                self._read_lot(decided, lot)

    def _read_lot(self, decided: DecisionRecord, lot: LotState) -> None:
        history = _attempts_up_to(decided.judged[lot.id], lot)
        versions = [attempt.final_version for attempt in history if attempt.final_version]
        if not versions:
            self.left_out[NoLabel.OWN_WORK] += 1
            return
        subject = subject_of(lot, versions[-1])
        is_sound = decided.decision.kind == "accept"
        if is_sound and _accepted_subject(decided, lot) != subject:
            self.left_out[NoLabel.CORRECTION] += 1
            return
        for attempt in reversed(history):
            if not attempt.decision and attempt.final_version and subject_of(lot, attempt.final_version) == subject:
                self._add(Label(subject, is_sound, decided.number, lot, attempt))
                return
        self.left_out[NoLabel.OWN_WORK] += 1

    def _read_cells(self, decided: DecisionRecord, lots: list[LotState]) -> None:
        holders = {}
        for lot in lots:
            history = _attempts_up_to(decided.judged[lot.id], lot)
            last = next((attempt for attempt in reversed(history) if attempt.draft), None)
            if last is None:
                continue
            for item, row in _cells_at(last, self._record).items():
                holders[item] = lot, last, row
        for cell in decided.decision.cells:
            if cell.item in holders:
                self._read_cell(cell, decided.number, *holders[cell.item])
            else:
                self.left_out[NoLabel.OWN_WORK] += 1

    def _read_cell(
        self, cell: CellDecision, number: int, lot: LotState, attempt: AttemptRecord, row: dict[str, Cell]
    ) -> None:
        subject = RuledOn(lot.owner, cell.old, cell.item, cell.column)
        is_sound = cell.new == cell.old
        if cell.column in row and row[cell.column].standing != "decided":
            self._add(Label(subject, is_sound, number, lot, attempt, row))
        elif subject in self.by_subject:  # they had accepted the model's value
            self._add(replace(self.by_subject[subject], is_sound=is_sound, number=number))
        else:
            self.left_out[NoLabel.OWN_WORK] += 1

    def _add(self, label: Label) -> None:
        if label.subject in self.by_subject:
            self.left_out[NoLabel.SUPERSEDED] += 1
        self.by_subject[label.subject] = label


def _attempts_up_to(last: AttemptRecord, lot: LotState) -> list[AttemptRecord]:
    for index, attempt in enumerate(lot.attempts):
        if attempt is last:
            return lot.attempts[: index + 1]
    return []


def _accepted_subject(decided: DecisionRecord, lot: LotState) -> RuledOn | None:
    for attempt in lot.attempts:
        if attempt.decision is decided.decision and attempt.draft:
            return subject_of(lot, attempt.draft)
    return None
