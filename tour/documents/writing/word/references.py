"""Pairs each reference link, such as `[terms][1]`, with the line that gives its address."""

from bisect import bisect_left

from markdown_it.token import Token


class LinkReferences:
    """The parts of a joined file may each have a `[1]`, so a link means the next definition with its label."""

    def __init__(self, tokens: list[Token]) -> None:
        self.position = 0  # the index of the token that is being written
        self._tokens = tokens
        self._used: set[int] = set()
        self._positions: dict[str, list[int]] = {}
        for position, token in enumerate(tokens):
            if token.type == "definition":
                self._positions.setdefault(token.meta["id"], []).append(position)

    def get(self, label: str, default: None = None) -> dict[str, str] | None:
        """The parser calls this as it would on its own dictionary of references."""
        positions = self._positions.get(label)
        if not positions:
            return default
        position = positions[min(bisect_left(positions, self.position), len(positions) - 1)]
        self._used.add(position)
        definition = self._tokens[position].meta
        return {"href": definition["url"], "title": definition["title"]}

    def is_used(self, position: int) -> bool:
        return position in self._used
