"""The facts that one source bears out. Millions of short strings take far less memory once they are joined."""

import sys
from collections.abc import Iterable

_CHARACTERS_PER_BUCKET = 200_000  # of the source
_FACTS_JOINED_AT_ONCE = 50_000
_BETWEEN = "\0"


class FigureIndex:
    """A fact's hash picks its bucket, so that a lookup searches one short text."""

    def __init__(self, batches: Iterable[list[str]], source_characters: int) -> None:
        count = source_characters // _CHARACTERS_PER_BUCKET + 1
        # The loop over the facts is the hottest of the whole check, so it uses only local names.
        loose: list[list[str]] = [[] for _ in range(count)]
        joined: list[list[str]] = [[] for _ in range(count)]
        loose_count = 0
        for facts in batches:
            for fact in facts:
                loose[hash(fact) % count].append(fact)
            loose_count += len(facts)
            if loose_count > _FACTS_JOINED_AT_ONCE:
                _join_into(joined, loose)
                loose_count = 0
        _join_into(joined, loose)

        self._buckets = []
        for parts in joined:
            self._buckets.append(_BETWEEN.join(["", *parts, ""]))
            parts.clear()  # or the index would be in memory twice

    def __contains__(self, fact: str) -> bool:
        bucket = self._buckets[hash(fact) % len(self._buckets)]
        return f"{_BETWEEN}{fact}{_BETWEEN}" in bucket

    @property
    def size_in_bytes(self) -> int:
        return sum(map(sys.getsizeof, self._buckets))


def _join_into(joined: list[list[str]], loose: list[list[str]]) -> None:
    for parts, facts in zip(joined, loose, strict=True):
        parts.append(_BETWEEN.join(facts))
        facts.clear()
