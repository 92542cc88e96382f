"""`tour reject` and `tour revise`, and `apply` after them."""

import pytest
import yaml

import tour
from tests.project import RIGHT, WRONG, honest, in_turn, lot, planned, ruling, using, working

WISH = "Say how many crossings there were."
BETTER = f"{RIGHT} There were 62 crossings."


def obliging(request):
    if request.role == "worker":
        return BETTER if WISH in request.text else RIGHT
    return honest(request)


def decide(project, command, *words, script=obliging):
    project.server.requests.clear()
    return project.tour(command, project.out, *words, script=script)


def worked_on(server):
    return [request.lot for request in server.of("worker")]


@pytest.fixture
def finished(project):
    project.task(lot("north"), lot("south"), lot("memo", needs="north"))
    project.run(script=honest)


@pytest.mark.parametrize("command", ["reject", "revise"])
def test_only_the_lot_and_those_that_need_it_are_done_again(project, server, finished, command):
    run = decide(project, command, "north", WISH)
    assert (run.report["status"], run.files["north.md"]) == ("verified", f"{BETTER}\n".encode())
    assert worked_on(server) == ["north", "memo"]


def test_the_worker_sees_the_last_version_and_the_text_is_the_next_criterion(project, server, finished):
    decide(project, "reject", "north", WISH)
    assert RIGHT in server.of("worker", "north")[0].text
    assert f"- c1: Gives the passenger count.\n- c2: {WISH}" in server.of("verifier", "north")[0].text


def test_the_ladder_is_new_even_after_an_exhausted_one(project, server):
    project.task(lot("a", tier="haiku"))
    project.run(script=working(in_turn(WRONG)))
    decide(project, "reject", "a", WISH, script=working(in_turn(WRONG)))
    assert [(request.attempt, request.model) for request in server.of("worker")] == [
        (1, "small"),
        (2, "small"),
        (3, "medium"),
    ]


def test_a_revision_that_fails_keeps_the_earlier_version(project, finished):
    assert decide(project, "revise", "south", WISH, script=working(in_turn(WRONG))).lots["south"] == "failed"
    assert (project.out / "versions/1/south.md").read_text() == f"{RIGHT}\n"


def test_each_revision_adds_a_criterion(project, server, finished):
    decide(project, "revise", "south", WISH)
    decide(project, "revise", "south", "Name the month.")
    assert f"- c2: {WISH}\n- c3: Name the month." in server.of("verifier")[0].text
    [south] = [lot for lot in yaml.safe_load((project.out / "plan.yaml").read_text())["lots"] if lot["id"] == "south"]
    assert south["criteria"][1:] == [WISH, "Name the month."]


def test_a_lot_that_edits_starts_from_its_accepted_files(project):
    project.task(lot("a", writes="*.md"))
    project.run(script=working(using(("write_file", {"path": "a.md", "content": RIGHT})), ruling))
    script = working(using(("write_file", {"path": "b.md", "content": BETTER})), ruling)
    assert sorted(decide(project, "revise", "a", WISH, script=script).files) == ["a.md", "b.md"]


def test_a_revision_starts_from_the_users_own_version(project, server, finished):
    (project.out / "deliverables/south.md").write_text("My own south.\n")
    assert "has not taken in" in decide(project, "revise", "south", WISH).err
    decide(project, "accept", "south")
    assert decide(project, "revise", "south", WISH).lots["south"] == "verified"
    assert "My own south." in server.of("worker")[0].text


def test_a_family_is_revised_in_all_its_lots(project, server):
    for name in "xy":
        project.write(f"in/{name}.txt", name)
    project.task(lot("sum", for_each="in/*"))
    project.run(script=honest)
    assert set(decide(project, "revise", "sum", WISH).files.values()) == {f"{BETTER}\n".encode()}


def test_a_script_takes_no_complaint(project, sandbox):
    project.task(lot("a", script=f"echo '{RIGHT}'"))
    project.run(script=honest)
    assert "done by a script" in decide(project, "reject", "a", WISH).err


def test_a_lot_without_a_text_is_no_request_to_the_planner(project, finished):
    assert decide(project, "revise", "north").code == 2


def test_a_kill_at_any_point_loses_neither_the_complaint_nor_paid_work(project, server, finished):
    decide(project, "reject", "north", WISH)
    for cut, calls_left in project.cuts(after="decided"):
        server.requests.clear()
        assert project.tour("resume", cut).code == 0
        assert ((cut / "deliverables/north.md").read_text(), len(server.requests)) == (f"{BETTER}\n", calls_left)


