"""One way of ruling on a case, which `tour calibrate` sets beside others."""

from typing import Literal

from tour.schema.fields import Data
from tour.schema.grid import Route

Reads = Literal["whole", "excerpts"]


class Variant(Data):
    role: Literal["verifier", "screen"] = "verifier"
    route: Route
    reading: Reads = "whole"

    @property
    def name(self) -> str:
        name = f"{self.role} {self.route.model}"
        if self.route.effort:
            name += f":{self.route.effort}"
        if self.reading == "excerpts":
            name += " on excerpts"
        return name
