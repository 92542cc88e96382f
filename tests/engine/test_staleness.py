"""When something that a verdict rests on changes, exactly the stale step is done again."""

import pytest
import yaml

from tests.project import RIGHT, WRONG, honest, in_turn, lot, planned, ruling, using, working

SENTENCE = "Gives the passenger count."


def calls(server):
    return [(request.role, request.lot) for request in server.requests]


def reuse(project, server, *flags, task="task.yaml", script=None):
    server.requests.clear()
    return project.tour("run", task, "--reuse", project.out, "--out", project.base / "again", *flags, script=script)


def checked_by(command, id="a"):
    return lot(id, materials="log.txt", criteria=[SENTENCE, {"command": command}])


def test_a_new_check_is_run_and_costs_nothing(project, server):
    project.task(lot("a"))
    project.run()
    project.task(lot("a", criteria=[{"max_words": 50}, SENTENCE]))
    (attempt,) = reuse(project, server).report["lots"][0]["attempts"]
    assert calls(server) == []
    assert [check["id"] for check in attempt["checks"]] == ["c1"]
    assert [ruling["id"] for ruling in attempt["rulings"]] == ["c2", "mission"]
    assert project.tour("audit", project.base / "again").code == 0


def test_reused_work_that_fails_a_new_check_is_mended_on_a_whole_ladder(project, server):
    project.task(lot("a", tier="haiku"))
    project.run()
    project.task(lot("a", tier="haiku", criteria=[SENTENCE, {"contains": "never written"}]))
    assert reuse(project, server).lots == {"a": "failed"}
    assert [request.model for request in server.requests] == ["small", "small", "medium"]
    assert "'never written' is not in it" in server.requests[0].text


def test_work_that_failed_a_wrong_check_is_kept_once_the_check_is_mended(project, server):
    project.task(lot("a", criteria=[SENTENCE, {"max_words": 2}]))
    assert project.run().code == 1
    project.task(lot("a", criteria=[SENTENCE, {"max_words": 20}]))
    assert reuse(project, server).code == 0
    assert calls(server) == [("verifier", "a")]


def test_a_new_sentence_pays_only_for_a_verdict(project, server):
    project.task(lot("a"), lot("b", needs="a"))
    project.run()
    project.task(lot("a", criteria="Is kind."), lot("b", needs="a"))
    assert reuse(project, server).code == 0
    assert calls(server) == [("verifier", "a")]


@pytest.mark.parametrize("verifier", [{"model": "large"}, {"model": "judge", "effort": "low"}])
def test_another_verifier_verifies_again_and_no_worker_is_paid(project, server, verifier):
    project.task(lot("a"))
    project.run()
    project.grid(verifier=verifier)
    assert reuse(project, server).code == 0
    assert calls(server) == [("verifier", "a")]


def test_a_resume_with_another_verifier_verifies_nothing_again(project, server):
    project.task(lot("a"), lot("b"))
    project.run("--only", "a")
    project.grid(verifier={"model": "large"})
    server.requests.clear()
    assert project.resume("--routing", "routing.yaml").code == 0
    assert calls(server) == [("worker", "b"), ("verifier", "b")]
    # Each verdict is remembered with the verifier that gave it.
    reuse(project, server)
    assert calls(server) == [("verifier", "a")]


def test_a_source_that_only_the_verifier_read_makes_only_the_verdict_stale(project, server):
    project.write("extra.txt", "One thing.")
    project.task(lot("a", materials="log.txt"), materials=".")
    reading = working(
        honest, lambda request: using(("read_file", {"path": "extra.txt"}), then=honest(request))(request)
    )
    project.run(script=reading)
    project.write("extra.txt", "Another thing.")
    reuse(project, server)
    assert set(calls(server)) == {("verifier", "a")}


def test_a_changed_mode_makes_the_verdict_stale_but_not_the_work(project, server):
    project.task(lot("a", materials="log.txt"))
    project.run()
    (project.root / "log.txt").chmod(0o755)
    reuse(project, server)
    assert calls(server) == [("verifier", "a")]


def test_reuse_does_not_keep_a_command_that_no_longer_passes(project, server, sandbox):
    program = project.write("check.sh", "#!/bin/sh\ntrue\n")
    program.chmod(0o755)
    project.task(checked_by("./check.sh"), materials=".")
    assert project.run().code == 0
    program.chmod(0o644)
    assert reuse(project, server).lots == {"a": "failed"}


def test_a_changed_mount_is_checked_and_verified_again_even_by_a_resume(project, server, sandbox):
    project.write("vendor/library.sh", "true\n")
    project.task(checked_by("sh vendor/library.sh"), lot("apart"), mount="vendor")
    project.run()
    project.write("vendor/library.sh", "true; true\n")
    server.requests.clear()
    assert project.resume().code == 0
    assert calls(server) == [("verifier", "a")]
    project.write("vendor/library.sh", "false\n")
    assert project.resume().lots == {"a": "failed", "apart": "verified"}


def test_a_mount_that_was_only_touched_or_used_is_unchanged(project, server, sandbox):
    project.write("vendor/library.sh", "true\n")
    project.task(checked_by("sh vendor/library.sh"), mount="vendor")
    project.run()
    project.write("vendor/library.sh", "true\n")
    project.write("vendor/__pycache__/library.pyc", "")
    assert reuse(project, server).code == 0
    assert calls(server) == []


def plans(*lots, **fields):
    return lambda request: {"lots": list(lots)} | fields if request.role == "planner" else honest(request)


