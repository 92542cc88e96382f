"""Each fault goes to whoever must act on it."""

import gc
import json
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.project import RIGHT, free_port, honest, lot, require, using, working
from tests.server import Say, refuse
from tour.llm.faults import CallFault
from tour.llm.retries import MAX_BACKOFF_SECONDS, MAX_BROKEN_REPLIES, Retries
from tour.schema.task import Limits

FILTERED = refuse(400, "invalid_request_error", "Output blocked by content filtering policy")
UNEXPLAINED = refuse(400, "invalid_request_error", "Something is amiss.")
TOO_LONG = refuse(400, "invalid_request_error", "prompt is too long: 210000 tokens > 200000 maximum")
NO_TOOLS = refuse(400, "invalid_request_error", "medium does not support tools")


def refusing(fault, role, *lots):
    return lambda request: fault if request.role == role and request.lot in lots else honest(request)


@pytest.mark.parametrize(
    "fault",
    [
        FILTERED,
        UNEXPLAINED,
        refuse(413, "request_too_large"),
        refuse(400, "invalid_request_error", code="media_processing_failed"),
        refuse(500, "api_error", "Failed to parse tool call arguments as JSON"),
        Say("Half", breaks="error_event", error=FILTERED.error),
        Say(tools=[("read_file", b'{"path": "log.')]),
    ],
    ids=["filter", "unexplained", "size", "media", "tool call", "filter in a stream", "broken tool input"],
)
def test_a_requests_fault_ends_only_its_lot(project, fault):
    project.task(lot("a"), lot("b"), lot("c"))
    run = project.run("--parallel", "1", script=refusing(fault, "worker", "a"))
    assert (run.code, run.lots) == (1, {"a": "failed", "b": "verified", "c": "verified"})
    assert "the provider refused the request" in run.err


def test_a_resume_does_not_stop_at_that_lot(project, server):
    project.task(lot("a"), lot("b"))
    project.run(script=refusing(FILTERED, "worker", "a"))
    server.requests.clear()
    assert (project.resume().code, server.requests) == (1, [])


@pytest.mark.parametrize("fault", [FILTERED, refuse(413, "request_too_large")], ids=["filter", "size"])
def test_lots_refused_for_their_content_stop_no_other_though_they_come_first(project, fault):
    project.task(*map(lot, "abcd"))
    run = project.run("--parallel", "1", script=refusing(fault, "worker", *"abc"))
    assert (run.code, run.lots["d"]) == (1, "verified")


def test_refused_lots_that_climb_to_an_unused_tier_stop_no_other(project):
    project.task(*map(lot, "abcde"))
    run = project.run("--parallel", "1", script=refusing(UNEXPLAINED, "worker", *"bcd"))
    assert (run.code, run.lots["e"]) == (1, "verified")


def test_a_resume_goes_past_the_lots_whose_refusals_stopped_the_run(project):
    script = refusing(UNEXPLAINED, "worker", *"abc")
    project.task(*map(lot, "abcd"))
    assert project.run("--parallel", "1", script=script).code == 3
    resumed = project.resume("--parallel", "1", script=script)
    assert (resumed.code, resumed.lots["d"]) == (1, "verified")


def test_a_refused_verification_uses_no_attempt(project):
    project.task(lot("a"), lot("b"))
    assert project.run(script=refusing(FILTERED, "verifier", "a")).lots == {"a": "unverified", "b": "verified"}
    assert len(project.resume(script=honest).report["lots"][0]["attempts"]) == 1


@pytest.mark.parametrize(
    "fault", [FILTERED, UNEXPLAINED, refuse(413, "request_too_large")], ids=["filter", "unexplained", "size"]
)
def test_a_refused_request_in_a_batch_ends_only_its_lot(project, fault):
    project.task(lot("a"), lot("b"))
    run = project.run("--batch", script=refusing(fault, "verifier", "a"))
    assert (run.code, run.lots) == (1, {"a": "unverified", "b": "verified"})


