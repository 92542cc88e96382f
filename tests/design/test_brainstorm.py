from tests.design.scripts import FEATURE_FOLDER, panel


def next_arguments(run):
    """The command that a run suggests, without `tour`."""
    return run.report["next"].split()[1:]


def test_one_sentence_becomes_a_brief_then_a_draft_that_review_accepts(writing, server):
    run = writing.tour("design", "brainstorm", "Book seats", "--feature", "seats", "--yes", "--out", "one")
    assert run.code == 0
    assert len({request.lot for request in server.of("reviewer")}) == 6
    assert "Nobody asked" in server.of("author")[-1].text
    assert "## Key Decisions" in writing.read(f"{FEATURE_FOLDER}/concepts_brief.md")

    run = writing.tour(*next_arguments(run), "--yes", "--out", "two")
    draft = writing.read(f"{FEATURE_FOLDER}/design_draft.md")
    assert "Which store? The author picked SQLite" in draft
    assert "wanted no database" in draft
    assert "\n## Verification" not in draft

    run = writing.tour(*next_arguments(run), "--out", "three", script=panel())
    assert run.report["headline"].endswith("0 blockers, 0 majors, 0 nits")
    assert len(server.of("reviewer")) == 6 + 9


def test_without_a_terminal_each_gate_pauses_and_a_file_answers_it(writing, server):
    def answer(text):
        return writing.resume("--answers", writing.write("a.txt", text))

    run = writing.tour("design", "brainstorm", "Book seats", "--out", writing.out)
    assert run.code == 4
    assert server.requests == []
    assert "success: How will you" in run.err

    assert "hypothesis:" in answer("Queues are long.").err
    assert "Queues are long." in server.requests[0].text
    assert "Mention bikes" in answer("hypothesis: Mention bikes").err
    assert answer("Yes.").code == 0
    assert "Mention bikes" in server.of("reviewer")[0].text


def test_an_author_who_has_read_no_code_is_sent_back(writing, server):
    answers = writing.write("a.txt", "Queues.")
    writing.tour("design", "brainstorm", "Book seats", "--answers", answers, script=lambda _: {"text": "Trust me."})
    assert "not read any of the code" in server.requests[1].last


def test_an_answer_is_never_lost_in_silence(writing, server):
    mistyped = writing.write("a.yaml", "pain: Queues.\nconstraint: No database.")
    assert "constraint" in writing.tour("design", "brainstorm", "导出", "--yes", "--answers", mistyped).err

    writing.tour("design", "draft", "--yes", "--answers", writing.write("a.txt", "Note: mention bikes"))
    assert any("Note: mention bikes" in request.last for request in server.of("author"))
