"""Warns of a pass that rests on less than the whole deliverable, or on only some of a lot's inputs."""

from collections.abc import Iterator

from tour.engine.lots import LotState
from tour.report.reading import share
from tour.schema.attempt import Outcome
from tour.schema.excerpts import CHANGES_FOLDER, Coverage
from tour.schema.text import count, some

MOST_NAMES = 5
MOST_LOTS = 3  # for each kind of warning; a family can have thousands


def warnings(lots: list[LotState]) -> Iterator[str]:
    outcomes = {lot.id: lot.outcome for lot in lots if lot.delivers and lot.outcome}
    for describe in (_unseen_deliverable, _unseen_inputs, _unseen_loss):
        sentences = {id: describe(id, outcome) for id, outcome in outcomes.items()}
        ids = [id for id, sentence in sentences.items() if sentence]
        for id in ids[:MOST_LOTS]:
            yield sentences[id]
        if ids[MOST_LOTS:]:
            yield f"The same goes for {some(ids[MOST_LOTS:], MOST_NAMES)}."


def _unseen_deliverable(id: str, outcome: Outcome) -> str:
    if not outcome.reading or not outcome.reading.deliverable:
        return ""
    parts = some([_part(coverage) for coverage in outcome.reading.deliverable], MOST_NAMES)
    return f"The verifier passed {id} without seeing the whole deliverable: {parts}."


def _part(coverage: Coverage) -> str:
    if not coverage.size:
        return f"{coverage.source} (not text, and not shown)"
    name = coverage.source
    if name.startswith(CHANGES_FOLDER):
        name = f"the changes to {name.removeprefix(CHANGES_FOLDER).removesuffix('.txt')}"
    return f"{name} (seen: {share(coverage.shown + coverage.read, coverage.size)})"


def _unseen_inputs(id: str, outcome: Outcome) -> str:
    by_role = {"worker": outcome.work.unseen_inputs}
    if outcome.reading:
        by_role["verifier"] = outcome.reading.unseen_inputs
    clauses = []
    for role, paths in by_role.items():
        if paths:
            clauses.append(f"its {role} did not see {len(paths):,} whole ({some(list(paths), MOST_LOTS)})")
    if not clauses:
        return ""
    return f"{id} rests on only some of the files that it needs: {', and '.join(clauses)}."


def _unseen_loss(id: str, outcome: Outcome) -> str:
    if not outcome.work.lost_lines:
        return ""
    path = next(iter(outcome.work.changes))
    lines = count(outcome.work.lost_lines, "line")
    return f"The joined file of {id} replaces {path} and drops {lines} of it. No verifier ruled on the whole file."
