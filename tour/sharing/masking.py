"""Masks what a goal, a criterion or a decision repeats from the materials, unless the archive holds it anyway."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

MASK = "[…]"
RUN_OF_WORDS = 4
SHORTEST_FIGURE = 3  # characters of a word that has a digit

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+(?:[.,]\d+)*")
_DIGIT = re.compile(r"\d")
_NEIGHBOURING_MASKS = re.compile(r"\[…\](?:\W*?\[…\])+")

Phrase = tuple[str, ...]


class Masker:
    """It is told all the texts first, so that it reads the materials only once."""

    def __init__(self, texts: Iterable[str], materials: Iterable[str], shared: Iterable[str]) -> None:
        phrases = {phrase for text in texts for _, phrase in _phrases(_words(text))}
        self._private = _found(phrases - _found(phrases, shared), materials)

    def masked(self, text: str) -> str:
        text = unicodedata.normalize("NFKC", text)
        hidden: set[int] = set()
        for start, phrase in _phrases(_words(text)):
            if phrase in self._private:
                hidden.update(range(start, start + len(phrase)))
        words = list(_WORD.finditer(text))
        for index in sorted(hidden, reverse=True):
            text = text[: words[index].start()] + MASK + text[words[index].end() :]
        return _NEIGHBOURING_MASKS.sub(MASK, text)


def _words(text: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(unicodedata.normalize("NFKC", text))]


def _phrases(words: list[str]) -> Iterator[tuple[int, Phrase]]:
    """Each run of words and each figure, with the index of its first word."""
    for start, word in enumerate(words):
        if len(word) >= SHORTEST_FIGURE and _DIGIT.search(word):
            yield start, (word,)
        if start + RUN_OF_WORDS <= len(words):
            yield start, tuple(words[start : start + RUN_OF_WORDS])


def _found(phrases: set[Phrase], texts: Iterable[str]) -> set[Phrase]:
    found: set[Phrase] = set()
    if not phrases:
        return found
    first_words = {phrase[0] for phrase in phrases}
    for text in texts:
        words = _words(text)
        for start, word in enumerate(words):
            if word in first_words:
                found |= phrases & {(word,), tuple(words[start : start + RUN_OF_WORDS])}
    return found
