"""What report.md, report.html and `tour show` say of an attempt that was reused, or that broke an earlier check."""

import re

import pytest

from tests.project import RIGHT, WRONG, honest, lot, ruling, using, working


def html_attempts(run, id):
    """The text of each attempt of a lot in report.html, its heading first."""
    section = re.search(rf'<div id="lot-{id}">.*?</details>', run.read("report.html"), re.DOTALL)[0]
    return [plain_text(attempt) for attempt in section.split("<h3>")[1:]]


def plain_text(html):
    return " ".join(re.sub("<[^>]*>", " ", html).split())


def markdown_section(run, heading):
    after_heading = run.read("report.md").partition(f"# {heading}")[2]
    return after_heading.partition("\n#")[0]


def shown_attempts(project, run, id):
    details = project.tour("show", run.folder, id).out.partition("──")[0]
    return details.split("\nAttempt ")[1:]


# Reused attempts


@pytest.fixture
def earlier_run_id(project):
    """Of a run in which only a check passed the lot's work, which is wrong."""
    project.task(lot("a", criteria={"min_words": 3}), verify="checks")
    return project.run(script=lambda _: WRONG).report["run_id"]


def reuse(project, script):
    return project.run("--reuse", project.out, out=project.base / "again", script=script)


def test_an_attempt_that_was_reused_and_accepted_names_its_run(project, earlier_run_id):
    run = reuse(project, honest)

    assert f"Reused from run `{earlier_run_id}`" in markdown_section(run, "a: verified")
    [in_html] = html_attempts(run, "a")
    assert f"reused from {earlier_run_id}" in in_html
    [shown] = shown_attempts(project, run, "a")
    assert f"reused from {earlier_run_id}" in shown


def test_of_a_rejected_reused_attempt_and_its_retry_only_the_first_is_labelled(project, earlier_run_id):
    project.task(lot("a", criteria={"min_words": 3}), verify="always")

    run = reuse(project, honest)

    assert f"reused from run `{earlier_run_id}`: rejected" in markdown_section(run, "Reworked")
    assert earlier_run_id not in markdown_section(run, "a: verified")
    for reused, retry in (html_attempts(run, "a"), shown_attempts(project, run, "a")):
        assert f"reused from {earlier_run_id}" in reused
        assert "reused" not in retry


def test_a_reused_attempt_is_labelled_though_its_lot_is_not_verified(project, earlier_run_id):
    project.task(lot("a", criteria={"min_words": 3}), verify="always")

    run = reuse(project, lambda _: "No verdict.")

    assert f"(sonnet), reused from run `{earlier_run_id}`. " in markdown_section(run, "a: unverified")


# Waived checks


def run_that_breaks_a_check(project, *, rejections=0):
    """The lot `shorten` removes the word that a check of the lot `draft` asks for."""
    project.task(
        lot("draft", criteria=["True.", {"contains": "Thanks"}]),
        lot("shorten", needs="draft", writes="draft.md"),
    )
    shorten = using(("write_file", {"path": "draft.md", "content": RIGHT}))

    def worker(request):
        if request.lot == "draft":
            return f"{RIGHT} Thanks."
        return shorten(request)

    def verifier(request):
        is_rejected = request.lot == "shorten" and request.attempt <= rejections
        return ruling(request, passed=not is_rejected, file="draft.md", fix="Try again.")

    return project.run(script=working(worker, verifier))


def test_a_check_that_a_lot_broke_is_listed_under_its_attempt(project):
    run = run_that_breaks_a_check(project)

    assert run.lots == {"draft": "verified", "shorten": "verified"}
    [check] = run.report["lots"][1]["attempts"][0]["waived"]

    in_markdown = markdown_section(run, "shorten: verified")
    assert "- **failed** draft.c2, a check of an earlier lot, waived" in in_markdown
    assert check["detail"] in in_markdown

    [in_html] = html_attempts(run, "shorten")
    assert "draft.c2, by code: waived" in in_html

    [shown] = shown_attempts(project, run, "shorten")
    assert f"are waived:\n  failed draft.c2: {check['criterion']}\n    {check['detail']}" in shown


def test_the_lot_whose_check_was_broken_lists_nothing_as_waived(project):
    run = run_that_breaks_a_check(project)

    assert "waived" not in markdown_section(run, "draft: verified")
    assert "waived" not in html_attempts(run, "draft")[0]
    assert "waived" not in shown_attempts(project, run, "draft")[0]


def test_a_rejected_attempt_lists_the_checks_that_it_broke_too(project):
    run = run_that_breaks_a_check(project, rejections=1)

    assert "  - draft.c2, a check of an earlier lot, waived" in markdown_section(run, "Reworked")
    assert "draft.c2, by code: waived" in html_attempts(run, "shorten")[0]
