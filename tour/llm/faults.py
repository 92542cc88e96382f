"""The ways in which a call can go wrong, sorted by who must act."""

from dataclasses import dataclass
from enum import Enum, auto
from http import HTTPStatus


class Owner(Enum):
    NOBODY = auto()  # waiting may cure it
    REQUEST = auto()  # only this request is refused, so only its lot suffers
    GRID = auto()  # another model, or other settings for this one, may do better
    ACCOUNT = auto()  # the key or the credit, or else this machine's way to the provider


@dataclass
class CallFault(Exception):
    cause: str
    hint: str = ""
    status: int = 0
    owner: Owner = Owner.NOBODY
    retry_after: float = 0  # the seconds that the provider asks us to wait
    is_too_long: bool = False  # the prompt is past the model's context window
    names_tools: bool = False
    was_accepted: bool = False  # the provider had begun to answer
    is_reported: bool = False  # the provider said so itself, and has stopped working on the request
    call_seconds: float = 0

    @property
    def lasting(self) -> bool:
        return self.owner is not Owner.NOBODY

    @property
    def rate_limited(self) -> bool:
        return self.status == HTTPStatus.TOO_MANY_REQUESTS and not self.lasting


class Unfinished(Exception):
    """A conversation cannot go on: the model refused or reached a cap, or its request was refused."""


class RequestRefused(Unfinished):
    """The provider will not serve this one request. Others may well be served."""
