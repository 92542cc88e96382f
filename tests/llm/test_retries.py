"""Faults that waiting cures, and faults that stop the run."""

import pytest

from tests.project import KEY, PRICES, RIGHT, honest, in_turn, lot, working
from tests.server import Say, refuse
from tour.llm.faults import CallFault
from tour.llm.retries import MAX_BACKOFF_SECONDS, Retries

TRANSIENT = {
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


@pytest.mark.parametrize(("fault", "unconfirmed"), TRANSIENT.values(), ids=TRANSIENT)
def test_a_broken_call_is_made_again_within_the_attempt(project, server, fault, unconfirmed):
    project.task(lot("a"))
    run = project.run(script=in_turn(fault, honest))
    assert (run.code, run.files) == (0, {"a.md": f"{RIGHT}\n".encode()})
    assert [(request.attempt, request.turn) for request in server.of("worker")] == [(1, 0), (1, 0)]
    assert bool(run.report["unconfirmed_usd"]) == unconfirmed
    billed = server.bill(PRICES)
    assert run.report["cost_usd"] <= billed + 1e-9
    assert billed <= run.report["cost_usd"] + run.report["unconfirmed_usd"] + 1e-9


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
    assert run.code == 3
    assert told in run.err
    assert len(server.requests) <= 3
    assert KEY not in run.err
    assert project.resume(script=honest).code == 0
    assert {request.attempt for request in server.requests} == {1}
    assert not any(KEY.encode() in file.read_bytes() for file in project.out.rglob("*") if file.is_file())


def test_a_call_in_flight_at_a_stop_is_kept(project, server):
    project.task(lot("slow"), lot("refused"))
    replies = {"slow": Say(RIGHT, wait=0.5), "refused": refuse(403, "permission_error")}
    assert project.run(script=lambda request: replies[request.lot]).code == 3
    assert project.resume(script=honest).code == 0
    assert len(server.of("worker", "slow")) == 1


def test_an_outage_at_the_verifier_is_neither_a_pass_nor_a_rejection(project, server):
    project.task(lot("a"), limits={"outage_seconds": 1})
    run = project.run(script=working(honest, lambda _: refuse(500, "api_error")))
    assert (run.code, run.lots) == (3, {"a": "pending"})
    assert project.resume(script=honest).code == 0
    assert len(server.of("worker")) == 1


def test_a_model_that_is_refused_is_replaced_on_resume_and_the_new_one_is_credited(project):
    project.task(lot("a"))
    (project.root / "routing.yaml").rename("other.yaml")
    project.write("routing.yaml", "default: opus")
    run = project.run(script=lambda _: refuse(400, "invalid_request_error", "Not offered under your data retention."))
    assert "zero data retention" in run.err
    assert run.report["next"].endswith("--routing FILE")
    assert project.resume("--routing", "other.yaml", script=honest).report["lots"][0]["attempts"][0]["model"] == "large"


def test_the_wait_stays_bounded_in_a_very_long_outage():
    retries = Retries(max_outage_seconds=86_400, failures=2000)
    retries.add(CallFault("overloaded"))
    assert MAX_BACKOFF_SECONDS / 2 <= retries.wait_seconds <= MAX_BACKOFF_SECONDS
