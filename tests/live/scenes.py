"""Small runs on the default grid, against the scripted server. The live tests send the requests that they make."""

import json
import sys

from reportlab.lib.pdfencrypt import StandardEncryption

from tests.design import scripts as designs
from tests.llm.test_pictures import png, scan
from tests.project import RIGHT, honest, lot, planned, using, working
from tests.tables.scripts import boats, delays, tabling, tickets
from tests.tables.test_pools import registers, scouted
from tests.tools.test_external import MCP_SERVER
from tests.verify.test_excerpts import COUNT, TIDES, scouting

CHECKED = {"tier": "haiku", "criteria": {"min_words": 1}}  # no verifier is called, and the cheapest model works


def plan(project):
    project.task()
    project.tour("plan", "task.yaml", script=lambda request: {"lots": [planned("a")]})


def prose(tier):
    def scene(project):
        project.task(lot("a", tier=tier), budget=100)
        project.run(script=honest)

    return scene


def editing(project):
    project.task(lot("a", tier="haiku", writes="a.md", criteria=["Gives the count.", {"command": "true"}]))
    project.run("--no-sandbox", script=working(using(("write_file", {"path": "a.md", "content": RIGHT}))))


def showing(name, content):
    def scene(project):
        project.write(name, content())
        project.task(lot("a", materials=[name], **CHECKED), verify="checks")
        project.run(script=honest)

    return scene


def with_mcp(project):
    stdio = {"command": sys.executable, "args": [str(MCP_SERVER), str(project.base)]}
    servers = project.write("mcp.json", json.dumps({"mcpServers": {"port": stdio}}))
    project.task(lot("a", tools="port", **CHECKED), verify="checks")
    project.run("--mcp", servers, script=honest)


def on_the_web(project):
    project.task(lot("a", web=True, **CHECKED), verify="checks")
    project.run("--network", script=honest)


def table_on_the_web(project):
    boats(project, tier="haiku", web=True)
    project.run("--network", script=tabling())


def excerpts(project):
    project.write("log.txt", "\n".join([COUNT, *TIDES[:100]]))
    project.task(lot("a", materials=["log.txt"], reading="excerpts"))
    project.run(script=scouting(COUNT))


def pooled_table(project):
    registers(project, 2, tier="haiku")
    project.run(script=scouted())


def sampled_table(project):
    tickets(project, 200, tier="haiku", verify="sample", split={"rows": 20})
    project.run("--yes", script=tabling(delays))


def review(project):
    designs.design(project, "review", script=designs.panel({"CR.critic": [designs.finding()]}))


def resolution(project):
    script = designs.panel({"CR.critic": [designs.finding()]}, [designs.FIX])
    designs.design(project, "resolve", "--yes", script=script)


def brainstorm(project):
    project.write("store.py", designs.STORE)
    project.tour("design", "brainstorm", "Book seats", "--yes", "--out", project.out, script=designs.author)


def draft(project):
    project.write("store.py", designs.STORE)
    project.write(f"{designs.FEATURE_FOLDER}/concepts_brief.md", "# Seats\nBook them.\n")
    project.tour("design", "draft", "--yes", "--out", project.out, script=designs.author)


def batch(project):
    project.task(lot("a", tier="haiku"))
    project.run("--batch", script=honest)


def locked_scan():
    return scan(1, encrypt=StandardEncryption("", ownerPassword="owner", canModify=0))


# For each name, the scene, and the role whose requests in it are sent. Those that reserve the most come first.
OPENINGS = {
    "web search": (on_the_web, "worker"),
    "web search beside a format": (table_on_the_web, "worker"),
    "planner": (plan, "planner"),
    "worker on haiku": (prose("haiku"), "worker"),
    "worker on sonnet": (prose("sonnet"), "worker"),
    "worker on opus": (prose("opus"), "worker"),
    "verifier": (prose("haiku"), "verifier"),
    "editing tools": (editing, "worker"),
    "verifier with commands": (editing, "verifier"),
    "MCP tools": (with_mcp, "worker"),
    "picture": (showing("small.png", lambda: png(90, 90)), "worker"),
    "picture that was scaled down": (showing("tall.png", lambda: png(900, 9000)), "worker"),
    "scan": (showing("scan.pdf", lambda: scan(2)), "worker"),
    "scan that was encrypted": (showing("signed.pdf", locked_scan), "worker"),
    "scout": (excerpts, "scout"),
    "table worker": (pooled_table, "worker"),
    "table scout": (pooled_table, "scout"),
    "table verifier": (pooled_table, "verifier"),
    "screen": (sampled_table, "screen"),
    "reviewers": (review, "reviewer"),
    "synthesizer": (review, "synthesizer"),
    "resolver": (resolution, "resolver"),
    "author of a brief": (brainstorm, "author"),
    "author of a draft": (draft, "author"),
}


def requests_in(scene, project):
    (project.root / "routing.yaml").unlink()
    scene(project)
    return project.server.requests


def one_of_each_shape(requests):
    """Of those that open a conversation. What follows one is signed by the server that answered, and by no other."""
    by_shape = {}
    for request in requests:
        shape = json.dumps([request.model, request.body.get("output_config"), request.tools])
        if len(request.messages) == 1:
            by_shape.setdefault(shape, request)
    return list(by_shape.values())
