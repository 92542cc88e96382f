"""The life cycle of a lot: given the state, what happens to it next.

This is the whole rule, and it does no I/O. A new run, a resume, --retry-failed and --reuse all ask the same
question, and a step is asked for only if no finished one still holds. So nothing is paid for twice.
"""

from tour.engine import basis
from tour.engine.actions import (
    Accept,
    Action,
    Block,
    Conclude,
    DoWork,
    Expand,
    Fail,
    Pause,
    Reuse,
    RunChecks,
    Tolerate,
    Verify,
    Wait,
)
from tour.engine.graph import Graph
from tour.engine.lots import AttemptRecord, LotState, Version
from tour.engine.merged import merged_lot, repair_lot
from tour.engine.outcomes import outcome_of, with_micro_fix
from tour.engine.reuse import EarlierRun
from tour.engine.state import State
from tour.engine.tolerance import count_disputes, failed_broadly
from tour.schema.attempt import Attempt, Checks, Outcome, Verdict
from tour.schema.grid import PLANNER_TIER, Grid
from tour.schema.members import TRIAL_LOTS
from tour.schema.status import LotKind, LotStatus
from tour.schema.text import count, one_line

MAX_REASON = 400  # characters


def next_action(lot: LotState, state: State, earlier: EarlierRun | None = None) -> Action:
    """`earlier` is the run that --reuse names."""
    graph = state.graph

    # A lot ends only after its needs, even if it is blocked. So when its needs have ended, all its ancestors have.
    need = _unended(lot.needs, graph)
    if need:
        return Wait(need)
    missing = _missing(lot.needs, graph)
    if missing and not lot.lot.allow_missing:
        return Block(f'it needs "{missing.id}", which is {missing.status}')

    if lot.owner and _may_lose_members(graph[lot.owner], state):
        return Wait(_unended(graph[lot.owner].needs, graph) or lot.owner)
    if lot.kind is LotKind.MERGE and not lot.expansion and not merged_lot(lot, state):
        return Accept()  # there is nothing to check
    if _must_expand(lot, state):
        return Expand()
    member = _unended(lot.members, graph)
    if member:
        return Wait(member)

    if lot.kind is LotKind.FAMILY:
        return _next_for_family(lot, state)
    return _held_back(lot, state) or _next_in_attempt(lot, state, earlier)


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
    if not lot.grows:
        return False
    return not lot.expansion or not basis.has_same_files(lot.expansion.basis, state.basis_of_expansion(lot))


def _may_lose_members(owner: LotState, state: State) -> bool:
    return _unended(owner.needs, state.graph) is not None or _must_expand(owner, state)


# A family


def _held_back(member: LotState, state: State) -> Wait | Pause | None:
    """A family that is split or makes a table tries its first lots alone, so that a bad criterion costs only those."""
    family = state.graph.families.get(member.owner)
    if family is None or not (family.lot.split or family.lot.columns):
        return None
    trial = [state.graph[id] for id in family.members[:TRIAL_LOTS]]
    is_asked_for = state.assumes_yes or family.was_paused or member.id in state.settings.only
    if is_asked_for or member.attempts or member in trial:
        return None
    if any(lot.has_ended and not failed_broadly(lot) for lot in trial):
        return None
    if not all(lot.has_ended for lot in trial):
        return Wait(family.id, any_member=True)
    others = count(len(family.members) - len(trial), "other")
    reason = f'the first {len(trial)} lots of "{family.id}" all failed, so its {others} were not begun'
    return Pause(family.id, f"{reason}. {trial[0].id}: {trial[0].reason}")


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
    if isinstance(action, Accept) and holders:
        return Accept(str(disputes), status="accepted")
    return action


# One attempt: work, then checks, then a verdict