def test_the_same_command_after_a_stop_only_goes_on(project, server, finished):
    assert decide(project, "reject", "south", WISH, "--budget", "0.01").code == 4
    assert tour.reject(project.out, "south", WISH, budget=10).state.decisions.records[-1].number == 1


def planning(*lots):
    return lambda request: {"lots": list(lots)} if request.role == "planner" else obliging(request)


def test_without_a_lot_the_planner_picks_them(project, server, finished):
    run = decide(project, "revise", WISH, script=planning({"id": "south", "mission": "Add the crossings."}))
    assert (run.files["south.md"], worked_on(server)) == (f"{BETTER}\n".encode(), ["south"])
    assert WISH in server.of("planner")[0].text


def test_the_planner_can_add_a_lot_and_the_merged_result_takes_it_in(project, server):
    project.task(lot("a"), done=[{"contains": "ferry"}])
    project.run(script=honest)
    run = decide(project, "revise", "Add a summary.", script=planning(planned("summary", needs=["a"])))
    assert (run.lots, worked_on(server)) == ({"a": "verified", "summary": "verified"}, ["summary"])
    assert "summary.md" in run.report["done"]["attempts"][-1]["checks"][0]["criterion"]
    server.requests.clear()
    assert (project.resume().code, server.requests) == (0, [])


def test_a_new_lot_that_breaks_the_rules_goes_back_to_the_planner(project, server, finished):
    replies = in_turn({"lots": [planned("again", output="north.md")]}, {"lots": [planned("again")]})
    run = decide(project, "revise", WISH, script=lambda r: replies(r) if r.role == "planner" else honest(r))
    assert "may both write" in server.of("planner")[1].last
    assert run.lots["again"] == "verified"


def test_a_planner_that_gives_no_revision_leaves_the_run_as_it_was(project, finished):
    assert "no valid revision" in decide(project, "revise", WISH, script=planning()).err
    assert project.resume().code == 0


def test_retrying_a_failed_lot_shows_its_last_draft_and_complaints(project, server):
    project.task(lot("a"))
    project.run(script=working(in_turn(WRONG)))
    server.requests.clear()
    project.resume("--retry-failed", script=honest)
    assert all(text in server.of("worker")[0].text for text in (WRONG, "Use the log's count."))


def test_apply_after_a_revision_replaces_what_was_applied_before(project, finished):
    project.tour("apply", project.out)
    assert decide(project, "revise", "south", WISH).report["next"].startswith("tour apply")
    assert project.tour("apply", project.out).code == 0
    assert project.read("south.md") == f"{BETTER}\n"


def test_an_undo_after_that_goes_back_one_version(project, finished):
    project.tour("apply", project.out)
    decide(project, "revise", "south", WISH, "--apply")
    project.tour("apply", project.out)
    project.tour("apply", project.out, "--undo")
    assert (project.read("south.md"), project.read("north.md")) == (f"{RIGHT}\n", f"{RIGHT}\n")


def test_apply_takes_back_a_file_that_a_revision_no_longer_delivers(project, sandbox):
    project.task(lot("a", writes="*.md"))
    writes = [("write_file", {"path": path, "content": RIGHT}) for path in ("a.md", "b.md")]
    project.run("--apply", script=working(using(*writes), ruling))
    decide(
        project, "revise", "a", "Drop b.md.", "--apply", script=working(using(("run", {"command": "rm b.md"})), ruling)
    )
    assert not (project.root / "b.md").exists()


def test_apply_after_a_revision_refuses_over_the_users_edit_in_the_root(project, finished):
    project.tour("apply", project.out)
    project.write("south.md", "Edited in the root.")
    decide(project, "revise", "south", WISH)
    assert (project.tour("apply", project.out).code, project.read("south.md")) == (1, "Edited in the root.")


def test_apply_refuses_to_pass_over_an_edit_of_a_deliverable(project, finished):
    (project.out / "deliverables/south.md").write_text("Corrected.")
    refused = project.tour("apply", project.out)
    assert (refused.code, "tour accept" in refused.err, (project.root / "south.md").exists()) == (1, True, False)


def test_apply_says_when_there_is_nothing_to_apply(project):
    project.task(lot("a"))
    project.run(script=working(in_turn(WRONG)))
    assert "Nothing to apply" in project.tour("apply", project.out, "--partial").err
