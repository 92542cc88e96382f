"""One lot in full, down to what was said, for `tour show`."""

import json
from collections.abc import Iterator

from rich.console import RenderableType

from tour.engine.lots import LotState
from tour.journal.sqlite import Journal
from tour.llm.toolbox import Toolbox
from tour.llm.turns import Json, Turn
from tour.report.terminal import COLOURS, text
from tour.schema.events import Account, CallEnded, CallStarted
from tour.schema.text import usd


def lot_details(lot: LotState) -> Iterator[RenderableType]:
    yield text(
        f"{lot.lot.id}: {lot.status}" + (f" ({lot.reason})" if lot.reason else ""), f"bold {COLOURS[lot.status]}"
    )
    yield lot.lot.mission
    for tried in lot.attempts:
        status = tried.outcome.status if tried.outcome else "unfinished"
        yield text(f"\nAttempt {tried.attempt.number} on {tried.attempt.tier}: {status}, {usd(tried.cost)}", "bold")
        if not tried.outcome:
            continue
        if tried.outcome.reason:
            yield f"  {tried.outcome.reason}"
        for check in tried.outcome.checks:
            yield text(f"  {check.status} {check.id}: {check.criterion}", COLOURS[check.status])
            yield from (f"    {line}" for line in check.detail.split("\n"))
        for ruling in tried.outcome.rulings:
            word = "passed" if ruling.passed else "failed"
            yield text(f"  {word} {ruling.id}: {ruling.criterion}", COLOURS[word])
            yield f"    {ruling.reason} {ruling.fix}"
            yield from (f"    “{each.quote}” ({each.file}:{each.line})" for each in ruling.evidence)


def transcripts(journal: Journal, name: str) -> Iterator[RenderableType]:
    """The recorded calls of a lot, a reviewer or a role."""
    accounts: dict[str, Account] = {}
    for event in journal.events():
        if isinstance(event, CallStarted) and name in (event.account.lot, event.account.role):
            accounts[event.call] = event.account
        elif isinstance(event, CallEnded) and event.turn and (account := accounts.get(event.call)):
            turn, attempt = journal.load(Turn, event.turn), (f", attempt {account.attempt}" if account.attempt else "")
            yield text(f"\n── to the {account.role}{attempt} ──", "bold cyan")
            yield from map(Toolbox.text_of, turn.asked)
            yield text(f"── from {turn.reply.model} ({turn.reply.stop}, {usd(event.cost)}) ──", "bold cyan")
            yield from filter(None, map(_said, turn.reply.content))


def _said(block: Json) -> str:
    if "input" in block:
        return f"→ {block['name']} {json.dumps(block['input'], ensure_ascii=False)}"
    return str(block.get("text") or block.get("thinking") or "")
