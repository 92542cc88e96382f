"""A scripted Messages API on loopback. It holds requests to the API's rules, and models its prompt cache."""

import asyncio
import hashlib
import inspect
import json
import threading
import time
from dataclasses import dataclass, field
from functools import cache, cached_property

import jsonschema

from tests import batch_server, limits

CACHE_MINIMUM, CACHE_SECONDS, MOST_BREAKPOINTS = 512, 300, 4
SEARCH = [  # the blocks of one web search
    {"type": "server_tool_use", "id": "search_1", "name": "web_search", "input": {"query": "ferry"}},
    {"type": "web_search_tool_result", "tool_use_id": "search_1", "content": []},
]


@dataclass
class Say:
    """What the script answers. `content` is text, or data to send as JSON."""

    content: object = ""
    tools: list = field(default_factory=list)  # each a name and an input; bytes are sent as they are
    stop: str = ""
    wait: float = 0  # after the first event
    think: float = 0  # before it
    status: int = 200
    error: dict = field(default_factory=dict)  # that of an "error_event" is an overload, unless it is given
    headers: dict = field(default_factory=dict)
    breaks: str = ""  # "hang_up", "error_event" or "early_end"; in a batch, "expired" or "canceled"
    model: str = ""
    usage: dict = field(default_factory=dict)
    counts_nothing: bool = False  # it reports no tokens, as some gateways do, and they are billed all the same
    blocks: list = field(default_factory=list)  # whole ones, such as those of a search; they come before the text
    raw: bytes = b""


def refuse(status, kind, message="scripted", code=None, **headers):
    error = {"type": kind, "message": message} | ({"details": {"error_code": code}} if code else {})
    return Say(status=status, error=error, headers={name.replace("_", "-"): str(v) for name, v in headers.items()})


def words_of(block):
    if isinstance(block, str):
        return block
    if isinstance(block, list):
        return "\n".join(map(words_of, block))
    return words_of(
        block.get("text") or block.get("content") or (json.dumps(block["input"]) if "input" in block else "")
    )


class Request:
    def __init__(self, path, headers, body, batch=""):
        self.batch = batch  # the id of the one that held it
        self.path, self.headers, self.body = path, headers, body
        self.role, self.lot = headers.get("x-tour-role", ""), headers.get("x-tour-lot", "")
        self.attempt = int(headers.get("x-tour-attempt", 0))
        self.model, self.messages = body.get("model", ""), body["messages"]
        self.turn = sum(message["role"] == "assistant" for message in self.messages)
        self.came, self.ended, self.usage = time.monotonic(), None, None

    @cached_property
    def text(self):
        return words_of([self.body.get("system", ""), *self.messages])

    @property
    def last(self):
        return words_of(self.messages[-1])

    @property
    def tools(self):
        return [tool["name"] for tool in self.body.get("tools", [])]

    def signature(self, before):
        history = [self.body.get("system"), self.body.get("tools"), self.messages[:before]]
        return hashlib.sha1(json.dumps(history, sort_keys=True).encode()).hexdigest()

    @cached_property
    def blocks(self):
        parts = [self.body.get("tools", []), self.body.get("system", []), *(m["content"] for m in self.messages)]
        return [block for part in parts for block in ([{"text": part}] if isinstance(part, str) else part)]

    def complaint(self):
        if forbidden := {"temperature", "top_p", "top_k", "thinking", "tool_choice"} & set(self.body):
            return f"{forbidden} may not be sent"
        if self.batch and {"stream", "extra_headers"} & set(self.body):
            return "a batched request has neither a stream nor headers"
        if self.messages[-1]["role"] != "user":
            return "the last message must be the user's"
        if sum("cache_control" in block for block in [self.body, *self.blocks]) > MOST_BREAKPOINTS:
            return "too many cache breakpoints"
        if past_limit := limits.complaint(self.body, int(self.headers.get("content-length", 0))):
            return past_limit
        pending = set()
        for at, message in enumerate(self.messages):
            blocks = [{"type": "text", "text": c}] if isinstance(c := message["content"], str) else c
            if not blocks or any(block["type"] == "text" and not block["text"].strip() for block in blocks):
                return "empty content"
            if pending != {block["tool_use_id"] for block in blocks if block["type"] == "tool_result"}:
                return "tool results do not match the calls"
            pending = {block["id"] for block in blocks if block["type"] == "tool_use"}
            if message["role"] == "assistant" and blocks[0].get("signature") != self.signature(at):
                return "the history was changed"
        return ""


