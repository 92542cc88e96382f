"""Shows one lot in full for `tour show`: its attempts, and every message to and from a model."""

import json
from collections.abc import Iterator

from rich.console import RenderableType

from tour.engine.lots import AttemptRecord, LotState
from tour.journal.sqlite import Journal
from tour.llm.toolbox import Toolbox
from tour.llm.turns import Json, Turn
from tour.report.terminal import COLOURS, table, text
from tour.schema.attempt import CheckResult, Outcome, Ruling
from tour.schema.events import Account, CallEnded, CallStarted
from tour.schema.text import one_line, usd


def lot_details(lot: LotState, members: list[LotState]) -> Iterator[RenderableType]:
    heading = f"{lot.id}: {lot.status}"
    if lot.reason:
        heading += f" ({lot.reason})"
    yield text(heading, f"bold {COLOURS[lot.status]}")
    yield lot.lot.mission
    if members:
        rows = [(member.id, member.status, usd(member.cost), one_line(member.reason)) for member in members]
        yield table(["lot!", "status!", "cost>", "reason"], rows)
        return
    for attempt in lot.attempts:
        yield text(f"\n{_attempt_heading(attempt)}", "bold")
        if attempt.outcome:
            yield from _outcome_lines(attempt.outcome)


def _attempt_heading(attempt: AttemptRecord) -> str:
    status = attempt.outcome.status if attempt.outcome else "unfinished"
    heading = f"Attempt {attempt.attempt.number} on {attempt.attempt.tier}: {status}, {usd(attempt.cost)}"
    if attempt.reused_from:
        heading += f", reused from {attempt.reused_from}"
    return heading


def _outcome_lines(outcome: Outcome) -> Iterator[RenderableType]:
    if outcome.reason:
        yield f"  {outcome.reason}"
    for check in outcome.checks:
        yield from _check_lines(check)
    for ruling in outcome.rulings:
        yield from _ruling_lines(ruling)
    for dispute in outcome.disputes:
        yield text(f"  disputed {dispute.item}, {dispute.column}", COLOURS["disputed"])
        yield f"    {dispute.reason} {dispute.fix}"
    if outcome.waived:
        yield text("  Checks of earlier lots that no longer pass, and are waived:", "yellow")
        for check in outcome.waived:
            yield from _check_lines(check)


def _check_lines(check: CheckResult) -> Iterator[RenderableType]:
    yield text(f"  {check.status} {check.id}: {check.criterion}", COLOURS[check.status])
    for line in check.detail.split("\n"):
        yield f"    {line}"


def _ruling_lines(ruling: Ruling) -> Iterator[RenderableType]:
    status = "passed" if ruling.passed else "failed"
    yield text(f"  {status} {ruling.id}: {ruling.criterion}", COLOURS[status])
    yield f"    {ruling.reason} {ruling.fix}"
    for evidence in ruling.evidence:
        yield f"    “{evidence.quote}” ({evidence.file}:{evidence.line})"


def transcripts(journal: Journal, name: str) -> Iterator[RenderableType]:
    """The recorded calls of a lot, a reviewer or a role."""
    accounts: dict[str, Account] = {}  # of its calls, by their ids
    for event in journal.events():
        if isinstance(event, CallStarted) and name in (event.account.lot, event.account.role):
            accounts[event.call] = event.account
        elif isinstance(event, CallEnded) and event.turn and event.call in accounts:
            turn = journal.load(Turn, event.turn)
            yield from _turn_lines(turn, accounts[event.call], event.cost)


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
