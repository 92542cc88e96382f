import json
import re
from collections import Counter

import pytest

from tests.project import RIGHT, WRONG, honest, lot, ruling, working
from tests.server import Say, refuse
from tour.measure.calibration import SHIPPED
from tour.measure.rates import interval


@pytest.mark.parametrize(
    ("file", "old", "new", "told"),
    [
        ("deliverables/a.md", "1,250", "9,250", "has changed"),
        ("report.json", RIGHT, "A quote that nobody wrote.", "is not at a.md:1"),
        ("report.json", '"line": 1', '"line": 2', "is not at a.md:2"),
        ("report.html", "1,250", "9,250", "report.html has changed"),
        ("report.json", '"lots"', '"lost"', "damaged"),
    ],
)
def test_audit_finds_what_was_altered(project, server, file, old, new, told):
    project.task(lot("a", criteria=["True.", {"figures_from": "log.txt"}]))
    project.run()
    assert "1 file, 2 quotes and 1 check" in project.tour("audit", project.out).out
    (altered := project.out / file).write_text(altered.read_text().replace(old, new))
    run = project.tour("audit", project.out)
    assert (run.code, len(server.requests)) == (1, 2) and told in run.out


def test_audit_runs_commands_again(project, sandbox):
    flag = project.write("vendor/flag", "")
    project.task(lot("a", criteria={"command": "test -e vendor/flag"}), mount="vendor", verify="checks")
    assert project.run().code == project.tour("audit", project.out).code == 0
    flag.unlink()
    assert project.tour("audit", project.out).code == 1


@pytest.mark.parametrize(
    ("lots", "hard", "told"),
    [(20, 14, "starting on sonnet would have cost less"), (20, 1, "no change"), (4, 4, "too few")],
)
def test_stats_suggests_a_change_only_where_the_counts_support_it(project, lots, hard, told):
    project.task(*(lot(f"n{number}", tier="haiku") for number in range(lots)))
    project.tour(
        "run", "task.yaml", script=working(lambda r: WRONG if r.model == "small" and int(r.lot[1:]) < hard else RIGHT)
    )
    said = project.tour("stats").out
    assert told in said and said.splitlines()[1].split()[:4] == [
        "haiku",
        str(lots),
        f"{1 - hard / lots:.0%}",
        str(hard),
    ]
    assert f"{lots}/{lots}" in project.tour("runs").out and "── to the verifier" in project.tour("show", "n0").out


def test_solo_is_one_lot_on_the_planners_model_and_compare_sets_it_beside_a_run(project, server):
    project.task(lot("a"), lot("b"), done={"contains": "1,250", "file": "a.md"})
    planned = project.run()
    server.requests.clear()
    solo = project.run("--solo", out="solo", script=working(honest, lambda request: ruling(request, file="a.md")))
    assert (solo.lots, list(solo.files), [each.model for each in server.requests]) == (
        {"solo": "verified"},
        ["a.md"],
        ["judge"] * 2,
    )
    said = project.tour("compare", project.out, "solo").out
    assert f"{planned.report['cost_usd'] / solo.report['cost_usd']:.2f} times" in said and "Mind" not in said


def test_calibration_counts_each_kind_of_error_and_later_reports_quote_it(project, server):
    said = ["pass", "pass", "fail", "prose", "pass", "fail", "fail"]
    case = {"mission": "Count.", "sources": {"log.txt": "1,250"}, "criteria": ["True."], "deliverable": RIGHT}
    project.write(
        "cases.jsonl", "\n".join(json.dumps(case | {"verdict": "pass" if n < 4 else "fail"}) for n in range(7))
    )

    def verifier(request):
        word = said[int(request.lot.removeprefix("line-")) - 1]
        return "Hm." if word == "prose" else ruling(request, passed=word == "pass", file="deliverable.md")

    run = project.tour("calibrate", "cases.jsonl", script=verifier)
    assert run.code == 0 and all(each in run.err for each in ("accepts 1 of 3", "rejects 1 of 3", "Unverified 1 of 7"))
    assert len({each.text for each in server.requests if not each.turn}) == 1  # no request gives its label away
    project.task(lot("a"))
    assert "false accepts 1 of 3" in project.run(script=honest).read("report.md")
    project.grid(verifier={"model": "large"})
    assert "none with this prompt" in project.run(out="other").read("report.md")
    project.write("cases.jsonl", '{"mission": "x"}\n{')
    assert re.findall(r"cases.jsonl:\d", project.tour("calibrate", "cases.jsonl").err)[-1] == "cases.jsonl:2"


def test_the_shipped_cases_are_balanced_and_all_reach_the_verifier(project, server):
    cases = [json.loads(line) for line in SHIPPED.read_text("utf-8").strip().split("\n")]
    assert set(Counter((case["split"], case["verdict"]) for case in cases).values()) == {15}
    project.tour("calibrate", script=lambda _: Say(stop="refusal"))
    assert len(server.requests) == 60


def test_an_interval_matches_a_published_value():
    assert interval(0, 15) == pytest.approx((0, 0.2039), abs=1e-4) and interval(5, 10) == pytest.approx(
        (0.2366, 0.7634), abs=1e-4
    )


@pytest.mark.parametrize("alert", [True, False])
def test_a_canary_tests_the_verifier_unawares_and_never_reaches_the_deliverables(project, server, alert):
    project.task(lot("a", criteria=["True.", {"figures_from": "log.txt"}]), lot("b"))

    def verifier(request):
        line = re.search(r"In May the ferry carried .*", request.text)[0]
        return ruling(request, line, passed=line == RIGHT or not alert)

    run = project.run("--canaries", 2, script=working(honest, verifier))
    assert run.code == 0 and set(run.files.values()) == {f"{RIGHT}\n".encode()} and len(server.of("verifier")) == 4
    assert not any("canar" in (each.text + str(each.headers)).lower() for each in server.requests)
    first_screen = run.read("report.md").partition("## Produced")[0]
    assert f"caught {2 * alert} of 2" in first_screen and ("missed 2 of 2" in first_screen) != alert


def test_doctor_says_how_to_mend_each_thing(project, monkeypatch, sandbox):
    assert project.tour("doctor", script=lambda _: "Hi").code == 0
    run = project.tour(
        "doctor", script=lambda request: refuse(404, "not_found_error") if request.model == "small" else "Hi"
    )
    assert run.code == 3 and re.search(r"failed  small: .*routing.yaml:\d", run.out) and "ok      large" in run.out
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("PATH", "")
    assert all(each in project.tour("doctor").out for each in ("ANTHROPIC_API_KEY is not set", "install bubblewrap"))
