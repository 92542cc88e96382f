"""The blocks of our Markdown of a Word file. A table or a block of code is never cut; a note stays with its text."""

import re
from collections.abc import Iterator

from tour.documents.splitting.blocks import LINE, NESTED, PARAGRAPH, TextBlock
from tour.documents.splitting.headings import heading_level
from tour.documents.word.markup import without_marks

_HEADING = re.compile(r"(#{1,6}) ")
_TITLE_RULE = "==="
_ITEM = re.compile(r" *(?:-|\d+[.)]) ")
_NOTE = re.compile(r" *\[\^[\w-]+\]: ")
_FENCE = re.compile("`{3,}")


def word_blocks(lines: list[str], markers: set[int]) -> list[TextBlock]:
    """`markers` are the indexes of the lines that name a page, which may stand in the middle of a block."""
    blocks: list[TextBlock] = []
    previous = ""
    for index in _outside_code(lines, markers):
        line = lines[index]
        if line == _TITLE_RULE and blocks:
            blocks[-1] = TextBlock(blocks[-1].start, 1)
        elif line and not _NOTE.match(line):
            if not previous or _ITEM.match(line):
                blocks.append(TextBlock(index, _rank(line)))
            elif not line.startswith("|"):
                blocks.append(TextBlock(index, LINE))
        previous = line
    if any(block.is_heading and _HEADING.match(lines[block.start]) for block in blocks):
        return blocks
    return [_with_guessed_rank(block, lines[block.start]) for block in blocks]


def _outside_code(lines: list[str], markers: set[int]) -> Iterator[int]:
    """A block of code counts as its first line."""
    fence = ""
    for index, line in enumerate(lines):
        if index in markers:
            continue
        if not fence:
            yield index
            fence = line if _FENCE.fullmatch(line) else ""
        elif line == fence:
            fence = ""


def _rank(line: str) -> int:
    heading = _HEADING.match(line)
    if heading:
        return len(heading[1])
    indent = len(line) - len(line.lstrip(" "))
    if indent or _ITEM.match(line):
        return NESTED + indent
    return PARAGRAPH


def _with_guessed_rank(block: TextBlock, line: str) -> TextBlock:
    """Many authors make a heading by hand, with bold or capitals, and use no style."""
    if block.rank not in (PARAGRAPH, NESTED) or line.startswith("|"):
        return block
    level = heading_level(without_marks(line), stands_alone=True)
    return TextBlock(block.start, level or block.rank)
