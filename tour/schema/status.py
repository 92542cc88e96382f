"""How a lot can stand, and what kinds of lot there are."""

from enum import StrEnum
from typing import Literal

LotStatus = Literal["verified", "screened", "accepted", "failed", "unverified", "blocked", "pending"]

# A lot with one of these statuses hands its files to the lots that need it, and to the user.
DELIVERING: frozenset[LotStatus] = frozenset({"verified", "screened", "accepted"})


class LotKind(StrEnum):
    WRITTEN = "written"  # by the user, in the task file
    PLANNED = "planned"  # by the planner, or by the code of a design command
    FAMILY = "family"  # stands for all the lots that one `for_each` makes
    MERGE = "merge"  # the merged result: code gathers the files of all lots, to be checked together
    REPAIR = "repair"  # mends a merged result that failed
