"""Explains an `old` that is not in the file, though a passage differs from it only in white space or typography.

The passage is only shown. The model must send the exact text before anything is edited.
"""

import unicodedata

from tour.documents.passages.search import SearchableText
from tour.schema.text import distinct, head_and_tail, some

MAX_CONTEXT_CHARACTERS = 200  # of the rest of the line, on each side of the passage
MAX_CHARACTERS_SHOWN = 8_000
_HARD_TO_SEE = ("Cf", "Zs")  # the Unicode categories of invisible characters and of spaces


def describe_near_miss(old: str, text: str) -> str | None:
    """Sentences that name the line, then the file's own text. None if nothing in the file comes that close."""
    searchable = SearchableText(text)  # It is not worth keeping: the file is about to change.
    passage = next(searchable.passages(old), None)
    if passage is None:
        return None
    excerpt = _with_rest_of_lines(text, passage.start, passage.end)
    sentences = [f"The text at line {searchable.line_at(passage.start)} differs only in white space or marks."]
    hidden = _hidden_characters(excerpt)
    if hidden:
        sentences.append(f"It holds {some(hidden)}.")
    sentences.append("If you meant it, copy `old` exactly from this:")
    return " ".join(sentences) + "\n" + head_and_tail(excerpt, MAX_CHARACTERS_SHOWN)


def _with_rest_of_lines(text: str, start: int, end: int) -> str:
    """The indentation and the marks around a passage may be just what the model got wrong."""
    before = text[max(0, start - MAX_CONTEXT_CHARACTERS) : start]
    after = text[end : end + MAX_CONTEXT_CHARACTERS]
    line_head = before.rpartition("\n")[2]
    line_tail = after.partition("\n")[0]
    return line_head + text[start:end] + line_tail


def _hidden_characters(excerpt: str) -> list[str]:
    """The names of the characters that a reader would miss, or take for a plain space."""
    names = []
    for character in distinct(excerpt):
        if character == "\t":
            names.append("tabs")
        elif character != " " and unicodedata.category(character) in _HARD_TO_SEE:
            names.append(f"U+{ord(character):04X} ({unicodedata.name(character).lower()})")
    return names
