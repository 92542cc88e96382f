"""The blocks of a document, between which it may be cut, and how good a place for a cut the start of each is."""

from typing import NamedTuple

# The lower the rank, the better the cut. A heading's rank is its level, from 1.
DEEPEST_HEADING = 6
PARAGRAPH = 7
NESTED = 8  # an item of a list, or a block in one; each level of nesting adds one
SENTENCE = 100  # a line that follows the end of a sentence
LINE = 101
UNDER_HEADING = 102


class TextBlock(NamedTuple):
    """A block is never cut. It runs to the start of the next."""

    start: int  # the index of its first line
    rank: int

    @property
    def is_heading(self) -> bool:
        return self.rank <= DEEPEST_HEADING
