"""Packs the blocks of a document into pieces. A cut is made only where no better one would make the piece fit."""

from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise

import regex

from tour.documents.splitting.blocks import DEEPEST_HEADING, PARAGRAPH, UNDER_HEADING, TextBlock
from tour.schema.text import word_count

_UNSPACED_ALPHABETIC = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")
_LETTERS_PER_WORD = 5
_SCRAP_SHARE = 0.25  # a piece with less than this share of the limit is hardly worth a lot


def pack(lines: list[str], blocks: list[TextBlock], max_words: int) -> list[range]:
    """The lines of each piece. Together they are all the lines, in order.

    A heading stays with the block under it, unless only the two together pass the limit.
    """
    packer = _Packer(lines, max_words)
    cuts = []
    for block, words in packer.sized(_rank_around_headings(packer.with_words(blocks))):
        if block.rank != UNDER_HEADING or words <= max_words:
            cuts.append(block)
    return packer.pieces(range(len(lines)), cuts[1:])  # the first block starts the text, so it is no cut


def _size(line: str) -> int:
    """The words as the `max_words` check counts them, and an allowance for alphabets that put no space in between."""
    words = word_count(line)
    if line.isascii():
        return words
    letters = len(_UNSPACED_ALPHABETIC.findall(line))
    return words + letters // _LETTERS_PER_WORD


def _rank_around_headings(blocks: list[TextBlock]) -> list[TextBlock]:
    """Make one block of headings that follow one another, and mark the block under them as the worst cut."""
    ranked: list[TextBlock] = []
    for is_heading, group in groupby(blocks, key=lambda block: block.is_heading):
        first, *others = group
        if not is_heading:
            rank = UNDER_HEADING if ranked else first.rank
            ranked.append(TextBlock(first.start, rank))
            ranked.extend(others)
        elif len(others) >= DEEPEST_HEADING:  # so many in a row are a list, such as a table of contents
            ranked.append(first)
            ranked.extend(TextBlock(block.start, PARAGRAPH) for block in others)
        else:
            ranked.append(TextBlock(first.start, min(block.rank for block in [first, *others])))
    return ranked


class _Packer:
    def __init__(self, lines: list[str], max_words: int) -> None:
        self._line_count = len(lines)
        self._words_before = [0, *accumulate(_size(line) for line in lines)]
        self._max_words = max_words

    def sized(self, blocks: list[TextBlock]) -> Iterator[tuple[TextBlock, int]]:
        """Each block, with the number of its words."""
        end = TextBlock(self._line_count, PARAGRAPH)
        for block, following in pairwise([*blocks, end]):
            yield block, self._words(range(block.start, following.start))

    def with_words(self, blocks: list[TextBlock]) -> list[TextBlock]:
        """A block without a word, such as a rule, stays with the one before it."""
        return [block for block, words in self.sized(blocks) if words > 0]

    def pieces(self, span: range, cuts: list[TextBlock]) -> list[range]:
        """Cut the span at the best of the cuts within it, cut further what is still too long, and join what fits."""
        if not cuts or self._fits(span):
            return [span]
        pieces: list[range] = []
        for part, lesser_cuts in _parts_at_best_cuts(span, cuts):
            must_be_cut = bool(lesser_cuts) and not self._fits(part)
            if must_be_cut and pieces and self._is_scrap(pieces[-1]):
                scrap = pieces.pop()
                self._add(pieces, self._pieces_with_scrap(scrap, part, lesser_cuts))
            else:
                self._add(pieces, self.pieces(part, lesser_cuts))
        return pieces

    def _pieces_with_scrap(self, scrap: range, part: range, cuts: list[TextBlock]) -> list[range]:
        """A part that is cut in any case can take in a few words before it, such as a title page."""
        seam = TextBlock(part.start, min(cut.rank for cut in cuts))
        return self.pieces(range(scrap.start, part.stop), [seam, *cuts])

    def _add(self, pieces: list[range], further: list[range]) -> None:
        for piece in further:
            if pieces and self._fits(range(pieces[-1].start, piece.stop)):
                pieces[-1] = range(pieces[-1].start, piece.stop)
            else:
                pieces.append(piece)

    def _fits(self, span: range) -> bool:
        return self._words(span) <= self._max_words

    def _is_scrap(self, span: range) -> bool:
        return self._words(span) < self._max_words * _SCRAP_SHARE

    def _words(self, span: range) -> int:
        return self._words_before[span.stop] - self._words_before[span.start]


def _parts_at_best_cuts(span: range, cuts: list[TextBlock]) -> Iterator[tuple[range, list[TextBlock]]]:
    """Each part, with the lesser cuts that lie within it."""
    best_rank = min(cut.rank for cut in cuts)
    start = span.start
    lesser_cuts: list[TextBlock] = []
    for cut in cuts:
        if cut.rank > best_rank:
            lesser_cuts.append(cut)
            continue
        yield range(start, cut.start), lesser_cuts
        start = cut.start
        lesser_cuts = []
    yield range(start, span.stop), lesser_cuts
