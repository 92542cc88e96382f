"""Matches the names in a model's reply with those that were asked about. Any other name is ignored."""

import unicodedata
from collections.abc import Iterable


class Names:
    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._by_plain_form = {_plain(name): name for name in self._names}

    def meant_by(self, given: str) -> str | None:
        if given in self._names:
            return given
        return self._by_plain_form.get(_plain(given))


def _plain(name: str) -> str:
    """Accents can be encoded in two ways, and a model cannot see which was used."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())
