"""What a family's sample has found, and what it shows."""

from typing import Literal

from tour.schema.fields import Data

Finding = Literal["passed", "rejected", "missing"]  # the verifier's first word on an item that was drawn


class SampleResult(Data):
    items: int
    verified: int  # all that the verifier ruled on, drawn or not
    rejected: int  # of those; most are mended since
    drawn: int
    most_wrong: int  # of the items as they are now, the most that the verifier would reject
    is_reached: bool  # that is within the family's tolerance

    @property
    def bound(self) -> float:
        return self.most_wrong / self.items
