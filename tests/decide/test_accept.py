"""`tour accept` on lots that deliver files."""

import json

import pytest

import tour
from tests.project import RIGHT, WRONG, honest, lot, ruling, using, working
from tour.journal.sqlite import Journal

MINE = "My own words: 1,250 people crossed.\n"


def failing(*ids):
    return working(lambda request: WRONG if request.lot in ids else RIGHT)


def accept(project, *words, script=None):
    project.server.requests.clear()
    return project.tour("accept", project.out, *words, script=script)


def edit(project, path, text=MINE):
    file = project.out / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def mine(project, name="mine.md", text=MINE):
    (project.base / name).write_text(text)
    return project.base / name


def paid(server):
    return sorted({request.lot for request in server.requests})


@pytest.fixture
def chain(project):
    project.task(lot("north"), lot("south"), lot("memo", needs="north"))


@pytest.mark.parametrize(("rejected", "shows_plan"), [("north", True), ("south", False)])
def test_the_plan_is_shown_again_only_if_a_lot_is_yet_to_begin(project, chain, rejected, shows_plan):
    project.run(script=failing(rejected))
    assert ("Plan: 3 lots" in accept(project, rejected).err) is shows_plan


def test_a_rejected_draft_is_delivered_and_frees_the_lots_that_need_it(project, server, chain):
    project.run(script=failing("north"))
    run = accept(project, "north")
    assert (run.code, run.report["status"]) == (0, "accepted")
    assert run.lots == {"north": "accepted", "south": "verified", "memo": "verified"}
    assert (run.files["north.md"], paid(server)) == (f"{WRONG}\n".encode(), ["memo"])


def test_the_draft_is_a_file_until_it_is_delivered(project, chain):
    project.run(script=failing("north"))
    assert (project.out / "drafts/north/north.md").read_text() == f"{WRONG}\n"
    accept(project, "north")
    assert not (project.out / "drafts").exists()


@pytest.mark.parametrize("where", ["drafts/north/north.md", "deliverables/north.md"])
def test_an_edit_in_the_runs_folder_is_taken(project, chain, where):
    project.run(script=failing("north"))
    edit(project, where)
    assert accept(project, "north").files["north.md"] == MINE.encode()


def test_the_same_bytes_make_no_later_lot_stale(project, server, chain):
    project.run(script=honest)
    assert accept(project, "north").lots["memo"] == "verified"
    assert not server.requests


def test_other_bytes_do_and_the_old_versions_are_kept(project, server, chain):
    project.run(script=honest)
    accept(project, "north", "--file", mine(project))
    assert paid(server) == ["memo"]
    assert (project.out / "versions/1/north.md").read_text() == f"{RIGHT}\n"


def test_a_blocked_lot_can_be_given_whole(project, chain):
    project.run(script=failing("north"))
    assert accept(project, "memo", "--file", mine(project)).lots["memo"] == "accepted"


def test_a_failing_check_is_reported_and_does_not_block(project):
    project.task(lot("a", criteria=["True.", {"contains": "ferry"}]))
    project.run(script=honest)
    run = accept(project, "a", "--file", mine(project))
    assert run.code == 0
    assert [check["status"] for check in run.report["lots"][0]["attempts"][-1]["checks"]] == ["failed"]


def test_a_changed_input_does_not_replace_the_users_bytes(project, server, chain):
    project.run(script=honest)
    accept(project, "memo", "--file", mine(project))
    run = accept(project, "north", "--file", mine(project, text="Quite another north.\n"))
    assert (run.files["memo.md"], server.requests) == (MINE.encode(), [])


def polished(project):
    project.task(lot("draft", output="a.md"), lot("polish", needs="draft", output="a.md"))
    return working(lambda request: f"{RIGHT} By {request.lot}.", lambda request: ruling(request, file="a.md"))


def test_a_later_lot_that_would_replace_the_users_bytes_is_passed_over(project, server):
    project.run(script=polished(project))
    run = accept(project, "draft", "--file", mine(project))
    assert (run.code, run.files, server.requests) == (0, {"a.md": MINE.encode()}, [])
    assert project.resume().files == {"a.md": MINE.encode()}


def test_a_new_decision_about_that_later_lot_lets_it_work(project):
    project.run(script=polished(project))
    accept(project, "draft", "--file", mine(project))
    assert b"By polish" in project.tour("revise", project.out, "polish", "Polish my text.").files["a.md"]


def test_an_accepted_draft_is_still_reworked_as_the_plan_says(project):
    project.run(script=polished(project))
    assert b"By polish" in accept(project, "draft").files["a.md"]


