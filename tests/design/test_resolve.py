import json

import pytest

from tests.design.scripts import DESIGN, FIX, RACE, decision, design, finding, panel

ONE = {"CR.critic": [finding()]}
CODE = [{"file": "store.py", "quote": "return len(SEATS)"}]


def item(run, id="CR-1", round=0):
    return next(
        each for each in json.loads(run.read("resolution.json"))["rounds"][round] if each["finding"]["id"] == id
    )


RULES = {
    "a contest with a real quote": (ONE, [decision("contest", evidence=CODE)], "contest", 0),
    "a contest with no quote": (ONE, [decision("contest")], "escalate", 1),
    "a contest with an invented quote": (
        ONE,
        [decision("contest", evidence=[{"file": "store.py", "quote": "with lock: book()"}])],
        "escalate",
        1,
    ),
    "a contest from a hidden file": (
        ONE,
        [decision("contest", evidence=[{"file": "CLAUDE.md", "quote": "One user at a time."}])],
        "escalate",
        1,
    ),
    "a contested comprehension finding": (
        {"CO.newcomer": [finding()]},
        [decision("contest", "CO-1", evidence=CODE)],
        "escalate",
        1,
    ),
    "a contest that lowers severity": (ONE, [decision("contest", evidence=CODE, severity="nit")], "contest", 0),
    "a declined nit": ({"CR.critic": [finding("nit")]}, [decision("decline")], "decline", 0),
    "a declined blocker": (ONE, [decision("decline")], "escalate", 1),
    "severity changed without a contest": (ONE, [FIX | {"severity": "nit"}], "escalate", 1),
    "an edit that is not exact": (ONE, [FIX | {"old": "seat"}], "escalate", 1),
    "a missing decision, and one on an unknown id": (ONE, [FIX | {"id": "CR-9"}], "escalate", 1),
    "an unknown class": (ONE, [decision("ignore")], "escalate", 1),
}


@pytest.mark.parametrize(("findings", "decisions", "action", "code"), RULES.values(), ids=RULES)
def test_code_holds_the_author_to_the_rules(project, findings, decisions, action, code):
    project.write("CLAUDE.md", "One user at a time.")
    run = design(project, "resolve", "--auto-accept", script=panel(findings, decisions))
    assert (item(run, f"{next(iter(findings))[:2]}-1")["action"], run.code) == (action, code)
    assert project.read("design.md") == DESIGN


def test_auto_accept_applies_fixes_keeps_the_earlier_version_and_lists_escalations_first(project):
    saved = DESIGN.replace("\n", "\r\n").encode("utf-16")
    found = ONE | {"ZO.architect": [finding("major", "Who pays?")]}
    run = design(
        project, "resolve", "--auto-accept", script=panel(found, [FIX, decision("escalate", "ZO-1")]), text=saved
    )
    assert (project.root / "design.md").read_bytes() == saved.decode("utf-16").replace(RACE, FIX["new"]).encode(
        "utf-16"
    )
    assert (project.out / "versions/design.1.md").read_bytes() == saved and run.code == 1
    report = run.read("goldfish_review_report.md")
    assert report.index("Who pays?") < report.index("Two bookings")


@pytest.mark.parametrize(
    ("choice", "code", "edited"), [("fix", 0, True), ("dismiss", 0, False), ("keep", 1, False), ("maybe", 4, False)]
)
def test_without_a_terminal_it_pauses_for_a_decisions_file(project, server, choice, code, edited):
    run = design(project, "resolve", script=panel(ONE, [FIX]))
    assert run.code == 4 and "--auto-accept" in run.err and project.read("design.md") == DESIGN
    (file := project.out / "decisions.yaml").write_text(file.read_text().replace("CR-1: fix", f"CR-1: {choice}"))
    calls = len(server.requests)
    assert project.resume("--decisions", file).code == code and len(server.requests) == calls
    assert (FIX["new"] in project.read("design.md")) == edited


