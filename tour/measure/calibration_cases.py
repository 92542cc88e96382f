"""Makes labelled cases of the user's decisions, with the work, the criteria and the sources as they were."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from tour.documents.rendering import format_of
from tour.engine.basis import Basis
from tour.engine.lots import Version
from tour.engine.state import State
from tour.files.workspace import EVERYTHING, Library, Workspace
from tour.measure.labels import Label, Labels
from tour.schema.cases import Case, CellCase
from tour.schema.criteria import Criterion
from tour.schema.status import LotKind
from tour.schema.task import Task
from tour.schema.text import count, slug, unique
from tour.tables.cells import Cell
from tour.tables.items import Item, RowItem, items_of

MAX_SOURCE_CHARACTERS = 2_000_000  # of one case
_SELF_CONTAINED_CHECKS = ("contains", "lacks", "matches", "min_words", "max_words", "parses")
_MARKERS = ("[page ", "[sheet ")

_CHECK_FAILED = "concerned work that a mechanical check had stopped before the verifier"
_SEVERAL_FILES = "concerned edits of files or a merged result, and a case is one text"
_NOT_TEXT = "concerned a picture or another file that has no text"
_TOO_LARGE = f"concerned sources of more than {MAX_SOURCE_CHARACTERS:,} characters"
_ODD_NAME = "concerned a file whose name a case cannot hold"


class NoCase(Exception):
    """Its message completes "3 …"."""


@dataclass
class DecisionCases:
    cases: list[Case] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # by the reason
    is_local_only: bool = False  # some case is from such a task
    _ids: set[str] = field(default_factory=set)

    def add_run(self, state: State, library: Library) -> None:
        labels = Labels(state, library.record)
        self.left_out.update({reason.value: number for reason, number in labels.left_out.items()})
        for label in labels.by_subject.values():
            name = f"{state.started.run_id} {label.subject.lot} {label.subject.item} {label.subject.column}"
            try:
                self.cases.append(_case_of(label, unique(slug(name, 100), self._ids), state, library))
            except NoCase as reason:
                self.left_out[str(reason)] += 1
            else:
                self.is_local_only = self.is_local_only or state.started.task.local_only

    def left_out_lines(self) -> list[str]:
        if not self.left_out:
            return []
        reasons = [f"{number:,} {reason}" for reason, number in self.left_out.most_common()]
        return [f"{count(self.left_out.total(), 'decision')} could not be made into cases: {'; '.join(reasons)}"]


def _case_of(label: Label, id: str, state: State, library: Library) -> Case:
    version = label.attempt.final_version
    assert version
    basis = version.verdict.basis if version.verdict else label.attempt.basis
    fetched = {path: page.entry for path, page in version.work.fetched.items()}
    overlay = basis.piece.overlay if basis.piece else {}
    inputs = Workspace(library, basis.snapshot, basis.inputs.inherited, overlay, dict(fetched))
    try:
        if label.row is None:
            fields = _fields_of_draft(label, version, basis, inputs)
        else:
            fields = _fields_of_cell(label, label.row, basis, inputs)
        sources = _sources(_source_paths(version, basis, inputs), inputs) | fields.pop("sources", {})
        return Case(
            id=id,
            goal=basis.task.goal,
            constraints=_constraints(basis.task),
            mission=basis.lot.mission,
            sources=sources,
            verdict="pass" if label.is_sound else "fail",
            fault="" if label.is_sound else "faulty by the user's decision",
            note=f"Decision {label.number} of run {state.started.run_id}.",
            **fields,
        )
    except ValidationError:
        raise NoCase(_ODD_NAME) from None


def _fields_of_draft(label: Label, version: Version, basis: Basis, inputs: Workspace) -> dict[str, Any]:
    lot = basis.lot
    checks = version.checks.result.results if version.checks else ()
    if version.work.fault or any(check.status == "failed" for check in checks):
        raise NoCase(_CHECK_FAILED)
    if lot.writes or not lot.reply_file or label.lot.kind in (LotKind.MERGE, LotKind.FAMILY):
        raise NoCase(_SEVERAL_FILES)
    ((file, text),) = _sources([lot.reply_file], inputs.with_changes(version.work.changes)).items()
    criteria = [criterion for criterion in lot.criteria if _is_self_contained(criterion, file)]
    return {"file": file, "deliverable": text, "criteria": criteria or [Criterion(text=lot.mission)]}


def _is_self_contained(criterion: Criterion, file: str) -> bool:
    """The other checks passed then, and need files or a sandbox that a case does not have."""
    return not criterion.check or (criterion.check in _SELF_CONTAINED_CHECKS and criterion.file in (None, file))


def _fields_of_cell(label: Label, row: dict[str, Cell], basis: Basis, inputs: Workspace) -> dict[str, Any]:
    column = label.subject.column
    cell = row[column]
    if cell.is_disputed and not (cell.verifier and cell.was_rejected):
        raise NoCase(_CHECK_FAILED)
    assert basis.piece
    item = next(item for item in items_of(basis.piece, inputs) if item.name == label.subject.item)
    ((file, text),) = _source_of(item, inputs).items()
    others = {name: other for name, other in row.items() if name != column}
    about = CellCase(
        column=column,
        columns=basis.lot.columns,
        quotes=[passage.quote for passage in cell.passages],
        row={name: value.text for name, value in item.own_values.items()},
        settled={name: other.value for name, other in others.items() if other.standing in ("settled", "decided")},
        demand=cell.demand,
    )
    return {
        "file": file,
        "sources": {file: text},
        "deliverable": cell.value,
        "criteria": basis.lot.judged,
        "cell": about,
    }


def _source_of(item: Item, inputs: Workspace) -> dict[str, str]:
    if isinstance(item, RowItem):
        return {_as_text(item.piece.file, item.text): item.text}
    return _sources([item.piece.file], inputs)


def _source_paths(version: Version, basis: Basis, inputs: Workspace) -> list[str]:
    """What the verifier was shown or read, without a cell's own item."""
    lot = basis.lot
    patterns = [*lot.materials, *basis.handed, *version.work.fetched]
    if not lot.materials and not lot.needs:
        patterns.append(EVERYTHING)
    if version.verdict and not lot.columns:
        patterns += [path for path in version.verdict.result.looked_at if inputs.entry(path)]
    own_item = basis.piece.file if basis.piece and lot.columns else None
    return [path for path in inputs.select(*patterns) if path != own_item]


def _sources(paths: list[str], files: Workspace) -> dict[str, str]:
    sources = {}
    characters = 0
    for path in paths:
        if not files.entry(path) or files.document(path).kind not in ("text", "rendered"):
            raise NoCase(_NOT_TEXT)
        text = files.document(path).text
        characters += len(text)
        if characters > MAX_SOURCE_CHARACTERS:
            raise NoCase(_TOO_LARGE)
        sources[_as_text(path, text)] = text
    return sources


def _as_text(path: str, text: str) -> str:
    """Under its own name, the text of a Word file would be read as a broken one."""
    if format_of(path) and not text.startswith(_MARKERS):
        return f"{path}.txt"
    return path


def _constraints(task: Task) -> list[str]:
    constraints = [*task.constraints, *(f"Take this to be so: {assumption}" for assumption in task.assumptions)]
    if task.answers:
        constraints.append(f"The user was asked about the task, and answered: {task.answers}")
    return constraints
