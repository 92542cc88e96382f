"""A batch that may be running at the provider. The state keeps these, and a resume collects them."""

from dataclasses import dataclass, field

from tour.schema.batch_events import BatchOpened
from tour.schema.events import CallStarted


@dataclass
class OpenBatch:
    opened: BatchOpened
    id: str = ""  # the provider's; empty until its answer to `create` is recorded
    starts: dict[str, CallStarted] = field(default_factory=dict)  # of the calls that have not ended
