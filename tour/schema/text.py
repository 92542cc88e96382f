"""Small operations on text that every layer needs: hashing, shortening, naming, and writing numbers."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable

_UNPRINTABLE = re.compile(
    "["
    "\x00-\x08\x0b-\x1f\x7f-\x9f"  # control characters, but for the tab and the line feed
    "\u2028\u2029"  # separators of lines and paragraphs
    "\u202a-\u202e\u2066-\u2069"  # changes of writing direction
    "\ud800-\udfff"  # lone surrogates
    "]"
)
_CHINESE_OR_JAPANESE = re.compile(
    "["
    "\u3001-\u312f\u31f0-\u31ff"  # punctuation, kana and bopomofo
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
    "\uff01-\uff9f"  # wide letters, digits and punctuation, and narrow kana
    "]"
)
_CODE_BLOCK = re.compile(
    r"""
    \s* (?P<fence>`{3,}|~{3,}) [ \t]* (?P<language>[\w+-]*) [ \t]* \r?\n
    (?P<content>.*) \n
    (?P=fence) \s*
    """,
    re.DOTALL | re.VERBOSE,
)
# Letters that Unicode does not split into an ASCII letter and an accent.
_ASCII_SPELLINGS = str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})
_NOT_IN_SLUG = re.compile(r"[^a-z0-9_]+")
_SMALL_AMOUNT = 0.1  # USD; below it, whole cents would hide too much


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def fingerprint(*values: object) -> str:
    """A hash of JSON values that does not depend on the order of their keys."""
    return digest(json.dumps(values, sort_keys=True).encode())


def distinct(names: Iterable[str]) -> list[str]:
    """Each name once, where it first comes."""
    return list(dict.fromkeys(names))


def printable(text: str) -> str:
    """Show the characters that could steer a terminal or reorder a page as escapes."""
    return _UNPRINTABLE.sub(_as_escape, text)


def _as_escape(character: re.Match[str]) -> str:
    return character[0].encode("unicode_escape").decode()


def one_line(text: str, limit: int = 200) -> str:
    """The text on one line, cut to `limit` characters."""
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    return line[: limit - 1] + "…"


def both_ends(name: str, limit: int) -> str:
    """Shorten a name in its middle, since the ids that `for_each` makes differ at their ends."""
    if len(name) <= limit:
        return name
    head_length = limit // 3
    tail_length = limit - head_length - 1
    return f"{name[:head_length]}…{name[-tail_length:]}"


def head_and_tail(text: str, limit: int) -> str:
    """Keep `limit` characters from the two ends of a text, and say how many were cut between them."""
    if len(text) <= limit:
        return text
    half = limit // 2
    cut = len(text) - 2 * half
    return f"{text[:half]}\n[… {cut:,} characters cut …]\n{text[-half:]}"


def some(names: list[str], most: int = 10) -> str:
    """The first names of a list, and how many more there are."""
    shown = ", ".join(names[:most])
    if len(names) <= most:
        return shown
    return f"{shown} and {len(names) - most:,} more"


def count(number: int, noun: str) -> str:
    """Such as "1 lot" or "1,200 lots"."""
    ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{ending}"


def usd(amount: float) -> str:
    if amount == 0 or amount >= _SMALL_AMOUNT:
        return f"${amount:,.2f}"
    return f"${amount:.4f}"


def duration(seconds: float) -> str:
    if seconds < 10:
        return f"{seconds:.1f} s"
    if seconds < 60:
        return f"{seconds:.0f} s"
    minutes, seconds = divmod(round(seconds), 60)
    if minutes < 60:
        return f"{minutes} min {seconds:02} s"
    hours, minutes = divmod(minutes, 60)
    return f"{hours} h {minutes:02} min"


def slug(text: str, limit: int = 60) -> str:
    """The text in lower-case ASCII with hyphens, for an id or a file name. It may come out empty."""
    respelled = text.lower().translate(_ASCII_SPELLINGS)
    decomposed = unicodedata.normalize("NFKD", respelled)
    unaccented = "".join(character for character in decomposed if not unicodedata.combining(character))
    hyphenated = _NOT_IN_SLUG.sub("-", unaccented)
    return hyphenated[:limit].strip("-")


def unique(name: str, taken: set[str]) -> str:
    """`name`, numbered if it is taken. The result is added to `taken`."""
    candidate = name
    number = 1
    while candidate in taken:
        number += 1
        candidate = f"{name}-{number}"
    taken.add(candidate)
    return candidate


def unfence(text: str) -> tuple[str, str]:
    """The language and content of a text that is one code block; any other text as it is, with no language."""
    block = _CODE_BLOCK.fullmatch(text)
    if block is None:
        return "", text
    language = block["language"].lower()
    inner_languages = re.findall(rf"^{block['fence']}+(.*)", block["content"], re.MULTILINE)
    if inner_languages and not _are_nested([inner.strip() for inner in inner_languages], language):
        return "", text  # these are several blocks
    return language, block["content"].removesuffix("\r")


def _are_nested(inner_languages: list[str], language: str) -> bool:
    """Whether the fences inside a block open and close blocks of their own. One that closes names no language."""
    if len(inner_languages) % 2 or any(inner_languages[1::2]):
        return False
    return bool(inner_languages[0]) or language in ("markdown", "md")


def word_count(text: str) -> int:
    """A word is a run of non-space that holds a letter or a digit.

    In Chinese and Japanese, each character counts as one, and so does each of their own punctuation marks. That is
    how word processors count them.
    """
    characters = 0
    if not text.isascii():
        text, characters = _CHINESE_OR_JAPANESE.subn(" ", unicodedata.normalize("NFC", text))
    words = [run for run in text.split() if any(map(str.isalnum, run))]
    return characters + len(words)
