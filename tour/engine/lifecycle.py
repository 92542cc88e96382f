"""The life cycle of a lot: given the state, what happens to it next.

This is the whole rule, and it does no I/O. A new run, a resume, --retry-failed and --reuse all ask the same
question, and a step is asked for only if no finished one still holds. So nothing is paid for twice.
"""

from tour.engine import basis, older_work, pilot, standing
from tour.engine.actions import (
    Accept,
    Action,
    Block,
    CallUp,
    CloseSample,
    Conclude,
    DoWork,
    Draw,
    Expand,
    Fail,
    Pause,
    Pool,
    Reuse,
    RunChecks,
    Scout,
    Screen,
    Tolerate,
    Verify,
    Wait,
)
from tour.engine.excuses import Excuses
from tour.engine.graph import Graph
from tour.engine.looks import Look, screened_items
from tour.engine.lots import AttemptRecord, LotState, Version
from tour.engine.merged import merged_lot, repair_lot
from tour.engine.outcomes import outcome_of, reason_of, with_micro_fix
from tour.engine.pools import pools_of
from tour.engine.reuse import EarlierRun
from tour.engine.sample import Sample
from tour.engine.state import State
from tour.engine.tolerance import count_disputes, has_passed_trial
from tour.sampling.rule import tolerance_of
from tour.schema.attempt import Attempt, Outcome
from tour.schema.grid import PLANNER_TIER, Grid
from tour.schema.members import TRIAL_LOTS
from tour.schema.status import LotKind, LotStatus
from tour.schema.text import count, some

Examination = RunChecks | Screen | Scout | Verify | Wait


def next_action(lot: LotState, state: State, earlier: EarlierRun | None = None) -> Action:
    """`earlier` is the run that --reuse names."""
    graph = state.graph

    # A lot ends only after its needs, even if it is blocked. So when its needs have ended, all its ancestors have.
    need = _unended(lot.needs, graph)
    if need:
        return Wait(need)
    missing = None if lot.lot.allow_missing else _missing(lot.needs, graph)
    if not missing and lot.owner and _may_lose_members(graph[lot.owner], state):
        return Wait(_unended(graph[lot.owner].needs, graph) or lot.owner)

    as_decided = _as_the_user_decided(lot, state)
    if as_decided:
        return as_decided
    if missing:
        return Block(f'it needs "{missing.id}", which is {missing.status}')

    if lot.kind is LotKind.MERGE and not lot.expansion and not merged_lot(lot, state):
        return Accept()  # there is nothing to check
    if _must_expand(lot, state):
        return Expand()
    if lot.kind is LotKind.FAMILY and (lot.lot.columns or lot.sample):
        together = _next_for_members(lot, state, earlier)
        if together:
            return together
    member = _unended(lot.members, graph)
    if member:
        return Wait(member)

    if lot.kind is LotKind.FAMILY:
        return _next_for_family(lot, state)
    action = _held_back(lot, state) or _next_in_attempt(lot, state, earlier)
    if isinstance(action, Accept | Fail) and _may_yet_be_drawn(lot, state):
        return Wait(lot.owner, until="acted")
    return action


# The graph


def _unended(ids: tuple[str, ...], graph: Graph) -> str | None:
    """Lots tend to end in order, so waiting for the last one wakes a large family least often."""
    return next((id for id in reversed(ids) if not graph[id].has_ended), None)


def _missing(ids: tuple[str, ...], graph: Graph) -> LotState | None:
    """The first of these that delivered nothing; for a family, the member that is to blame."""
    for id in ids:
        node = graph[id]
        if not node.delivers:
            return _missing(node.members, graph) or node
    return None


def _must_expand(lot: LotState, state: State) -> bool:
    if not lot.grows or _is_as_accepted(lot, state):
        return False
    return not lot.expansion or not basis.has_same_files(lot.expansion.basis, state.basis_of_expansion(lot))


