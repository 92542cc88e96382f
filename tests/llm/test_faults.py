import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.project import KEY, PRICES, REPOSITORY, RIGHT, honest, in_turn, lot, using, working
from tests.server import Say, Server, refuse

PASSING = {
    "overloaded": (refuse(529, "overloaded_error"), False),
    "rate limit": (refuse(429, "rate_limit_error"), False),
    "error event": (Say("Half", breaks="error_event"), True),
    "hang-up": (Say("Half", breaks="hang_up"), True),
    "early end": (Say("Half", breaks="early_end"), True),
    "nonsense": (Say(raw=b"event: message_start\ndata: {oops\n\n"), True),
    "unknown stop": (Say("Half", stop="sunspots"), False),
    "schema failure": (Say("Half", stop="schema_enforcement_failed"), False),
    "max_tokens": (Say("Half", tools=[("grep", {})], stop="max_tokens"), False),
    "context exceeded": (Say("Half", stop="model_context_window_exceeded"), False),
}


@pytest.mark.parametrize(("fault", "unconfirmed"), PASSING.values(), ids=PASSING)
def test_a_broken_call_is_made_again_within_the_attempt(project, server, fault, unconfirmed):
    project.task(lot("a"))
    run = project.run(script=in_turn(fault, honest))
    assert (run.code, run.files) == (0, {"a.md": f"{RIGHT}\n".encode()})
    assert [(each.attempt, each.turn) for each in server.of("worker")] == [(1, 0), (1, 0)]
    assert bool(run.report["unconfirmed_usd"]) == unconfirmed
    assert (
        run.report["cost_usd"]
        <= server.bill(PRICES) + 1e-9
        <= run.report["cost_usd"] + run.report["unconfirmed_usd"] + 2e-9
    )


def test_a_cut_reply_gets_more_room_up_to_the_models_limit(project, server):
    project.grid(retries=0, models={"medium": {"max_output": 40_000}})
    project.task(lot("a"))
    assert project.run(script=lambda _: Say("Half", stop="max_tokens")).lots == {"a": "failed"}
    assert [each.body["max_tokens"] for each in server.requests] == [16_000, 32_000, 40_000]


def test_a_paused_turn_goes_on(project, server):
    project.task(lot("a"))
    assert project.run(script=in_turn(Say("Thinking.", stop="pause_turn"), honest)).code == 0
    assert server.requests[1].turn == 1


def test_a_stalled_call_meets_its_deadline(project):
    project.task(lot("a"), limits={"call_seconds": 1})
    assert project.run(script=in_turn(Say(RIGHT, wait=600), honest)).code == 0


LASTING = {
    "key": (refuse(401, "authentication_error", f"bad key {KEY}"), "ANTHROPIC_API_KEY"),
    "credit": (refuse(402, "billing_error"), "spend limit"),
    "permission": (refuse(403, "permission_error"), "may not"),
    "model": (refuse(404, "not_found_error"), "routing.yaml:"),
    "retention": (refuse(400, "invalid_request_error", "needs retention"), "needs retention"),
    "spend limit": (refuse(429, "rate_limit_error", code="enforced_spend_limit_reached"), "spend limit"),
}


@pytest.mark.parametrize(("fault", "told"), LASTING.values(), ids=LASTING)
def test_a_fault_that_waiting_does_not_cure_stops_the_dispatch(project, server, fault, told):
    project.task(*(lot(f"n{number}") for number in range(12)))
    run = project.run("--parallel", 3, script=lambda _: fault)
    assert run.code == 3 and told in run.err and len(server.requests) <= 3 and KEY not in run.err
    assert project.resume(script=honest).code == 0 and {each.attempt for each in server.requests} == {1}
    assert not any(KEY.encode() in file.read_bytes() for file in project.out.rglob("*") if file.is_file())


def test_a_call_in_flight_at_a_stop_is_kept(project, server):
    project.task(lot("slow"), lot("refused"))
    replies = {"slow": Say(RIGHT, wait=0.5), "refused": refuse(403, "permission_error")}
    assert project.run(script=lambda request: replies[request.lot]).code == 3
    assert project.resume(script=honest).code == 0 and len(server.of("worker", "slow")) == 1


def test_an_outage_at_the_verifier_is_neither_a_pass_nor_a_rejection(project, server):
    project.task(lot("a"), limits={"outage_seconds": 1})
    run = project.run(script=working(honest, lambda _: refuse(500, "api_error")))
    assert (run.code, run.lots) == (3, {"a": "pending"})
    assert project.resume(script=honest).code == 0 and len(server.of("worker")) == 1