def test_a_fault_that_every_request_of_a_batch_meets_stops_the_run(project, server):
    project.task(*(lot(f"n{number}") for number in range(4)))
    run = project.run("--batch", script=lambda request: UNEXPLAINED)
    assert (run.code, "refused every request of the worker" in run.err) == (3, True)
    assert server.batches.sizes == [4]
    server.requests.clear()
    assert project.resume(script=honest).code == 0
    assert {request.model for request in server.of("worker")} == {"medium"}


@pytest.mark.parametrize("lots", [1, 12])
def test_a_fault_that_every_lot_meets_stops_the_run_and_costs_no_lot_its_ladder(project, server, lots):
    project.task(*(lot(f"n{number}", tier="haiku") for number in range(lots)))
    run = project.run("--parallel", "1", script=lambda request: UNEXPLAINED)
    assert (run.code, "refused every request of the worker" in run.err) == (3, True)
    assert len({request.lot for request in server.requests}) == min(lots, 3)
    server.requests.clear()
    assert project.resume(script=honest).code == 0
    assert {(request.attempt, request.model) for request in server.of("worker")} == {(1, "small")}


@pytest.mark.parametrize(
    ("fault", "named", "not_named"),
    [
        (refuse(400, "invalid_request_error", "Your credit balance is too low."), "no credit", "--routing"),
        (refuse(400, "invalid_request_error", "You have reached your API usage limits."), "spend limit", "--routing"),
        (refuse(400, "invalid_request_error", "This model does not support effort 'max'."), "--routing", "credit"),
        (refuse(400, "invalid_request_error", "output_config.format is off."), "structured: false", "credit"),
        (refuse(403, "permission_error", request_id="req_42"), "[request req_42]", "--routing"),
        (refuse(429, "insufficient_quota", "The gateway's quota is spent."), "no credit", "--routing"),
        (refuse(407, "error"), "proxy", "--routing"),
    ],
)
def test_a_fault_of_the_account_or_the_grid_stops_the_run_with_its_true_cause(project, server, fault, named, not_named):
    project.task(lot("a"))
    run = project.run(script=lambda request: fault)
    assert (run.code, len(server.requests)) == (3, 1)
    assert named in run.err
    assert not_named not in run.err


def test_an_error_in_a_list_is_read(project):
    listed = [{"error": {"code": 400, "message": "Structured output is off by policy.", "status": "INVALID_ARGUMENT"}}]
    project.task(lot("a"))
    assert "off by policy" in project.run(script=lambda request: Say(status=400, raw=json.dumps(listed).encode())).err


def test_an_untrusted_certificate_is_named_at_once(project, monkeypatch, tmp_path):
    pem = tmp_path / "server.pem"
    words = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=x", "-keyout", pem, "-out", pem]
    require(subprocess.run(words, capture_output=True).returncode == 0, "needs openssl")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    project.task(lot("a"))
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as secure:
        secure.socket = context.wrap_socket(secure.socket, server_side=True)
        threading.Thread(target=secure.serve_forever, daemon=True).start()
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"https://127.0.0.1:{secure.server_port}")
        run = project.run()
        secure.shutdown()
    assert (run.code, "SSL_CERT_FILE" in run.err) == (3, True)


def test_a_proxy_that_is_down_is_named_without_its_password(project, monkeypatch, server):
    project.task(lot("a"), limits={"outage_seconds": 1})
    for name in ("NO_PROXY", "no_proxy", "http_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HTTP_PROXY", f"http://me:hunter2@127.0.0.1:{free_port()}")
    run = project.run()
    assert "by way of the proxy 127.0.0.1:" in run.err
    assert "hunter2" not in run.err


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_socks_proxy_that_the_install_cannot_use_is_named(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "socksio", None)  # so that it cannot be imported
    monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{free_port()}")
    project.task(lot("a"), limits={"outage_seconds": 1})
    run = project.run()
    gc.collect()  # a client that was only half made must go quietly
    assert (run.code, "install the package socksio" in run.err) == (3, True)


