"""Lets a command that only reads a run use code that also stores things, such as the text of a PDF."""

from tour.journal.sqlite import Journal
from tour.schema.events import Event


class ScratchJournal(Journal):
    """It has the run's files, and its steps unless `knows_steps` is false. What it records itself is thrown away."""

    def __init__(self, run: Journal, *, knows_steps: bool = True) -> None:
        super().__init__(None, write=True)
        self._run = run
        self._knows_steps = knows_steps

    def get(self, hash: str) -> bytes:
        return super().get(hash) if self.has(hash) else self._run.get(hash)

    def recall(self, key: str) -> Event | None:
        event = super().recall(key)
        if event is None and self._knows_steps:
            return self._run.recall(key)
        return event