def _next_in_attempt(lot: LotState, state: State, earlier: EarlierRun | None) -> Action:
    last = lot.attempts[-1] if lot.attempts else None
    if last is None or not _work_holds(last, lot, state):
        return _reusable(lot, state, earlier) or _first_attempt(lot)
    if last.draft is None:
        return DoWork(last.key, last.attempt, last.rejected)  # it was interrupted

    found = _examine_attempt(last, lot, state)
    if not isinstance(found, Outcome):
        return found
    if last.outcome is None:
        return Conclude(found)

    match last.outcome.status:
        case "verified":
            return _after_pass(last, last.outcome, lot, state)
        case "rejected" if lot.kind is LotKind.MERGE:
            repair = None if lot.members else repair_lot(lot, last.outcome, state, earlier)  # it gets one at most
            return Expand(repair) if repair else Fail(_reason_of(last.outcome))
        case "rejected":
            return _after_rejection(last, last.outcome, lot, state)
        case "unverified":
            return Fail(_reason_of(last.outcome), status="unverified")


def _work_holds(
    attempt: AttemptRecord, lot: LotState, state: State, materials: basis.Differences = basis.SAME_MATERIALS
) -> bool:
    now = state.basis_of(lot)
    if attempt.draft is None:
        # What an unfinished worker has read is not known yet.
        return attempt.basis.lot == now.lot and basis.has_same_files(attempt.basis, now)
    if lot.kind is LotKind.FAMILY:
        return attempt.basis == now  # joining is free, so any change does it again
    if lot.kind is LotKind.MERGE:
        return attempt.draft.work.changes == now.inputs.inherited
    return basis.work_holds(attempt.draft.work, attempt.basis, now, materials)


def _examine_attempt(attempt: AttemptRecord, lot: LotState, state: State) -> RunChecks | Verify | Outcome:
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


def _examine(version: Version, lot: LotState, state: State, *, fixed: bool) -> RunChecks | Verify | Outcome:
    """The next step that these bytes need, or else what they come to."""
    if version.work.fault:
        return outcome_of(lot.lot, version.work)

    checks = _standing_checks(version, lot, state)
    if checks is None:
        return RunChecks(fixed)
    all_passed = len(checks.having("passed")) == len(checks.results)
    if not all_passed or not _needs_verifier(version, lot, state):
        return outcome_of(lot.lot, version.work, checks)

    verdict = _standing_verdict(version, lot, state)
    if verdict:
        return outcome_of(lot.lot, version.work, checks, verdict)
    if version.verifying and _is_unchanged(version.verifying, state.basis_of(lot)):
        return Verify(fixed, version.verifications)  # it was interrupted
    return Verify(fixed, version.verifications + 1)


def _standing_checks(version: Version, lot: LotState, state: State) -> Checks | None:
    """Checks are free, so any change at all runs them again. So does a resume, if one could not run."""
    has_own_checks = len(lot.lot.judged) < len(lot.lot.criteria)
    # A table's rows are checked as they are filled in, and a joined file's parts as they are made.
    is_checked_elsewhere = lot.lot.columns or lot.kind is LotKind.FAMILY
    if is_checked_elsewhere or not (has_own_checks or lot.needs):
        return Checks()
    checks = version.checks
    if checks is None or checks.basis != state.basis_of(lot):
        return None
    if checks.result.having("not_run") and checks.opening < state.openings:
        return None
    return checks.result


def _standing_verdict(version: Version, lot: LotState, state: State) -> Verdict | None:
    """Within a run a verdict stands whichever verifier gave it. A resume asks again if none was valid."""
    verdict = version.verdict
    if verdict is None or version.verifying:
        return None
    if verdict.result.fault and verdict.opening < state.openings:
        return None
    if not basis.verdict_holds(verdict.result, verdict.basis, state.basis_of(lot)):
        return None
    return verdict.result


def _is_unchanged(then: basis.Basis, now: basis.Basis) -> bool:
    return then.lot == now.lot and then.mounts == now.mounts and basis.has_same_files(then, now)