def test_an_edit_of_a_later_lots_version_is_not_taken_for_an_earlier_ones(project):
    project.run(script=polished(project))
    edit(project, "deliverables/a.md")
    assert 'later lot "polish"' in accept(project, "draft").err


def test_a_later_lot_with_tools_cannot_change_the_users_file(project):
    def worker(request):
        if request.lot == "a":
            return RIGHT
        return using(*(("write_file", {"path": path, "content": f"{RIGHT} Again."}) for path in ("a.md", "b.md")))(
            request
        )

    project.task(lot("a"), lot("b", needs="a", writes="*.md"))
    project.run(script=working(worker, ruling))
    run = accept(project, "a", "--file", mine(project))
    assert (run.code, run.files["a.md"], run.lots["b"]) == (0, MINE.encode(), "verified")


@pytest.mark.parametrize(
    "done",
    [{"contains": "ferry", "file": "a.md"}, {"contains": "ferry"}, {"command": "cat *.md | grep -c ferry | grep -q 2"}],
    ids=["named", "on every file", "command"],
)
def test_a_check_of_the_whole_that_the_users_bytes_fail_is_only_reported(project, server, sandbox, done):
    project.task(lot("a"), lot("b"), done=[done])
    assert project.run(script=honest).code == 0
    run = accept(project, "a", "--file", mine(project))
    assert (run.code, run.report["done"]["status"], server.requests) == (0, "accepted", [])
    assert run.report["done"]["attempts"][-1]["waived"]


def test_a_check_that_another_lot_fails_is_repaired_without_the_users_file(project):
    def worker(request):
        if request.lot != "repair":
            return WRONG if request.lot == "a" else RIGHT
        return using(*(("write_file", {"path": path, "content": f"{RIGHT} Done."}) for path in ("a.md", "b.md")))(
            request
        )

    project.task(lot("a"), lot("b"), done=[{"contains": "Done.", "file": "b.md"}])
    project.run(script=working(worker, lambda r: ruling(r, file="b.md") if r.lot == "repair" else honest(r)))
    run = accept(project, "a")
    assert (run.code, run.files["a.md"], run.lots["repair"]) == (0, f"{WRONG}\n".encode(), "verified")


def test_the_merged_result_can_be_accepted_over_its_failed_repair(project):
    project.task(lot("a"), done=[{"contains": "Atlantis"}])
    assert project.run(script=honest).code == 1
    run = accept(project, "done")
    assert (run.code, run.report["done"]["status"], run.lots) == (0, "accepted", {"a": "verified"})


def test_a_family_is_accepted_lot_by_lot(project):
    for name in "xyz":
        project.write(f"in/{name}.txt", name)
    project.task(lot("sum", for_each="in/*"))
    project.run(script=failing("sum-x", "sum-z"))
    assert accept(project, "sum").lots == {"sum-x": "accepted", "sum-y": "verified", "sum-z": "accepted"}


def test_a_joined_file_can_be_given_whole_although_a_part_failed(project, server):
    def verifier(request):
        return ruling(request, passed=request.lot != "sum-x", file=f"parts/{request.lot}.md")

    for name in "xy":
        project.write(f"in/{name}.txt", name)
    project.task(lot("sum", for_each="in/*", output="all.md"))
    assert project.run(script=working(honest, verifier)).code == 1
    edit(project, "drafts/sum/all.md")
    run = accept(project, "sum")
    assert (run.code, run.files, server.requests) == (0, {"all.md": MINE.encode()}, [])
    assert project.resume().files == run.files


