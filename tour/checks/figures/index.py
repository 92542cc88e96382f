"""The facts that one source bears out, kept in eight bytes each."""

from array import array
from collections.abc import Iterable

_CHARACTERS_PER_BUCKET = 50_000


class FigureIndex:
    """It keeps hashes of 64 bits. Among ten million facts, a false one is found less than once in a million million."""

    def __init__(self, source_characters: int) -> None:
        self._buckets = [array("q") for _ in range(source_characters // _CHARACTERS_PER_BUCKET + 1)]

    def add(self, facts: Iterable[str]) -> None:
        buckets = self._buckets
        count = len(buckets)
        for number in map(hash, facts):
            buckets[number % count].append(number)

    def __contains__(self, fact: str) -> bool:
        number = hash(fact)
        return number in self._buckets[number % len(self._buckets)]

    @property
    def size_in_bytes(self) -> int:
        return sum(len(bucket) * bucket.itemsize for bucket in self._buckets)
