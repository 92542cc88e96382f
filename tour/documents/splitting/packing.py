"""Packs the blocks of a document into pieces. A cut is made only where no better one would make the piece fit."""

from itertools import accumulate, groupby, pairwise

import regex

from tour.documents.splitting.blocks import DEEPEST_HEADING, PARAGRAPH, Block

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_UNSPACED_ALPHABETIC = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")
_CHARACTERS_PER_WORD = 2
_LETTERS_PER_WORD = 5


def pack(lines: list[str], blocks: list[Block], max_words: int) -> list[range]:
    """The lines of each piece. Together they are all the lines, in order."""
    words_before = [0, *accumulate(_size(line) for line in lines)]
    packer = _Packer(words_before, max_words)
    cuts = _keep_headings_with_text(packer.with_words(blocks))
    return packer.pieces(range(len(lines)), cuts[1:])


def _size(line: str) -> int:
    """The words as the `max_words` check counts them, and an allowance for scripts that put no space between them."""
    words = [run for run in line.split() if any(map(str.isalnum, run))]
    if line.isascii():
        return len(words)
    characters = len(_UNSPACED.findall(line))
    letters = len(_UNSPACED_ALPHABETIC.findall(line))
    return len(words) + characters // _CHARACTERS_PER_WORD + letters // _LETTERS_PER_WORD


def _keep_headings_with_text(blocks: list[Block]) -> list[Block]:
    """The blocks, without those that directly follow a heading."""
    kept: list[Block] = []
    follows_heading = False
    for is_heading, group in groupby(blocks, key=lambda block: block.is_heading):
        run = list(group)
        if not is_heading:
            kept.extend(run[1:] if follows_heading else run)
        elif len(run) > DEEPEST_HEADING:  # so many in a row are a list, such as a table of contents
            kept.append(run[0])
            kept.extend(Block(block.start, PARAGRAPH) for block in run[1:])
        else:
            kept.append(Block(run[0].start, min(block.rank for block in run)))
        follows_heading = is_heading
    return kept


class _Packer:
    def __init__(self, words_before: list[int], max_words: int) -> None:
        self._words_before = words_before  # for each line, and for the end of the text
        self._max_words = max_words

    def with_words(self, blocks: list[Block]) -> list[Block]:
        """A block without a word, such as a rule, stays with the one before it."""
        end = Block(len(self._words_before) - 1, PARAGRAPH)
        kept = []
        for block, following in pairwise([*blocks, end]):
            if self._words(range(block.start, following.start)) > 0:
                kept.append(block)
        return kept

    def pieces(self, span: range, cuts: list[Block]) -> list[range]:
        """Cut the span at the best of the cuts within it, cut further what is still too long, and join what fits."""
        if not cuts or self._words(span) <= self._max_words:
            return [span]
        best_rank = min(cut.rank for cut in cuts)
        pieces = []
        start = span.start
        lesser_cuts: list[Block] = []
        for cut in [*cuts, Block(span.stop, best_rank)]:
            if cut.rank > best_rank:
                lesser_cuts.append(cut)
                continue
            pieces.extend(self.pieces(range(start, cut.start), lesser_cuts))
            start = cut.start
            lesser_cuts = []
        return self._joined(pieces)

    def _joined(self, pieces: list[range]) -> list[range]:
        joined = [pieces[0]]
        for piece in pieces[1:]:
            both = range(joined[-1].start, piece.stop)
            if self._words(both) <= self._max_words:
                joined[-1] = both
            else:
                joined.append(piece)
        return joined

    def _words(self, span: range) -> int:
        return self._words_before[span.stop] - self._words_before[span.start]