def test_one_of_several_files_is_found_by_its_name(project):
    writes = [("write_file", {"path": path, "content": RIGHT}) for path in ("a.md", "doc/b.md")]
    project.task(lot("a", writes=["a.md", "doc/"]))
    project.run(script=working(using(*writes), ruling))
    assert "unclear which file" in accept(project, "a", "--file", mine(project)).err
    run = accept(project, "a", "--file", mine(project, "b.md"))
    assert run.files == {"a.md": RIGHT.encode(), "doc/b.md": MINE.encode()}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nroth"], 'did you mean "north"'),
        (["th"], "could be any of north, south"),
        (["memo"], "has no draft"),
        (["north", "--file", "nowhere.md"], "is not a file"),
        (["north", "--cell", "a", "b", "c"], "is no table"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(project, chain, words, cause):
    before = project.run(script=failing("north")).report
    refused = accept(project, *words)
    assert (refused.code, cause in refused.err, refused.report) == (2, True, before)


def test_two_different_edits_are_refused(project, chain):
    project.run(script=failing("north"))
    edit(project, "drafts/north/north.md")
    edit(project, "deliverables/north.md", "Another.")
    assert "edited both" in accept(project, "north").err


def test_a_lot_is_named_by_any_unique_part_of_its_id(project, chain):
    project.run(script=failing("north"))
    assert accept(project, "NOR").lots["north"] == "accepted"


def test_a_kill_at_any_point_loses_neither_the_decision_nor_paid_work(project, server, chain):
    project.run(script=failing("north"))
    accept(project, "north", "--file", mine(project))
    for cut, calls_left in project.cuts(after="decided"):
        server.requests.clear()
        assert project.tour("resume", cut).code == 0
        assert ((cut / "deliverables/north.md").read_text(), len(server.requests)) == (MINE, calls_left)


def test_reuse_keeps_what_the_user_accepted(project, server, chain):
    project.run(script=failing("north"))
    first = accept(project, "north", "--file", mine(project))
    server.requests.clear()
    again = project.run("--reuse", project.out, out="again")
    assert (again.files, again.lots, server.requests) == (first.files, first.lots, [])


def test_the_python_api_accepts_and_applies(project, chain):
    project.run(script=failing("north"))
    result = tour.accept(project.out, "north", file=mine(project), why="Mine is better.")
    assert (result.status, result.exit_code) == ("accepted", 0)
    assert "Mine is better." in json.dumps(result.report)
    assert tour.apply(project.out) == ["north.md", "south.md", "memo.md"]


def test_a_draft_is_printed_as_a_patch(project, chain):
    project.run(script=failing("north"))
    assert f"+{WRONG}" in project.tour("diff", project.out, "--lot", "nor").out


def drafted(project, *paths):
    project.write("src/old.py", "OLD = 1\n")
    writes = [("write_file", {"path": path, "content": RIGHT}) for path in paths]
    project.task(lot("a", writes="src/", materials="src/old.py", tier="opus"))
    project.run(script=working(using(*writes), lambda request: ruling(request, passed=False, file=paths[0])))


def test_a_file_that_was_removed_from_the_draft_is_not_delivered_behind_the_users_back(project):
    drafted(project, "src/a.py", "src/junk.py")
    (project.out / "drafts/a/src/junk.py").unlink()
    for stray in (".a.py.swp", "a.py~", "__pycache__/a.pyc", ".DS_Store"):
        edit(project, f"drafts/a/src/{stray}")
    refused = accept(project, "a")
    assert (refused.code, "--without src/junk.py" in refused.err) == (2, True)
    for _ in range(2):
        run = accept(project, "a", "--without", "junk")
        assert (run.code, list(run.files)) == (0, ["src/a.py"])


def test_a_file_of_the_project_stands_for_itself(project):
    drafted(project, "src/a.py")
    project.write("src/old.py", MINE)
    run = accept(project, "a", "--file", project.root / "src/old.py")
    assert run.files == {"src/a.py": RIGHT.encode(), "src/old.py": MINE.encode()}


def test_a_binary_file_of_another_kind_is_refused(project, chain):
    project.run(script=honest)
    file = project.base / "mine.docx"
    file.write_bytes(b"PK\x03\x04" + bytes(range(256)))
    refused = accept(project, "north", "--file", file)
    assert (refused.code, "another kind of file" in refused.err) == (2, True)


def test_an_earlier_version_that_is_copied_back_is_the_users_choice(project):
    project.task(lot("north"))
    project.run(script=honest)
    accept(project, "north", "--file", mine(project))
    edit(project, "deliverables/north.md", (project.out / "versions/1/north.md").read_text())
    assert project.tour("apply", project.out).code != 0
    assert accept(project, "north").files == {"north.md": f"{RIGHT}\n".encode()}


def test_an_earlier_version_that_a_kill_left_behind_is_not(project):
    project.task(lot("north"))
    project.run(script=honest)
    accept(project, "north", "--file", mine(project))
    for cut, _ in project.cuts(after="decided"):
        if not any(step.startswith("written/2") for step in steps_of(cut)):
            (cut / "deliverables").mkdir(exist_ok=True)
            (cut / "deliverables/north.md").write_text(f"{RIGHT}\n")
        assert project.tour("accept", cut, "north").code == 0
        assert (cut / "deliverables/north.md").read_text() == MINE


def steps_of(folder):
    with Journal(folder) as journal:
        return [event.key for event in journal.events() if event.type == "step"]
