"""Shows one lot in full for `tour show`: its attempts, and every message to and from a model."""

import json
from collections.abc import Iterator

from rich.console import RenderableType

from tour.engine.acceptance import reported_status
from tour.engine.lots import AttemptRecord, LotState
from tour.engine.state import State
from tour.journal.sqlite import Journal
from tour.llm.toolbox import Toolbox
from tour.llm.turns import Json, Turn
from tour.report.decisions import who_decided
from tour.report.reading import ReadingView, family_view, lot_view, scout_fault
from tour.report.samples import sample_line
from tour.report.terminal import COLOURS, table, text
from tour.schema.attempt import CheckResult, Dispute, Outcome, Ruling
from tour.schema.events import Account, CallEnded, CallStarted
from tour.schema.text import one_line, some, usd


def lot_details(lot: LotState, state: State) -> Iterator[RenderableType]:
    members = list(state.graph.lots_of([lot.id])) if lot.id in state.graph.families else []
    status = reported_status(lot, state)
    heading = f"{lot.id}: {status}"
    if lot.reason:
        heading += f" ({lot.reason})"
    yield text(heading, f"bold {COLOURS[status]}")
    yield lot.lot.mission
    if members:
        rows = [(member.id, member.status, usd(member.cost), one_line(member.reason)) for member in members]
        yield table(["lot!", "status!", "cost>", "reason"], rows)
        sample = sample_line(lot, state)
        if sample:
            yield sample
        yield from _reading_lines(family_view(members))
        return
    for attempt in lot.attempts:
        yield text(f"\n{_attempt_heading(attempt, is_accepted=status == 'accepted')}", "bold")
        for complaint in attempt.complaints:
            yield f"  The user asked: {complaint.text}"
        if scout_fault(attempt):
            yield text(f"  The scout failed: {scout_fault(attempt)}.", "yellow")
        if attempt.outcome:
            yield from _outcome_lines(attempt.outcome, is_merged=lot is state.done)
    yield from _reading_lines(lot_view(lot))


def _reading_lines(reading: ReadingView) -> Iterator[str]:
    if reading.sources:
        yield f"\n{reading.summary}"
        yield from (f"  {line}" for line in reading.sources)


def _attempt_heading(attempt: AttemptRecord, *, is_accepted: bool) -> str:
    if attempt.decision:
        return f"{who_decided(attempt.decision)} decided: {attempt.decision.text or 'no reason was given'}"
    status: str = attempt.outcome.status if attempt.outcome else "unfinished"
    if is_accepted and status == "verified":  # the merged result, which holds items that are not
        status = "accepted"
    heading = f"Attempt {attempt.attempt.number} on {attempt.attempt.tier}: {status}, {usd(attempt.cost)}"
    if attempt.reused_from:
        heading += f", reused from {attempt.reused_from}"
    return heading


def _outcome_lines(outcome: Outcome, *, is_merged: bool) -> Iterator[RenderableType]:
    if outcome.reason:
        yield f"  {outcome.reason}"
    if outcome.screened:
        yield text(f"  Only the screen passed {some(list(outcome.screened))}.", COLOURS["screened"])
    for check in outcome.checks:
        yield from _check_lines(check)
    for ruling in outcome.rulings:
        yield from _ruling_lines(ruling)
    for dispute in outcome.disputes:
        yield text(f"  disputed {dispute.item}, {dispute.column}{_mark(dispute)}", COLOURS["disputed"])
        yield f"    {dispute.reason} {dispute.fix}"
    for item, column in outcome.close_passes:
        yield text(f"  passed {item}, {column} (a close call)", COLOURS["passed"])
    if outcome.waived:
        whose = "that fail on what the user accepted" if is_merged else "of earlier lots that no longer pass"
        yield text(f"  Checks {whose}, and are waived:", "yellow")
        for check in outcome.waived:
            yield from _check_lines(check)


def _mark(finding: Ruling | Dispute) -> str:
    return " (a close call)" if finding.is_close else ""


def _check_lines(check: CheckResult) -> Iterator[RenderableType]:
    yield text(f"  {check.status} {check.id}: {check.criterion}", COLOURS[check.status])
    for line in check.detail.split("\n"):
        yield f"    {line}"


def _ruling_lines(ruling: Ruling) -> Iterator[RenderableType]:
    status = "passed" if ruling.passed else "failed"
    yield text(f"  {status} {ruling.id}{_mark(ruling)}: {ruling.criterion}", COLOURS[status])
    yield f"    {ruling.reason} {ruling.fix}"
    for evidence in ruling.evidence:
        yield f"    “{evidence.quote}” ({evidence.file}:{evidence.line})"


def transcripts(journal: Journal, name: str) -> Iterator[RenderableType]:
    """The recorded calls of a lot, a reviewer or a role."""
    accounts: dict[str, Account] = {}  # of its calls, by their ids
    for event in journal.events():
        if isinstance(event, CallStarted) and _is_about(name, event.account):
            accounts[event.call] = event.account
        elif isinstance(event, CallEnded) and event.turn and event.call in accounts:
            turn = journal.load(Turn, event.turn)
            yield from _turn_lines(turn, accounts[event.call], event.cost)


def _is_about(name: str, account: Account) -> bool:
    """A call that holds the items of several lots belongs to each of them."""
    return name in (account.lot, account.role) or name in (account.shares or {})


def _turn_lines(turn: Turn, account: Account, cost: float) -> Iterator[RenderableType]:
    attempt = f", attempt {account.attempt}" if account.attempt else ""
    yield text(f"\n── to the {account.role}{attempt} ──", "bold cyan")
    yield from map(Toolbox.text_of, turn.asked)
    yield text(f"── from {turn.reply.model} ({turn.reply.stop}, {usd(cost)}) ──", "bold cyan")
    for block in turn.reply.content:
        block_text = _text_of_reply(block)
        if block_text:
            yield block_text


def _text_of_reply(block: Json) -> str:
    if "input" in block:
        arguments = json.dumps(block["input"], ensure_ascii=False)
        return f"→ {block['name']} {arguments}"
    if block.get("text"):
        return str(block["text"])
    if block.get("thinking"):
        return str(block["thinking"])
    return ""