def test_a_rate_limit_pauses_that_model_and_is_shown(project, server):
    project.task(*(lot(f"n{number}") for number in range(4)))
    slow = lambda request: Say(RIGHT, wait=0.3) if request.role == "worker" else honest(request)  # noqa: E731
    run = project.run("--parallel", 2, script=in_turn(refuse(429, "rate_limit_error", retry_after=1.5), slow))
    first = server.requests[0].came
    assert all(each.came >= first + 1.5 for each in server.of("worker")[2:]) and "waiting 1.5 s for medium" in run.err


def test_headers_pace_calls_before_a_rate_limit_comes(project, server):
    project.task(lot("a", criteria={"min_words": 1}), lot("b", needs="a", criteria={"min_words": 1}), verify="checks")

    def spent(_):
        room = {"limit": 50, "remaining": 0, "reset": (datetime.now(UTC) + timedelta(seconds=1)).isoformat()}
        return Say(RIGHT, headers={f"anthropic-ratelimit-requests-{name}": value for name, value in room.items()})

    assert project.run(script=spent).code == 0
    assert server.requests[1].came - server.requests[0].came >= 0.99


def test_cache_long_prompts_and_a_stand_in_model_are_priced(project):
    long = {"above": 1000, "input": 10, "output": 100, "cache_read": 1, "cache_write": 20}
    project.grid(models={"large": {"long_context": long}})
    project.task(lot("a", criteria={"min_words": 1}), verify="checks")
    usage = {
        "input_tokens": 100,
        "cache_read_input_tokens": 700,
        "cache_creation_input_tokens": 300,
        "output_tokens": 10,
    }
    report = project.run(script=lambda _: Say(RIGHT, model="large", usage=usage)).report
    assert report["cost_usd"] == pytest.approx((100 * 10 + 700 + 300 * 20 + 10 * 100) / 1e6)
    assert "large answered calls that asked for medium." in report["caveats"]


def test_a_dearer_stand_in_is_cut_off_if_the_budget_cannot_cover_it(project, server):
    project.task(
        *(lot(f"n{n}", tier="haiku", criteria={"min_words": 1}) for n in range(8)), verify="checks", budget=0.8
    )
    run = project.run(script=lambda _: Say(RIGHT, model="judge", usage={"output_tokens": 15_000}, wait=0.1))
    assert run.code == project.resume().code == 4 and run.report["cost_usd"] + run.report["unconfirmed_usd"] <= 0.8


def test_a_budget_that_broken_streams_use_up_says_so(project):
    project.task(lot("a"), budget=0.3)
    said = project.run(script=lambda _: Say("Half", breaks="error_event")).err
    assert "$0.00 is spent, up to" in said and "overloaded_error" in said


def test_a_model_that_is_refused_is_replaced_on_resume_and_the_new_one_is_credited(project):
    project.task(lot("a"))
    (project.root / "routing.yaml").rename("other.yaml")
    project.write("routing.yaml", "default: opus")
    run = project.run(script=lambda _: refuse(400, "invalid_request_error"))
    assert "zero data retention" in run.err and run.report["next"].endswith("--routing FILE")
    assert project.resume("--routing", "other.yaml", script=honest).report["lots"][0]["attempts"][0]["model"] == "large"


def test_a_key_in_the_task_or_in_a_utf16_material_is_refused(project):
    project.write("wide.txt", KEY.encode("utf-16"))
    for fields in [{"constraints": f"Use {KEY}."}, {"materials": "wide.txt"}]:
        project.task(lot("a"), **fields)
        assert "never stored" in project.run().err and not project.out.exists()


