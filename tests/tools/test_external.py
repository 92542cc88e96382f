import json
import subprocess
import sys
from pathlib import Path

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.project import (
    KEY,
    RIGHT,
    free_port,
    honest,
    in_turn,
    is_listening,
    lot,
    planned,
    ruling,
    until,
    using,
    working,
)
from tests.server import Say
from tests.site import site
from tour.schema.addresses import parse_address
from tour.tools.web import public_or_named

MCP_SERVER = Path(__file__).with_name("mcp_server.py")
COUNT = ("port__count", {"month": "May"})
BOOK = ("port__book", {"seat": "12"})


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "192.168.0.1", "169.254.169.254", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("::1", "fd00::1", "fe80::1", "::ffff:127.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_the_rule_refuses_what_is_not_public_unless_the_task_names_the_host(address):
    """This only asks the function that decides; nothing is fetched."""
    public = parse_address("93.184.215.14")
    private = parse_address(address)
    assert public_or_named([])("host", [public])
    assert not public_or_named([])("host", [public, private])
    assert public_or_named(["host"])("host", [private])
    assert not public_or_named(["other"])("host", [private])


def citing(source, quote):
    def verifier(request):
        reply = ruling(request)
        reply["criteria"][0]["evidence"] = [
            *reply["criteria"][0]["evidence"],
            {"file": source(request), "quote": quote},
        ]
        return reply

    return verifier


def test_a_fetched_page_is_what_the_verifier_reads_and_the_report_cites(project, server):
    seen = []
    with site({"/log": "<p>We carried 1,250 people.</p>"}, seen) as url:
        project.task(lot("a", web=True, criteria=["True.", {"figures_from": "_web/**"}]), goal=f"Use {url}.")
        worker = using(
            ("fetch_url", {"url": f"{url}/log"}), then=Say(RIGHT, usage={"server_tool_use": {"web_search_requests": 2}})
        )
        run = project.run("--network", script=working(worker, citing(lambda _: f"{url}/log", "carried 1,250 people")))
    assert run.code == 0
    assert len(seen) == 1
    assert f"{url}/log, 20" in run.read("report.md")
    assert list(run.files) == ["a.md"]
    assert server.requests[0].tools[-2:] == ["fetch_url", "web_search"]
    assert "fetch_url" not in server.requests[-1].tools
    assert run.report["costs"][0]["searches"] == 2
    assert run.report["cost_usd"] > 0.02


def test_fetch_url_refuses_a_host_that_the_task_does_not_name_after_a_redirect_too(project, server):
    pages = {"/inner": "private"}
    seen = []
    with site(pages, seen) as url:
        unnamed = url.replace("127.0.0.1", "localhost") + "/inner"
        pages["/door"] = 302, {"location": unnamed}, ""
        project.task(lot("a", web=True), goal=f"Use {url}")
        calls = [
            ("fetch_url", {"url": target}) for target in (unnamed, f"{url}/door", f"file://{project.root}/log.txt")
        ]
        project.run("--network", script=working(using(*calls, then=RIGHT)))
    assert [path for path, _ in seen] == ["/door"]
    assert ["not a public address" in request.last for request in server.of("worker")[1:]] == [True, True, False]


def test_searches_are_capped(project, server):
    project.grid(retries=0)
    project.task(lot("a", web=True), limits={"searches": 7})
    searching = Say("More.", stop="pause_turn", usage={"server_tool_use": {"web_search_requests": 3}})
    assert "7 web searches" in project.run("--network", script=lambda _: searching).err
    assert len(server.requests) == 3


def test_a_plan_that_needs_the_web_says_so_before_any_work(project, server):
    project.task(lot("a", web=True))
    assert "--network" in project.run().err
    assert not server.requests
    project.task()
    run = project.run(script=in_turn({"lots": [planned("a", web=True)]}, honest))
    assert (run.code, len(server.requests)) == (4, 1)
    assert run.report["next"].endswith("--network")


@pytest.fixture
def mcp(project):
    project.task(lot("a", tools="port"))
    stdio = {"command": sys.executable, "args": [str(MCP_SERVER), str(project.base)]}
    return "--mcp", project.write("mcp.json", json.dumps({"mcpServers": {"port": stdio}}))


def test_a_result_can_be_quoted_and_the_verifier_gets_only_tools_that_read(project, server, mcp):
    verifier = citing(
        lambda request: request.text.partition("fetched these:\n- ")[2].partition(":")[0], "turnstile counted 1,250"
    )
    run = project.run(*mcp, script=working(using(COUNT, then=RIGHT), verifier))
    assert run.code == 0
    assert "port.count" in run.read("report.md")
    assert KEY not in server.requests[1].last
    assert server.requests[0].tools[3:] == ["port__count", "port__book"]
    assert server.requests[-1].tools[3:] == ["port__count"]


def test_a_lot_gets_only_the_tools_that_it_lists_over_http_too(project, server):
    port = free_port()
    project.task(lot("a", tools="port.count"), lot("b", needs="a"))
    project.write(
        "mcp.json", json.dumps({"mcpServers": {"port": {"type": "http", "url": f"http://127.0.0.1:{port}/mcp"}}})
    )
    with subprocess.Popen([sys.executable, MCP_SERVER, project.base, str(port)], stderr=subprocess.DEVNULL) as process:
        try:
            until(lambda: is_listening(port))
            assert project.run("--mcp", "mcp.json", script=working(using(COUNT, then=RIGHT))).code == 0
        finally:
            process.kill()
    assert [request.tools[3:] for request in server.of("worker")[::2]] == [["port__count"], []]
    assert "turnstile" in server.requests[1].last


def test_a_live_servers_error_goes_to_the_model_and_a_mistyped_tool_to_the_user(project, server, mcp):
    assert project.run(*mcp, script=working(using(("port__count", {"month": "Smarch"}), then=RIGHT))).code == 0
    assert "no such month" in server.requests[1].last
    project.task(lot("a", tools="port.cont"))
    for run in (project.tour("check", "task.yaml", *mcp), project.run(*mcp, out="other")):
        assert run.code == 2
        assert 'did you mean "port.count"?' in run.err


def test_a_server_that_dies_is_a_fault_and_no_rejection(project, server, mcp):
    (project.base / "die").touch()
    run = project.run(*mcp, script=working(using(COUNT, then=RIGHT)))
    assert (run.code, run.lots) == (3, {"a": "pending"})
    assert 'MCP server "port"' in run.err
    (project.base / "die").unlink()
    assert project.resume(*mcp).code == 0
    assert [request.attempt for request in server.requests] == [1, 1, 1]


def test_a_side_effect_in_flight_at_a_kill_is_not_repeated(project, server, mcp):
    (project.base / "hang").touch()
    server.script = working(using(BOOK, then=RIGHT))
    with project.spawn("run", "task.yaml", "--out", project.out, *mcp) as process:
        until((project.base / "bookings").exists)
        process.kill()
    (project.base / "hang").unlink()
    run = project.resume(*mcp)
    assert (project.base / "bookings").read_text() == "12\n"
    assert "may have taken effect" in server.requests[1].last
    assert "was not repeated" in run.report["caveats"][0]


def spans_in(bodies):
    for body in bodies:
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
            for scope in resource.scope_spans:
                yield from scope.spans


def test_spans_nest_around_the_sdks_own_and_hold_no_content(project, server, monkeypatch):
    project.task(lot("a"))
    server.script = working(using(("grep", {"pattern": "passengers"}), then=RIGHT))
    seen = []
    with site({"/v1/traces": (200, {}, "")}, seen) as url:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", url)
        with project.spawn("run", "task.yaml") as process:
            assert "Verified" in process.stderr.read()
    bodies = [body for _, body in seen]
    spans = {span.span_id: span for span in spans_in(bodies)}
    parents = {span.name: spans[span.parent_span_id].name for span in spans.values() if span.parent_span_id}
    ours = {"tour.lot": "tour.run", "tour.attempt": "tour.lot", "tour.tool": "tour.attempt"}
    assert ours.items() < parents.items()
    assert set(parents.values()) == set(ours.values())
    for word in (b"passengers", b"ferry", KEY.encode()):
        assert not any(word in body for body in bodies)
    assert any(b"gen_ai.usage.output_tokens" in body for body in bodies)
