from tests.design.scripts import FEATURE_FOLDER
from tests.terminal import terminal


def test_in_a_terminal_a_draft_is_approved_revised_interrupted_and_resumed(writing, server):
    writing.write(f"{FEATURE_FOLDER}/concepts_brief.md", "# Seats\nBook them.\n")
    with terminal("design", "draft", "--out", writing.out) as screen:
        screen.answer("## Overview", "Make it shorter")
        screen.answer("Make it shorter", "")
        screen.asks("## Goals")
        screen.child.sendintr()
        assert screen.ends() == 130
        assert screen.shows("tour resume")

    calls = len(server.requests)
    with terminal("resume", writing.out) as screen:
        screen.asks("## Goals")
        assert len(server.requests) == calls
        screen.answer("## Goals", "")
        screen.answer("## User", "y")
        screen.answer("Which store?", "1")
        screen.answer("## Technical", "")
        screen.asks("## Alternatives")  # and here the terminal is closed

    assert writing.resume("--yes").code == 0
    draft = writing.read(f"{FEATURE_FOLDER}/design_draft.md")
    assert "Make it shorter" in draft
    assert "The choice is: Memory" in draft
    assert "Open Questions" not in draft