def test_a_runs_own_plan_file_pays_for_nothing_that_is_untouched(project, server):
    project.out = project.root / "reports/first"
    project.task(materials=".")
    project.run(script=plans(planned("a"), planned("b"), assumptions=["May is this year's."]))
    plan_file = project.out / "plan.yaml"
    edited = yaml.safe_load(plan_file.read_text())
    edited["lots"][1]["mission"] = "Something else."
    plan_file.write_text(yaml.safe_dump(edited))
    assert reuse(project, server, task=plan_file).code == 0
    assert calls(server) == [("worker", "b"), ("verifier", "b")]


def test_answers_and_assumptions_reach_every_worker_and_verifier_also_through_the_plan_file(project, server):
    project.task()
    answers = project.write("answers.txt", "The year 2031.")
    planning = in_turn({"questions": ["Which year?"]}, plans(planned("a"), assumptions=["Adults only."]))
    project.tour("plan", "task.yaml", "-o", "plan.yaml", "--answers", answers, script=planning)
    server.requests.clear()
    assert project.tour("run", "plan.yaml").code == 0
    assert len(server.requests) == 2
    for request in server.requests:
        assert "The year 2031." in request.text
        assert "Adults only." in request.text


def test_a_changed_assumption_makes_the_work_stale(project, server):
    project.task(lot("a"), assumptions="Adults only.")
    project.run()
    project.task(lot("a"))
    reuse(project, server)
    assert calls(server) == [("worker", "a"), ("verifier", "a")]


def test_a_pilot_flag_leaves_every_finished_lot_in_the_report(project):
    project.task(lot("a"), lot("b"), lot("c", needs="b"), lot("d"))
    whole = project.run(script=working(lambda request: WRONG if request.lot == "b" else RIGHT))
    again = project.resume("--only", "a")
    assert again.lots == whole.lots
    assert again.files == whole.files
    assert again.code == 1


def test_a_pilot_that_reopens_finished_lots_still_lists_them(project):
    project.task(lot("a"), lot("table", needs="a", allow_missing=True))
    project.run(script=working(lambda request: WRONG if request.lot == "a" else RIGHT))
    run = project.resume("--retry-failed", "--only", "a", script=honest)
    assert (run.code, run.lots) == (0, {"a": "verified", "table": "pending"})


def test_a_sentence_that_moves_from_an_earlier_lot_to_a_later_one_is_ruled_on(project, server):
    script = working(honest, lambda request: ruling(request, file="a.md"))
    project.task(lot("a", criteria=[SENTENCE, "Is kind."]), lot("b", needs="a", output="a.md"))
    project.run(script=script)
    project.task(lot("a"), lot("b", needs="a", output="a.md", criteria=[SENTENCE, "Is kind."]))
    reuse(project, server)
    assert calls(server) == [("verifier", "a"), ("verifier", "b")]


def test_a_check_that_was_failed_as_gamed_does_not_pass_by_being_reworded(project, server):
    def gamed(request):
        verdict = ruling(request)
        verdict["criteria"].append({"id": "c2", "passed": False, "reason": "It is padding."})
        return verdict

    project.task(lot("a", criteria=[SENTENCE, {"min_words": 5}]))
    project.run(script=working(honest, gamed))
    project.task(lot("a", criteria=[SENTENCE, {"min_words": 6}]))
    assert reuse(project, server).lots == {"a": "failed"}


def test_a_new_check_that_brings_its_own_source_pays_for_no_work(project, server):
    project.write("counts.txt", "1,250")
    project.task(lot("a"), lot("b"))
    project.run()
    project.task(lot("a", criteria=[SENTENCE, {"figures_from": "counts.txt"}]), lot("b"))
    assert reuse(project, server).code == 0
    assert calls(server) == []


def test_a_repair_is_reused_although_its_command_never_prints_the_same_twice(project, server, sandbox):
    signing = using(("write_file", {"path": "a.md", "content": f"{RIGHT} Signed."}))
    work = lambda request: signing(request) if request.lot == "repair" else RIGHT  # noqa: E731
    project.task(lot("a"), done={"command": "date +%N; grep -q Signed a.md"})
    project.run(script=working(work, lambda request: ruling(request, file="a.md")))
    assert reuse(project, server).lots == {"a": "verified", "repair": "verified"}
    assert calls(server) == []


def test_reuse_finds_the_earlier_attempt_that_a_mended_check_lets_pass(project, server):
    project.task(lot("a", criteria=["True.", {"contains": "1,205"}, {"lacks": "7,777"}]))
    project.run(script=working(in_turn(RIGHT, WRONG)))
    project.task(lot("a", criteria=["True.", {"contains": "1,250"}, {"lacks": "7,777"}]))
    server.requests.clear()
    assert project.run("--reuse", project.out, out="again").files == {"a.md": f"{RIGHT}\n".encode()}
    assert not server.of("worker")


def test_verified_work_stands_again_once_a_broken_mount_is_back(project, server, sandbox):
    project.write("tools/ready", "yes")
    project.task(lot("a", criteria=["True.", {"command": "grep -q yes tools/ready"}]), mount=["tools"])
    project.run(script=working(in_turn(RIGHT, WRONG)))
    project.write("tools/ready", "not at all")
    assert project.resume().code == 1
    project.write("tools/ready", "yes")
    server.requests.clear()
    assert project.resume().files == {"a.md": f"{RIGHT}\n".encode()}
    assert not server.of("worker")