def test_a_document_that_the_user_edited_meanwhile_is_not_overwritten(project):
    design(project, "resolve", script=panel(ONE, [FIX]))
    project.write("design.md", "Mine.")
    assert project.resume("--auto-accept").code == 1 and project.read("design.md") == "Mine."


def test_a_review_of_these_exact_bytes_is_not_paid_for_twice(project, server):
    design(project, "review", script=panel(ONE, [FIX]))
    design(project, "resolve", "--auto-accept", out=project.base / "second")
    assert len(server.of("reviewer")) == 9
    design(project, "resolve", "--auto-accept", out=project.base / "third", text=None)
    assert len(server.of("reviewer")) == 18


def looping(project, script):
    run = design(project, "resolve", "--loop", "--auto-accept", "--budget", 100, script=script)
    return run, len(project.server.of("reviewer", "CR.critic"))


def test_the_loop_ends_after_two_clean_rounds_so_that_no_fix_goes_unread(project):
    nit = {"CR.style": [finding("nit", "Wordy", "Booking seats")]}
    run, rounds = looping(project, panel(lambda request: ONE if RACE in request.text else nit, [FIX]))
    assert (run.code, rounds) == (0, 3) and FIX["new"] in project.read("design.md")


def test_a_settled_finding_stays_settled(project, server):
    reworded = lambda _: {"CR.critic": [finding(title=f"Wording {len(server.of('resolver'))}")]}  # noqa: E731
    run, rounds = looping(project, panel(reworded, [decision("contest", evidence=CODE)]))
    assert (run.code, rounds, len(server.of("resolver"))) == (0, 2, 2)
    assert "CR-1" not in server.of("resolver")[1].text.partition("to decide on")[2]


def test_a_round_with_a_reviewer_not_run_is_not_clean(project, server):
    broken_once = lambda r: "Oops." if r.lot == "IR.style" and len(server.of("reviewer", r.lot)) <= 2 else panel()(r)  # noqa: E731
    run, rounds = looping(project, broken_once)
    assert (run.code, rounds) == (0, 3)


@pytest.mark.parametrize(("answer", "code", "total"), [("accept", 0, 5), ("draft", 1, 5), ("go on", 4, 10)])
def test_after_five_rounds_the_user_is_asked(project, server, answer, code, total):
    run, rounds = looping(project, panel(ONE, [decision("escalate")]))
    assert (run.code, rounds) == (4, 5) and "accept / go on / draft" in run.err
    assert project.resume("--auto-accept", "--answers", project.write("answer.txt", answer)).code == code
    assert len(server.of("reviewer", "CR.critic")) == total


def test_the_user_is_asked_before_a_fix_undoes_an_earlier_one(project):
    slow = {"CR.critic": [finding("major", "Transactions are slow", FIX["new"])]}
    back = decision(
        "propose_fix", old="takes its seat in one transaction", new="reads the seat count and writes it back"
    )
    script = panel(lambda r: ONE if RACE in r.text else slow, lambda r: [back if "are slow" in r.text else FIX])
    run, rounds = looping(project, script)
    assert (run.code, rounds) == (4, 2) and "undo an earlier fix" in run.err and FIX["new"] in project.read("design.md")


def test_an_escalated_blocker_stays_open_though_no_later_reviewer_repeats_it(project, server):
    once = lambda _: {} if server.of("resolver") else ONE  # noqa: E731
    run, rounds = looping(project, panel(once, [decision("escalate")]))
    assert (run.code, rounds, item(run, "CR-1-earlier", 4)["outcome"]) == (4, 5, "open")


def test_a_new_finding_on_a_settled_passage_is_decided_too(project, server):
    titles = lambda _: {"CR.critic": [finding(title="It overflows")]} if server.of("resolver") else ONE  # noqa: E731
    run, _ = looping(project, panel(titles, [decision("contest", evidence=CODE)]))
    assert item(run, round=1)["finding"]["title"] == "It overflows"


def test_a_contest_of_a_blocker_waits_for_the_user_too(project):
    assert design(project, "resolve", script=panel(ONE, [decision("contest", evidence=CODE)])).code == 4
