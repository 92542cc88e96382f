import json

import pytest

from tests.design.scripts import DESIGN, FIX, RACE, decision, design, finding, panel

ONE_BLOCKER = {"CR.critic": [finding()]}
REAL_QUOTE = [{"file": "store.py", "quote": "return len(SEATS)"}]
INVENTED_QUOTE = [{"file": "store.py", "quote": "with lock: book()"}]
HIDDEN_QUOTE = [{"file": "CLAUDE.md", "quote": "One user at a time."}]
CONTEST = decision("contest", evidence=REAL_QUOTE)


def recorded_decision(run, finding_id="CR-1", round_number=1):
    decisions = json.loads(run.read("resolution.json"))["rounds"][round_number - 1]
    return next(recorded for recorded in decisions if recorded["finding"]["id"] == finding_id)


# The reviewers' findings, the author's decision, the class that code gives it, and the exit code.
RULES = {
    "a contest with a real quote": (ONE_BLOCKER, CONTEST, "contest", 0),
    "a contest with no quote": (ONE_BLOCKER, decision("contest"), "escalate", 1),
    "a contest with an invented quote": (ONE_BLOCKER, decision("contest", evidence=INVENTED_QUOTE), "escalate", 1),
    "a contest from a hidden file": (ONE_BLOCKER, decision("contest", evidence=HIDDEN_QUOTE), "escalate", 1),
    "a contested comprehension finding": ({"CO.newcomer": [finding()]}, CONTEST | {"id": "CO-1"}, "escalate", 1),
    "a contest that lowers severity": (ONE_BLOCKER, CONTEST | {"severity": "nit"}, "contest", 0),
    "a declined nit": ({"CR.critic": [finding("nit")]}, decision("decline"), "decline", 0),
    "a declined blocker": (ONE_BLOCKER, decision("decline"), "escalate", 1),
    "severity changed without a contest": (ONE_BLOCKER, FIX | {"severity": "nit"}, "escalate", 1),
    "an edit that is not exact": (ONE_BLOCKER, FIX | {"old": "seat"}, "escalate", 1),
    "a missing decision, and one on an unknown id": (ONE_BLOCKER, FIX | {"id": "CR-9"}, "escalate", 1),
    "an unknown class": (ONE_BLOCKER, decision("ignore"), "escalate", 1),
}


@pytest.mark.parametrize(("findings", "reply", "action", "exit_code"), RULES.values(), ids=RULES)
def test_code_holds_the_author_to_the_rules(project, findings, reply, action, exit_code):
    project.write("CLAUDE.md", "One user at a time.")
    run = design(project, "resolve", "--auto-accept", script=panel(findings, [reply]))
    [reviewer] = findings
    stage = reviewer.partition(".")[0]
    assert recorded_decision(run, f"{stage}-1")["action"] == action
    assert run.code == exit_code
    assert project.read("design.md") == DESIGN


def test_auto_accept_applies_fixes_keeps_the_earlier_version_and_lists_escalations_first(project):
    text = DESIGN.replace("\n", "\r\n")
    findings = ONE_BLOCKER | {"ZO.architect": [finding("major", "Who pays?")]}
    script = panel(findings, [FIX, decision("escalate", "ZO-1")])
    run = design(project, "resolve", "--auto-accept", script=script, text=text.encode("utf-16"))
    assert run.code == 1
    assert (project.root / "design.md").read_bytes() == text.replace(RACE, FIX["new"]).encode("utf-16")
    assert (project.out / "versions/design.1.md").read_bytes() == text.encode("utf-16")
    report = run.read("goldfish_review_report.md")
    assert report.index("Who pays?") < report.index("Two bookings")


@pytest.mark.parametrize(
    ("choice", "exit_code", "edited"),
    [("fix", 0, True), ("dismiss", 0, False), ("keep", 1, False), ("maybe", 4, False)],
)
def test_without_a_terminal_it_pauses_for_a_decisions_file(project, server, choice, exit_code, edited):
    run = design(project, "resolve", script=panel(ONE_BLOCKER, [FIX]))
    assert run.code == 4
    assert "--auto-accept" in run.err
    assert project.read("design.md") == DESIGN

    file = project.out / "decisions.yaml"
    file.write_text(file.read_text().replace("CR-1: fix", f"CR-1: {choice}"))
    calls = len(server.requests)
    assert project.resume("--decisions", file).code == exit_code
    assert len(server.requests) == calls
    assert (FIX["new"] in project.read("design.md")) == edited


def test_a_contest_of_a_blocker_waits_for_the_user_too(project):
    assert design(project, "resolve", script=panel(ONE_BLOCKER, [CONTEST])).code == 4


