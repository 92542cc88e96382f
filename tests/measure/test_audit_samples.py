"""A report or a journal is altered here as a faulty program would alter it."""

import json

import pytest

from tests.measure.test_audit_tables import audit_faults
from tests.project import honest
from tests.sampling.test_runs import ROWS, Labelling, notes, sampled, seeded  # noqa: F401
from tour.engine.state import State
from tour.journal.sqlite import Journal
from tour.schema.events import Ended, FamilyEnded, LotEnded, SampleDrawn

STUCK = range(1, ROWS, 15)


@pytest.fixture
def clean(project):
    sampled(project)
    return project.run("--yes", script=Labelling())


@pytest.mark.parametrize(
    "faults",
    [
        {},
        {"faulty": range(1, ROWS, 9)},
        {"faulty": [7], "screen_sees": [7], "stubborn": 9},
        {"faulty": STUCK, "screen_sees": STUCK, "stubborn": 9},
    ],
    ids=["clean", "mended", "disputed", "not reached"],
)
def test_an_honest_sample_passes(project, faults):
    sampled(project)
    project.run("--yes", script=Labelling(**faults))
    audit = project.tour("audit", project.out)
    assert (audit.code, "the bound of 1 sample" in audit.out) == (0, True)


def test_the_checks_of_screened_lots_run_again(project):
    notes(project, criteria=["True.", {"max_words": 50}])
    project.run(script=honest)
    assert re_checked(project) == "40 checks"


def re_checked(project):
    return project.tour("audit", project.out).out.partition(" and the bound")[0].rpartition(", ")[2]


def test_a_report_with_a_lower_bound_is_found_out(project, clean):
    report = clean.report
    report["samples"][0]["bound"] = 0.01
    (project.out / "report.json").write_text(json.dumps(report))
    assert "the report gives bound as 0.01, and its rulings give 0.05" in audit_faults(project)


def test_a_bound_that_the_recorded_order_does_not_support_is_found_out(project, clean):
    with Journal(project.out, write=True) as journal:
        order = State.of(journal.events()).graph["label"].sample.order
        journal.emit(SampleDrawn(lot="label", order=order[::-1]))
    assert "no sample of it reaches its bound" in audit_faults(project)


@pytest.mark.parametrize(
    ("event", "subject"),
    [
        (LotEnded(lot="label-tickets-1", status="verified"), "lot label-tickets-1"),
        (FamilyEnded(lot="label", status="verified"), "the family label"),
        (Ended(status="verified"), "the run"),
    ],
)
def test_screened_items_in_something_verified_are_found_out(project, clean, event, subject):
    with Journal(project.out, write=True) as journal:
        journal.emit(event)
    assert f"{subject} is verified, yet it holds items that only the screen passed" in audit_faults(project)
