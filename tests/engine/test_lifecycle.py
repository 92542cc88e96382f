"""The pure function, driven over random graphs with failures, gaps and growth, and cut after every event."""

import random
from collections import Counter

import networkx as nx
import pytest

from tests.engine.history import History, make_lot, verdict_of, work_of
from tour.engine import actions
from tour.engine.executor import is_confirmation
from tour.engine.lifecycle import next_action
from tour.engine.merged import merged_lot
from tour.schema import events
from tour.schema.attempt import Attempt, CheckResult, Checks, Verdict, Work
from tour.schema.status import LotKind

STEP_ENDS = (events.WorkEnded, events.ChecksEnded, events.VerificationEnded)


def random_plan(seed):
    dice = random.Random(seed)
    lots = []
    groups = {}
    ids = []
    for number in range(dice.randint(2, 6)):
        id = f"n{number}"
        fields = {"needs": dice.sample(ids, dice.randint(0, min(len(ids), 2))), "allow_missing": dice.random() < 0.4}
        fields["criteria"] = ["True.", *dice.choice([[], [{"min_words": 1}]])]
        shape = dice.choice(["lot", "lot", "lot", "family", "growing family"])
        if shape == "family":
            groups[id] = [f"{id}-a", f"{id}-b"]
            lots += [make_lot(member, **fields) for member in groups[id]]
        else:
            lots.append(make_lot(id, for_each="*" if shape == "growing family" else None, **fields))
        ids.append(id)
    return History.of_plan(lots, groups, done=dice.choice([[], ["Fits together."]]))


class World:
    """Performs actions in a random order. What a step gives depends on its key alone, as a recorded reply does."""

    def __init__(self, seed, history, order_seed=0):
        self.seed = seed
        self.history = history
        self.state = history.state
        self.order = random.Random(order_seed)
        self.in_flight = {}

    def dice(self, *key):
        return random.Random(f"{self.seed} {key}")

    def run(self):
        while True:
            free = [lot for lot in self.state.graph.nodes.values() if not lot.has_ended and lot not in self.in_flight]
            decided = [(lot, next_action(lot, self.state)) for lot in free]
            moves = [(lot, action) for lot, action in decided if not isinstance(action, actions.Wait)]
            moves += [(lot, None) for lot in self.in_flight]
            if not moves:
                assert not free, "lots wait for each other for ever"
                return self
            lot, action = self.order.choice(moves)
            if action is None:
                self.history.add(self.in_flight.pop(lot))
            else:
                self.assert_ancestors_have_ended(lot, action)
                self.perform(lot, action)

    def assert_ancestors_have_ended(self, lot, action):
        graph = self.state.graph
        before = set(lot.needs).union(*(nx.ancestors(graph.edges, need) for need in lot.needs))
        if not isinstance(action, actions.Expand | actions.Block):
            before |= nx.ancestors(graph.edges, lot.id)
        assert all(graph[id].has_ended for id in before)
        assert not before & {flying.id for flying in self.in_flight}

    def perform(self, lot, action):
        add = self.history.add
        match action:
            case actions.DoWork(key, attempt, rejected):
                add(events.AttemptStarted(lot=lot.id, job=key, attempt=attempt, model="", is_retry=bool(rejected)))
                self.in_flight[lot] = events.WorkEnded(lot=lot.id, work=self.work(lot, key))
            case actions.RunChecks(fixed):
                self.in_flight[lot] = events.ChecksEnded(lot=lot.id, checks=self.checks(lot, fixed), fixed=fixed)
            case actions.Verify(fixed, number):
                add(events.VerificationStarted(lot=lot.id, number=number, fixed=fixed))
                self.in_flight[lot] = events.VerificationEnded(
                    lot=lot.id, verdict=self.verdict(lot, fixed), fixed=fixed
                )
            case actions.Conclude(outcome):
                add(events.AttemptEnded(lot=lot.id, outcome=outcome))
            case actions.Expand():
                add(self.expansion(lot, action))
            case _ if is_confirmation(action, lot):
                add(events.LotConfirmed(lot=lot.id))
            case _:
                add(events.LotEnded(lot=lot.id, status=action.status, reason=action.reason))

    def work(self, lot, key):
        if lot.kind is LotKind.MERGE:
            return Work(changes=self.state.basis_of(lot).inputs.inherited)
        dice = self.dice(key)
        fault = "The worker refused." if dice.random() < 0.1 else ""
        return work_of(lot.id, key, fault=fault, looked_at=dice.choice([(), ("**",)]))

    def checks(self, lot, fixed):
        if "c2" not in lot.lot.numbered:
            return Checks()
        passed = self.dice(lot.attempts[-1].key, "check", fixed).random() < 0.8
        return Checks(results=(CheckResult(id="c2", criterion="", status="passed" if passed else "failed", detail=""),))

    def verdict(self, lot, fixed):
        dice = self.dice(lot.attempts[-1].key, "verdict", fixed)
        if dice.random() < 0.5:
            return verdict_of(True, looked_at=("**",))
        has_fix = lot.kind is not LotKind.MERGE and dice.random() < 0.3
        return verdict_of(False, fixed_work=work_of(lot.id, "fixed") if has_fix else None)

    def expansion(self, lot, action):
        if action.repair:
            return events.LotAdded(lot=action.repair, within=lot.id)
        if lot.kind is LotKind.MERGE:
            return events.LotAdded(lot=merged_lot(lot, self.state))
        dice = self.dice(lot.id, sorted(self.state.basis_of_expansion(lot).inputs.inherited.items()))
        names = sorted(dice.sample("abc", dice.randint(0, 3)))
        members = [{"lot": lot.lot.model_copy(update={"id": f"{lot.id}-{name}", "for_each": None})} for name in names]
        return events.FamilyExpanded(lot=lot.id, members=members)


