"""The checks on a file's own words: `contains`, `lacks`, `matches`, `min_words` and `max_words`.

A pattern comes from a user or a model, so every search has a time limit.
"""

import unicodedata
from functools import partial

import regex

from tour.checks.blank import without_fillers
from tour.checks.subject import CannotRun, Fails, Subject
from tour.schema.text import count, word_count
from tour.threads import in_thread

REGEX_SECONDS = 3


async def contains(subject: Subject, phrase: str) -> str:
    line = _first_line_with(phrase, subject)
    if line is None:
        raise Fails(f"{phrase!r} is not in it")
    return f"found on line {line}"


async def lacks(subject: Subject, phrase: str) -> str:
    line = _first_line_with(phrase, subject)
    if line is not None:
        raise Fails(f"{phrase!r} is on line {line}")
    return "not found"


async def matches(subject: Subject, pattern: str) -> str:
    for text in (subject.text, *subject.other_spellings):
        try:
            match = await in_thread(partial(_search_file, pattern, text))
        except TimeoutError:
            raise CannotRun(f"the search took more than {REGEX_SECONDS} seconds; simplify the pattern") from None
        if match:
            return f"matched on line {_line_number(text, match.start())}"
    raise Fails("no match")


async def min_words(subject: Subject, minimum: int) -> str:
    words = word_count(without_fillers(subject.text))
    if words < minimum:
        raise Fails(f"{count(words, 'word')}, fewer than {minimum}")
    return count(words, "word")


async def max_words(subject: Subject, maximum: int) -> str:
    words = word_count(without_fillers(subject.text))
    if words > maximum:
        raise Fails(f"{count(words, 'word')}, more than {maximum}")
    return count(words, "word")


def timed_search(pattern: str, text: str) -> regex.Match[str] | None:
    """Raises TimeoutError after REGEX_SECONDS. Other threads run meanwhile."""
    return regex.search(pattern, text, timeout=REGEX_SECONDS, concurrent=True)


def _search_file(pattern: str, text: str) -> regex.Match[str] | None:
    match = timed_search(pattern, text)
    if match is None and text.endswith("\n"):
        # A saved reply ends with a line break that its writer did not type.
        return timed_search(pattern, text.removesuffix("\n"))
    return match


def _first_line_with(phrase: str, subject: Subject) -> int | None:
    """An accent counts the same whether it is part of its letter or follows it."""
    for spelling in (subject.text, *subject.other_spellings):
        text = unicodedata.normalize("NFC", spelling)
        offset = text.find(unicodedata.normalize("NFC", phrase))
        if offset >= 0:
            return _line_number(text, offset)
    return None


def _line_number(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
