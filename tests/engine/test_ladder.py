import json

import pytest

from tests.project import PRICES, RIGHT, WRONG, honest, in_turn, lot, ruling, using, working
from tests.server import Say


def attempts(server, id="a"):
    return [(each.attempt, each.model, each.turn) for each in server.of("worker", id)]


def test_a_verified_lot_leaves_its_file_its_evidence_and_its_cost(project, server):
    project.task(lot("a"), lot("b", needs=["a"]))
    run = project.run("--json")
    assert (run.code, json.loads(run.out)) == (0, run.report)
    assert run.files == dict.fromkeys(["a.md", "b.md"], f"{RIGHT}\n".encode())
    assert RIGHT in server.of("worker", "b")[0].text
    assert f"“{RIGHT}” (`a.md:1`)" in run.read("report.md")
    assert run.report["cost_usd"] == pytest.approx(server.bill(PRICES))
    assert not (project.root / "a.md").exists()


@pytest.mark.parametrize(
    ("retries", "tier", "expected"),
    [
        (2, "haiku", [(1, "small", 0), (2, "small", 1), (3, "medium", 0)]),
        (2, "opus", [(1, "large", 0), (2, "large", 1), (3, "large", 0)]),
        (1, "haiku", [(1, "small", 0), (2, "small", 1)]),
        (0, "haiku", [(1, "small", 0)]),
    ],
)
def test_the_ladder_continues_then_goes_up_then_stops(project, server, retries, tier, expected):
    project.grid(retries=retries)
    project.task(lot("a", tier=tier), lot("after", needs="a"), lot("apart"))
    run = project.run(script=working(lambda request: WRONG if request.lot == "a" else RIGHT))
    assert (run.code, run.lots) == (1, {"a": "failed", "after": "blocked", "apart": "verified"})
    assert attempts(server) == expected and list(run.files) == ["apart.md"]
    assert all(WRONG in each.text and "Use the log's count." in each.text for each in server.of("worker", "a")[1:])


def test_the_planners_model_takes_over_and_is_verified_too(project, server):
    project.task(lot("a"), on_exhausted="takeover")
    assert project.run(script=working(lambda request: RIGHT if request.model == "judge" else WRONG)).code == 0
    assert attempts(server)[3] == (4, "judge", 0) and len(server.of("verifier")) == 4


@pytest.mark.parametrize(
    "reply", [Say("No.", stop="refusal"), Say(""), Say(" \n")], ids=["refusal", "nothing", "blank"]
)
def test_a_refusal_or_an_empty_reply_uses_the_attempt_and_no_verifier(project, server, reply):
    project.task(lot("a"))
    assert project.run(script=working(in_turn(reply, RIGHT))).code == 0
    assert [each.attempt for each in server.requests] == [1, 2, 2]


def test_a_worker_that_reaches_its_turns_starts_afresh(project, server):
    project.task(lot("a"), limits={"turns": 3})
    looping = using(*[("list_files", {"glob": "**"})] * 9)
    run = project.run(script=working(lambda request: looping(request) if request.attempt == 1 else RIGHT))
    assert attempts(server)[2:] == [(1, "medium", 2), (2, "medium", 0)] and "limit of 3 turns" in run.read("report.md")


def test_a_failed_check_spares_the_verifier_and_one_that_cannot_run_is_no_rejection(project, server):
    project.task(lot("a", criteria=["Fine.", {"figures_from": "log.txt"}]), lot("b", criteria={"links": True}))
    replies = {"a": in_turn(WRONG, RIGHT), "b": in_turn("See [this](http://127.0.0.1:9/x).")}
    run = project.run(script=working(lambda request: replies[request.lot](request)))
    assert run.lots == {"a": "verified", "b": "unverified"} and "--network" in run.err
    assert [(each.lot, each.attempt) for each in server.of("verifier")] == [("a", 2)]
    assert "7,777" in server.of("worker", "a")[1].last and len(server.of("worker", "b")) == 1


def test_verify_checks_skips_the_verifier_only_for_mechanical_lots_and_says_so(project, server):
    project.task(lot("a", criteria={"min_words": 3}), lot("b"), verify="checks")
    run = project.run()
    assert [each.lot for each in server.of("verifier")] == ["b"] and "no verifier" in run.report["caveats"][0]


def test_an_unverified_lot_repeats_only_its_verification(project, server):
    project.task(lot("a"), lot("b", needs="a"))
    assert project.run(script=working(honest, lambda _: "Lovely.")).lots == {"a": "unverified", "b": "blocked"}
    assert len(server.of("verifier")) == 3
    assert project.resume(script=honest).lots == {"a": "verified", "b": "verified"}
    assert len(server.of("worker", "a")) == 1 and server.of("verifier", "a")[3].turn == 0