def finished_steps(history):
    """Each as its attempt, its kind and the version that it was about."""
    attempt_of = {}
    steps = Counter()
    for event in history.events:
        if isinstance(event, events.AttemptStarted):
            attempt_of[event.lot] = event.job
        elif isinstance(event, STEP_ENDS):
            steps[attempt_of[event.lot], event.type, getattr(event, "fixed", False)] += 1
    return steps


def result_of(history):
    return {id: lot.status for id, lot in history.state.graph.nodes.items()}, history.state.deliverables


def assert_no_status_is_stale(history):
    """Each delivered lot was built with the gaps that its needs have now."""
    for lot in history.state.lots.values():
        if lot.delivers:
            assert lot.attempts[-1].basis.inputs.gaps == history.state.basis_of(lot).inputs.gaps


@pytest.mark.parametrize("seed", range(40))
def test_a_run_cut_after_any_event_ends_the_same_and_repeats_no_finished_step(seed):
    whole = World(seed, random_plan(seed)).run().history
    assert set(finished_steps(whole).values()) <= {1}
    for kept in range(3, len(whole.events) + 1):
        resumed = History(whole.events[:kept])
        resumed.open()
        World(seed, resumed, order_seed=kept).run()
        assert finished_steps(resumed) == finished_steps(whole)
        assert result_of(resumed) == result_of(whole)


@pytest.mark.parametrize("seed", range(25))
def test_a_retry_of_failed_lots_cut_after_any_event_leaves_no_stale_status_and_repeats_nothing(seed):
    whole = World(seed, random_plan(seed)).run().history
    first_round = len(whole.events)
    whole.open(round=2)
    World(seed, whole).run()
    paid = {step: times for step, times in finished_steps(whole).items() if step[1] != "checks_ended"}
    assert all(times == 1 for (_, kind, _), times in paid.items() if kind == "work_ended")
    for kept in range(first_round + 1, len(whole.events) + 1):
        resumed = History(whole.events[:kept])
        assert_no_status_is_stale(resumed)
        resumed.open(round=2)
        World(seed, resumed, order_seed=kept).run()
        assert {step: finished_steps(resumed)[step] for step in paid} == paid
        assert result_of(resumed) == result_of(whole)


def test_the_random_runs_reach_every_action_and_status():
    histories = [World(seed, random_plan(seed)).run().history for seed in range(40)]
    kinds = {event.type for history in histories for event in history.events}
    statuses = {lot.status for history in histories for lot in history.state.lots.values()}
    assert {"family_expanded", "lot_added", "checks_ended", "verification_ended"} <= kinds
    assert statuses == {"verified", "failed", "blocked"}
    assert any("repair" in history.state.lots for history in histories)


def test_a_lot_is_blocked_only_once_all_its_needs_have_ended():
    history = History.of_plan([make_lot("slow"), make_lot("broken"), make_lot("middle", needs=["slow", "broken"])])
    history.finish("broken", "failed")
    assert next_action(history["middle"], history.state) == actions.Wait("slow")


def test_a_verdict_that_was_not_valid_is_asked_for_again_only_by_a_resume():
    history = History.of_plan([make_lot("a")])
    history.start("a")
    history.add(events.WorkEnded(lot="a", work=work_of("a")))
    history.add(events.VerificationStarted(lot="a", number=1))
    history.add(events.VerificationEnded(lot="a", verdict=Verdict(fault="No valid verdict.")))
    assert next_action(history["a"], history.state).outcome.status == "unverified"
    history.open()
    assert next_action(history["a"], history.state) == actions.Verify(fixed=False, number=2)


@pytest.mark.parametrize(("mounts", "number"), [("same", 1), ("changed", 2)])
def test_an_interrupted_verification_goes_on_only_if_what_it_rested_on_is_unchanged(mounts, number):
    history = History.of_plan([make_lot("a", writes=["a.md"])])
    history.open(mounts="same")
    history.start("a")
    history.add(events.WorkEnded(lot="a", work=work_of("a")))
    history.add(events.VerificationStarted(lot="a", number=1))
    history.open(mounts=mounts)
    assert next_action(history["a"], history.state) == actions.Verify(fixed=False, number=number)


@pytest.mark.parametrize(
    ("looked_at", "expected"),
    [(("a.md",), actions.DoWork("lot/c/2", Attempt(1, "haiku"))), (("b.md",), actions.RunChecks(fixed=False))],
)
def test_work_is_done_again_only_if_it_looked_at_what_changed(looked_at, expected):
    history = History.of_plan([make_lot("a"), make_lot("b", needs=["a"]), make_lot("c", needs=["b"])])
    history.finish("a")
    history.finish("b")
    history.finish("c", looked_at=looked_at)
    history.finish("a", content="second")
    history.finish("b")
    assert next_action(history["c"], history.state) == expected
