"""What a run's task and plan decide about how its files are read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadingRules:
    encoding: str = ""  # of text that is not Unicode; without it, each file's is guessed
    as_source: tuple[str, ...] = ()  # a notebook, an email or rich text that matches is read as the text that it is