def test_failed_lots_are_tried_again_only_when_asked(project, server):
    project.task(lot("a"), lot("b", needs="a"))
    assert "--retry-failed" in project.run(script=working(lambda _: WRONG)).report["next"]
    assert project.resume(script=honest).code == 1 and len(server.of("worker")) == 3
    assert project.resume("--retry-failed").code == 0 and attempts(server)[3] == (1, "medium", 0)


def test_a_lot_with_gaps_is_told_and_is_done_again_once_they_fill(project, server):
    project.task(lot("a"), lot("b"), lot("all", needs=["a", "b"], allow_missing=True))
    run = project.run(script=working(lambda request: WRONG if request.lot == "b" else RIGHT))
    assert (run.code, run.lots["all"]) == (1, "verified")
    assert "missing: b" in server.of("worker", "all")[0].text and "missing lots: b" in run.read("report.md")
    assert project.resume("--retry-failed", script=honest).code == 0
    assert "missing" not in server.of("worker", "all")[1].last


def fixing(old, new, then=honest):
    fix = {"file": "a.md", "old": old, "new": new}
    return working(in_turn(WRONG, RIGHT), in_turn(lambda request: ruling(request, WRONG, False, micro_fix=fix), then))


def test_a_micro_fix_is_verified_afresh_and_uses_no_retry(project, server):
    project.task(lot("a"))
    run = project.run(script=fixing("7,777", "1,250"))
    assert run.files["a.md"].decode().strip() == RIGHT and "“7,777” → “1,250”" in run.read("report.md")
    assert [(each.role, each.turn) for each in server.requests] == [("worker", 0), ("verifier", 0), ("verifier", 0)]


@pytest.mark.parametrize(
    ("old", "new"), [("7", "1"), ("7,777", "1\n2"), ("7,777", "x" * 121), ("", "x"), ("gone", "x")]
)
def test_a_micro_fix_that_breaks_a_rule_is_ignored(project, server, old, new):
    project.task(lot("a"))
    project.run(script=fixing(old, new))
    assert [each.attempt for each in server.of("verifier")] == [1, 2]


def test_when_a_micro_fix_fails_a_check_the_first_bytes_stand(project, server):
    project.task(lot("a", criteria=["Fine.", {"lacks": "banana"}]))
    run = project.run(script=fixing("7,777", "banana"))
    assert run.code == 0 and "banana" not in server.of("worker")[1].last and "tried and undone" in run.read("report.md")


@pytest.mark.parametrize(("output", "saved"), [("a.json", '{"n": 1}\n'), ("a.md", '```json\n{"n": 1}\n```\n')])
def test_a_fence_around_the_whole_reply_is_dropped_unless_the_file_is_markdown(project, output, saved):
    project.task(lot("a", output=output, criteria={"contains": "n"}), verify="checks")
    assert project.run(script=lambda _: '```json\n{"n": 1}\n```').files == {output: saved.encode()}


def test_unordered_lots_may_not_write_one_path_in_another_case(project):
    project.task(*(lot(id, output=name, criteria={"min_words": 1}) for id, name in ["ax", "bX"]), verify="checks")
    run = project.run("--parallel", 1)
    assert run.lots == {"a": "verified", "b": "failed"} and "order them" in run.err


def test_the_merged_result_is_judged_and_repaired(project, server):
    project.task(lot("a"), done=["Is polite.", {"contains": "Thanks", "file": "a.md"}])
    thanking = using(("edit_file", {"path": "a.md", "old": "passengers.", "new": "passengers. Thanks."}))
    script = working(lambda r: thanking(r) if r.lot == "repair" else RIGHT, lambda r: ruling(r, file="a.md"))
    run = project.run(script=script)
    assert (run.code, run.lots) == (0, {"a": "verified", "repair": "verified"})
    assert [each.lot for each in server.of("verifier")] == ["a", "repair", "done"]
    assert run.report["produced"][0]["lot"] == "repair" and b"Thanks" in run.files["a.md"]
    calls = len(server.requests)
    assert project.resume().code == 0 and len(server.requests) == calls


def test_a_repair_cannot_break_another_check_of_the_whole(project):
    project.task(lot("a"), done=[{"contains": "Thanks"}, {"contains": "1,250"}])
    write = ("write_file", {"path": "a.md", "content": "Thanks for all the fish."})
    repairing = lambda r: "Done." if "Wrote" in r.last else Say(tools=[write])  # noqa: E731
    run = project.run(script=working(lambda r: repairing(r) if r.lot == "repair" else RIGHT))
    assert (run.code, run.lots["repair"], run.files) == (1, "failed", {"a.md": f"{RIGHT}\n".encode()})


def test_an_unreadable_verdict_on_the_whole_starts_no_repair(project, server):
    project.task(lot("a"), done="Is polite.")
    run = project.run(script=lambda request: "Hm." if request.lot == "done" else honest(request))
    assert (run.code, run.report["done"]["status"], server.of("worker", "repair")) == (1, "unverified", [])
