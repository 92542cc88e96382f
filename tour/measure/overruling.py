"""Counts each verifier's rulings, and those that the user overruled. A mechanical check is no ruling."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tour.engine.lots import AttemptRecord, LotState, Version
from tour.engine.state import State
from tour.journal.record import Record
from tour.measure.labels import Label, Labels, NoLabel, RuledOn, subject_of
from tour.tables.cells import cells_of, each_cell

Unit = Literal["lots", "cells"]


class VerifierRuling(NamedTuple):
    verifier: str  # its model and effort
    passed: bool


@dataclass
class VerifierStats:
    passes: int = 0
    fails: int = 0
    overruled_passes: int = 0
    overruled_fails: int = 0
    upheld: int = 0  # the user decided the same


@dataclass
class Overruling:
    by_verifier: dict[tuple[str, Unit], VerifierStats] = field(default_factory=dict)
    left_out: Counter[NoLabel] = field(default_factory=Counter)

    def add_run(self, state: State, record: Record) -> None:
        """A verifier that rules on the same work again counts once, since the user can overrule it only once."""
        if state.started.kind != "run" or state.started.recording:
            return
        rulings: dict[RuledOn, dict[str, bool]] = {}  # whether each verifier passed it
        for lot in (*state.graph.nodes.values(), *state.graph.retired.values()):
            for subject, ruling in _rulings_on(lot, record):
                rulings.setdefault(subject, {})[ruling.verifier] = ruling.passed

        labels = Labels(state, record)
        self.left_out += labels.left_out
        for label in labels.by_subject.values():
            faced = _ruling_faced(label, rulings.get(label.subject, {}))
            if faced:
                rulings.setdefault(label.subject, {})[faced.verifier] = faced.passed  # it may be from a reused run
                self._count_decision(label, faced)
        for subject, by_verifier in rulings.items():
            for verifier, passed in by_verifier.items():
                self._count_ruling(subject, VerifierRuling(verifier, passed))

    def _stats_of(self, verifier: str, subject: RuledOn) -> VerifierStats:
        unit: Unit = "cells" if subject.column else "lots"
        return self.by_verifier.setdefault((verifier, unit), VerifierStats())

    def _count_ruling(self, subject: RuledOn, ruling: VerifierRuling) -> None:
        stats = self._stats_of(ruling.verifier, subject)
        if ruling.passed:
            stats.passes += 1
        else:
            stats.fails += 1

    def _count_decision(self, label: Label, ruling: VerifierRuling) -> None:
        stats = self._stats_of(ruling.verifier, label.subject)
        if ruling.passed == label.is_sound:
            stats.upheld += 1
        elif ruling.passed:
            stats.overruled_passes += 1
        else:
            stats.overruled_fails += 1


def _rulings_on(lot: LotState, record: Record) -> Iterator[tuple[RuledOn, VerifierRuling]]:
    """Those that another run paid for are that run's."""
    for attempt in lot.attempts:
        for version in (attempt.draft, attempt.fixed):
            if version is None or version.verdict is None or _is_taken_over(attempt):
                continue
            if version.work.table:
                yield from _rulings_on_cells(lot, version, record)
                continue
            ruling = _ruling_on_files(attempt, version)
            if ruling:
                yield subject_of(lot, version), ruling


def _is_taken_over(attempt: AttemptRecord) -> bool:
    """Reused work that was verified anew has a cost."""
    return bool(attempt.reused_from) and not attempt.cost


def _ruling_on_files(attempt: AttemptRecord, version: Version | None) -> VerifierRuling | None:
    if version is None or version.verdict is None or not version.verdict.result.rulings:
        return None
    return VerifierRuling(attempt.verifier.name_and_effort, version.verdict.result.passed)


def _rulings_on_cells(lot: LotState, version: Version, record: Record) -> Iterator[tuple[RuledOn, VerifierRuling]]:
    assert version.verdict
    verdict = version.verdict.result
    disputed = {(dispute.item, dispute.column) for dispute in verdict.disputes}
    for item, column, cell in each_cell(cells_of(version.work, record)):
        if cell.awaits_verifier and item in verdict.ruled:
            ruling = VerifierRuling(verdict.ruled[item], passed=(item, column) not in disputed)
            yield RuledOn(lot.owner, cell.value, item, column), ruling


def _ruling_faced(label: Label, on_its_subject: dict[str, bool]) -> VerifierRuling | None:
    """The one that stood when the user decided. None if code or the screen had the last word."""
    if label.row is None:
        return _ruling_on_files(label.attempt, label.attempt.final_version)
    cell = label.row[label.subject.column]
    if not cell.verifier:
        return None
    if cell.standing == "settled":
        return VerifierRuling(cell.verifier, passed=True)
    # A check of the whole row can dispute a cell that the verifier had passed.
    was_passed = on_its_subject.get(cell.verifier, not cell.was_rejected)
    if cell.is_disputed and not was_passed:
        return VerifierRuling(cell.verifier, passed=False)
    return None
