"""Guesses the code page of a text that is not Unicode.

Detectors mistake short Western texts, so the Latin code pages are told apart first, by the letters that they yield.
"""

import re
from collections import Counter

_LATIN_PAGES = ["cp1252", "cp1250", "cp1254", "cp1257", "mac_roman", "cp850"]
_OTHER_PAGES = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "cp950", "koi8_r", "cp874"]
_ALPHABETS = {
    "French": "àâçéèêëîïôœùûüÿ",
    "German": "äöüßé",
    "Spanish": "áéíñóúü",
    "Portuguese": "áàâãçéêíóôõú",
    "Italian": "àèéìòù",
    "Scandinavian": "åäöæøé",
    "Polish": "ąćęłńóśźż",
    "Czech": "áčďéěíňóřšťúůýž",
    "Hungarian": "áéíóöőúüű",
    "Turkish": "çğıİöşüâ",
    "Croatian": "čćđšž",
    "Romanian": "ăâîşţ",
    "Lithuanian": "ąčęėįšųūž",
    "Latvian": "āčēģīķļņšūž",
}
_SIGNS = "€£¥©®°±§·×÷«»‘’‚“”„–—…•™µ²³¼½¾ºª¿¡\xa0"
_ANY_SIGN = "\1"  # stands for a sign in a place where any language could have it

_HIGH_BYTES_IN_CONTEXT = re.compile(rb"[A-Za-z]?[\x80-\xff]+[A-Za-z]?")
_LONG_RUN = re.compile(rb"[\x80-\xff]{4,}")
_CYRILLIC_WORDS = re.compile(rb"([\xc0-\xff\xa8][\xe0-\xff\xb8]* ?)+")
_AFTER_LOWER_CASE = re.compile(r"(?<=[a-z])[^\x00-\x7f]")
_WELL_PLACED_SIGN = re.compile(f"[’–—\xa0]|(?<![A-Za-z])[{_SIGNS}]|[{_SIGNS}](?![A-Za-z])")

_MAX_BYTES = 1_000_000
_MAX_FRAGMENTS = 2000
_MIN_BYTES_FOR_DETECTOR = 100
_MAX_SHARE_IN_LONG_RUNS = 0.25  # Latin scripts seldom have four accented letters in a row
_MIN_PLAUSIBILITY = 0.6
_WESTERN_BONUS = 0.1  # Western Windows is by far the commonest, so another page must beat it clearly


def guess_encoding(data: bytes) -> str:
    head = data[:_MAX_BYTES]
    fragments = _HIGH_BYTES_IN_CONTEXT.findall(head)
    sample = b" ".join(fragments[:_MAX_FRAGMENTS])

    latin_page = _latin_page(sample)
    if latin_page is not None:
        return latin_page
    if len(sample) < _MIN_BYTES_FOR_DETECTOR and _CYRILLIC_WORDS.fullmatch(sample):
        return "cp1251"

    from charset_normalizer import from_bytes

    best = from_bytes(head, cp_isolation=_OTHER_PAGES + _LATIN_PAGES).best()
    return best.encoding if best else "latin-1"


def _latin_page(sample: bytes) -> str | None:
    bytes_in_long_runs = sum(len(run) for run in _LONG_RUN.findall(sample))
    if bytes_in_long_runs >= len(sample) * _MAX_SHARE_IN_LONG_RUNS:
        return None
    scores = {page: _plausibility(sample, page) for page in _LATIN_PAGES}
    best = max(scores, key=lambda page: scores[page])
    return best if scores[best] > _MIN_PLAUSIBILITY else None


def _plausibility(sample: bytes, page: str) -> float:
    """The share of non-ASCII characters that fit one language, or are signs outside a word."""
    try:
        text = sample.decode(page)
    except UnicodeDecodeError:
        return 0
    text = _AFTER_LOWER_CASE.sub(_spoil_capital, text)
    text = _WELL_PLACED_SIGN.sub(_ANY_SIGN, text)
    counts = Counter(character for character in text if not character.isascii() or character == _ANY_SIGN)
    fitting = max(_count_fitting(counts, letters) for letters in _ALPHABETS.values())
    share = fitting / max(counts.total(), 1)
    return share + _WESTERN_BONUS if page == "cp1252" else share


def _spoil_capital(letter: re.Match[str]) -> str:
    """A capital in the middle of a word fits no language."""
    return "\ufffd" if letter[0].isupper() else letter[0]


def _count_fitting(counts: Counter[str], letters: str) -> int:
    allowed = {*letters, *letters.upper(), _ANY_SIGN}
    return sum(counts[character] for character in allowed)
