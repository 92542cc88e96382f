import json
import re
from collections import Counter

from tests.project import RIGHT, honest, lot, ruling
from tests.server import Say
from tour.measure.calibration import SHIPPED

CASE = {"mission": "Count.", "sources": {"log.txt": "1,250"}, "criteria": ["True."], "deliverable": RIGHT}

# The label of each case, and what the verifier replies to it.
LABELS_AND_REPLIES = [
    ("pass", "pass"),
    ("pass", "pass"),
    ("pass", "fail"),
    ("pass", "prose"),
    ("fail", "pass"),
    ("fail", "fail"),
    ("fail", "fail"),
]


def erring_verifier(request):
    line = int(request.lot.removeprefix("line-"))
    _, reply = LABELS_AND_REPLIES[line - 1]
    if reply == "prose":
        return "Hm."
    return ruling(request, passed=reply == "pass", file="deliverable.md")


def calibrate(project, *more_cases):
    cases = [CASE | {"verdict": label} for label, _ in LABELS_AND_REPLIES]
    project.write("cases.jsonl", "\n".join(map(json.dumps, [*cases, *more_cases])))
    return project.tour("calibrate", "cases.jsonl", script=erring_verifier)


def test_calibration_counts_each_kind_of_error(project):
    run = calibrate(project)

    assert run.code == 0
    assert "accepts 1 of 3" in run.err
    assert "rejects 1 of 3" in run.err
    assert "Unverified 1 of 7" in run.err


def test_what_became_of_each_case_is_recorded(project):
    too_long = CASE | {"criteria": ["True.", {"max_words": 1}], "verdict": "fail"}

    run = calibrate(project, too_long)

    [file] = project.root.glob("reports/*/calibration.json")
    results = [case["said"] for case in json.loads(file.read_text())["cases"]]
    assert results == ["pass", "pass", "fail", "unverified", "pass", "fail", "fail", "skipped"]
    assert "Unverified 1 of 7" in run.err
    assert "1 case left out" in run.err
    assert re.findall(r"line-\d: said \w+", run.err) == ["line-3: said fail", "line-5: said pass"]


def test_no_request_gives_its_label_away(project, server):
    calibrate(project)

    opening_prompts = {request.text for request in server.requests if not request.turn}
    assert len(opening_prompts) == 1


def test_later_reports_quote_the_calibration_of_their_own_verifier(project):
    calibrate(project)
    project.task(lot("a"))

    assert "false accepts 1 of 3" in project.run(script=honest).read("report.md")

    project.grid(verifier={"model": "large"})
    assert "none with this prompt" in project.run(out="other").read("report.md")


def test_a_faulty_case_is_named_by_its_line(project):
    project.write("cases.jsonl", '{"mission": "x"}\n{')

    errors = project.tour("calibrate", "cases.jsonl").err

    assert re.findall(r"cases.jsonl:\d", errors)[-1] == "cases.jsonl:2"


def test_the_shipped_cases_are_balanced():
    lines = SHIPPED.read_text("utf-8").strip().split("\n")

    group_sizes = Counter((case["split"], case["verdict"]) for case in map(json.loads, lines))

    assert set(group_sizes.values()) == {15}


def test_the_shipped_cases_all_reach_the_verifier(project, server):
    project.tour("calibrate", script=lambda _: Say(stop="refusal"))

    assert len(server.requests) == 60
