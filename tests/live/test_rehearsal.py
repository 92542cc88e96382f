"""`pytest -m live` itself, against the scripted server, so that it works for the first person who has a key."""

import json
import os
import re
import subprocess
import sys

import pytest

from tests.live.provider import CEILING_USD, CHEAPEST, GRID
from tests.project import REPOSITORY
from tests.server import SEARCH, Say, Server

KEY = "dummy-live-key"
PRICES = {name: {"input": model.input, "output": model.output} for name, model in GRID.models.items()}
EMPTY = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "null": None}


def least_instance(schema, root):
    if "$ref" in schema:
        return least_instance(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if "anyOf" in schema:
        return least_instance(schema["anyOf"][-1], root)
    if "enum" in schema:
        return schema["enum"][0]
    if schema["type"] == "object":
        return {name: least_instance(part, root) for name, part in schema["properties"].items()}
    return EMPTY[schema["type"]]


def format_of(request):
    return request.body.get("output_config", {}).get("format", {}).get("schema")


def reply_to(request):
    schema = format_of(request)
    to_read = re.match(r"Call read_file on (\S+)\.", request.last)
    if to_read and "crossings" not in request.last:
        return Say(tools=[("read_file", {"path": to_read[1]})])
    if request.last.startswith("Search the web"):
        return Say("At noon.", blocks=SEARCH, usage={"server_tool_use": {"web_search_requests": 1}})
    if schema is None:
        return Say("It is as you say.")
    if "number" in schema["properties"]:
        return Say({"number": 62 if "how many crossings" in request.last else 1250})
    return Say(least_instance(schema, schema))


def long_winded(request):
    """The dear models use all the room that they are given."""
    say = reply_to(request)
    say.usage["output_tokens"] = 2000 if request.model == CHEAPEST.model else request.body["max_tokens"]
    return say


@pytest.fixture
def stand_in():
    server = Server(long_winded)
    yield server
    server.close()


def rehearse(server, *words, key=KEY):
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    env |= {"TOUR_LIVE_KEY": key, "TOUR_LIVE_BASE_URL": server.url}
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *words]
    return subprocess.run(command, cwd=REPOSITORY, env=env, capture_output=True, text=True)


def names_in_source(pattern):
    sources = (file.read_text("utf-8") for file in (REPOSITORY / "tour").rglob("*.py"))
    return {name for source in sources for name in re.findall(pattern, source)}


def test_every_shape_is_sent_within_the_ceiling(stand_in):
    ended = rehearse(stand_in, "-m", "live", "tests/live")

    assert (ended.returncode, stand_in.complaints) == (0, []), ended.stdout
    assert "skipped" not in ended.stdout
    assert "The live tests spent at most $0." in ended.stdout
    assert stand_in.bill(PRICES) <= CEILING_USD < 1
    direct = [request for request in stand_in.requests if not request.batch]
    assert {request.headers["authorization"] for request in direct} == {f"Bearer {KEY}"}
    assert {request.model for request in direct} == set(GRID.models)
    assert {request.role for request in direct} >= names_in_source(r'Account\(role="(\w+)"') | {"verifier", "screen"}
    formats = {json.dumps(format_of(request)) for request in direct if format_of(request)}
    kinds_of_reply = names_in_source(r"(?:schema_of|Author)\(.*?(\w+Reply)\b")
    assert len(formats) == len(kinds_of_reply) + 1  # the live tests have one of their own


def test_nothing_is_sent_once_the_ceiling_is_reached(stand_in):
    def dear(request):
        say = reply_to(request)
        say.usage["input_tokens"] = int(CEILING_USD * 1e6 / PRICES[request.model]["input"])
        return say

    stand_in.script = dear
    ended = rehearse(stand_in, "-m", "live", "tests/live", "-k", "opus")

    assert "OutOfBudget" in ended.stdout
    assert len(stand_in.requests) == 1


@pytest.mark.parametrize(("words", "key"), [(["-m", "live"], ""), (["-n0"], KEY)], ids=["no key", "not asked for"])
def test_it_takes_both_the_key_and_the_marker(stand_in, words, key):
    ended = rehearse(stand_in, *words, "tests/live/test_conversations.py", key=key)

    assert (ended.returncode, stand_in.requests) == (0, [])
    assert "TOUR_LIVE_KEY" in ended.stdout
