"""The `max_tokens` with which a conversation starts.

A reply that is cut is paid for and thrown away, so more room is better. But all of it is reserved before the call, so
too much would keep other calls waiting.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from tour.schema.grid import Model

LEAST_BY_ROLE = {"verifier": 8_000, "screen": 8_000, "scout": 8_000}
USUAL_LEAST = 16_000
MOST_AT_FIRST = 64_000
SHARE_OF_BUDGET = 1 / 3  # of what is left; the calls that can be in flight together reserve no more
MARGIN = 1.5  # over the longest reply so far


def room_key(role: str, model: str) -> str:
    return f"{role} {model}"


def least_room(role: str, model: Model) -> int:
    return min(LEAST_BY_ROLE.get(role, USUAL_LEAST), model.max_output)


@dataclass
class ReplyRoom:
    parallel: int = 8
    longest_replies: Mapping[str, int] = field(default_factory=dict)  # in tokens, by `room_key`

    def at_first(self, role: str, name: str, model: Model, prompt_tokens: int, left: float, *, is_sparing: bool) -> int:
        """`left` is in USD. A sparing call takes only what has been needed so far."""
        needed = math.ceil(self.longest_replies.get(room_key(role, name), 0) * MARGIN)
        room = min(needed, _affordable(left, model, prompt_tokens))
        if not is_sparing:
            share = left * SHARE_OF_BUDGET / self.parallel
            room = max(room, min(MOST_AT_FIRST, _affordable(share, model, prompt_tokens)))
        return min(max(room, least_room(role, model)), model.max_output)


def _affordable(amount: float, model: Model, prompt_tokens: int) -> int:
    """The longest reply whose call reserves no more than `amount`."""
    of_prompt = model.worst_case(prompt_tokens, 0)
    of_each_token = model.worst_case(prompt_tokens, 1) - of_prompt
    if of_each_token <= 0:
        return model.max_output
    return math.floor((amount - of_prompt) / of_each_token)
