"""The life of a batch. Its requests are calls like any other, whose `CallStarted` names it."""

from typing import Literal

from tour.schema.event import Event

KEPT_DAYS = 29  # for which the provider keeps a batch


class BatchEvent(Event):
    batch: str  # our own name for it, which exists before the provider's id does


class BatchOpened(BatchEvent):
    """The intent to submit it. From here on the provider may have it."""

    type: Literal["batch_opened"] = "batch_opened"
    size: int
    grid: str  # the hash of the grid that prices it
    model: str  # one of its models; they are all at one server


class BatchSubmitted(BatchEvent):
    type: Literal["batch_submitted"] = "batch_submitted"
    id: str  # the provider's


class BatchClosed(BatchEvent):
    """All its calls have ended."""

    type: Literal["batch_closed"] = "batch_closed"
    size: int
    fault: str = ""  # why it gave no results, or not all
