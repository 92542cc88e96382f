"""What a call reserves, and what it counts for when the provider does not say."""

import pytest

from tests.project import PRICES, RIGHT, honest, in_turn, lot, working
from tests.server import Say
from tour.llm.room import ReplyRoom
from tour.schema.grid import Model, is_same_model

OPUS = Model(input=4, output=20, max_output=128_000)
CHECKED = {"criteria": {"min_words": 1}}
WRITES_ALL_IT_MAY = {"output_tokens": 10**6}  # the server holds it to max_tokens


def room(left, parallel=8, longest=0, role="worker", is_sparing=False):
    return ReplyRoom(parallel, {f"{role} opus": longest}).at_first(
        role, "opus", OPUS, 2000, left, is_sparing=is_sparing
    )


def test_a_large_budget_starts_at_64000():
    assert room(left=1000) == 64_000


@pytest.mark.parametrize(("role", "least"), [("worker", 16_000), ("verifier", 8_000)])
def test_a_small_one_never_starts_below_the_least(role, least):
    assert room(left=0.5, role=role) == least


def test_in_between_the_calls_in_flight_reserve_a_third_of_what_is_left():
    assert 8 * OPUS.worst_case(2000, room(left=20)) == pytest.approx(20 / 3, rel=0.001)


def test_the_room_that_was_needed_is_given_as_far_as_the_budget_allows():
    assert room(left=5, longest=40_000, is_sparing=True) == 60_000
    assert OPUS.worst_case(2000, room(left=1, longest=40_000)) <= 1


def test_a_long_verdict_is_cut_once_and_not_for_each_lot_or_after_a_resume(project, server):
    def verifier(request):
        stop = "max_tokens" if request.body["max_tokens"] < 12_000 else ""
        return Say(honest(request), stop=stop, usage={"output_tokens": 12_000})

    project.task(lot("a"), lot("b", needs="a"), lot("c", needs="b"), budget=5)
    project.run("--only", "b", script=working(honest, verifier))
    assert project.resume().code == 0
    assert len(server.of("verifier")) == 4


def test_an_overload_inside_a_stream_counts_only_what_can_have_been_billed(project):
    project.task(lot("a", **CHECKED), verify="checks")
    run = project.run(script=in_turn(Say(RIGHT, breaks="error_event"), RIGHT))
    assert 0 < run.report["unconfirmed_usd"] < 0.05


def test_a_stream_that_is_cut_still_counts_at_its_whole_reservation(project):
    project.task(lot("a", **CHECKED), verify="checks")
    assert project.run(script=in_turn(Say(RIGHT, breaks="hang_up"), RIGHT)).report["unconfirmed_usd"] > 0.16


def test_a_server_that_counts_no_tokens_cannot_spend_past_the_ceiling(project, server):
    project.task(*(lot(f"n{number}", **CHECKED) for number in range(20)), verify="checks", budget=1)
    run = project.run(script=lambda request: Say(RIGHT, usage=WRITES_ALL_IT_MAY, counts_nothing=True))
    assert (run.code, "counts no tokens" in run.err) == (4, True)
    assert server.bill(PRICES) <= 1


def test_nor_can_it_in_a_batch(project, server):
    project.task(*(lot(f"n{number}", **CHECKED) for number in range(20)), verify="checks", budget=1)
    run = project.run("--batch", script=lambda request: Say(RIGHT, usage=WRITES_ALL_IT_MAY, counts_nothing=True))
    assert run.code == 4
    assert 0.5 < server.bill(PRICES) <= 1


def test_each_step_of_a_search_is_reserved_for(project, server):
    project.task(lot("a", web=True, **CHECKED), verify="checks", budget=0.8)  # its four steps may write $0.64 alone
    assert (project.run("--network", script=honest).code, server.requests) == (4, [])


def test_inference_in_the_us_alone_costs_a_tenth_more(project, server):
    project.task(lot("a", **CHECKED), verify="checks")
    run = project.run(script=lambda request: Say(RIGHT, usage={"inference_geo": "us"}))
    assert run.report["cost_usd"] == pytest.approx(1.1 * server.bill(PRICES))


def test_a_clouds_name_keeps_its_own_price_and_is_no_stand_in(project, server):
    name = "eu.anthropic.medium-v1:0"
    project.grid(tiers=[{"name": "sonnet", "model": name}], models={name: {"input": 3, "output": 30}})
    project.task(lot("a", **CHECKED), verify="checks")
    run = project.run(script=lambda request: Say(RIGHT, model="medium"))
    assert run.report["cost_usd"] == pytest.approx(server.bill({name: {"input": 3, "output": 30}}))
    assert "answered calls" not in run.err


@pytest.mark.parametrize(
    ("asked", "answered", "expected"),
    [
        ("claude-opus-5-6@20260101", "claude-opus-5-6", True),
        ("claude-opus-5-6", "claude-opus-5-6-20260101", True),
        ("publishers/anthropic/models/claude-opus-5-6", "claude-opus-5-6", True),
        ("claude-opus-5-6", "claude-opus-5", False),
        ("my-claude-opus-5-6", "claude-opus-5-6", False),
    ],
)
def test_which_names_are_one_model(asked, answered, expected):
    assert is_same_model(asked, answered) is expected