@cache
def _check_schema(text):
    jsonschema.Draft202012Validator.check_schema(json.loads(text))


class Server:
    """`script` turns a Request into a Say, or into text or data. With `strict` off, nothing is checked or kept."""

    def __init__(self, script, strict=True):
        self.script, self.strict = script, strict
        self.requests, self.complaints, self._cache = [], [], {}
        self.batches = batch_server.Batches(self._answer_in_batch)
        self._loop = asyncio.new_event_loop()
        self._listener = self._loop.run_until_complete(asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=512))
        self.url = f"http://127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def close(self):
        async def stop():
            self._listener.close()
            others = asyncio.all_tasks() - {asyncio.current_task()}
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def of(self, role, lot=None):
        return [each for each in self.requests if each.role == role and lot in (None, each.lot)]

    def bill(self, prices):
        """What the provider would charge, at the usual multiples for the cache."""
        total = 0
        for request in (each for each in self.requests if each.usage):
            price, used = prices[request.model], request.usage
            read, written = used["cache_read_input_tokens"], used["cache_creation_input_tokens"]
            cost = (used["input_tokens"] + read * 0.1 + written * 1.25) * price["input"]
            cost += used["output_tokens"] * price["output"]
            total += cost / 2 if request.batch else cost
        return total / 1e6

    async def _serve(self, reader, writer):
        try:
            while head := await reader.readuntil(b"\r\n\r\n"):
                start, *lines = head.decode().split("\r\n")
                headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
                method, path, _ = start.split()
                body = json.loads(await reader.readexactly(int(headers.get("content-length", 0))) or "null")
                if path.startswith(batch_server.PATH):
                    await self.batches.serve(method, path, body, writer)
                    continue
                self.requests.append(request := Request(path, headers, body))
                await self._answer(request, await self._ask_script(request), writer)
                request.ended = time.monotonic()
                if not self.strict:
                    request.body = request.messages = request.headers = None
        except (asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            pass
        finally:
            writer.close()

    async def _ask_script(self, request):
        try:
            assert not (self.strict and (complaint := request.complaint())), complaint
            said = self.script(request)
            said = await said if inspect.isawaitable(said) else said
            if self.strict and (wanted := request.body.get("output_config", {}).get("format")):
                _check_schema(json.dumps(wanted["schema"]))
            return said if isinstance(said, Say) else Say(said)
        except Exception as error:
            self.complaints.append(f"{request.role} {request.lot}: {error!r}")
            return refuse(400, "invalid_request_error", repr(error))

    def _input_usage(self, request):
        """Four characters to a token. Gives the usage, and the prefixes that the request writes to the cache."""
        if not self.strict:
            return {"input_tokens": int(request.headers["content-length"]) // 4}, []
        running, size, read, written, keys = hashlib.sha1(request.model.encode()), 0, 0, 0, []
        for block in request.blocks:
            plain = json.dumps(
                {k: v for k, v in block.items() if k not in ("cache_control", "source")}, ensure_ascii=False
            )
            running.update(plain.encode())
            size += len(plain) // 4
            is_breakpoint = "cache_control" in block or (
                "cache_control" in request.body and block is request.blocks[-1]
            )
            if time.monotonic() < self._cache.get(running.hexdigest(), 0):
                read = size
            if is_breakpoint and size >= CACHE_MINIMUM:
                written, keys = size, [*keys, running.hexdigest()]
        read = min(read, written)
        usage = {"input_tokens": size - written, "cache_read_input_tokens": read}
        return usage | {"cache_creation_input_tokens": written - read}, keys

    def _charge(self, request, say):
        """Gives the reply's text, the usage to report, and the prefixes that the request writes to the cache."""
        usage, prefixes = self._input_usage(request)
        text = say.content if isinstance(say.content, str) else json.dumps(say.content)
        made = len(text + json.dumps(say.tools, default=bytes.decode)) // 4 + 1
        usage = request.usage = usage | {"output_tokens": made} | say.usage
        usage["output_tokens"] = min(usage["output_tokens"], request.body["max_tokens"])
        if say.counts_nothing:
            usage = dict.fromkeys(usage, 0)
        return text, usage, prefixes

    async def _answer_in_batch(self, batch, labels, params):
        """Gives the request and its result. Nothing in a batch is cached for later, which is the worst case."""
        request = Request(batch_server.PATH, labels | {"content-length": len(json.dumps(params))}, params, batch)
        self.requests.append(request)
        say = await self._ask_script(request)
        if say.status != 200:
            return request, {"type": "errored", "error": {"type": "error", "error": say.error}}
        if say.breaks:
            return request, {"type": say.breaks}
        text, usage, _ = self._charge(request, say)
        stop = say.stop or ("tool_use" if say.tools else "end_turn")
        message = {"content": _whole(self._content(request, text, say)), "stop_reason": stop, "usage": usage}
        return request, {"type": "succeeded", "message": message | {"model": say.model or request.model}}

    async def _answer(self, request, say, writer):
        extra = "".join(f"{name}: {value}\r\n" for name, value in say.headers.items())
        if say.status != 200 or say.raw:
            body = say.raw or json.dumps({"type": "error", "error": say.error}).encode()
            kind = "text/event-stream" if say.status == 200 else "application/json"
            extra += "" if "content-type" in say.headers else f"content-type: {kind}\r\n"
            writer.write(f"HTTP/1.1 {say.status} X\r\n{extra}".encode())
            writer.write(b"content-length: %d\r\n\r\n%s" % (len(body), body))
            return
        text, usage, prefixes = self._charge(request, say)
        if say.think:
            await asyncio.sleep(say.think)
        self._cache |= dict.fromkeys(prefixes, time.monotonic() + CACHE_SECONDS)
        message = {"id": "msg", "type": "message", "role": "assistant", "content": []}
        message |= {"model": say.model or request.model, "usage": usage | {"output_tokens": 1}}
        head = f"HTTP/1.1 200 OK\r\n{extra}content-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"
        writer.write(head.encode() + _frame([("message_start", {"message": message})]))
        if say.wait:
            await asyncio.sleep(say.wait)
        events = list(self._content(request, text, say))
        if say.breaks == "error_event":
            events.append(("error", {"error": say.error or {"type": "overloaded_error", "message": "Overloaded"}}))
        elif not say.breaks:
            stop = say.stop or ("tool_use" if say.tools else "end_turn")
            events += [("message_delta", {"delta": {"stop_reason": stop}, "usage": usage}), ("message_stop", {})]
        writer.write(_frame(events) + b"0\r\n\r\n" * (say.breaks != "hang_up"))
        if say.breaks == "hang_up":
            raise ConnectionError

    def _content(self, request, text, say):
        signature = request.signature(len(request.messages)) if self.strict else "unchecked"
        blocks = [({"type": "thinking", "thinking": ""}, {"type": "signature_delta", "signature": signature})]
        blocks += [(dict(block), None) for block in say.blocks]
        blocks += [({"type": "text", "text": ""}, {"type": "text_delta", "text": text})] * bool(text)
        for at, (name, given) in enumerate(say.tools):
            start = {"type": "tool_use", "id": f"call_{request.turn}_{at}", "name": name, "input": {}}
            written = given.decode() if isinstance(given, bytes) else json.dumps(given)
            blocks.append((start, {"type": "input_json_delta", "partial_json": written}))
        for index, (start, delta) in enumerate(blocks):
            yield "content_block_start", {"index": index, "content_block": start}
            if delta:
                yield "content_block_delta", {"index": index, "delta": delta}
            yield "content_block_stop", {"index": index}


def _whole(events):
    """The blocks that these events of a stream would build."""
    blocks = []
    for kind, event in events:
        if kind == "content_block_start":
            blocks.append(event["content_block"])
        elif kind == "content_block_delta" and "partial_json" in event["delta"]:
            blocks[-1]["input"] = json.loads(event["delta"]["partial_json"])
        elif kind == "content_block_delta":
            blocks[-1] |= {name: value for name, value in event["delta"].items() if name != "type"}
    return blocks


def _frame(events):
    data = "".join(f"event: {kind}\ndata: {json.dumps({'type': kind, **rest})}\n\n" for kind, rest in events).encode()
    return f"{len(data):x}\r\n".encode() + data + b"\r\n"
