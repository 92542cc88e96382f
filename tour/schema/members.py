"""A lot that a family made during the run."""

from tour.schema.fields import Data
from tour.schema.task import Lot


class Member(Data):
    lot: Lot
