import os
import random
import resource
import shlex
import signal
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

import tour
from tests.project import PRICES, RIGHT, WRONG, honest, in_turn, lot, planned, ruling, until, using, working
from tests.server import Say, refuse


def wordy(request):
    return Say(honest(request), usage={"output_tokens": 6000}, wait=0.02)


def test_a_small_budget_makes_progress_and_its_pause_says_how_to_go_on(project, server):
    project.task(*(lot(f"n{number}") for number in range(8)), budget=0.7)
    run = project.run(script=wordy)
    assert (run.code, run.report["status"]) == (4, "paused") and server.bill(PRICES) <= 0.7
    assert len(server.of("worker")) - 1 <= Counter(run.lots.values())["verified"] >= 2
    assert "is spent" in run.err and "left to do" in run.err and "estimated" in run.err
    assert project.tour(*shlex.split(run.report["next"])[1:]).code == 0
    assert (len(server.of("worker")), len(server.of("verifier"))) == (8, 8)


def test_a_budget_below_one_call_spends_nothing(project, server):
    project.task()
    assert project.run("--budget", "$0,01").code == 4 and not server.requests


@pytest.mark.parametrize("seed", range(25))
def test_the_promises_hold_over_random_graphs_verdicts_faults_and_budgets(project, server, monkeypatch, seed):
    draw = random.Random(seed)
    monkeypatch.setattr(random, "uniform", lambda *_: 0.001)  # no test waits out a backoff
    ids = [f"n{number}" for number in range(draw.randint(1, 8))]
    needs = {id: draw.sample(ids[:at], draw.randint(0, min(at, 2))) for at, id in enumerate(ids)}
    tiers = {id: draw.randrange(3) for id in ids}
    budget = draw.choice([0.2, 0.5, 1, 3, 50])
    criteria = ["True.", {"lacks": "banana"}]
    project.task(
        *(lot(id, needs=needs[id], tier=["haiku", "sonnet", "opus"][tiers[id]], criteria=criteria) for id in ids),
        budget=budget,
    )
    passed = {}

    def script(request):
        dice = random.Random(f"{seed} {request.lot} {len(server.of(request.role, request.lot))} {request.role}")
        assert set(needs[request.lot]) <= set(passed), "it started before its needs"
        usage = {"output_tokens": dice.choice([10, 3000, 99_999])}
        if dice.random() < 0.2:
            broken = [Say("x", breaks=how, usage=usage) for how in ("hang_up", "early_end")]
            broken.append(Say("x", breaks="error_event"))  # a provider that stops at once cannot have written much
            return dice.choice([refuse(529, "overloaded_error"), refuse(429, "rate_limit_error"), *broken])
        if request.role == "worker":
            return Say(f"{dice.choice([RIGHT, RIGHT, 'A banana.'])} Take {request.attempt}.", usage=usage)
        quote, fate = f"{RIGHT} Take {request.attempt}.", dice.random()
        assert quote in request.text, "a verifier was paid for bytes that fail a check"
        if fate < 0.2:
            return Say(dice.choice(["Fine.", ruling(request, "A quote that is not there.")]), usage=usage)
        if fate > 0.5:
            passed[request.lot] = quote
        return Say(ruling(request, quote, fate > 0.5), usage=usage)

    run = project.run("--parallel", draw.randint(1, 4), script=script)
    assert run.code in (0, 1, 4) and server.bill(PRICES) <= budget
    assert run.files == {f"{id}.md": f"{quote}\n".encode() for id, quote in passed.items()}
    assert {id for id, status in run.lots.items() if status == "verified"} == set(passed)
    for each in server.of("worker"):
        assert (
            each.attempt <= 3
            and each.model == ["small", "medium", "large", "large"][tiers[each.lot] + (each.attempt == 3)]
        )


