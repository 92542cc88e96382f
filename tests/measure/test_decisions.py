"""The user's decisions in `tour stats`, and as the cases of `tour calibrate --from-runs`."""

import io
import json
import re

import docx
import pytest

from tests.project import NOTES, RIGHT, WRONG, honest, lot, working
from tests.tables.scripts import boat_cells, boats, columns_to_rule_on, disputing, sentence, tabling, tickets


def decide(project, command, *words, script=None):
    assert project.tour(command, project.out, *words, script=script).code in (0, 1)


def overruled(project, *other_runs):
    """Of each row: what was ruled on, the rulings, and the passes and the fails that were overruled."""
    out = project.tour("stats", project.out, *other_runs).out
    return re.findall(r"judge/\w+ +(\w+) +(\d+) +(\d+ of \d+) +(\d+ of \d+)", out)


def calibrate(project, *flags, script=None):
    project.server.requests.clear()
    return project.tour("calibrate", "--from-runs", project.out, *flags, "--out", project.base / "cal", script=script)


def cases(ended):
    return [(case["right"], case["said"]) for case in json.loads(ended.read("calibration.json"))["cases"]]


@pytest.fixture
def one_failed(project):
    project.task(lot("a"), lot("b"), constraints=["Be brief."])
    project.run(script=working(lambda request: WRONG if request.lot == "a" else RIGHT))


def any_file(request):
    """Calibration cases have ids of their own, so the file cannot be named after the lot."""
    verdict = honest(request)
    file = re.search(r"# The deliverable.*?(\w+\.md)", request.text, re.DOTALL)[1]
    for criterion in verdict["criteria"]:
        criterion["evidence"][0]["file"] = file
    return verdict


def test_rulings_are_counted_before_any_decision(project, one_failed):
    assert overruled(project) == [("lots", "2", "0 of 1", "0 of 1")]


def test_an_accepted_draft_overrules_a_fail(project, one_failed):
    decide(project, "accept", "a")
    assert overruled(project) == [("lots", "2", "0 of 1", "1 of 1")]


def test_a_rejected_lot_overrules_a_pass(project, one_failed):
    decide(project, "reject", "b", "Too curt.", script=working(lambda _: f"{RIGHT} Thanks."))
    assert overruled(project) == [("lots", "3", "1 of 2", "0 of 1")]


def test_a_pass_is_overruled_even_if_the_worker_writes_the_same_again(project, one_failed):
    decide(project, "reject", "b", "Too curt.")
    assert overruled(project)[0][2] == "1 of 1"


def test_the_last_word_on_a_draft_counts(project, one_failed):
    decide(project, "accept", "a")
    decide(project, "reject", "a", "It is wrong after all.", script=honest)
    assert overruled(project)[0][3] == "0 of 1"
    assert cases(calibrate(project, script=any_file)) == [("fail", "fail")]


def test_a_revision_and_a_correction_are_no_verdicts(project, one_failed):
    decide(project, "revise", "b", "Longer.")
    decide(project, "accept", "b", "--file", project.write("mine.md", "Mine."))
    assert overruled(project)[0][2] == "0 of 1"
    refused = calibrate(project)
    assert (refused.code, "1 asked for a revision" in refused.err, "1 gave the" in refused.err) == (2, True, True)


def test_a_failed_check_is_no_ruling_and_no_case(project):
    project.task(lot("a", criteria=["Is right.", {"max_words": 2}]))
    project.run()
    decide(project, "accept", "a")
    assert overruled(project) == []
    assert "mechanical check" in calibrate(project).err


def test_decisions_become_cases_with_the_criteria_of_then(project, server, one_failed):
    decide(project, "accept", "a")
    decide(project, "reject", "b", "Name the captain.")
    decide(project, "revise", "b", "Longer.")
    ended = calibrate(project, script=any_file)
    assert cases(ended) == [("pass", "fail"), ("fail", "pass")]
    for request in server.requests:
        assert NOTES.strip() in request.text and "Be brief." in request.text and "captain" not in request.text
    assert "1 decision could not be made into cases" in ended.read("report.md")
    assert "no random sample" in ended.read("report.md")


def test_a_later_report_does_not_quote_such_a_calibration(project, one_failed):
    decide(project, "accept", "a")
    calibrate(project, script=any_file)
    assert "none with this prompt" in project.run(out=project.base / "later", script=honest).report["trust"][0]


