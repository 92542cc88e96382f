"""Families that are verified by sample, from the command line."""

import itertools
import json
import secrets
from collections import Counter

import pytest

from tests.project import RIGHT, WRONG, honest, lot
from tests.tables.scripts import filled, items_in, row_number, rows_of, ruled, tickets

ROWS = 200


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    """Each run of a test gets another seed, and the same one every time."""
    seeds = map(str, itertools.count())
    monkeypatch.setattr(secrets, "token_hex", lambda size=32: next(seeds).zfill(2 * size))


class Labelling:
    """The worker labels the `faulty` rows wrongly for `stubborn` replies. The screen sees those in `screen_sees`."""

    def __init__(self, faulty=(), screen_sees=(), stubborn=1):
        self.faulty = set(faulty)
        self.screen_sees = set(screen_sees)
        self.stubborn = stubborn
        self.asked = Counter()

    def is_wrong(self, item):
        return row_number(item) in self.faulty and self.asked[item] <= self.stubborn

    def cells_of(self, request, item):
        self.asked[item] += 1
        return {"kind": "refund" if self.is_wrong(item) else "delay"}

    def __call__(self, request):
        if request.role == "worker":
            return filled(request, self.cells_of)

        def is_disputed(request, item, column):
            says_refund = '- kind = "refund"' in request.text.partition(f"Item: {item}\n")[2].partition("Item: ")[0]
            return says_refund and (request.role == "verifier" or row_number(item) in self.screen_sees)

        return ruled(request, is_disputed)


def sampled(project, rows=ROWS, **fields):
    tickets(project, rows, **{"verify": "sample"} | fields)


def seen_by(server, role):
    return [row_number(item) for request in server.of(role) for item in items_in(request)]


def sample_of(run):
    [sample] = run.report["samples"]
    return sample


def wrong_rows(run):
    return [row_number(row["item"]) for row in rows_of(run.files["kinds.csv"]) if row["kind"] == "refund"]


def test_every_item_is_screened_by_the_cheapest_model(project, server):
    sampled(project)
    project.run("--yes", script=Labelling())
    assert sorted(seen_by(server, "screen")) == list(range(1, ROWS + 1))
    assert {request.model for request in server.of("screen")} == {"small"}


def test_a_clean_sample_takes_one_call_and_the_run_is_accepted(project, server):
    sampled(project)
    run = project.run("--yes", script=Labelling())
    assert (run.code, run.report["status"]) == (0, "accepted")
    assert set(run.lots.values()) == {"screened"}
    assert [request.lot for request in server.of("verifier")] == ["label"]


def test_the_report_has_the_counts_and_the_bound(project, server):
    sampled(project)
    sample = sample_of(project.run("--yes", script=Labelling(faulty=[7], screen_sees=[7])))
    counts = (sample["lot"], sample["items"], sample["verified"], sample["rejected"])
    assert counts == ("label", ROWS, len(set(seen_by(server, "verifier"))), 1)
    assert 0 < sample["bound"] <= 0.05


def test_two_runs_draw_other_samples(project, server):
    sampled(project)
    project.run("--yes", script=Labelling())
    first = seen_by(server, "verifier")
    server.requests.clear()
    project.run("--yes", script=Labelling(), out="again")
    assert seen_by(server, "verifier") != first


def test_the_verifier_overrules_the_screen(project, server):
    def script(request):
        if request.role == "screen":
            return ruled(request, lambda request, item, column: row_number(item) == 9)
        return Labelling()(request)

    sampled(project)
    assert sample_of(project.run("--yes", script=script))["rejected"] == 0
    assert seen_by(server, "verifier")[0] == 9
    assert {request.attempt for request in server.of("worker")} == {1}


def test_a_redone_cell_goes_back_to_the_verifier_and_never_to_the_screen(project, server):
    sampled(project)
    run = project.run("--yes", script=Labelling(faulty=[9], screen_sees=[9]))
    assert (seen_by(server, "screen").count(9), seen_by(server, "verifier").count(9)) == (1, 2)
    assert wrong_rows(run) == []


def test_a_screen_that_cannot_rule_sends_its_items_to_the_verifier(project, server):
    def script(request):
        return "No." if (request.role, request.lot) == ("screen", "label-tickets-2") else Labelling()(request)

    sampled(project)
    assert project.run("--yes", script=script).lots["label-tickets-2"] == "verified"
    assert set(seen_by(server, "verifier")) >= set(range(26, 51))


def test_a_bad_family_is_verified_until_few_faults_can_be_left(project, server):
    sampled(project)
    run = project.run("--yes", script=Labelling(faulty=range(1, ROWS, 2)))
    assert run.code == 0
    assert not set(wrong_rows(run)) & set(seen_by(server, "verifier"))
    assert sample_of(run)["verified"] > 170


