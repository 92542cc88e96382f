"""A lot that a family made during the run, and the piece of the family's files that it is about."""

from dataclasses import dataclass

from tour.schema import paths
from tour.schema.attempt import Changes, Entry
from tour.schema.fields import Data
from tour.schema.task import Lot

PARTS_FOLDER = "parts"  # in the workspace only: the replies that code joins
TRIAL_LOTS = 5  # of a family that is split or makes a table; if they all fail, the rest is not begun
LONG_ITEM = 8_000  # characters; the verifier of a table reads a longer item in excerpts, unless told otherwise


@dataclass(frozen=True, slots=True)
class Piece:
    file: str
    glob: str  # the family's `for_each`
    number: int = 0  # from 1; 0 for a file that is not split
    entry: Entry | None = None  # the piece's own bytes, which its lot sees in place of the whole file
    first_line: int = 1  # of the whole file's text
    rows: str = ""  # the hash of its RowSet, if the file was split into rows
    items: int = 1
    characters: int = 0  # in a table's items, all together
    longest_item: int = 0  # in characters
    is_picture: bool = False  # a table's item that is an image or a scan

    @property
    def overlay(self) -> Changes:
        """Laid over a workspace, it makes the file read as this piece: for prompts, tools, checks and quotes alike."""
        if self.entry is None:
            return {}
        return {self.file: self.entry}

    def is_sibling(self, path: str) -> bool:
        """Whether that file is the business of another lot of the family."""
        return path != self.file and paths.matches(self.glob, path)


class Member(Data):
    lot: Lot
    piece: Piece | None = None
