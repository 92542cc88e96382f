from tests.project import ruling


def drifting(request):
    """docs/boat.md has drifted, and its first attempt invents a quote. Nobody can verify docs/broken.md."""
    if request.role == "verifier":
        if "broken" in request.lot:
            return "Hm."
        return ruling(request, '"summary": "Compared."', file=f"_tour/{request.lot}.json")
    if request.lot != "docs-boat-md":
        return {"summary": "Compared.", "items": []}
    quote = "It calls `row()` to move." if request.attempt > 1 else "A sentence that is not there."
    item = {
        "kind": "name gone",
        "severity": "major",
        "title": "row is gone",
        "reason": "Renamed.",
        "document": {"file": "docs/boat.md", "quote": quote},
        "code": {"file": "app/core/boat.py", "quote": "def sail():"},
    }
    return {"summary": "Compared.", "items": [item]}


def test_drift_gives_checked_quotes_names_its_gaps_and_reuses_what_is_unchanged(code, server):
    code.write("docs/boat.md", "See `app/core/boat.py`.\nIt calls `row()` to move.\n")
    code.write("docs/fine.md", "See `app/main.py`.\n")
    code.write("docs/broken.md", "Nothing.\n")

    run = code.tour("design", "drift", "docs", "--out", code.out, script=drifting)
    assert run.code == 1
    assert run.files == {}
    items, gaps = run.read("drift_report.md").split("## Not covered")
    assert "docs/boat.md:2" in items
    assert "app/core/boat.py:1" in items
    assert "docs/broken.md" in gaps
    assert "vendor/lib.py" in gaps
    assert "app/main.py" not in gaps
    assert "row() does not exist" in server.of("worker", "docs-boat-md")[0].text

    server.requests.clear()
    code.write("app/main.py", "def dock(): ...\n")
    again = code.tour("design", "drift", "docs/boat.md", "docs/fine.md", "--reuse", code.out, "--out", "again")
    assert {request.lot for request in server.requests} == {"docs-fine-md"}
    assert "row is gone" in again.read("drift_report.md")

    assert code.tour("design", "drift", "docs/fine.md").code == 0


def test_the_suggested_command_keeps_the_spaces_in_its_paths(code):
    code.write("docs/two  spaces.md", "See `app/main.py`.\n")
    out = code.base / "my  run"

    run = code.tour("design", "drift", "docs/two  spaces.md", "--out", out, script=drifting)

    assert run.report["next"] == f"tour design drift 'docs/two  spaces.md' --reuse '{out}'"