def _may_lose_members(owner: LotState, state: State) -> bool:
    return _unended(owner.needs, state.graph) is not None or _must_expand(owner, state)


# The user's decisions


def _as_the_user_decided(lot: LotState, state: State) -> Action | None:
    """What the user accepted is final, whatever its checks say and whatever becomes of its inputs."""
    if lot.acceptance and _is_as_accepted(lot, state):
        return _next_for_accepted(lot, lot.acceptance, state)
    family = state.graph.families.get(lot.owner)
    if family and _is_as_accepted(family, state):
        if lot.delivers:
            return Accept(lot.reason, lot.status, lot.is_passed_over)
        return Accept(f"the user gave the whole of {family.lot.reply_file}", "accepted", is_passed_over=True)
    kept = state.kept_from(lot)
    has_nothing_to_write = lot.lot.reply_file in kept or set(lot.lot.writable) <= set(kept)
    if (
        kept
        and has_nothing_to_write
        and (lot.kind is not LotKind.FAMILY or lot.joins)
        and lot.kind is not LotKind.MERGE
    ):
        member = _unended(lot.members, state.graph)
        reason = f"it was passed over, since {some(lot.lot.writable)} is the user's own"
        return Wait(member) if member else Accept(reason, "accepted", is_passed_over=True)
    return None


def _is_as_accepted(lot: LotState, state: State) -> bool:
    """The merged result has no bytes of its own, so its acceptance holds only for those that it had."""
    if lot.acceptance is None:
        return False
    return lot.kind is not LotKind.MERGE or standing.work_holds(lot.acceptance, lot, state)


def _next_for_accepted(lot: LotState, accepted: AttemptRecord, state: State) -> Action:
    member = _unended(lot.members, state.graph)
    if member:
        return Wait(member)
    version = accepted.version(fixed=False)
    checks = standing.checks_of(version, lot, state)
    if checks is None:
        return RunChecks(fixed=False)
    if accepted.outcome is None:
        return Conclude(Outcome(status="accepted", work=version.work, checks=checks.results, waived=checks.waived))
    why = accepted.decision.text if accepted.decision else ""
    return Accept(f"the user decided so: {why}" if why else "the user decided so", "accepted")


# A family


def _held_back(member: LotState, state: State) -> Wait | Pause | None:
    """A family that is split or makes a table tries its first lots alone, so that a bad criterion costs only those."""
    family = state.graph.families.get(member.owner)
    if family is None or not (family.lot.split or family.lot.columns):
        return None
    trial = [state.graph[id] for id in family.members[:TRIAL_LOTS]]
    is_asked_for = state.assumes_yes or family.last_decision or family.was_paused or member.id in state.settings.only
    if is_asked_for or member.attempts or member in trial:
        return None
    if any(map(has_passed_trial, trial)):
        return None
    if not all(lot.has_ended for lot in trial):
        return Wait(family.id, until="member rested")
    others = count(len(family.members) - len(trial), "other")
    reason = f'the first {len(trial)} lots of "{family.id}" all failed, so its {others} were not begun'
    return Pause(family.id, f"{reason}. {trial[0].id}: {trial[0].reason}")


def _next_for_members(family: LotState, state: State, earlier: EarlierRun | None) -> Action | None:
    """A family acts for its members once all of them have ended or wait for it. So timing decides nothing."""
    members = [state.graph[id] for id in family.members]
    left_out = set(pilot.left_out(state))
    waits: dict[LotState, Wait] = {}
    for member in reversed(members):
        if member.has_ended or member.id in left_out:
            continue
        action = next_action(member, state, earlier)
        if not isinstance(action, Wait) or action.on != family.id:
            return Wait(member.id, until="rested")
        waits[member] = action

    to_pool = {member: wait.to_pool for member, wait in reversed(waits.items()) if wait.to_pool}
    if to_pool:
        return Pool(pools_of(to_pool, state))
    if family.sample is None or family.sample.result:
        return None
    if not left_out.isdisjoint(family.members):
        return _verify_in_full(members, family.sample)
    if any(wait.until == "member rested" for wait in waits.values()):  # its first lots are still on trial
        return _verify_in_full([member for member in members if member in waits and member.attempts][:1], family.sample)
    return _next_in_sample(Look(family.sample, members, tolerance_of(family.lot, state.task)))


