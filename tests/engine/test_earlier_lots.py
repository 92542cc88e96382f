"""A later lot that rewrites a file answers for the checks that the file was made under."""

from tests.project import RIGHT, WRONG, honest, lot, planned, ruling
from tests.server import Say

SHORT = "The ferry was busy."
FIGURES = {"figures_from": "log.txt"}


def rewriting(id, content, plan=None):
    """That lot rewrites a.md, and the verifier passes everything."""

    def script(request):
        if request.role == "planner":
            return {"lots": plan}
        if request.lot != id:
            return honest(request)
        if request.role == "verifier":
            return ruling(request, content, file="a.md")
        return "Done." if "Wrote" in request.last else Say(tools=[("write_file", {"path": "a.md", "content": content})])

    return script


def test_a_repair_that_breaks_an_earlier_check_fails(project):
    project.task(lot("a", criteria=["Fine.", FIGURES]), done={"contains": "Signed"})
    run = project.run(script=rewriting("repair", f"{WRONG} Signed."))
    assert run.lots == {"a": "verified", "repair": "failed"}
    assert "a.c2" in run.report["lots"][1]["reason"]
    assert run.files == {"a.md": f"{RIGHT}\n".encode()}


def test_a_planned_lot_that_breaks_an_earlier_check_fails(project, server):
    first = planned("a", criteria=[{"text": "Fine."}, {"check": "figures_from", "value": "log.txt"}])
    project.task()
    run = project.run(script=rewriting("b", WRONG, [first, planned("b", needs=["a"], writes=["a.md"])]))
    assert run.lots == {"a": "verified", "b": "failed"}
    assert not server.of("verifier", "b")


def test_a_planned_lot_that_breaks_an_earlier_command_fails(project, sandbox):
    first = planned("a", criteria=[{"text": "Fine."}, {"check": "command", "value": "grep -q 1,250 a.md"}])
    project.task()
    run = project.run(script=rewriting("b", SHORT, [first, planned("b", needs=["a"], writes=["a.md"])]))
    assert run.lots == {"a": "verified", "b": "failed"}


def draft_then_shorten(project, *more, **fields):
    draft = lot("a", criteria=["Names the month.", {"min_words": 6}])
    project.task(draft, lot("shorten", needs="a", writes="a.md"), *more, **fields)


def test_a_lot_that_the_user_wrote_may_break_one_and_the_first_screen_says_so(project):
    draft_then_shorten(project)
    run = project.run(script=rewriting("shorten", SHORT))
    assert run.code == 0
    assert "whose check c2 (min_words: 6) no longer passes" in run.report["caveats"][0]
    assert "no longer passes" in run.err


def test_there_is_no_caveat_while_the_earlier_checks_pass(project):
    draft_then_shorten(project)
    assert project.run(script=rewriting("shorten", f"{RIGHT} Indeed.")).report["caveats"] == []


def test_the_later_worker_and_verifier_are_told_the_earlier_criteria(project, server):
    draft_then_shorten(project, lot("reader", needs="a"))
    project.run(script=rewriting("shorten", SHORT))
    for role in ("worker", "verifier"):
        assert "Names the month." in server.of(role, "shorten")[0].text
        assert "Names the month." not in server.of(role, "reader")[0].text


def test_a_repair_is_not_blamed_for_a_check_that_the_users_lot_had_broken(project):
    draft_then_shorten(project, done={"contains": "Signed", "file": "a.md"})
    shortening = rewriting("shorten", SHORT)
    repairing = rewriting("repair", f"{SHORT} Signed.")
    run = project.run(script=lambda request: (repairing if request.lot == "repair" else shortening)(request))
    assert run.code == 0
    assert "no longer passes" in run.report["caveats"][0]


def test_a_repair_that_takes_away_the_target_of_an_earlier_lots_link_fails(project):
    project.task(
        lot("a"), lot("b", needs="a", criteria=["Fine.", {"links": True}]), done={"contains": "Signed", "file": "a.md"}
    )
    replies = {"a": f"# Figures\n\n{RIGHT}", "b": f"{RIGHT} See [the figures](a.md#figures)."}
    repairing = rewriting("repair", f"{RIGHT} Signed.")
    run = project.run(script=lambda r: replies[r.lot] if r.role == "worker" and r.lot in replies else repairing(r))
    assert run.lots["repair"] == "failed"


def test_a_later_lot_of_the_users_that_breaks_a_link_to_its_file_gets_the_caveat(project):
    linking = lot("b", needs="a", criteria=["Fine.", {"links": True}])
    project.task(lot("a"), linking, lot("c", needs="b", writes="a.md"))
    replies = {"a": f"# Figures\n\n{RIGHT}", "b": f"{RIGHT} See [the figures](a.md#figures)."}
    shortening = rewriting("c", SHORT)
    run = project.run(script=lambda r: replies[r.lot] if r.role == "worker" and r.lot in replies else shortening(r))
    assert "dead links" in run.report["caveats"][0]
