"""`tour calibrate` with several variants, and which of them a later report quotes."""

import json
import re

import pytest

from tests.project import NOTES, PRICES, RIGHT, WRONG, honest, lot, ruling
from tests.server import refuse
from tests.tables.scripts import boats, tabling
from tour.journal.sqlite import Journal
from tour.measure.calibration import SHIPPED
from tour.schema.events import CallEnded
from tour.verify.excerpts import SHORT_SOURCE

FILLER = "Nothing happened on this day.\n" * 200
LONG_LOG = f"{FILLER}{NOTES}{FILLER}"
BOTH_READINGS = ("--reading", "whole", "--reading", "excerpts")


def script(request):
    """The model `small` passes everything, and the others are right."""
    if request.role == "scout":
        return {"passages": [{"file": "log.txt", "quote": "The ferry carried 1,250 passengers"}]}
    if request.role == "worker" or request.lot == "a":
        return honest(request)
    is_wrong = WRONG in request.text
    passed = not is_wrong or request.model == "small"
    return ruling(request, WRONG if is_wrong else RIGHT, passed, file="deliverable.md", fix="Use the log.")


def calibrate(project, *flags, logs=(NOTES,), script=script):
    """Each log makes a sound case and a faulty one."""
    cases = [
        {"mission": f"Count {number}.", "sources": {"log.txt": log}, "criteria": ["True."]}
        | {"deliverable": deliverable, "verdict": verdict}
        for number, log in enumerate(logs)
        for deliverable, verdict in [(RIGHT, "pass"), (WRONG, "fail")]
    ]
    project.write("cases.jsonl", "\n".join(map(json.dumps, cases)))
    return project.tour("calibrate", "cases.jsonl", "--out", project.out, *flags, script=script)


def variants(run):
    return json.loads(run.read("calibration.json"))["variants"]


def asked(server):
    return {(r.role, r.model, r.body["output_config"].get("effort")) for r in server.requests}


def trust(project, **fields):
    project.task(lot("a", **fields))
    return "\n".join(project.run(script=script, out=project.base / "later").report["trust"])


def test_each_verifier_is_asked_with_its_effort(project, server):
    project.grid(verifier={"model": "judge", "effort": "max"})

    calibrate(project, "--verifier", "large:LOW", "--verifier", "large", "--verifier", "medium:default")

    assert asked(server) == {("verifier", "large", "low"), ("verifier", "large", "max"), ("verifier", "medium", None)}


def test_the_name_of_a_model_may_hold_a_colon(project, server):
    project.grid(models={"own:8b": {"input": 0, "output": 0}})

    calibrate(project, "--verifier", "own:8b", "--verifier", "own:8b:low")

    assert asked(server) == {("verifier", "own:8b", "high"), ("verifier", "own:8b", "low")}


def test_the_screen_is_measured_beside_the_verifier(project):
    run = calibrate(project, "--screen")

    errors = [(row["role"], row["model"], row["false_accepts"]["count"]) for row in variants(run)]
    assert errors == [("verifier", "judge", 0), ("screen", "small", 1)]


def test_a_variant_that_is_named_twice_is_measured_once(project):
    assert len(variants(calibrate(project, "--verifier", "large", "--verifier", "large:high"))) == 1


@pytest.mark.parametrize("place", ["terminal", "report.md", "report.html"])
def test_the_table_has_a_row_for_each_variant(project, place):
    run = calibrate(project, "--screen")

    text = run.err if place == "terminal" else run.read(place)
    assert re.search(r"screen small.+1 of 1 \(21% to 100%\).+0 of 1.+0 of 2.+\$0\.\d+", text)


def test_each_variant_has_the_cost_of_its_own_calls(project, server):
    run = calibrate(project, "--verifier", "large", "--verifier", "medium", "--screen")

    billed = {row["model"]: row["cost"] for row in run.report["costs"]}
    assert {row["model"]: row["cost_usd"] for row in variants(run)} == pytest.approx(billed)


def test_the_cost_of_excerpts_includes_the_scout(project, server):
    run = calibrate(project, "--reading", "excerpts", logs=[LONG_LOG])

    assert variants(run)[0]["cost_usd"] == pytest.approx(server.bill(PRICES))


def test_only_one_reading_shows_the_source_whole(project, server):
    calibrate(project, *BOTH_READINGS, logs=[LONG_LOG])

    assert [FILLER in request.text for request in server.of("verifier")] == [True, True, False, False]


def test_one_scout_serves_all_verifiers(project, server):
    calibrate(project, "--reading", "excerpts", "--verifier", "large", "--verifier", "medium", logs=[LONG_LOG])

    assert len(server.of("scout")) == 2


def test_short_cases_are_ruled_on_once_for_both_readings(project, server):
    calibrate(project, *BOTH_READINGS)

    assert [request.role for request in server.requests] == ["verifier", "verifier"]


@pytest.mark.parametrize(
    ("logs", "said"),
    [([NOTES], "Excerpts made no difference: "), ([NOTES, LONG_LOG], "Excerpts made no difference to 2 cases")],
)
def test_it_says_where_excerpts_made_no_difference(project, logs, said):
    assert said in calibrate(project, *BOTH_READINGS, logs=logs).err