def _verify_in_full(members: list[LotState], sample: Sample) -> CallUp | None:
    """No sample can be drawn from a part of a family."""
    unseen = {lot.id: [item for item in screened_items(lot) if item not in sample.called] for lot in members}
    items = {id: items for id, items in unseen.items() if items}
    return CallUp(items) if items else None


def _next_in_sample(look: Look) -> Draw | CallUp | CloseSample:
    if not look.is_ordered:
        return Draw(list(look.screened))
    items = look.next_items()
    if items:
        return CallUp(items)
    return CloseSample(look.draws.drawn, look.most_wrong, is_reached=look.most_wrong <= look.allowed)


def _may_yet_be_drawn(lot: LotState, state: State) -> bool:
    sample = state.sample_of(lot)
    return sample is not None and sample.result is None and bool(screened_items(lot))


def _next_for_family(family: LotState, state: State) -> Action:
    """Once its members have ended."""
    if family.expansion and family.expansion.result:
        return Fail(family.expansion.result)
    disputes = count_disputes(family, state)
    holders = set(disputes.holders)
    missing = [lot for lot in state.graph.lots_of([family.id]) if not lot.delivers and lot not in holders]
    status: LotStatus = "accepted" if disputes.is_tolerated and not missing else "failed"
    to_change = tuple(lot.id for lot in disputes.holders if lot.status != status)
    if to_change:
        return Tolerate(to_change, status)
    if missing:
        return Fail(f"{len(missing):,} of its {count(len(family.members), 'lot')} delivered nothing")
    if not disputes.is_tolerated:
        return Fail(str(disputes))

    action = _next_in_attempt(family, state, earlier=None) if family.joins else Accept()
    if not isinstance(action, Accept):
        return action
    if holders:
        return Accept(str(disputes), status="accepted")
    members = list(state.graph.lots_of([family.id]))
    if any(map(screened_items, members)):
        return Accept("the verifier saw a sample of its items", status="accepted")
    if any(member.status == "accepted" for member in members):
        return Accept("the user decided on a part of it", status="accepted")
    return action


# One attempt: work, then checks, then a verdict


def _next_in_attempt(lot: LotState, state: State, earlier: EarlierRun | None) -> Action:
    last = lot.attempts[-1] if lot.attempts else None
    is_current = last is not None and standing.work_holds(last, lot, state)
    is_answering = last is not None and is_current and last.draft is None and last.complaints == lot.complaints
    if lot.complaints and not is_answering:
        return _answer_complaints(lot, state)
    if last is None or not is_current:
        return older_work.from_earlier_run(_next_key(lot), lot, state, earlier) or _first_attempt(lot)
    if last.draft is None:
        return DoWork(last.key, last.attempt, last.rejected)  # it was interrupted

    found = _examine_attempt(last, lot, state)
    if not isinstance(found, Outcome):
        return found
    if last.outcome is None or last.outcome.status != found.status:
        return Conclude(found)

    match last.outcome.status:
        case "verified" | "screened" | "accepted":
            return _after_pass(last, last.outcome, lot, state)
        case "rejected" if lot.kind is LotKind.MERGE:
            repair = None if lot.members else repair_lot(lot, last.outcome, state, earlier)  # it gets one at most
            return Expand(repair) if repair else Fail(reason_of(last.outcome))
        case "rejected":
            return _other_work(last, lot, state, earlier) or _after_rejection(last, last.outcome, lot, state)
        case "unverified":
            return Fail(reason_of(last.outcome), status="unverified")


