"""Small operations on text that every layer needs."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FENCED = re.compile(r"\s*(`{3,})([\w+-]*)[ \t]*\n(.*)\n\1\s*", re.DOTALL)
_ASCII_LETTERS = str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def distinct(names: Iterable[str]) -> list[str]:
    """Each name once, where it first comes."""
    return list(dict.fromkeys(names))


def fingerprint(*values: object) -> str:
    return digest(json.dumps(values, sort_keys=True).encode())


def printable(text: str) -> str:
    """Show the characters that could steer a terminal or reorder a page as escapes."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def both_ends(name: str, limit: int) -> str:
    """The ids that for_each makes differ at their ends."""
    return name if len(name) <= limit else f"{name[: limit // 3]}…{name[limit // 3 + 1 - limit :]}"


def head_and_tail(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters cut …]\n{text[-half:]}"


def some(names: list[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def usd(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"


def slug(text: str, limit: int = 60) -> str:
    letters = unicodedata.normalize("NFKD", text.lower().translate(_ASCII_LETTERS))
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.sub(r"[^a-z0-9_]+", "-", plain)[:limit].strip("-")


def unique(name: str, taken: set[str]) -> str:
    """`name`, numbered if it is taken. The result is taken from then on."""
    free, number = name, 1
    while free in taken:
        number += 1
        free = f"{name}-{number}"
    taken.add(free)
    return free


def unfence(text: str) -> tuple[str, str]:
    """The language and content of a text that is one code block; any other text as it is."""
    match = _FENCED.fullmatch(text)
    if not match or f"\n{match[1]}" in match[3]:
        return "", text
    return match[2].lower(), match[3]


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest:02} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60:02} min"
