"""The provider accepts the first request of each kind of conversation, as a real run has built it."""

import json
from dataclasses import replace

import jsonschema
import pytest

from tests.live import scenes
from tests.live.provider import CHEAPEST, GRID, request_of, short_reply_tokens
from tour.measure.shapes import small_request
from tour.schema.errors import TourError
from tour.schema.grid import Route, is_same_model
from tour.tools.mcp_schema import as_plain_object

pytestmark = pytest.mark.live


def shortened(request):
    """A reply that is cut still shows that its request was accepted."""
    if request.model == CHEAPEST.model:
        return request
    max_tokens = min(request.max_tokens, short_reply_tokens(request.model))
    return replace(request, body=request.body | {"max_tokens": max_tokens})


def assert_sound(reply, request):
    assert reply.stop in ("end_turn", "tool_use", "max_tokens", "pause_turn")
    assert is_same_model(request.model, reply.model)
    assert reply.usage, "the provider counted no tokens"
    if not reply.usage.searches:
        assert reply.usage.prompt <= request.prompt_tokens, "the estimate, from which money is reserved, was too low"
    wanted = request.body.get("output_config", {}).get("format")
    if wanted and reply.stop == "end_turn":
        jsonschema.validate(json.loads(reply.texts[-1]), wanted["schema"])


@pytest.mark.parametrize(("scene", "role"), scenes.OPENINGS.values(), ids=scenes.OPENINGS)
def test_an_opening_is_accepted(live, project, scene, role):
    made = [request for request in scenes.requests_in(scene, project) if request.role == role]
    assert made, f"the scene has no {role}"
    for heard in scenes.one_of_each_shape(made):
        labels = {name: value for name, value in heard.headers.items() if name.startswith("x-tour-")}
        request = shortened(request_of(heard.body, labels))
        assert_sound(live.send(request), request)


@pytest.mark.parametrize("model", GRID.models)
def test_doctors_request_is_accepted_by_each_priced_model(live, model):
    request = request_of(small_request(Route(model=model, effort="low"), GRID.models[model]))
    try:
        reply = live.send(request)
    except TourError as error:
        if model in GRID.used_models() or "(404)" not in str(error):
            raise
        pytest.skip(f"no role has {model} by default, and this key may not use it")
    assert_sound(reply, request)


def test_a_tool_whose_alternatives_were_flattened_is_accepted(live):
    options = [{"properties": {"id": {"type": kind}}, "required": ["id"]} for kind in ("string", "integer")]
    tool = {
        "name": "crm__find",
        "description": "Finds a customer.",
        "input_schema": as_plain_object({"oneOf": options}),
    }
    request = request_of(small_request(CHEAPEST, GRID.models[CHEAPEST.model]) | {"tools": [tool]})
    assert_sound(live.send(request), request)
