"""Decides whose words may be shared: the user's, masked; the planner's only on request; and no other model's."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.workspace import Library
from tour.schema.criteria import Criterion
from tour.schema.status import LotKind
from tour.sharing.masking import MASK, Masker

# The value of any other check is text, a pattern, a path or a command, and may be the very thing to keep secret.
_CHECKS_WITH_A_HARMLESS_VALUE = ("min_words", "max_words", "parses")


class Wording:
    def __init__(self, state: State, library: Library, shared: Iterable[str], *, with_planners: bool) -> None:
        task = state.started.task
        self._with_planners = with_planners
        self._users_lots = {lot.id for lot in task.lots}
        self._users_sentences = {task.goal, *(criterion.text or "" for criterion in task.done)}
        self._users_sentences.update(record.decision.text for record in state.decisions.records)
        self._folders = [folder for folder in (state.started.root, str(Path.home())) if len(Path(folder).parts) > 1]
        texts = self._users_sentences | set(_sentences_of_lots(state))
        self._masker = Masker(map(self._without_folders, texts), _materials(state, library), shared)
        self.left_out_planners = False  # whether any sentence was

    def of_user(self, text: str) -> str:
        return self._masker.masked(self._without_folders(text))

    def in_lot(self, text: str, lot: LotState) -> str:
        """Empty if the planner wrote it, since the planner has read the materials."""
        is_users = text in self._users_sentences or not self._users_lots.isdisjoint((lot.id, lot.owner))
        if is_users or self._with_planners:
            return self.of_user(text)
        self.left_out_planners = True
        return ""

    def of_mission(self, lot: LotState) -> str:
        if lot.kind is LotKind.REPAIR:  # its mission lists what failed, with the output of commands
            return "Mends the merged result."
        return self.in_lot(lot.lot.mission, lot)

    def of_criterion(self, criterion: Criterion, lot: LotState) -> str:
        if criterion.check in _CHECKS_WITH_A_HARMLESS_VALUE:
            return f"{criterion.check}: {criterion.value}"
        return criterion.check or self.in_lot(criterion.text or "", lot)

    def _without_folders(self, text: str) -> str:
        for folder in self._folders:
            text = text.replace(folder, MASK)
        return text


def _sentences_of_lots(state: State) -> Iterator[str]:
    for node in state.graph.nodes.values():
        yield node.lot.mission
        yield from (criterion.text or "" for criterion in node.lot.judged)
        yield from (column.ask for column in node.lot.columns.values())


def _materials(state: State, library: Library) -> Iterator[str]:
    """The snapshot, and all that tools fetched."""
    for path, entry in library.snapshot(state.started.snapshot).items():
        yield library.document(path, entry.hash).plain
    for lot in state.lots.values():
        if lot.last_work:
            for path, page in lot.last_work.fetched.items():
                yield library.document(path, page.entry.hash).plain
