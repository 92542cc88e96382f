import pytest

from tests.design.scripts import DESIGN, FIX, finding, panel
from tests.server import Say
from tests.terminal import terminal

FOLDER = "docs/design/seats"
CHOICE = {
    "question": "Which store?",
    "options": [{"name": n, "tradeoffs": "Some."} for n in ("Memory", "SQLite")],
    "pick": "SQLite",
}


def author(request):
    if request.role == "reviewer":
        return {"findings": [finding("major", "Nobody asked", "")] * (request.lot == "BS.need")}
    asked = request.last
    if "Write the brief" in asked:
        return {
            name: f"About {name}." for name in ("title", "overview", "analysis", "goals", "alternatives", "decisions")
        }
    if not request.turn:
        return Say(tools=[("read_file", {"path": "store.py"})])
    if '"Technical Plan"' in asked:
        return CHOICE
    if "draft is complete" in asked:
        return {"text": "- The brief wanted no database."}
    said = asked.split("\n")[2] if "asks for a change" in asked else asked.split("\n")[0]
    return {"text": f"Text after “{said[:30]}”.\n\n## Verification\n```\na -> b\n```"}


@pytest.fixture
def writing(project, server):
    project.write("store.py", "SEATS = {}\n")
    server.script = author
    return project


def test_one_sentence_becomes_a_brief_then_a_draft_that_review_accepts(writing, server):
    run = writing.tour("design", "brainstorm", "Book seats", "--feature", "seats", "--yes", "--out", "one")
    assert run.code == 0 and len({each.lot for each in server.of("reviewer")}) == 6
    assert "Nobody asked" in server.of("author")[-1].text and "## Key Decisions" in writing.read(
        f"{FOLDER}/concepts_brief.md"
    )
    run = writing.tour(*run.report["next"].split()[1:], "--yes", "--out", "two")
    draft = writing.read(f"{FOLDER}/design_draft.md")
    assert (
        "Which store? The author picked SQLite" in draft
        and "wanted no database" in draft
        and "\n## Verification" not in draft
    )
    run = writing.tour(*run.report["next"].split()[1:], "--out", "three", script=panel())
    assert run.report["headline"].endswith("0 blockers, 0 majors, 0 nits") and len(server.of("reviewer")) == 6 + 9


def test_without_a_terminal_each_gate_pauses_and_a_file_answers_it(writing, server):
    run = writing.tour("design", "brainstorm", "Book seats", "--out", writing.out)
    assert (run.code, server.requests) == (4, []) and "success: How will you" in run.err
    assert "hypothesis:" in writing.resume("--answers", writing.write("a.txt", "Queues are long.")).err
    assert "Queues are long." in server.requests[0].text
    assert "Mention bikes" in writing.resume("--answers", writing.write("a.txt", "hypothesis: Mention bikes")).err
    assert writing.resume("--answers", writing.write("a.txt", "Yes.")).code == 0
    assert "Mention bikes" in server.of("reviewer")[0].text


def test_an_author_who_has_read_no_code_is_sent_back(writing, server):
    writing.tour(
        "design",
        "brainstorm",
        "Book seats",
        "--answers",
        writing.write("a.txt", "Queues."),
        script=lambda _: {"text": "Trust me."},
    )
    assert "not read any of the code" in server.requests[1].last


def test_in_a_terminal_a_draft_is_approved_revised_interrupted_and_resumed(writing, server):
    writing.write(f"{FOLDER}/concepts_brief.md", "# Seats\nBook them.\n")
    with terminal("design", "draft", "--out", writing.out) as screen:
        screen.answer("## Overview", "Make it shorter")
        screen.answer("Make it shorter", "")
        screen.asks("## Goals")
        screen.child.sendintr()
        assert screen.ends() == 130 and screen.shows("tour resume")
    calls = len(server.requests)
    with terminal("resume", writing.out) as screen:
        screen.asks("## Goals")
        assert len(server.requests) == calls
        for about, answer in [("## Goals", ""), ("## User", "y"), ("Which store?", "1"), ("## Technical", "")]:
            screen.answer(about, answer)
        screen.asks("## Alternatives")  # and here the terminal is closed
    assert writing.resume("--yes").code == 0
    draft = writing.read(f"{FOLDER}/design_draft.md")
    assert "Make it shorter" in draft and "The choice is: Memory" in draft and "Open Questions" not in draft


def test_an_interactive_review_rereads_an_edit_and_can_go_on_to_resolve(project, server):
    project.write("store.py", "")
    project.write("design.md", DESIGN)
    server.script = panel({"CR.critic": [finding()]}, [FIX])
    with terminal("design", "review", "design.md", "--interactive", "--out", project.out) as screen:
        screen.answer("ZO, Zoom out", "edit")
        screen.asks("Edit and save")
        project.write("design.md", DESIGN + "An afterthought.\n")
        screen.answer("Edit and save", "")
        screen.answer("[go on / resolve / pause]", "pause")
        assert screen.ends() == 4
    with terminal("resume", project.out) as screen:
        for about, answer in [
            ("ZO,", "g"),
            ("CO,", "what?"),
            ("not one of", "g"),
            ("CR-1", "resolve"),
            ("propose_fix", "fix"),
        ]:
            screen.answer(about, answer)
        assert screen.ends() == 0
    assert ["afterthought" in each.text for each in server.of("reviewer", "ZO.architect")] == [False, True]
    assert FIX["new"] in project.read("design.md") and "afterthought" in project.read("design.md")


def test_an_answer_is_never_lost_in_silence(writing, server):
    mistyped = writing.write("a.yaml", "pain: Queues.\nconstraint: No database.")
    assert "constraint" in writing.tour("design", "brainstorm", "导出", "--yes", "--answers", mistyped).err
    writing.tour("design", "draft", "--yes", "--answers", writing.write("a.txt", "Note: mention bikes"))
    assert any("Note: mention bikes" in each.last for each in server.of("author"))
