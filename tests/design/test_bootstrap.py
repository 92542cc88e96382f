import re

from tests.project import ruling

HEADINGS = ["Overview", "Interface", "Invariants", "Side effects", "How to test"]


def documenting(request):
    """The first attempt at app/core cites a symbol that does not exist."""
    if request.role == "verifier":
        deliverable = request.text.partition("# The deliverable")[2]
        file = re.search(r'name="(_tour/[^"]*)"', deliverable)[1]
        return ruling(request, "## Overview", file=file)
    symbol = "sink" if (request.lot, request.attempt) == ("app-core", 1) else "sail"
    return "\n".join(f"## {heading}\n- Said by {request.lot} (`app/core/boat.py::{symbol}`)." for heading in HEADINGS)


def test_bootstrap_documents_deepest_first_between_its_markers_and_only_once(code, server):
    readme = code.root / "app/README.md"
    mine = "# Café\r\nMy own words.".encode("cp1252")
    code.write("app/README.md", mine)

    run = code.tour("design", "bootstrap", "--out", code.out, script=documenting)
    assert run.code == 0
    attempts = [(request.lot, request.model) for request in server.of("worker")]
    assert attempts == [("app-core", "small"), ("app-core", "small"), ("app", "small"), ("root", "medium")]
    assert "Said by app-core" in server.of("worker", "app")[0].text
    assert readme.read_bytes() == mine

    assert code.tour("apply", code.out).code == 0
    assert not (code.root / "_tour").exists()
    assert readme.read_bytes().startswith(mine + b"\r\n\r\n<!-- tour:begin")

    extended = readme.read_bytes() + b"More of mine."
    readme.write_bytes(extended)
    server.requests.clear()
    assert code.tour("design", "bootstrap", "--apply").code == 0
    assert server.requests == []
    assert readme.read_bytes() == extended

    code.write("app/main.py", "def dock(): ...\n")
    assert code.tour("design", "bootstrap", "--apply").code == 0
    assert [request.lot for request in server.of("worker")] == ["app", "root"]
    assert readme.read_bytes().count(b"tour:begin") == 1
    assert readme.read_bytes().endswith(b"-->\r\nMore of mine.")


def test_bootstrap_asks_before_more_than_fifteen_folders(code, server):
    for number in range(13):
        code.write(f"more{number}/a.py", "x = 1\n")
    run = code.tour("design", "bootstrap")
    assert run.code == 4
    assert server.requests == []
    assert "16 folders" in run.err
