"""What a plan is likely to cost if each lot passes at its first attempt. A guide, never a limit."""

from tour.files.workspace import EVERYTHING, Workspace
from tour.plan.rules import CheckedPlan
from tour.schema.events import Estimate, FamilySize
from tour.schema.grid import Grid, Usage
from tour.schema.members import Piece
from tour.schema.task import Lot, Task

BYTES_PER_TOKEN = 3.5
EDITING_TURNS = 6
SAMPLED_FILES = 20  # of those that a pattern matches; the others are taken to be alike

# In tokens.
INSTRUCTIONS = 1_000  # the system prompt, the tools and the lot
THINKING = 600
DELIVERABLE = 900
VERDICT = 500
CELL = 35
QUOTE = 80
MOST_READ = 60_000


def estimate(plan: CheckedPlan, planning_cost: float) -> Estimate:
    bill = _Bill(plan.task, plan.grid, plan.files)
    family_of = {member: family for family, members in plan.groups.items() for member in members}
    sizes = {family: FamilySize(lots=len(members), items=len(members)) for family, members in plan.groups.items()}
    by_lot: dict[str, float] = {}
    unknown = []
    for lot in plan.lots:
        if lot.id in plan.previews:
            members = plan.previews[lot.id].members
            costs = {member.lot.id: bill.add(member.lot, lot.id, member.piece) for member in members}
            by_lot |= costs | {lot.id: sum(costs.values())}
            sizes[lot.id] = FamilySize(lots=len(members), items=sum(_items(member.piece) for member in members))
        elif lot.for_each:
            unknown.append(lot.id)
        else:
            by_lot[lot.id] = bill.add(lot, family_of.get(lot.id))
    by_role = {"planner": planning_cost} | bill.by_role
    return Estimate(
        by_role=by_role, by_lot=by_lot, top_model_alone=bill.top_model_alone(), sizes=sizes, unknown=unknown
    )


class _Bill:
    """Lots are added each after those that it needs."""

    def __init__(self, task: Task, grid: Grid, files: Workspace) -> None:
        self.by_role = {"worker": 0.0, "verifier": 0.0}
        self._task = task
        self._grid = grid
        self._files = files
        self._piece_tokens = 0
        self._written_alone = 0  # by one model that did every lot itself
        self._output_tokens: dict[str, int] = {}  # by lot, and by family
        self._material_tokens: dict[str, int] = {}  # by pattern
        self._cached: set[tuple[str, str, str]] = set()  # role, model and pattern

    def add(self, lot: Lot, family: str | None, piece: Piece | None = None) -> float:
        output = _deliverable_tokens(lot, piece)
        self._output_tokens[lot.id] = output
        if family:
            self._output_tokens[family] = self._output_tokens.get(family, 0) + output
        shown = min(sum(self._output_tokens.get(need, DELIVERABLE) for need in lot.needs), MOST_READ)
        materials = _materials(lot)
        if piece and piece.entry:  # it is shown its piece, not the file
            tokens = int(piece.entry.size / BYTES_PER_TOKEN)
            shown += tokens
            self._piece_tokens += tokens
            materials = [pattern for pattern in materials if pattern != piece.file]

        self._written_alone += output
        cost = 0.0
        if not lot.script:
            self._written_alone += THINKING * _turns(lot)
            model = self._grid.worker_of(lot.tier).model
            cost += self._add_conversation("worker", model, materials, shown=shown, output=output, turns=_turns(lot))
        if self._task.needs_verifier(lot):
            model = self._grid.verifier_of(lot.tier).model
            turns = (_turns(lot) + 1) // 2
            cost += self._add_conversation(
                "verifier", model, materials, shown=shown + output, output=VERDICT, turns=turns
            )
        return cost

    def _add_conversation(
        self, role: str, model: str, materials: list[str], *, shown: int, output: int, turns: int
    ) -> float:
        new = INSTRUCTIONS + shown
        cached = 0
        for pattern in materials:
            tokens = min(self._tokens_of(pattern), MOST_READ)
            if (role, model, pattern) in self._cached:
                cached += tokens
            else:
                new += tokens
            self._cached.add((role, model, pattern))
        read_again = (new + cached) * (turns - 1)
        usage = Usage(cache_write=new, cache_read=cached + read_again, output=output + THINKING * turns)
        cost = self._grid.models[model].cost(usage)
        self.by_role[role] += cost
        return cost

    def _tokens_of(self, pattern: str) -> int:
        if pattern not in self._material_tokens:
            names = self._files.select(pattern)
            sampled = sum(len(self._files.document(path).text) for path in names[:SAMPLED_FILES])
            characters = sampled * max(len(names) / SAMPLED_FILES, 1)
            self._material_tokens[pattern] = int(characters / BYTES_PER_TOKEN)
        return self._material_tokens[pattern]

    def top_model_alone(self) -> float:
        read = INSTRUCTIONS + sum(self._material_tokens.values()) + self._piece_tokens
        return self._grid.models[self._grid.planner.model].cost(Usage(input=read, output=self._written_alone))


def _items(piece: Piece | None) -> int:
    return piece.items if piece else 1


def _materials(lot: Lot) -> list[str]:
    if lot.materials or lot.needs:
        return lot.materials
    return [EVERYTHING]


def _turns(lot: Lot) -> int:
    return EDITING_TURNS if lot.writes else 1


def _deliverable_tokens(lot: Lot, piece: Piece | None) -> int:
    if lot.columns:
        tokens_per_cell = CELL if piece and piece.rows else CELL + QUOTE
        return _items(piece) * len(lot.columns) * tokens_per_cell
    word_limits = [criterion.max_words for criterion in lot.criteria if criterion.max_words]
    if word_limits:
        return int(min(word_limits) * 1.5)
    least_words = max((criterion.min_words or 0 for criterion in lot.criteria), default=0)
    return max(DELIVERABLE, least_words * 2)
