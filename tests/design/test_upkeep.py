import re

import pytest

from tests.project import ruling

HEADINGS = ["Overview", "Interface", "Invariants", "Side effects", "How to test"]


def documenting(request):
    if request.role == "verifier":
        return ruling(
            request,
            "## Overview",
            file=re.search(r'name="(_tour/[^"]*)"', request.text.partition("# The deliverable")[2])[1],
        )
    symbol = "sink" if (request.lot, request.attempt) == ("app-core", 1) else "sail"
    return "\n".join(f"## {heading}\n- Said by {request.lot} (`app/core/boat.py::{symbol}`)." for heading in HEADINGS)


@pytest.fixture
def code(project):
    for name in ("app/core/boat.py", "app/main.py", "tests/test_boat.py", "vendor/lib.py", "ignored/x.py"):
        project.write(name, "def sail():\n    return 'under way'\n")
    project.write(".gitignore", "ignored/")
    return project


def test_bootstrap_documents_deepest_first_between_its_markers_and_only_once(code, server):
    mine = "# Café\r\nMy own words.".encode("cp1252")
    code.write("app/README.md", mine)
    run = code.tour("design", "bootstrap", "--out", code.out, script=documenting)
    assert [(each.lot, each.model) for each in server.of("worker")] == [("app-core", "small")] * 2 + [
        ("app", "small"),
        ("root", "medium"),
    ]
    assert (
        "Said by app-core" in server.of("worker", "app")[0].text and (code.root / "app/README.md").read_bytes() == mine
    )
    assert run.code == code.tour("apply", code.out).code == 0 and not (code.root / "_tour").exists()
    (readme := code.root / "app/README.md").write_bytes(written := readme.read_bytes() + b"More of mine.")
    assert written.startswith(mine + b"\r\n\r\n<!-- tour:begin")
    server.requests.clear()
    assert (
        code.tour("design", "bootstrap", "--apply").code == 0 and not server.requests and readme.read_bytes() == written
    )
    code.write("app/main.py", "def dock(): ...\n")
    assert code.tour("design", "bootstrap", "--apply").code == 0 and [each.lot for each in server.of("worker")] == [
        "app",
        "root",
    ]
    assert readme.read_bytes().count(b"tour:begin") == 1 and readme.read_bytes().endswith(b"-->\r\nMore of mine.")


def test_bootstrap_asks_before_more_than_fifteen_folders(code, server):
    for number in range(13):
        code.write(f"more{number}/a.py", "x = 1\n")
    run = code.tour("design", "bootstrap")
    assert (run.code, server.requests) == (4, []) and "16 folders" in run.err


def drifting(request):
    if request.role == "verifier":
        return (
            "Hm."
            if "broken" in request.lot
            else ruling(request, '"summary": "Compared."', file=f"_tour/{request.lot}.json")
        )
    quote = "It calls `row()` to move." if request.attempt > 1 else "A sentence that is not there."
    item = {"kind": "name gone", "severity": "major", "title": "row is gone", "reason": "Renamed."}
    item |= {
        "document": {"file": "docs/boat.md", "quote": quote},
        "code": {"file": "app/core/boat.py", "quote": "def sail():"},
    }
    return {"summary": "Compared.", "items": [item] * (request.lot == "docs-boat-md")}


def test_drift_gives_checked_quotes_names_its_gaps_and_reuses_what_is_unchanged(code, server):
    code.write("docs/boat.md", "See `app/core/boat.py`.\nIt calls `row()` to move.\n")
    code.write("docs/fine.md", "See `app/main.py`.\n")
    code.write("docs/broken.md", "Nothing.\n")
    run = code.tour("design", "drift", "docs", "--out", code.out, script=drifting)
    found, gaps = run.read("drift_report.md").split("## Not covered")
    assert (run.code, run.files) == (1, {}) and "docs/boat.md:2" in found and "app/core/boat.py:1" in found
    assert "docs/broken.md" in gaps and "vendor/lib.py" in gaps and "app/main.py" not in gaps
    assert "row() does not exist" in server.of("worker", "docs-boat-md")[0].text
    server.requests.clear()
    code.write("app/main.py", "def dock(): ...\n")
    again = code.tour("design", "drift", "docs/boat.md", "docs/fine.md", "--reuse", code.out, "--out", "again")
    assert {each.lot for each in server.requests} == {"docs-fine-md"} and "row is gone" in again.read("drift_report.md")
    assert code.tour("design", "drift", "docs/fine.md").code == 0