def test_a_full_conversation_goes_on_in_a_new_one_from_a_summary(project, server):
    project.grid(models={"medium": {"context": 8_000}})
    project.write("long.txt", "".join(f"line {number} of the long log\n" for number in range(3000)))
    project.task(lot("a"), materials=["long.txt"])

    def worker(request):
        if "nearly full" in request.last:
            return "I have read about the harbour."
        return RIGHT if "about the harbour" in request.last else Say(tools=[("read_file", {"path": "long.txt"})])

    assert project.run(script=working(worker)).code == 0
    calls = server.of("worker")
    assert calls[-1].turn == 0 and "Describe a." in calls[-1].text and {each.attempt for each in calls} == {1}
    assert all(len(each.text) // 4 + each.body["max_tokens"] <= 8_000 for each in calls)


def test_large_ancestors_reach_a_lot_as_files(project, server):
    parts = [lot(f"p{number}", criteria={"min_words": 1}) for number in range(20)]
    project.task(*parts, lot("all", needs=[each["id"] for each in parts]), verify="checks", budget=100)
    reading = using(("grep", {"pattern": "^p19 ", "glob": "p19.md"}), then=RIGHT)
    run = project.run(script=working(lambda r: reading(r) if r.lot == "all" else f"{r.lot} " * 50_000))
    first, second = server.of("worker", "all")
    assert run.code == 0 and len(first.text) < 10_000 and "p19.md" in first.text and "p19.md:1: p19" in second.last


@pytest.mark.parametrize("own", [["source.txt"], []], ids=["named by each lot", "named by the task"])
def test_lots_that_share_a_source_read_it_from_the_cache(project, server, own):
    project.write("source.txt", "The ferry crossed the sound at dawn. " * 2160)
    project.task(*(lot(f"n{number}", materials=own) for number in range(20)), budget=100, materials="source.txt")
    assert project.run(script=lambda request: Say(honest(request), think=0.05)).code == 0
    read = sum(each.usage["cache_read_input_tokens"] for each in server.requests)
    total = sum(number for each in server.requests for name, number in each.usage.items() if "input" in name)
    assert total > 20 * 20_000 and read / total >= 0.85


def test_half_a_surrogate_pair_breaks_nothing(project):
    project.task(lot("a"))
    assert project.run(script=working(using(("grep", {"pattern": "\ud83d"}), then=f"{RIGHT} \ud83d"))).code == 0


def test_a_server_of_ones_own_never_gets_the_anthropic_key(project, monkeypatch):
    own = Server(honest)
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", f"X-Gateway: {KEY}")
    monkeypatch.setenv("OWN_KEY", "own-key-12345")
    project.grid(
        models={name: {"base_url": own.url} for name in PRICES}
        | {"judge": {"base_url": own.url, "api_key_env": "OWN_KEY"}}
    )
    project.task(lot("a"), local_only=True)
    assert "--routing" in project.run().err and not own.requests
    assert project.run("--routing", "routing.yaml").code == 0
    own.close()
    assert [("own-key" in (sent := json.dumps(each.headers)), KEY in sent) for each in own.requests] == [
        (False, False),
        (True, False),
    ]


def test_with_no_key_the_error_names_three_ways_on(project, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    project.task(lot("a"))
    run = project.run()
    assert run.code == 3 and all(way in run.err for way in ("ANTHROPIC_API_KEY", "local server", "--replay"))


RECORDED = {
    **dict.fromkeys(["text", "after_tool_results", "adaptive_thinking", "structured_output"], "reply"),
    **dict.fromkeys(["stop_sequence", "redacted_thinking"], "reply"),
    **dict.fromkeys(["parallel_tool_use", "thinking_tool_use", "tool_use_input_deltas"], "tools"),
    **dict.fromkeys(["refusal_empty", "refusal_partial", "refusal_after_web_search"], "refusal"),
    "max_tokens_mid_tool": "more room",
}


@pytest.mark.parametrize(("name", "outcome"), RECORDED.items())
def test_recorded_streams_have_the_right_outcome(project, server, name, outcome):
    file = REPOSITORY.parent / "shared/data/responses" / f"stream_{name}.sse"
    if not file.exists():
        pytest.skip("the recorded responses are not beside this clone")
    events = [json.loads(line[5:]) for line in file.read_text().split("\n") if line.startswith("data:")]
    deltas = [each["delta"] for each in events if each["type"] == "content_block_delta"]
    seen = []
    server.strict = False

    def script(request):
        seen.append((request.attempt, request.body))
        return RIGHT if seen[1:] else Say(raw=file.read_bytes() + b"\n\n")

    project.task(lot("a", criteria={"min_words": 1}), verify="checks")
    run = project.run(script=script)
    assert run.code == 0 and run.report["cost_usd"] > 0 and not run.report["unconfirmed_usd"]
    attempt, body = seen[-1]
    if outcome == "reply":
        assert (
            len(seen) == 1 and run.files["a.md"].decode().strip() == "".join(d.get("text", "") for d in deltas).strip()
        )
    elif outcome == "tools":
        sent, results = (message["content"] for message in body["messages"][1:])
        assert [b["id"] for b in sent if b["type"] == "tool_use"] == [b["tool_use_id"] for b in results] != []
        assert [b["signature"] for b in sent if "signature" in b] == [
            d["signature"] for d in deltas if "signature" in d
        ]
    elif outcome == "refusal":
        assert attempt == 2 and "refused" in run.report["lots"][0]["attempts"][0]["complaints"][0]
    else:
        assert (attempt, len(body["messages"]), body["max_tokens"]) == (1, 1, 32_000)
