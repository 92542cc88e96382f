"""What an audit takes from a run's journal: its files, and the texts in which its quotes were found."""

from tour.files.workspace import RENDERING_PREFIX
from tour.journal.scratch import ScratchJournal
from tour.journal.sqlite import Journal
from tour.schema.events import Event

_KEYS_OF_THE_READING_RULES = ("started", "planned")
_HASH_LENGTH = 64


class AuditJournal(ScratchJournal):
    """It knows none of the run's other steps, so that commands run again."""

    def __init__(self, run: Journal) -> None:
        super().__init__(run, knows_steps=False)

    def recall(self, key: str) -> Event | None:
        if key.startswith(RENDERING_PREFIX):
            hash = key.removeprefix(RENDERING_PREFIX)[:_HASH_LENGTH]
            self.get(hash)  # for its error, if the file itself was altered
        elif key not in _KEYS_OF_THE_READING_RULES:
            return super().recall(key)
        return self._run.recall(key) or super().recall(key)