def test_each_fault_has_a_whole_ladder_however_late_it_is_found(project):
    labelling = Labelling(faulty=range(1, ROWS, 3), screen_sees=range(1, ROWS, 12), stubborn=9)
    sampled(project)
    assert project.run("--yes", script=labelling).code == 1
    assert {labelling.asked[f"tickets.csv#{number}"] for number in labelling.faulty} == {3}


def test_cells_that_stay_disputed_count_against_the_same_tolerance(project):
    stuck = range(1, 160, 20)
    sampled(project)
    run = project.run("--yes", script=Labelling(faulty=stuck, screen_sees=stuck, stubborn=9))
    sample = sample_of(run)
    assert (run.code, sample["bound"]) == (0, pytest.approx(0.05))
    assert sample["verified"] > 120  # only two unseen faults can be allowed


def test_if_the_bound_cannot_be_reached_every_item_is_verified(project):
    stuck = range(1, ROWS, 15)
    sampled(project)
    run = project.run("--yes", script=Labelling(faulty=stuck, screen_sees=stuck, stubborn=9))
    assert (run.code, sample_of(run)["verified"]) == (1, ROWS)
    assert "screened" not in run.lots.values()


def leaving_out(is_left_out, labelling):
    def script(request):
        reply = labelling(request)
        if request.role == "verifier":
            reply["rows"] = [row for row in reply["rows"] if not is_left_out(row["item"])]
        return reply

    return script


def test_a_missing_ruling_counts_as_a_rejection_but_climbs_no_ladder(project, server):
    sampled(project)
    clean = sample_of(project.run("--yes", script=Labelling(), out="clean"))
    server.requests.clear()
    first_drawn = lambda item: item == items_in(server.of("verifier")[0])[0]  # noqa: E731
    run = project.run("--yes", script=leaving_out(first_drawn, Labelling()))
    assert run.code == 0
    assert sample_of(run)["verified"] > clean["verified"] + 10
    assert {request.attempt for request in server.of("worker")} == {1}


def test_a_verifier_that_never_rules_leaves_the_lots_unverified_until_a_resume(project, server):
    sampled(project)
    run = project.run("--yes", script=leaving_out(lambda item: True, Labelling()))
    assert (run.code, set(run.lots.values())) == (1, {"unverified"})
    server.requests.clear()
    assert project.resume(script=Labelling()).report["status"] == "verified"
    assert {request.role for request in server.requests} == {"verifier"}


@pytest.mark.parametrize("fields", [{"rows": 50}, {"tolerate": "0%"}], ids=["small", "no tolerance"])
def test_a_family_that_would_not_gain_is_verified_in_full_with_no_screen(project, server, fields):
    sampled(project, **fields)
    run = project.run("--yes", script=Labelling())
    assert (run.report["status"], run.report["samples"], server.of("screen")) == ("verified", [], [])


def test_the_first_lot_is_verified_in_full_before_the_others_begin(project, server):
    sampled(project)
    run = project.run(script=Labelling())
    assert run.lots["label-tickets-1"] == "verified"
    assert seen_by(server, "verifier")[:25] == list(range(1, 26))


def test_a_bad_criterion_that_the_screen_misses_still_costs_only_five_lots(project, server):
    sampled(project)
    run = project.run(script=Labelling(faulty=range(ROWS + 1), stubborn=9))
    assert (run.code, len({request.lot for request in server.of("worker")})) == (4, 5)


def test_a_pilot_is_verified_in_full(project):
    sampled(project)
    assert project.run("--only", "label-tickets-3", script=Labelling()).lots == {"label-tickets-3": "verified"}


def test_a_kill_anywhere_draws_nothing_again(project, server):
    sampled(project, 100, split={"rows": 50}, tolerate="10%")
    wrong = lambda request, item: {"kind": "refund" if request.attempt == 1 and item.endswith("7") else "delay"}  # noqa: E731
    labelling = Labelling(screen_sees=[7])
    whole = project.run(
        script=lambda request: filled(request, wrong) if request.role == "worker" else labelling(request)
    )
    for cut, calls_left in project.cuts():
        server.requests.clear()
        assert project.tour("resume", cut).code == 0
        assert len(server.requests) == calls_left
        assert json.loads((cut / "report.json").read_text())["samples"] == whole.report["samples"]


def test_a_recording_replays_with_the_same_sample(project):
    sampled(project)
    first = project.run("--yes", script=Labelling(faulty=range(1, ROWS, 9)))
    project.tour("export", project.out, "-o", "recording.json")
    again = project.run("--yes", "--replay", "recording.json", out="again")
    assert (again.files, again.report["samples"]) == (first.files, first.report["samples"])