def _needs_verifier(version: Version, lot: LotState, state: State) -> bool:
    if lot.kind is LotKind.FAMILY:
        return False
    if version.work.table:
        return version.work.table.unruled > 0 and not version.work.table.not_run
    if lot.kind is LotKind.MERGE:
        return bool(lot.lot.judged) and not _is_verified_by_repair(lot, state)
    return state.task.needs_verifier(lot.lot)


def _is_verified_by_repair(merged: LotState, state: State) -> bool:
    """Whether its repair was verified, on these same bytes, against every sentence of the whole."""
    for repair in state.graph.lots_of(merged.members):
        return repair.delivers and all(criterion in repair.lot.criteria for criterion in merged.lot.judged)
    return False


# What follows an attempt


def _after_pass(last: AttemptRecord, outcome: Outcome, lot: LotState, state: State) -> Accept | Fail | DoWork:
    if lot.kind is LotKind.MERGE:
        return Accept("after the repair" if lot.members else "")
    for clash in state.graph.claims.clashes(lot.id, outcome.work.changes):
        if not state.graph.are_ordered(lot.id, clash.other_lot):
            both = f'it wrote "{clash.path}", and lot "{clash.other_lot}" wrote "{clash.other_path}"'
            return _fail_or_begin_again(f"{both}; order them with `needs`", last, lot, state)
    return Accept()


def _after_rejection(last: AttemptRecord, outcome: Outcome, lot: LotState, state: State) -> Action:
    if lot.status == "accepted":
        return Accept(lot.reason, status="accepted")  # its family says again whether that stands
    if outcome.disputes and all(dispute.is_tolerated for dispute in outcome.disputes):
        return _fail_or_begin_again(_reason_of(outcome), last, lot, state)
    if lot.has_worker and last.reused_from:
        return _first_attempt(lot, rejected=outcome)  # reused work uses up no attempt
    if lot.has_worker:
        retry = next_rung(last.attempt, state.grid, takeover=state.task.on_exhausted == "takeover")
        if retry:
            return DoWork(_next_key(lot), retry, rejected=outcome)
    return _fail_or_begin_again(_reason_of(outcome), last, lot, state)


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
    if lot.lot.columns and lot.has_worker:
        return _first_attempt(lot, rejected=last.outcome)  # its passed cells stay settled
    return _first_attempt(lot)


def _first_attempt(lot: LotState, rejected: Outcome | None = None) -> DoWork:
    return DoWork(_next_key(lot), Attempt(1, lot.lot.tier), rejected)


def _next_key(lot: LotState) -> str:
    return f"lot/{lot.id}/{len(lot.attempts) + 1}"


def _reason_of(outcome: Outcome) -> str:
    first, *others = outcome.complaints
    if others:
        return f"{one_line(first, MAX_REASON)} (and {len(others)} more)"
    return one_line(first, MAX_REASON)


# --reuse


def _reusable(lot: LotState, state: State, earlier: EarlierRun | None) -> Reuse | None:
    """The latest work of the earlier run that holds. Its checks always run again, since this machine may differ."""
    if earlier is None or lot.lot.columns:  # a table's worker is given what holds, cell by cell
        return None
    for attempt in reversed(earlier.attempts_at(lot.id)):
        version = attempt.final_version
        if version is None or version.work.fault or not _work_holds(attempt, lot, state, earlier.changed_materials):
            continue
        verdict = _reusable_verdict(attempt, version, lot, state, earlier)
        rung = Attempt(1, attempt.attempt.tier)
        return Reuse(_next_key(lot), rung, attempt.model, version.work, verdict, earlier.run_id)
    return None


def _reusable_verdict(
    attempt: AttemptRecord, version: Version, lot: LotState, state: State, earlier: EarlierRun
) -> Verdict | None:
    """A verifier is a model and an effort. A new release's prompt does not make it another."""
    verdict = version.verdict
    if verdict is None or verdict.result.fault:
        return None
    if attempt.verifier != state.grid.verifier_of(attempt.attempt.tier):
        return None
    if not basis.verdict_holds(verdict.result, verdict.basis, state.basis_of(lot), earlier.changed_materials):
        return None
    return verdict.result