def test_it_says_where_the_scout_found_nothing(project):
    def in_vain(request):
        return {"passages": []} if request.role == "scout" else script(request)

    assert "2 cases read whole, as the scout" in calibrate(project, *BOTH_READINGS, logs=[LONG_LOG], script=in_vain).err


def test_the_shipped_cases_are_too_short_for_a_scout_as_the_manual_says():
    cases = map(json.loads, SHIPPED.read_text("utf-8").strip().split("\n"))

    assert max(len(text) for case in cases for text in case.get("sources", {}).values()) <= SHORT_SOURCE


@pytest.mark.parametrize(
    ("verifier", "error"),
    [
        ("larg", 'the model "larg" has no price'),
        ("larg:low", 'the model "larg" has no price'),
        ("", 'the model "" has no price'),
        ("large:hard", '"hard" is not an effort'),
        ("keyed", "needs your consent"),
    ],
)
def test_a_bad_verifier_is_an_input_error_before_any_call(project, server, verifier, error):
    project.grid(models={"keyed": {"input": 1, "output": 1, "base_url": server.url, "api_key_env": "OWN_KEY"}})

    run = calibrate(project, "--verifier", "medium", "--verifier", verifier)

    assert (run.code, error in run.err, server.requests) == (2, True, [])


def test_a_refusal_names_a_model_that_only_the_flag_uses(project):
    project.grid(models={"gone": {"input": 1, "output": 1}})

    run = calibrate(project, "--verifier", "gone", script=lambda _: refuse(404, "not_found_error"))

    assert "the call to gone was refused" in run.err


def test_a_run_cut_anywhere_makes_only_the_calls_that_are_left(project, server):
    whole = calibrate(project, *BOTH_READINGS, "--screen", logs=[LONG_LOG])

    for cut, calls_left in project.cuts():
        before = len(server.requests)
        project.tour("resume", cut)
        if calls_left:
            assert json.loads((cut / "calibration.json").read_text())["variants"] == variants(whole)
        assert len(server.requests) - before == calls_left


def test_a_resume_refuses_a_grid_that_lacks_a_measured_model(project):
    project.write("other.yaml", project.read("routing.yaml"))
    project.grid(models={"extra": {"input": 9, "output": 9}})
    calibrate(project, "--verifier", "extra", "--budget", "0.0001")

    assert '"extra", which has no price' in project.resume("--routing", "other.yaml").err


def test_with_no_flag_the_file_has_its_released_keys(project):
    keys = list(json.loads(calibrate(project).read("calibration.json")))

    assert " ".join(keys) == "false_accepts false_rejects unverified run_id model prompt summary cost_usd cases"


def test_with_no_flag_the_steps_have_their_released_keys(project):
    calibrate(project)

    with Journal(project.out) as journal:
        keys = {event.key for event in journal.events() if isinstance(event, CallEnded)}
    assert keys == {"case/line-1/1", "case/line-2/1"}


def test_later_cases_read_the_system_prompt_from_the_cache(project, server):
    calibrate(project, "--parallel", 1, logs=[NOTES, NOTES])

    assert [bool(r.usage["cache_read_input_tokens"]) for r in server.requests] == [False, True, True, True]


def test_cases_that_start_together_write_nothing_to_the_cache(project, server):
    calibrate(project)

    assert not any(request.usage["cache_creation_input_tokens"] for request in server.requests)


def test_a_report_quotes_its_own_row(project):
    calibrate(project, "--verifier", "small", "--verifier", "judge")

    assert "verifier judge: false accepts 0 of 1" in trust(project)


@pytest.mark.parametrize("flags", [("--verifier", "judge:low"), ("--reading", "excerpts")])
def test_a_report_does_not_quote_another_variant(project, flags):
    calibrate(project, *flags, logs=[LONG_LOG])

    assert "none with this prompt" in trust(project)


def test_the_screen_does_not_stand_for_a_verifier_of_its_model(project):
    project.grid(screen={"model": "judge", "effort": "high"})
    calibrate(project, "--verifier", "large", "--screen")

    assert "none with this prompt" in trust(project)


def test_a_plain_calibration_holds_only_for_its_effort(project):
    calibrate(project)
    project.grid(verifier={"model": "judge", "effort": "low"})

    assert "none with this prompt" in trust(project)


@pytest.mark.parametrize(
    ("flags", "log", "scout", "quoted"),
    [
        (BOTH_READINGS, LONG_LOG, "small", "false accepts 0 of 1"),
        (BOTH_READINGS, LONG_LOG, "medium", "none with this prompt"),
        (BOTH_READINGS, NOTES, "small", "none with this prompt"),
        ((), LONG_LOG, "small", "none with this prompt"),
    ],
    ids=["the same", "another scout", "short cases", "plain"],
)
def test_a_run_on_excerpts_quotes_only_a_calibration_on_excerpts(project, flags, log, scout, quoted):
    calibrate(project, *flags, logs=[log])
    project.grid(scout={"model": scout})
    project.write("log.txt", LONG_LOG)

    assert f"verifier judge on excerpts: {quoted}" in trust(project, reading="excerpts")


def test_a_report_with_a_table_says_what_was_not_measured(project):
    calibrate(project)
    boats(project)

    [line] = project.run(script=tabling(), out=project.base / "later").report["trust"]

    assert line.endswith("It did not measure rulings on the cells of a table.")
