"""The Message Batches API of one provider. Whatever goes wrong is a CallFault."""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import quote

from tour.llm.faults import CallFault
from tour.llm.keys import redacted
from tour.llm.sorting import OVERLOADED, batched_fault, connection_fault, status_fault
from tour.llm.stream import StreamAccumulator
from tour.llm.turns import Json
from tour.schema.grid import Model

_PAGE_SIZE = 1000
_REQUEST_STATES = ("processing", "succeeded", "errored", "canceled", "expired")


class RemoteBatch(NamedTuple):
    id: str
    size: int
    has_ended: bool


class BatchResult(NamedTuple):
    call: str  # the request's custom_id
    reply: StreamAccumulator  # It is not `opened` unless the request was served, and so billed.
    fault: CallFault | None = None  # why it was not served


class LostAnswer(CallFault):
    """The provider may have done what it was asked, though it did not say so."""


class BatchApi:
    def __init__(self, client: Any, model: Model) -> None:
        self._client = client
        self._model = model

    async def create(self, params_by_call: dict[str, Json]) -> str:
        """Gives the id of the new batch."""
        requests = [{"custom_id": call, "params": params} for call, params in params_by_call.items()]
        with self._as_faults():
            batch = await self._client.messages.batches.create(requests=requests)
            return _remote(batch).id

    async def has_ended(self, batch_id: str) -> bool:
        with self._as_faults():
            batch = await self._client.messages.batches.retrieve(batch_id)
            return _remote(batch).has_ended

    async def made_since(self, time: float) -> list[RemoteBatch]:
        """The batches of the whole workspace, other runs' among them."""
        found = []
        with self._as_faults():
            async for batch in self._client.messages.batches.list(limit=_PAGE_SIZE):  # the newest first
                if batch.created_at.timestamp() < time:
                    break
                found.append(_remote(batch))
        return found

    async def results(self, batch_id: str) -> AsyncGenerator[BatchResult, None]:
        """The SDK's own method would take the key to any address that the server names."""
        import httpx2

        path = f"/v1/messages/batches/{quote(batch_id, safe='')}/results"
        with self._as_faults():
            response = await self._client.get(path, cast_to=httpx2.Response, stream=True)
            try:
                async for line in _lines(response.aiter_bytes()):
                    yield self._result(json.loads(line))
            finally:
                await response.aclose()

    def _result(self, line: Json) -> BatchResult:
        result = line["result"]
        if result["type"] == "succeeded":
            return BatchResult(line["custom_id"], _as_stream(result["message"]))
        if result["type"] == "errored":
            fault = batched_fault(result["error"], self._model)
        else:
            fault = CallFault(redacted(result["type"], self._model))
        return BatchResult(line["custom_id"], StreamAccumulator(), fault)

    @contextmanager
    def _as_faults(self) -> Iterator[None]:
        import anthropic
        import httpx2

        server = self._client.base_url.netloc.decode()
        try:
            yield
        except anthropic.APIStatusError as error:
            fault = status_fault(error, self._model)
            if fault.status >= HTTPStatus.INTERNAL_SERVER_ERROR and fault.status != OVERLOADED:
                raise LostAnswer(fault.cause, status=fault.status, retry_after=fault.retry_after) from error
            raise fault from error
        except (anthropic.APIConnectionError, httpx2.HTTPError) as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                raise connection_fault(error, str(self._client.base_url), was_accepted=False) from error
            raise LostAnswer(f"the connection to {server} was cut") from error
        except (anthropic.APIError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise LostAnswer(f"the answer of {server} could not be read") from error


def _remote(batch: Any) -> RemoteBatch:
    if not batch.id:
        raise ValueError("a batch without an id")
    size = sum(getattr(batch.request_counts, state) for state in _REQUEST_STATES)
    return RemoteBatch(batch.id, size, batch.processing_status == "ended")


async def _lines(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """They are split as bytes, since text would also be split at the line separators that a reply may hold."""
    rest = b""
    async for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            if line.strip():
                yield line
    if rest.strip():
        yield rest


def _as_stream(message: Json) -> StreamAccumulator:
    """A whole message is read by the same rules as one that was streamed."""
    stream = StreamAccumulator(opened=True)
    stream.add({"type": "message_start", "message": message})
    for index, block in enumerate(message.get("content") or []):
        stream.add({"type": "content_block_start", "index": index, "content_block": block})
    stream.add({"type": "message_delta", "delta": message, "usage": message.get("usage")})
    stream.add({"type": "message_stop"})
    return stream