def _examine_attempt(attempt: AttemptRecord, lot: LotState, state: State) -> Examination | Outcome:
    """A micro-fix is examined like any work. If it does not pass, the first bytes and their verdict stand."""
    if attempt.fixed:
        found = _examine(attempt.fixed, lot, state, fixed=True)
        if not isinstance(found, Outcome):
            return found
        if found.status == "verified":
            return with_micro_fix(found, attempt)
    found = _examine(attempt.version(fixed=False), lot, state, fixed=False)
    if isinstance(found, Outcome) and attempt.fixed:
        return with_micro_fix(found, attempt)
    return found


def _examine(version: Version, lot: LotState, state: State, *, fixed: bool) -> Examination | Outcome:
    """The next step that these bytes need, or else what they come to."""
    if version.work.fault:
        return outcome_of(lot.lot, version.work)

    checks = standing.checks_of(version, lot, state)
    if checks is None:
        return RunChecks(fixed)
    excuses = Excuses(lot, version.work, state)
    checks = excuses.in_checks(checks)
    all_passed = len(checks.having("passed")) == len(checks.results)
    if not all_passed or not standing.needs_verifier(version, lot, state):
        return outcome_of(lot.lot, version.work, checks)

    call = standing.pooled_call_of(version, state)
    if call and call.leader != lot.id:
        return Wait(call.leader, until="acted")
    if call:
        return _verify(version, lot, state, call.items, fixed=fixed)

    verdict = standing.verdict_of(version, lot, state)
    progress = standing.progress_of(version, verdict, lot, state)
    if progress.to_screen:
        return Screen(progress.to_screen)
    if not progress.to_verify:
        checks, verdict = excuses.in_verdict(checks, verdict)
        return outcome_of(lot.lot, version.work, checks, verdict, progress)
    if lot.lot.reading == "excerpts" and not standing.is_scouted(progress.to_verify, version, lot, state):
        return Scout(progress.to_verify, fixed)
    if not lot.lot.columns:
        return _verify(version, lot, state, {}, fixed=fixed)
    if lot.lot.reading == "excerpts" or state.sample_of(lot) or lot.attempts[-1].rejected:
        return Wait(lot.owner, until="acted", to_pool=progress.to_verify)  # there is too little for a call of its own
    return _verify(version, lot, state, {lot.id: progress.to_verify}, fixed=fixed)


def _verify(version: Version, lot: LotState, state: State, items: dict[str, tuple[str, ...]], *, fixed: bool) -> Verify:
    if version.verifying and basis.is_unchanged(version.verifying, state.basis_of(lot)):
        return Verify(fixed, version.verifications, items)  # it was interrupted
    return Verify(fixed, version.verifications + 1, items)


# What follows an attempt


def _after_pass(last: AttemptRecord, outcome: Outcome, lot: LotState, state: State) -> Accept | Fail | DoWork:
    if lot.kind is LotKind.MERGE and outcome.waived:
        return Accept("it fails only on what the user accepted", status="accepted")
    if lot.kind is LotKind.MERGE:
        return Accept("after the repair" if lot.members else "")
    for clash in state.graph.claims.clashes(lot.id, outcome.work.changes):
        if not state.graph.are_ordered(lot.id, clash.other_lot):
            both = f'it wrote "{clash.path}", and lot "{clash.other_lot}" wrote "{clash.other_path}"'
            return _fail_or_begin_again(f"{both}; order them with `needs`", last, lot, state)
    if outcome.work.table and outcome.work.table.decided:
        return Accept(f"the user decided on {count(outcome.work.table.decided, 'cell')}", status="accepted")
    return Accept(status="screened") if outcome.screened else Accept()


def _other_work(rejected: AttemptRecord, lot: LotState, state: State, earlier: EarlierRun | None) -> Reuse | None:
    """Work that is paid for already comes before any retry."""
    if not lot.has_worker:
        return None
    if rejected.reused_from:
        return older_work.from_earlier_run(_next_key(lot), lot, state, earlier)
    return older_work.from_this_run(_next_key(lot), lot, state)