def test_a_journal_cut_after_any_event_resumes_to_the_same_files_and_repeats_no_call(project, server, sandbox):
    lots = [planned("a", writes=["a.md"]), planned("b", needs=["a"])]
    writing = using(("run", {"command": f"echo '{RIGHT}' > a.md"}))

    def script(request):
        if request.role == "planner":
            return {"lots": lots} if request.turn else {"questions": ["When?"]}
        if request.role == "worker":
            return writing(request) if request.lot == "a" else [WRONG, RIGHT][request.attempt - 1]
        return ruling(request, file="b.md") if request.lot == "done" else honest(request)

    project.task(done="Is true.")
    whole = project.run("--yes", script=script)
    assert (whole.code, len(server.requests)) == (0, 11)
    for cut, calls_left in project.cuts():
        server.requests.clear()
        assert tour.resume(cut, yes=True).status == "verified"
        assert {file.name: file.read_bytes() for file in (cut / "deliverables").iterdir()} == whole.files
        assert len(server.requests) == calls_left


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_stopped_process_pays_again_only_for_the_call_in_flight(project, server, blow):
    project.task(lot("a"), lot("b", needs="a"))
    server.script = in_turn(honest, honest, honest, Say(wait=600), honest)
    with project.spawn("run", "task.yaml", "--out", project.out) as process:
        until(lambda: len(server.requests) == 4)
        assert project.resume().code == 3 and "still running" in project.tour("show", project.out).out
        process.send_signal(blow)
        said = process.stderr.read()
    if blow != signal.SIGKILL:
        assert process.returncode == 130 and f"tour resume {project.out}" in said
        assert "Interrupted" in (project.out / "report.md").read_text()
    run = project.resume()
    assert run.code == 0 and len(server.requests) == 5 and run.report["unconfirmed_usd"] > 0


def test_a_resume_uses_the_frozen_task_and_files(project, server):
    project.task(lot("a"), budget=0.01)
    project.run()
    for name in ("task.yaml", "log.txt", "routing.yaml"):
        (project.root / name).unlink()
    assert project.resume("--budget", 5).code == 0 and "62 crossings" in server.requests[0].text


def test_a_full_disk_is_a_clear_error_and_the_run_resumes(project, server):
    project.task(*(lot(f"n{number}") for number in range(30)))
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))  # noqa: E731
    with project.spawn("run", "task.yaml", "--out", project.out, preexec_fn=limit) as process:
        said = process.stderr.read()
    assert process.returncode == 3 and "disk has room" in said and "Traceback" not in said and server.requests
    assert project.resume().code == 0 and len(server.requests) <= 60 + 8


def test_a_folder_that_cannot_be_made_is_a_clear_error(project):
    project.task(lot("a"))
    run = project.run(out=project.root / "log.txt" / "run")
    assert run.code == 3 and "log.txt" in run.err


def test_a_newer_journal_is_refused_and_left_as_it_is(project):
    project.task(lot("a"))
    project.run()
    with closing(sqlite3.connect(file := project.out / "journal.db")) as database:
        database.execute("PRAGMA user_version = 99")
    before = file.read_bytes()
    for command in ("resume", "show", "apply"):
        run = project.tour(command, project.out)
        assert run.code == 3 and "newer version" in run.err
    assert file.read_bytes() == before


def test_a_run_never_writes_over_another_and_bad_input_leaves_no_folder(project):
    project.task(lot("a", materials="nowhere.txt"))
    assert project.tour("run", "task.yaml").code == 2 and not os.path.exists("reports")
    project.task(lot("a"))
    assert [project.run().code, project.run().code, project.resume().code] == [0, 2, 0]


def test_a_deliverable_that_the_user_edited_survives_a_resume(project):
    project.task(lot("a"))
    project.run()
    (project.out / "deliverables/a.md").write_text("Mine.")
    assert project.resume().files == {"a.md": b"Mine."}


def test_a_recording_replays_without_a_key_and_refuses_other_inputs(project, server, monkeypatch):
    project.task(lot("a"), lot("b", needs="a"))
    live = project.run(script=working(in_turn(WRONG, RIGHT)))
    assert project.tour("export", project.out, "-o", "tape.json", "--note", "One fault was planted.").code == 0
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    server.requests.clear()
    again = project.run("--replay", "tape.json", out="again")
    assert (again.code, again.files, server.requests) == (0, live.files, [])
    assert all("replay" in text and "One fault was planted." in text for text in (again.err, again.read("report.md")))
    assert project.run("--reuse", "again", out="live").code == 2
    project.write(
        "tape.json", project.read("tape.json").replace(f'"text": "{RIGHT}"', '"text": "Something else entirely."')
    )
    assert project.run("--replay", "tape.json", out="forged").code != 0
    project.write("log.txt", "Another log.")
    refused = project.run("--replay", "tape.json", out="other")
    assert refused.code == 2 and "log.txt" in refused.err