def test_the_materials_of_a_local_task_go_to_no_other_model(project, server):
    project.grid(models={name: {"base_url": server.url} for name in ("small", "medium", "large", "judge")})
    project.task(lot("a"), local_only=True)
    project.run("--routing", "routing.yaml", script=working(lambda _: WRONG))
    decide(project, "accept", "a")
    assert "local_only" in calibrate(project, "--routing", "routing.yaml", "--verifier", "claude-sonnet-5-6").err
    project.grid()
    assert ("local_only" in calibrate(project).err, server.requests) == (True, [])


@pytest.fixture
def decided_cells(project):
    tickets(project, 5, tolerate="50%")
    project.run(script=disputing(1, 2))
    for item, value in [("#1", "delay"), ("#2", "refund"), ("#3", "refund")]:
        decide(project, "accept", "label", "--cell", item, "kind", value)
    decide(project, "reject", "label", "They want money.", "--cell", "#4", "kind")


def test_cells_count_in_stats(project, decided_cells):
    assert overruled(project) == [("cells", "5", "2 of 3", "1 of 2")]


def test_cells_go_to_the_verifier_of_tables(project, server, decided_cells):
    is_about_ferry_2 = tabling(is_wrong=lambda request, item, column: "Ferry 2" in request.text)
    ended = calibrate(project, script=is_about_ferry_2)
    assert cases(ended) == [("pass", "pass"), ("fail", "fail"), ("fail", "pass"), ("fail", "pass")]
    assert all('- kind = "delay"' in request.text and "money" not in request.text for request in server.requests)


def test_variants_are_compared_on_cells(project, server, decided_cells):
    calibrate(project, "--verifier", "small", "--verifier", "large", script=tabling())
    assert [request.model for request in server.requests] == ["small"] * 4 + ["large"] * 4


def test_changing_ones_own_cell_says_nothing_of_the_verifier(project, decided_cells):
    decide(project, "accept", "label", "--cell", "#3", "kind", "delay")
    assert overruled(project)[0][2] == "2 of 3"


def test_a_case_rules_on_one_cell_with_its_passage(project, server):
    boats(project)
    project.run(script=tabling())
    decide(project, "accept", "fleet", "--cell", "bea", "port", "Hull")
    assert cases(calibrate(project)) == [("fail", "pass")]
    (request,) = server.requests
    assert columns_to_rule_on(request, "boats/bea.txt") == ["port"]
    assert f'line 2: "{sentence("boats/bea.txt")}"' in request.text and "Calais" not in request.text


def test_a_cell_of_a_word_file_on_excerpts(project, server):
    document = docx.Document()
    document.add_paragraph(f"{sentence('boats/ada.txt')} {'It is a long register. ' * 150}")
    content = io.BytesIO()
    document.save(content)
    boats(project, for_each="boats/*.docx")
    project.write("boats/ada.docx", content.getvalue())
    filling = tabling(lambda request, item: boat_cells(request, "boats/ada.txt"))
    project.run(script=filling)
    decide(project, "accept", "fleet", "--cell", "ada", "port", "Hull")
    calibrate(project, "--reading", "excerpts", script=lambda r: {"passages": []} if r.role == "scout" else filling(r))
    assert [(request.role, "long register" in request.text) for request in server.requests] == [
        ("scout", True),
        ("verifier", True),
    ]


def test_a_cell_that_code_disputed_is_no_ruling_and_no_case(project):
    tickets(project, 2, criteria={"lacks": "delay"})
    project.run(script=disputing())
    decide(project, "accept", "label")
    assert overruled(project) == []
    assert "2 concerned work that a mechanical check" in calibrate(project).err


def test_rejecting_a_whole_table_labels_no_cell(project):
    tickets(project, 2)
    project.run(script=disputing())
    decide(project, "reject", "label", "Some are refunds.")
    assert overruled(project) == [("cells", "2", "0 of 2", "0 of 0")]


def test_a_ruling_that_another_run_reuses_counts_once(project, one_failed):
    project.run("--reuse", project.out, "--only", "b", out=project.base / "again")
    assert overruled(project, project.base / "again") == [("lots", "2", "0 of 1", "0 of 1")]


def test_a_reused_ruling_can_be_overruled(project):
    tickets(project, 2)
    project.run(script=disputing())
    project.run("--reuse", project.out, out=project.base / "again")
    project.out = project.base / "again"
    decide(project, "accept", "label", "--cell", "#1", "kind", "refund")
    assert overruled(project) == [("cells", "1", "1 of 1", "0 of 0")]
    assert cases(calibrate(project)) == [("fail", "pass")]
