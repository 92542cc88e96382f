"""The Message Batches API of the scripted server. The script answers each request as its batch is made."""

import asyncio
import json
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

PATH = "/v1/messages/batches"
PAGE_SIZE = 2  # of the list, so that a client must turn the pages
SCREEN_MODEL = "small"  # a screen asks for the same reply as a verifier


@dataclass
class Mishap:
    """The connection is cut after this `share` of the answer, or with `stalls` it hangs there."""

    share: float = 0
    stalls: bool = False
    is_heard: bool = True  # whether the server does what was asked


@dataclass
class MadeBatch:
    requests: list
    results: list
    created: float = field(default_factory=time.time)
    is_held: bool = False  # it does not end


class Batches:
    """`mishaps` holds, for "create", "retrieve", "list" and "results", what goes wrong the next times that is asked.

    Each is a Mishap, a refusal, or None for a time that goes well.
    """

    def __init__(self, answer):
        self.made = {}
        self.mishaps = defaultdict(list)
        self.asked = []
        self.stalled = False
        self.holds = False  # no batch ends while this is set
        self._answer = answer

    @property
    def sizes(self):
        return [len(batch.results) for batch in self.made.values()]

    def add_foreign(self, size, **fields):
        """A batch that another run has made."""
        results = [{"custom_id": f"foreign-{number}", "result": {"type": "expired"}} for number in range(size)]
        batch = self.made[f"foreign_{len(self.made)}"] = MadeBatch([], results, **fields)
        return batch

    async def serve(self, method, target, body, writer):
        url = urlsplit(target)
        steps = url.path.removeprefix(PATH).split("/")[1:]
        action = "create" if method == "POST" else ["list", "retrieve", "results"][len(steps)]
        self.asked.append(action)
        mishap = self.mishaps[action].pop(0) if self.mishaps[action] else None
        if mishap is None:
            writer.write(await self._respond(action, steps, url.query, body))
        elif isinstance(mishap, Mishap):
            response = await self._respond(action, steps, url.query, body) if mishap.is_heard else b""
            writer.write(response[: int(len(response) * mishap.share)])
            await self._break(mishap)
        else:
            writer.write(_response(mishap.status, {"type": "error", "error": mishap.error}))

    async def _break(self, mishap):
        if mishap.stalls:
            self.stalled = True
            await asyncio.Event().wait()
        raise ConnectionError

    async def _respond(self, action, steps, query, body):
        if action == "create":
            return await self._create(body["requests"])
        if action == "list":
            return _response(200, self._page(parse_qs(query).get("after_id")))
        id = steps[0]
        if id not in self.made or (action == "results" and not self._has_ended(id)):
            return _response(404, {"type": "error", "error": {"type": "not_found_error", "message": id}})
        if action == "retrieve":
            return _response(200, self._status(id))
        return _response(200, *reversed(self.made[id].results))

    async def _create(self, requests):
        names = [request["custom_id"] for request in requests]
        if len(set(names)) < len(names) or not all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) for name in names):
            return _response(400, {"type": "error", "error": {"type": "invalid_request_error", "message": "custom_id"}})
        id = f"msgbatch_{len(self.made)}"
        batch = MadeBatch([], [])
        for request in requests:
            heard, result = await self._answer(id, labels_of(request["params"]), request["params"])
            batch.requests.append(heard)
            batch.results.append({"custom_id": request["custom_id"], "result": result})
        self.made[id] = batch
        return _response(200, self._status(id))

    def _page(self, after):
        ids = sorted(self.made, key=lambda id: self.made[id].created, reverse=True)
        if after:
            ids = ids[ids.index(after[0]) + 1 :]
        page = ids[:PAGE_SIZE]
        last_id = page[-1] if page else None
        return {"data": [self._status(id) for id in page], "has_more": len(ids) > PAGE_SIZE, "last_id": last_id}

    def _has_ended(self, id):
        return not self.holds and not self.made[id].is_held

    def _status(self, id):
        batch = self.made[id]
        has_ended = self._has_ended(id)
        counts = dict.fromkeys(["processing", "succeeded", "errored", "canceled", "expired"], 0)
        for line in batch.results:
            counts[line["result"]["type"] if has_ended else "processing"] += 1
        return {
            "id": id,
            "type": "message_batch",
            "created_at": datetime.fromtimestamp(batch.created, UTC).isoformat(),
            "processing_status": "ended" if has_ended else "in_progress",
            "request_counts": counts,
        }


def labels_of(params):
    """A batched request has no headers. Its role shows in the reply that it asks for, and its lot in its mission."""
    schema = json.dumps(params.get("output_config", {}).get("format"))
    role = "worker"
    if '"passages"' in schema:
        role = "scout"
    elif '"criteria"' in schema or '"disputed"' in schema:
        role = "screen" if params["model"] == SCREEN_MODEL else "verifier"
    mission = re.search(r"Describe ([\w-]+)\.", json.dumps(params["messages"][0]))
    return {"x-tour-role": role, "x-tour-lot": mission[1] if mission else ""}


def _response(status, *lines):
    body = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode()
    return b"HTTP/1.1 %d X\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n%s" % (
        status,
        len(body),
        body,
    )
