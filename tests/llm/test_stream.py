"""Streams as the real API sends them."""

import json

import pytest

from tests.project import REPOSITORY, RIGHT, lot, using, working
from tests.server import Say


def test_half_a_surrogate_pair_breaks_nothing(project):
    project.task(lot("a"))
    assert project.run(script=working(using(("grep", {"pattern": "\ud83d"}), then=f"{RIGHT} \ud83d"))).code == 0


RECORDED = {
    **dict.fromkeys(["text", "after_tool_results", "adaptive_thinking", "structured_output"], "reply"),
    **dict.fromkeys(["stop_sequence", "redacted_thinking"], "reply"),
    **dict.fromkeys(["parallel_tool_use", "thinking_tool_use", "tool_use_input_deltas"], "tools"),
    **dict.fromkeys(["refusal_empty", "refusal_partial", "refusal_after_web_search"], "refusal"),
    "max_tokens_mid_tool": "more tokens",
}


@pytest.mark.parametrize(("name", "outcome"), RECORDED.items())
def test_recorded_streams_have_the_right_outcome(project, server, name, outcome):
    file = REPOSITORY.parent / "shared/data/responses" / f"stream_{name}.sse"
    if not file.exists():
        pytest.skip("the recorded responses are not beside this clone")
    events = [json.loads(line[5:]) for line in file.read_text().split("\n") if line.startswith("data:")]
    deltas = [event["delta"] for event in events if event["type"] == "content_block_delta"]
    seen = []
    server.strict = False

    def script(request):
        seen.append((request.attempt, request.body))
        if len(seen) == 1:
            return Say(raw=file.read_bytes() + b"\n\n")
        return RIGHT

    project.task(lot("a", criteria={"min_words": 1}), verify="checks", budget=2)
    run = project.run(script=script)
    assert run.code == 0
    assert run.report["cost_usd"] > 0
    assert not run.report["unconfirmed_usd"]
    attempt, body = seen[-1]
    if outcome == "reply":
        assert len(seen) == 1
        assert run.files["a.md"].decode().strip() == "".join(delta.get("text", "") for delta in deltas).strip()
    elif outcome == "tools":
        sent, results = (message["content"] for message in body["messages"][1:])
        call_ids = [block["id"] for block in sent if block["type"] == "tool_use"]
        assert call_ids
        assert [block["tool_use_id"] for block in results] == call_ids
        signatures = [delta["signature"] for delta in deltas if "signature" in delta]
        assert [block["signature"] for block in sent if "signature" in block] == signatures
    elif outcome == "refusal":
        assert attempt == 2
        assert "refused" in run.report["lots"][0]["attempts"][0]["complaints"][0]
    else:
        assert (attempt, len(body["messages"]), body["max_tokens"]) == (1, 1, 32_000)
