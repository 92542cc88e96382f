"""Lets a command that only reads a run use code that also stores things, such as the text of a PDF."""

from tour.journal.sqlite import Journal
from tour.schema.events import Event


class ScratchJournal(Journal):
    """It has the run's files and steps. What it records itself is thrown away."""

    def __init__(self, run: Journal) -> None:
        super().__init__(None, write=True)
        self._run = run

    def get(self, hash: str) -> bytes:
        return super().get(hash) if self.has(hash) else self._run.get(hash)

    def recall(self, key: str) -> Event | None:
        return super().recall(key) or self._run.recall(key)
