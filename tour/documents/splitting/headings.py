"""Guesses which lines are headings in text that does not mark them: plain text, and our text of PDF and Word."""

import re

from tour.documents.splitting.blocks import DEEPEST_HEADING

_MAX_WORDS = 12
_MAX_CHARACTERS = 100
_MAX_MINOR_WORD_LETTERS = 4  # a title leaves words such as "of" and "with" in lower case

_DIVISION_LEVEL = 1
_CAPITALS_LEVEL = 2
_NUMBERED_LEVEL = 2  # for "7."; each further number, as in "7.1", adds one
_TITLE_LEVEL = 5

_HASHES = re.compile(r"(#{1,6}) +\S")
_DIVISION = re.compile(
    r"""
      (?i:part|book|chapter|article|annex|appendix|schedule|exhibit
         |partie|chapitre|annexe|titre|teil|kapitel|artikel|anhang|parte|capítulo|artículo|anexo)
      \s+ (\d+|[IVXLC]+|[A-Z]) \b
    | 第 [\d一二三四五六七八九十百零]+ [章部编編条條节節]
    """,
    re.VERBOSE,
)
_NUMBERED = re.compile(
    r"""
    ((?i:section|clause|§) \s*)?
    (?P<number> \d{1,3}(\.\d{1,3})* | [IVX]+(?=\.) ) [.:]?
    \s+ (?P<title>\S.*)
    """,
    re.VERBOSE,
)
_UNDERLINE_LEVELS = {"=": 1, "-": 2, "~": 3, "^": 4}
_MIN_UNDERLINE = 3


def heading_level(line: str, stands_alone: bool) -> int | None:
    """None if the line is no heading. Capital initials count only if it is known to be a paragraph of its own."""
    hashes = _HASHES.match(line)
    if hashes:
        return len(hashes[1])
    text = line.strip()
    if not _is_short(text) or text.endswith((",", ";", "，", "。")):
        return None
    if _DIVISION.match(text) and (_is_title(text) or not text.endswith(".")):
        return _DIVISION_LEVEL
    numbered = _NUMBERED.fullmatch(text)
    if numbered:
        return _numbered_level(numbered["number"], numbered["title"])
    if text.endswith((".", "!", "?", ":")) or not text[0].isalpha():
        return None
    if text.isupper():
        return _CAPITALS_LEVEL
    is_labelled_value = ": " in text  # as in the footer of a page, or the head of a letter
    if stands_alone and _is_title(text) and not is_labelled_value:
        return _TITLE_LEVEL
    return None


def underline_level(line: str) -> int | None:
    """The level that this line gives to the one above, if it underlines it."""
    text = line.strip()
    if len(text) < _MIN_UNDERLINE or len(set(text)) > 1:
        return None
    return _UNDERLINE_LEVELS.get(text[0])


def _numbered_level(number: str, title: str) -> int | None:
    """A numbered sentence is an item of a list."""
    is_sentence = title.endswith((".", "!", "?", ":")) and not _is_title(title)
    if is_sentence or not title[0].isupper():
        return None
    return min(_NUMBERED_LEVEL + number.count("."), DEEPEST_HEADING)


def _is_short(text: str) -> bool:
    return 0 < len(text) <= _MAX_CHARACTERS and len(text.split()) <= _MAX_WORDS


def _is_title(text: str) -> bool:
    long_words = [word for word in text.split() if len(word) > _MAX_MINOR_WORD_LETTERS]
    return text[0].isupper() and not any(word[0].islower() for word in long_words)
