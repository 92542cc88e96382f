"""Each provider's client, and the keys that go to it."""

import base64
import json
import struct
import sys
import zlib

import pytest

from tests.project import KEY, PRICES, RIGHT, honest, lot
from tests.server import Say, Server


def aws_stream(text):
    """The events in AWS's binary framing."""
    events = [
        {"type": "message_start", "message": {"model": "medium", "usage": {"input_tokens": 9}}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": text}},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 9}},
        {"type": "message_stop"},
    ]
    named = [(b":event-type", b"chunk"), (b":message-type", b"event")]
    headers = b"".join(bytes([len(name)]) + name + struct.pack(">BH", 7, len(value)) + value for name, value in named)
    frames = b""
    for event in events:
        payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
        prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
        frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
        frames += frame + struct.pack(">I", zlib.crc32(frame))
    return Say(raw=frames, headers={"content-type": "application/vnd.amazon.eventstream"})


@pytest.mark.parametrize(
    ("provider", "path", "reply"),
    [
        ("bedrock", "/model/medium/invoke-with-response-stream", aws_stream(RIGHT)),
        (
            "vertex",
            "/projects/harbour/locations/europe-west1/publishers/anthropic/models/medium:streamRawPredict",
            RIGHT,
        ),
        ("foundry", "/v1/messages", RIGHT),
    ],
    ids=["bedrock", "vertex", "foundry"],
)
def test_each_provider_is_reached_through_its_own_client(project, server, monkeypatch, provider, path, reply):
    settings = {"AWS_REGION": "eu-west-3", "CLOUD_ML_REGION": "europe-west1", "ANTHROPIC_VERTEX_PROJECT_ID": "harbour"}
    for name, value in (settings | {"CLOUD_KEY": "cloud-key-123", "AWS_EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(name, value)
    project.grid(models={"medium": {"provider": provider, "base_url": server.url, "api_key_env": "CLOUD_KEY"}})
    project.task(lot("a", criteria={"contains": "1,250"}), verify="checks")
    run = project.run("--routing", "routing.yaml", script=lambda _: reply)
    (request,) = server.requests
    assert (run.code, request.path, request.role) == (0, path, "worker")
    assert run.report["cost_usd"] > 0
    assert "cloud-key-123" in str(request.headers)
    assert KEY not in str(request.headers)


def test_check_refuses_a_feature_that_a_provider_lacks_and_names_a_missing_extra(project, monkeypatch):
    project.grid(models={"large": {"provider": "bedrock"}})
    project.task(lot("a", web=True))
    assert "Bedrock has no web search" in project.tour("check", "task.yaml", "--network").err
    monkeypatch.setitem(sys.modules, "botocore", None)
    run = project.tour("check", "task.yaml")
    assert run.code == 2
    assert "pip install '.[bedrock]'" in run.err


def test_a_key_in_the_task_or_in_a_utf16_material_is_refused(project):
    project.write("wide.txt", KEY.encode("utf-16"))
    for fields in [{"constraints": f"Use {KEY}."}, {"materials": "wide.txt"}]:
        project.task(lot("a"), **fields)
        assert "never stored" in project.run().err
        assert not project.out.exists()


def test_a_server_of_ones_own_never_gets_the_anthropic_key(project, monkeypatch):
    own = Server(honest)
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", f"X-Gateway: {KEY}")
    monkeypatch.setenv("OWN_KEY", "own-key-12345")
    project.grid(
        models={name: {"base_url": own.url} for name in PRICES}
        | {"judge": {"base_url": own.url, "api_key_env": "OWN_KEY"}}
    )
    project.task(lot("a"), local_only=True)
    assert "--routing" in project.run().err
    assert not own.requests
    assert project.run("--routing", "routing.yaml").code == 0
    own.close()
    worker_headers, verifier_headers = (json.dumps(request.headers) for request in own.requests)
    assert "own-key" not in worker_headers
    assert "own-key" in verifier_headers
    assert KEY not in worker_headers
    assert KEY not in verifier_headers


def test_with_no_key_the_error_names_three_ways_on(project, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    project.task(lot("a"))
    run = project.run()
    assert run.code == 3
    assert all(way in run.err for way in ("ANTHROPIC_API_KEY", "local server", "--replay"))
