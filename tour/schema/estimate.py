"""What a plan is expected to cost, in USD. Runs store this, so a new field needs a default."""

from tour.schema.fields import Data


class FamilySize(Data):
    lots: int
    items: int


class CheaperWay(Data):
    choice: str  # the line or flag that chooses it
    saving: float
    catch: str = ""  # what it gives up


class Rounds(Data):
    """Of batches."""

    expected: int | None = None  # None if the budget would run out first
    fewest: int
    budget_for_fewest: int


class Estimate(Data):
    by_role: dict[str, float]
    by_lot: dict[str, float]
    top_model_alone: float
    sizes: dict[str, FamilySize] = {}  # of each family whose files exist already
    unknown: list[str] = []  # families that are left out, since their files do not exist yet
    ways: list[CheaperWay] = []
    is_batched: bool = False
    rounds: Rounds | None = None
    is_partly_reused: bool = False  # what --reuse is known to spare is left out

    @property
    def total(self) -> float:
        return sum(self.by_role.values())