@pytest.mark.parametrize("flags", [[], ["--batch"]], ids=["direct", "batched"])
def test_a_prompt_that_the_provider_finds_too_long_goes_on_from_a_summary(project, server, flags):
    def worker(request):
        if "nearly full" in request.last:
            return "I read the log."
        if request.turn == 1:
            return TOO_LONG
        return RIGHT if "I read the log." in request.text else using(("read_file", {"path": "log.txt"}))(request)

    project.task(lot("a"))
    run = project.run(*flags, script=working(worker))
    assert (run.code, len(run.report["lots"][0]["attempts"])) == (0, 1)
    assert run.report["unconfirmed_usd"] == 0


def test_a_first_prompt_that_the_provider_finds_too_long_goes_up_a_tier(project):
    project.task(lot("a"))
    run = project.run(script=lambda request: TOO_LONG if request.model == "medium" else honest(request))
    assert (run.code, run.report["lots"][0]["attempts"][-1]["tier"]) == (0, "opus")


def test_a_first_prompt_that_is_too_long_is_reported_in_the_words_of_the_provider(project):
    fault = refuse(400, "invalid_request_error", "prompt is too long: 210000 tokens", request_id="req_42")
    project.task(lot("a"))
    report = project.run(script=lambda _: fault).read("report.json")
    assert "prompt is too long: 210000 tokens [request req_42]" in report


def own_server(project, server, **settings):
    project.grid(models={"medium": {"base_url": server.url} | settings, "judge": settings})


def test_a_400_that_does_not_name_tools_takes_none_away(project, server):
    own_server(project, server)
    project.task(lot("a"), lot("b"))
    project.run("--parallel", "1", script=refusing(UNEXPLAINED, "worker", "a"))
    assert all(request.tools for request in server.requests)


def test_a_server_that_names_tools_and_answers_without_them_is_sent_no_more(project, server):
    own_server(project, server)
    project.task(lot("a"), lot("b"))
    run = project.run("--parallel", "1", script=working(lambda request: NO_TOOLS if request.tools else RIGHT))
    assert (run.code, "refuses tools" in run.read("report.md")) == (0, True)
    assert [bool(request.tools) for request in server.of("worker")] == [True, False, False]


def test_a_400_that_names_tools_takes_none_away_if_it_comes_without_them_too(project, server):
    own_server(project, server)
    project.task(lot("a"), lot("b"))
    project.run("--parallel", "1", script=refusing(NO_TOOLS, "worker", "a"))
    assert [bool(request.tools) for request in server.of("worker", "b")] == [True]


def test_the_grid_can_say_that_a_model_takes_no_tools_and_no_format(project, server):
    own_server(project, server, tools=False, structured=False)
    project.task(lot("a"))
    assert project.run(script=honest).code == 0
    assert not any(request.tools or "format" in request.body.get("output_config", {}) for request in server.requests)


def test_a_lot_that_must_edit_is_not_given_to_a_model_without_tools(project, server):
    own_server(project, server, tools=False)
    project.task(lot("a", writes="a.md"))
    assert "needs tools" in project.run(script=honest).err
    assert "medium" not in {request.model for request in server.requests}


def test_doctor_sends_the_real_shape_and_names_the_cure(project):
    def script(request):
        has_format = "format" in request.body.get("output_config", {})
        return (
            refuse(400, "invalid_request_error", "output_config.format is off")
            if has_format and request.tools
            else "Hi"
        )

    checked = project.tour("doctor", script=script)
    assert (checked.code, "structured: false" in checked.out + checked.err) == (3, True)


def test_ten_minutes_of_outage_are_waited_out_by_default():
    retries = Retries(Limits().outage_seconds)
    waited = 0
    while not retries.exhausted:
        waited += retries.wait_seconds
        retries.add(CallFault("overloaded"))
    assert 600 - MAX_BACKOFF_SECONDS <= waited <= 600


def test_time_in_a_reply_that_had_begun_is_no_outage():
    retries = Retries(max_outage_seconds=60)
    for _ in range(4):
        retries.add(CallFault("overloaded", was_accepted=True, is_reported=True, call_seconds=900))
    assert not retries.exhausted


def test_replies_that_keep_breaking_are_not_paid_for_without_end():
    retries = Retries(max_outage_seconds=86_400)
    for _ in range(MAX_BROKEN_REPLIES + 1):
        retries.add(CallFault("cut", was_accepted=True))
    assert retries.exhausted
