"""A run's first screen: whether to trust its result, and what is left to do."""

import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tour.engine import pilot
from tour.engine.state import State
from tour.schema.text import count, one_line, some, usd


def status_of(state: State) -> str:
    return state.ended.status if state.ended else "unfinished"


def lot_counts(state: State) -> str:
    counts = Counter(lot.status for lot in pilot.lots_in_scope(state))
    others = [
        f"{counts[status]:,} {status}" for status in ("failed", "unverified", "blocked", "pending") if counts[status]
    ]
    return ", ".join([f"{counts['verified']:,} of {count(counts.total(), 'lot')} verified", *others])


def headline(state: State) -> str:
    status = status_of(state)
    if state.concluded and status in ("verified", "failed"):
        return state.concluded.headline
    word = {"failed": "Not verified", "error": "Stopped by an error"}.get(status, status.capitalize())
    word = "Pilot verified" if status == "verified" and pilot.is_pilot(state) else word
    if not state.lots:
        return f"{word}: no lot has run" if state.started.kind in ("run", "plan") else word
    merged = {"verified": ", and the merged result too", "pending": ""}
    whole = merged.get(state.done.status, f", but the merged result is {state.done.status}") if state.done else ""
    return f"{word}: {lot_counts(state)}{whole}".replace("result is failed", "result failed")


def cost_line(state: State) -> str:
    if state.started.recording:
        return f"nothing spent (the recorded replies come to an estimated {usd(state.cost)})"
    unconfirmed = f", and up to {usd(state.spending.unconfirmed)} unconfirmed" if state.spending.unconfirmed else ""
    return f"{usd(state.cost)} spent of {usd(state.settings.budget)}{unconfirmed}"


def replay_notice(state: State) -> str:
    if not state.started.recording:
        return ""
    plain = "This is a replay: no model was called. Checks, quotes and retries ran for real on recorded replies."
    return f"{plain} {state.started.replay_note}"


def caveats(state: State) -> Iterator[str]:
    """Reasons to trust the result less than its status says."""
    verified = [each for each in (*state.lots.values(), state.done) if each and each.status == "verified"]
    if missed := [f"{each.fault} (lot {each.lot})" for each in state.canaries if each.result == "missed"]:
        yield f"The verifier missed {len(missed)} of {len(state.canaries)} planted canary faults: {some(missed, 3)}."
    if unruled := [each.lot for each in state.canaries if each.result == "unverified"]:
        yield f"The verifier gave no valid verdict on the canary in {some(unruled, 3)}, so it did not catch that fault."
    if pilot.is_pilot(state):
        left = count(len(pilot.left_out(state)), "other lot")
        yield f"This is a pilot (--only): {left} and the merged result were left out."
    if unread := [
        each.lot.id for each in verified if each is not state.done and each.outcome and not each.outcome.rulings
    ]:
        yield f"Verified by mechanical checks only, with no verifier (verify: checks): {some(unread, 5)}."
    evidence = (piece for each in verified if each.outcome for piece in each.outcome.evidence)
    if unchecked := sorted({piece.file for piece in evidence if piece.kind == "unchecked"}):
        yield f"Code could not check quotes from these images or scans against text: {some(unchecked, 5)}."
    for each in verified:
        if gaps := list(state.basis_of(each).inputs.gaps if each.lot.allow_missing else ()):
            yield f"Lot {each.lot.id} was done without these missing lots: {some(gaps)}."
    yield from _broken_checks(state)
    for id, family in state.graph.families.items():
        if family.delivers and not family.members:
            yield f"The family {id} is empty: when its needs had ended, no file matched {family.lot.for_each}."
    for asked, answered in sorted(state.spending.stand_ins):
        yield f"{answered} answered calls that asked for {asked}."
    if not state.sandboxed:
        yield "Commands were allowed to run without a sandbox (--no-sandbox)."
    plan = state.planned.plan.warnings if state.planned else []
    yield from (f"Warning: {text}." for text in (*plan, *(note.text for note in state.notes if note.warning)))


def _broken_checks(state: State) -> Iterator[str]:
    """Checks of earlier lots that a later lot of the user's broke, and that no lot has mended since."""
    broken: dict[str, str] = {}
    for lot in state.lots.values():
        if not lot.delivers or not lot.outcome:
            continue
        for check in lot.outcome.checks:
            broken.pop(check.id, None)
        for check in lot.outcome.waived:
            earlier, _, number = check.id.partition(".")
            how = "no longer passes" if check.status == "failed" else "could not be run again"
            broken[check.id] = (
                f"Lot {lot.id} changed the work of lot {earlier}, whose check {number} ({check.criterion}) {how}: "
                f"{one_line(check.detail)}."
            )
    yield from broken.values()


def still_open(state: State) -> Iterator[str]:
    if state.ended and state.ended.message:
        yield state.ended.message + (f" (hint: {state.ended.hint})" if state.ended.hint else "")
    lots = pilot.lots_in_scope(state)
    for each in filter(None, [*lots, state.done]):
        if each.status in ("failed", "unverified"):
            name = "The merged result" if each is state.done else f"Lot {each.lot.id}"
            yield f"{name} {'failed' if each.status == 'failed' else 'is unverified'}. {each.reason}"
    for id, family in state.graph.families.items():
        if family.grows and not family.members and not family.delivers and id not in pilot.left_out(state):
            yield f"The family {id} is {family.status}, and has no lots. {family.reason}".strip()
    for status in ("blocked", "pending"):
        if ids := [each.lot.id for each in lots if each.status == status]:
            yield f"{count(len(ids), 'lot')} {status}: {some(ids)}."
    if state.planned and state.planned.plan.review:
        yield from (f"From the plan's review: {one_line(text, 300)}" for text in state.planned.plan.review.open)


def next_command(state: State, folder: Path) -> str:
    status, run = status_of(state), shlex.quote(str(folder))
    if state.concluded and status in ("verified", "failed"):
        return state.concluded.next
    if status != "verified" or pilot.is_pilot(state):
        return state.ended.resume if state.ended else f"tour resume {run}"
    return f"tour apply {run}" if state.deliverables and not (state.applying and state.applying.finished) else ""