def _after_rejection(last: AttemptRecord, outcome: Outcome, lot: LotState, state: State) -> Action:
    if lot.status == "accepted":
        return Accept(lot.reason, status="accepted")  # its family says again whether that stands
    if outcome.disputes and all(dispute.is_tolerated for dispute in outcome.disputes):
        return _fail_or_begin_again(reason_of(outcome), last, lot, state)
    if lot.has_worker and last.reused_from:
        return _first_attempt(lot, rejected=outcome)  # reused work uses up no attempt
    if lot.kind is LotKind.REPAIR and outcome.work.gave_up and _failed_before_the_run(state.graph[lot.owner]):
        reason = f"What fails here failed before the run too, so the repair was not retried. {reason_of(outcome)}"
        return _fail_or_begin_again(reason, last, lot, state)
    if lot.has_worker:
        retry = next_rung(_lowest_rung(outcome, lot), state.grid, takeover=state.task.on_exhausted == "takeover")
        if retry and retry.tier != last.attempt.tier:
            retry = retry._replace(continues=False)
        if retry:
            return DoWork(_next_key(lot), retry, rejected=outcome)
    return _fail_or_begin_again(reason_of(outcome), last, lot, state)


def _failed_before_the_run(merged: LotState) -> bool:
    """Whether the merged result fails only by commands that fail on the untouched files too."""
    if merged.outcome is None:
        return False
    old_failures = {check.id for check in merged.outcome.checks if check.failed_before}
    return old_failures.issuperset(merged.outcome.failures)


def _lowest_rung(outcome: Outcome, lot: LotState) -> Attempt:
    """A sample may find a fault long after the lot's other cells have climbed. That cell has a whole ladder too."""
    last = lot.attempts[-1].attempt
    lowest = min((dispute.rung for dispute in outcome.disputes if not dispute.is_tolerated), default=last.number)
    rungs = (record.attempt for record in reversed(lot.attempts))
    return next((rung for rung in rungs if rung.number == lowest), last)


def next_rung(failed: Attempt, grid: Grid, *, takeover: bool) -> Attempt | None:
    """The ladder. The first retry stays with the worker that knows the lot, and the second goes a tier up."""
    if failed.number > grid.retries:
        if takeover and failed.tier != PLANNER_TIER:
            return Attempt(failed.number + 1, PLANNER_TIER)
        return None
    if failed.number == 1:
        return Attempt(2, failed.tier, continues=True)
    return Attempt(3, grid.above(failed.tier))


def _fail_or_begin_again(reason: str, last: AttemptRecord, lot: LotState, state: State) -> Fail | DoWork:
    """--retry-failed begins a new round, in which each failed lot gets a new ladder."""
    if last.round == state.settings.round:
        return Fail(reason)
    if lot.has_worker and last.outcome and last.outcome.status == "rejected":
        return _first_attempt(lot, rejected=last.outcome)  # it sees its last draft, and its passed cells stay settled
    return _first_attempt(lot)


def _answer_complaints(lot: LotState, state: State) -> DoWork:
    """A new ladder, from the last version. Cells that were filled in from other inputs are no start."""
    finished = next((attempt for attempt in reversed(lot.attempts) if attempt.draft), None)
    if finished is None:
        return _first_attempt(lot)
    is_current = standing.work_holds(finished, lot, state)
    if lot.lot.columns and not is_current:
        return _first_attempt(lot)
    return DoWork(_next_key(lot), Attempt(1, lot.lot.tier, continues=is_current), lot.sent_back)


def _first_attempt(lot: LotState, rejected: Outcome | None = None) -> DoWork:
    return DoWork(_next_key(lot), Attempt(1, lot.lot.tier), rejected)


def _next_key(lot: LotState) -> str:
    return f"lot/{lot.id}/{len(lot.attempts) + 1}"
