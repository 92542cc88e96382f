"""Scouts, screens, samples and pooled calls in a run with batches."""

import pytest

from tests.llm.batches.scripts import direct
from tests.project import PRICES
from tests.sampling.test_runs import Labelling, sampled, seen_by
from tests.server import refuse
from tests.tables.scripts import COLUMNS, filled, items_in, ruled

QUOTE = "The boat is based in Calais all year."


def long_registers(project, number):
    for at in range(number):
        project.write(f"boats/{at}.txt", f"Register {at}.\n{QUOTE}\n" + "The sea was calm on that day.\n" * 400)
    project.task({"id": "fleet", "for_each": "boats/*", "mission": "Read it.", "columns": COLUMNS}, budget=100)


def reading(request):
    if request.role == "worker":
        return filled(request, lambda *_: {"port": ("Calais", QUOTE), "insured": "no"})
    if request.role == "scout":
        return {"passages": [{"file": item, "quote": QUOTE} for item in items_in(request)]}
    return ruled(request, lambda *_: False)


def test_workers_scouts_and_a_pooled_verifier_take_a_round_each(project, server):
    long_registers(project, 8)
    assert project.run("--batch", "--yes", script=reading).code == 0
    assert server.batches.sizes == [8, 8, 1]


@pytest.mark.parametrize("rounds_collected", [0, 1, 2])
def test_a_resume_in_any_of_those_rounds_sends_nothing_twice(project, server, rounds_collected):
    long_registers(project, 8)
    server.batches.mishaps["retrieve"] += [None] * rounds_collected + [refuse(401, "authentication_error")]
    assert project.run("--batch", "--yes", script=reading).code == 3
    run = project.resume("--yes")
    assert (run.code, server.batches.sizes) == (0, [8, 8, 1])
    assert run.report["cost_usd"] == pytest.approx(server.bill(PRICES))


def test_screens_are_batched_and_a_samples_looks_are_direct(project, server):
    sampled(project, split={"rows": 10})
    assert project.run("--batch", script=Labelling()).code == 0
    assert server.batches.sizes == [15, 15]
    assert seen_by(server, "verifier")
    assert all(request in direct(server) for request in server.of("verifier"))


def test_what_a_screen_disputes_is_ruled_on_in_a_batch(project, server):
    sampled(project, split={"rows": 10})
    assert project.run("--batch", script=Labelling(faulty=[150], screen_sees=[150])).code == 0
    batched = [items_in(request) for request in server.of("verifier") if request.batch]
    assert batched == [["tickets.csv#150"]] * 2  # before and after it is mended
