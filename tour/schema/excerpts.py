"""What a scout finds in a lot's sources, and how much of them a verifier was shown."""

from dataclasses import dataclass

from tour.schema.fields import Data

# The verifier's tools find a change that is too long to show at this folder, the file's path, and `.txt`.
CHANGES_FOLDER = "_changes/"


@dataclass(frozen=True, slots=True)
class Excerpt:
    """`text[start:end]` of a source."""

    source: str  # a path, or the name of a table's item
    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start


class Scouting(Data):
    """The passages that the verifier is to read. Without any, it is shown the sources whole."""

    items: tuple[str, ...] = ()  # that the scout was asked about
    excerpts: tuple[Excerpt, ...] = ()
    fault: str = ""  # why the scout gave no usable reply


@dataclass(frozen=True, slots=True)
class Coverage:
    """A file that the verifier's prompt did not hold whole. All sizes are in characters."""

    source: str
    size: int
    shown: int  # as excerpts
    read: int = 0  # with its own tools


class Reading(Data):
    """Every source that is not named here was shown whole."""

    partial: tuple[Coverage, ...] = ()
    more: int = 0  # further sources that were not shown whole, too many to name
    deliverable: tuple[Coverage, ...] = ()  # the parts that it never saw whole; one without text has no size
    unseen_inputs: tuple[str, ...] = ()  # of a fan-in, the files that it never saw whole

    def __add__(self, other: "Reading") -> "Reading":
        return Reading(
            partial=self.partial + other.partial,
            more=self.more + other.more,
            deliverable=self.deliverable + other.deliverable,
            unseen_inputs=self.unseen_inputs + other.unseen_inputs,
        )
