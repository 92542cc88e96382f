"""The blocks of plain text, and of our text of a PDF, of slides, or of an .odt or .rtf file.

None of these marks its structure, so it is guessed from the lines. A wrong guess moves a cut, and loses no text.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from tour.documents.splitting.blocks import LINE, PARAGRAPH, SENTENCE, TextBlock
from tour.documents.splitting.headings import heading_level, underline_level

_FENCE = "```"
_SENTENCE_ENDS = (".", "!", "?", "…", "。", "！", "？", "।", "؟")
_CLOSING_MARKS = "\"'”’»)]」』*_ \t"
_MAX_WRAPPED_CHARACTERS = 132  # a longer line was not wrapped to fit a page or a screen
_FULL_LINE_SHARE = 0.75  # a wrapped line that is shorter than this share of the longest ends its paragraph
_TABLE_RULE = re.compile(r"\s*\+[-=+]+\+\s*|.*[│┃║─━═].*")
_COLUMN_GAP = re.compile(r"(?<=\S)(?:[ ]*\t\s*|[ ]{3,})(?=\S)")
_MIN_COLUMN_GAPS = 2


def plain_blocks(lines: list[str]) -> list[TextBlock]:
    """Blank lines part the paragraphs. Where there are none, each line may be one."""
    paragraphs = list(_paragraphs(lines))
    blocks = []
    for paragraph in paragraphs:
        blocks.append(TextBlock(paragraph.start, _first_line_rank(lines, paragraph)))
        if len(paragraphs) == 1:
            blocks.extend(_line_blocks(lines, paragraph))
        else:
            blocks.extend(blocks_within_paragraph(lines, paragraph))
    code = _fenced_lines(lines)
    return [block for block in blocks if block.start not in code]


def one_line_blocks(lines: list[str]) -> list[TextBlock]:
    """Each line is a paragraph, or a row of a table. The markers of pages must have been blanked."""
    filled = _filled_lines(lines)
    rows = {position for position, index in enumerate(filled) if "|" in lines[index]}
    blocks: list[TextBlock] = []
    for position, index in enumerate(filled):
        follows_row = position - 1 in rows
        if position in rows and follows_row:
            continue
        if position in rows:
            resumes_table = bool(blocks) and blocks[-1].rank == LINE
            rank = LINE if resumes_table else PARAGRAPH
        elif follows_row and position + 1 in rows:
            rank = _heading_or(LINE, lines[index])  # it may be a merged row, or the second line of a cell
        else:
            rank = _heading_or(PARAGRAPH, lines[index], stands_alone=True)
        blocks.append(TextBlock(index, rank))
    return blocks


def pdf_blocks(lines: list[str]) -> list[TextBlock]:
    """The lines are those of the page, and a paragraph may run on to the next. The markers must have been blanked."""
    filled = _filled_lines(lines)
    if not filled:
        return []
    widths = sorted(len(lines[index]) for index in filled)
    usual_width = widths[len(widths) * 3 // 4]  # a few lines of small print are far longer than the rest

    blocks = [TextBlock(filled[0], _heading_or(PARAGRAPH, lines[filled[0]]))]
    for previous, index in pairwise(filled):
        if _is_table_row(lines[previous]) and _is_table_row(lines[index]):
            continue
        follows_gap = index > previous + 1
        is_short = len(lines[previous]) < usual_width * _FULL_LINE_SHARE
        rank = _rank_after(lines[previous])
        if rank == SENTENCE and (is_short or follows_gap):
            rank = PARAGRAPH
        if rank != LINE or is_short or follows_gap:
            rank = _heading_or(rank, lines[index])
        blocks.append(TextBlock(index, rank))
    return blocks


def blocks_within_paragraph(lines: list[str], paragraph: range) -> list[TextBlock]:
    """The further blocks in a run of lines. Wrapped prose has none, but the run may have a paragraph on each line."""
    texts = [lines[index] for index in paragraph]
    width = max(len(text) for text in texts)
    blocks = list(_line_blocks(lines, paragraph))
    if not _is_wrapped(texts, width):
        return blocks
    short_width = width * _FULL_LINE_SHARE
    return [block for block in blocks if block.rank != LINE and len(lines[block.start - 1]) < short_width]


def _is_wrapped(texts: list[str], width: int) -> bool:
    """In wrapped prose, most lines are full and stop in the middle of a sentence."""
    if width > _MAX_WRAPPED_CHARACTERS or not any(_ends_sentence(text) for text in texts):
        return False
    broken = [text for text in texts if len(text) >= width * _FULL_LINE_SHARE and not _ends_sentence(text)]
    return len(broken) * 2 >= len(texts)


def _line_blocks(lines: list[str], paragraph: range) -> Iterator[TextBlock]:
    """A block for each line after the first, but for those that go on with a table or underline a heading."""
    for previous, index in pairwise(paragraph):
        continues_table = _is_table_row(lines[previous]) and _is_table_row(lines[index])
        if continues_table or underline_level(lines[index]) is not None:
            continue
        rank = _rank_after(lines[previous])
        if rank == SENTENCE:
            rank = _heading_or(rank, lines[index])
        yield TextBlock(index, rank)


def _first_line_rank(lines: list[str], paragraph: range) -> int:
    first_line = lines[paragraph.start]
    if _is_table_row(first_line):
        return PARAGRAPH
    if len(paragraph) > 1:
        level = underline_level(lines[paragraph.start + 1])
        if level is not None:
            return level
    return _heading_or(PARAGRAPH, first_line, stands_alone=len(paragraph) == 1)


def _heading_or(rank: int, line: str, stands_alone: bool = False) -> int:
    """The line's level if it is a heading, or else this rank."""
    level = heading_level(line, stands_alone)
    if level is None or _is_table_row(line):
        return rank
    return level


def _rank_after(line: str) -> int:
    return SENTENCE if _ends_sentence(line) else LINE


def _ends_sentence(line: str) -> bool:
    return line.rstrip(_CLOSING_MARKS).endswith(_SENTENCE_ENDS)


def _is_table_row(line: str) -> bool:
    if "|" in line or _TABLE_RULE.fullmatch(line):
        return True
    return len(line) <= _MAX_WRAPPED_CHARACTERS and len(_COLUMN_GAP.findall(line)) >= _MIN_COLUMN_GAPS


def _filled_lines(lines: list[str]) -> list[int]:
    return [index for index, line in enumerate(lines) if line.strip()]


def _paragraphs(lines: list[str]) -> Iterator[range]:
    """Each run of lines that are not blank."""
    start = 0
    for index, line in enumerate([*lines, ""]):
        if line.strip():
            continue
        if index > start:
            yield range(start, index)
        start = index + 1


def _fenced_lines(lines: list[str]) -> set[int]:
    """The lines after each opening fence, up to and with the fence that closes it."""
    fences = [index for index, line in enumerate(lines) if line.lstrip().startswith(_FENCE) and line.count(_FENCE) == 1]
    fenced: set[int] = set()
    for opening, closing in zip(fences[::2], fences[1::2], strict=False):
        fenced.update(range(opening + 1, closing + 1))
    return fenced