def test_reuse_of_an_unchanged_family_pays_nothing_and_keeps_the_sample(project, server):
    sampled(project)
    first = project.run("--yes", script=Labelling(faulty=range(10, ROWS, 40), screen_sees=[10]))
    server.requests.clear()
    second = project.run("--reuse", project.out, out="second")
    third = project.run("--reuse", "second", out="third")
    assert not server.requests
    assert first.report["samples"] == second.report["samples"] == third.report["samples"]


def test_new_rows_join_the_sample_and_the_old_rulings_count(project, server):
    sampled(project)
    project.run("--yes", script=Labelling())
    old = set(seen_by(server, "verifier"))
    sampled(project, 2 * ROWS)
    server.requests.clear()
    run = project.run("--yes", "--reuse", project.out, out="again", script=Labelling())
    new = set(seen_by(server, "verifier"))
    assert sorted(seen_by(server, "screen")) == list(range(ROWS + 1, 2 * ROWS + 1))
    assert not old & new
    assert len([number for number in new if number > ROWS]) > 10
    assert sample_of(run)["bound"] <= 0.05


def test_screened_cells_are_verified_once_the_sample_is_no_longer_wanted(project, server):
    sampled(project)
    project.run("--yes", script=Labelling())
    drawn = seen_by(server, "verifier")
    sampled(project, verify="always")
    server.requests.clear()
    assert project.run("--yes", "--reuse", project.out, out="again").report["status"] == "verified"
    assert sorted(drawn + seen_by(server, "verifier")) == list(range(1, ROWS + 1))


def notes(project, *others, **fields):
    for number in range(40):
        project.write(f"notes/n{number:02}.txt", f"Note {number}.")
    project.task(lot("sum", for_each="notes/*", tolerate="20%", **fields), *others, verify="sample", budget=100)


def test_a_family_that_is_no_table_is_sampled_by_lot(project, server):
    notes(project)
    run = project.run(script=honest)
    drawn = {request.lot for request in server.of("verifier")}
    assert len(server.of("screen")) == 40
    assert run.lots == {id: "verified" if id in drawn else "screened" for id in run.lots}
    assert (len(run.files), sample_of(run)["verified"]) == (40, len(drawn))


def test_a_lot_that_the_verifier_rejected_is_not_screened_again(project, server):
    def script(request):
        if request.role == "worker":
            return WRONG if (request.lot, request.attempt) == ("sum-n07", 1) else RIGHT
        return honest(request)

    notes(project)
    assert project.run(script=script).lots["sum-n07"] == "verified"
    assert (len(server.of("screen", "sum-n07")), len(server.of("verifier", "sum-n07"))) == (1, 2)


def test_a_lot_that_needs_a_sampled_family_waits_for_its_sample_and_is_verified(project, server):
    notes(project, lot("all", needs="sum"))
    assert project.run(script=honest).lots["all"] == "verified"
    assert [request.lot for request in server.requests[-2:]] == ["all", "all"]


def test_reuse_keeps_the_sample_of_a_family_that_is_no_table(project, server):
    notes(project)
    first = project.run(script=honest)
    server.requests.clear()
    again = project.run("--reuse", project.out, out="again")
    assert (server.requests, again.lots) == ([], first.lots)


def test_a_sample_needs_a_family(project):
    project.task(lot("a", verify="sample"))
    assert "`verify: sample` is for a family" in project.run().err


def many_faults():
    return Labelling(faulty=range(1, 2 * ROWS, 8))


def test_a_mended_start_of_the_order_is_no_clean_sample_for_another_verifier(project):
    sampled(project, 2 * ROWS, tolerate="20%")
    labelling = many_faults()
    project.run("--yes", script=labelling)
    project.grid(verifier="large")
    sampled(project, 2 * ROWS)
    run = project.run("--yes", "--reuse", project.out, out="again", script=labelling)
    assert len(wrong_rows(run)) <= sample_of(run)["bound"] * 2 * ROWS


def test_deleting_the_rejected_rows_does_not_clean_the_sample(project, server):
    def script(request):
        if request.role == "worker":
            return filled(request, lambda request, item: {"kind": "delay"})
        text_of = lambda item: request.text.partition(f"Item: {item}\n")[2].partition("Item: ")[0]  # noqa: E731
        return ruled(request, lambda request, item, column: request.role == "verifier" and "odd" in text_of(item))

    texts = [f"Ferry {number} was {'late' if number % 9 else 'odd'}" for number in range(2 * ROWS)]
    sampled(project, texts, tolerate="25%")
    rows = rows_of(project.run("--yes", script=script).files["kinds.csv"])
    sampled(project, [row["text"] for row in rows if not row["open"]])
    run = project.run("--yes", "--reuse", project.out, out="again")
    left = len([row for row in rows if "odd" in row["text"] and not row["open"]])
    assert left <= sample_of(run)["bound"] * sample_of(run)["items"]