def test_a_document_that_the_user_edited_meanwhile_is_not_overwritten(project):
    design(project, "resolve", script=panel(ONE_BLOCKER, [FIX]))
    project.write("design.md", "Mine.")
    assert project.resume("--auto-accept").code == 1
    assert project.read("design.md") == "Mine."


def test_a_review_of_these_exact_bytes_is_not_paid_for_twice(project, server):
    design(project, "review", script=panel(ONE_BLOCKER, [FIX]))
    design(project, "resolve", "--auto-accept", out=project.base / "second")
    assert len(server.of("reviewer")) == 9
    design(project, "resolve", "--auto-accept", out=project.base / "third", text=None)
    assert len(server.of("reviewer")) == 18


def resolve_in_a_loop(project, script):
    return design(project, "resolve", "--loop", "--auto-accept", "--budget", 100, script=script)


def rounds_reviewed(server):
    return len(server.of("reviewer", "CR.critic"))


def test_the_loop_ends_after_two_clean_rounds_so_that_no_fix_goes_unread(project, server):
    def findings(request):
        if RACE in request.text:
            return ONE_BLOCKER
        return {"CR.style": [finding("nit", "Wordy", "Booking seats")]}

    run = resolve_in_a_loop(project, panel(findings, [FIX]))
    assert run.code == 0
    assert rounds_reviewed(server) == 3
    assert FIX["new"] in project.read("design.md")


def test_a_settled_finding_stays_settled(project, server):
    def reworded(_request):
        return {"CR.critic": [finding(title=f"Wording {len(server.of('resolver'))}")]}

    run = resolve_in_a_loop(project, panel(reworded, [CONTEST]))
    assert run.code == 0
    assert rounds_reviewed(server) == 2
    assert len(server.of("resolver")) == 2
    to_decide_on = server.of("resolver")[1].text.partition("to decide on")[2]
    assert "CR-1" not in to_decide_on


def test_a_round_with_a_reviewer_not_run_is_not_clean(project, server):
    def broken_in_the_first_round(request):
        if request.lot == "IR.style" and len(server.of("reviewer", request.lot)) <= 2:
            return "Oops."
        return panel()(request)

    run = resolve_in_a_loop(project, broken_in_the_first_round)
    assert run.code == 0
    assert rounds_reviewed(server) == 3


@pytest.mark.parametrize(("answer", "exit_code", "rounds"), [("accept", 0, 5), ("draft", 1, 5), ("go on", 4, 10)])
def test_after_five_rounds_the_user_is_asked(project, server, answer, exit_code, rounds):
    run = resolve_in_a_loop(project, panel(ONE_BLOCKER, [decision("escalate")]))
    assert run.code == 4
    assert rounds_reviewed(server) == 5
    assert "accept / go on / draft" in run.err

    resumed = project.resume("--auto-accept", "--answers", project.write("answer.txt", answer))
    assert resumed.code == exit_code
    assert rounds_reviewed(server) == rounds


def test_the_user_is_asked_before_a_fix_undoes_an_earlier_one(project, server):
    def findings(request):
        if RACE in request.text:
            return ONE_BLOCKER
        return {"CR.critic": [finding("major", "Transactions are slow", FIX["new"])]}

    def decisions(request):
        if "are slow" not in request.text:
            return [FIX]
        return [FIX | {"old": "takes its seat in one transaction", "new": "reads the seat count and writes it back"}]

    run = resolve_in_a_loop(project, panel(findings, decisions))
    assert run.code == 4
    assert rounds_reviewed(server) == 2
    assert "undo an earlier fix" in run.err
    assert FIX["new"] in project.read("design.md")


def test_an_escalated_blocker_stays_open_though_no_later_reviewer_repeats_it(project, server):
    def only_in_the_first_round(_request):
        return {} if server.of("resolver") else ONE_BLOCKER

    run = resolve_in_a_loop(project, panel(only_in_the_first_round, [decision("escalate")]))
    assert run.code == 4
    assert rounds_reviewed(server) == 5
    assert recorded_decision(run, "CR-1-earlier", round_number=5)["outcome"] == "open"


def test_a_new_finding_on_a_settled_passage_is_decided_too(project, server):
    def findings(_request):
        if server.of("resolver"):
            return {"CR.critic": [finding(title="It overflows")]}
        return ONE_BLOCKER

    run = resolve_in_a_loop(project, panel(findings, [CONTEST]))
    assert recorded_decision(run, round_number=2)["finding"]["title"] == "It overflows"


@pytest.mark.parametrize(
    ("reply", "tally"), [(decision("escalate"), "1 blocker or major"), (FIX, "0 blockers or majors")]
)
def test_the_headline_counts_what_is_open(project, reply, tally):
    run = design(project, "resolve", "--auto-accept", script=panel(ONE_BLOCKER, [reply]))
    assert f"{tally} open" in run.report["headline"]
