"""What the user is told about batches."""

import re

import pytest

from tests.llm.batches.scripts import lots
from tests.project import lot
from tests.server import refuse
from tests.tables.scripts import COLUMNS
from tests.terminal import terminal


def expected_rounds(printed):
    return int(re.search(r"Expect (\d+) round", printed)[1])


def test_the_plain_lines_say_that_a_batch_is_waited_for(project):
    lots(project, 3)
    printed = project.run("--batch").err
    assert "waiting for the batch msgbatch_0, of 3 calls" in printed
    assert "a batch of 3 calls: its results are in" in printed


def test_a_resume_says_that_it_waits_for_the_open_batch(project, server):
    lots(project, 3)
    server.batches.mishaps["retrieve"].append(refuse(401, "authentication_error"))
    assert "Still at the provider: a batch of 3 calls" in project.run("--batch").read("report.md")
    resumed = project.resume()
    assert "waiting for a batch of 3 calls" in resumed.err
    assert "Still at the provider" not in resumed.read("report.md")


def test_the_live_view_says_that_a_batch_is_waited_for(project, server):
    lots(project, 3)
    server.batches.holds = True
    with terminal("run", "task.yaml", "--out", project.out, "--batch") as screen:
        screen.shows("waiting for a batch of 3 calls")
        screen.child.sendintr()
        assert screen.ends() == 130


def test_the_plan_gives_the_rounds_that_the_run_then_takes(project, server):
    project.task(lot("a"), lot("b", needs="a"), lot("c", needs="b", web=True), budget=100)
    printed = project.run("--batch", "--network").err
    assert expected_rounds(printed) == len(server.batches.made) == 4


def test_the_budget_that_the_plan_offers_makes_the_fewest_rounds(project, server):
    lots(project, 40, budget=2)
    printed = project.tour("check", "task.yaml", "--batch").out
    assert expected_rounds(printed) > 2
    offered = re.search(r"--budget (\d+) makes the fewest, 2", printed)[1]
    project.run("--batch", "--budget", offered)
    assert server.batches.sizes == [40, 40]


def test_the_plan_says_when_the_budget_would_run_out(project):
    lots(project, 40, budget=0.2)
    assert "The budget is likely to run out" in project.tour("check", "task.yaml", "--batch").out


@pytest.mark.parametrize(("files", "rounds"), [(5, 2), (6, 4)])
def test_the_trial_of_a_table_of_files_has_rounds_of_its_own(project, files, rounds):
    for number in range(files):
        project.write(f"boats/{number}.txt", "The boat is based in Calais.")
    project.task({"id": "fleet", "for_each": "boats/*", "mission": "Read.", "columns": COLUMNS}, budget=100)
    assert expected_rounds(project.tour("check", "task.yaml", "--batch").out) == rounds


def test_without_the_flag_the_plan_counts_no_rounds(project):
    lots(project, 2)
    assert "of batches" not in project.tour("check", "task.yaml").out
