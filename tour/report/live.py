"""Watching a run: a live table in a terminal, one plain line for each change elsewhere."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from tour.engine import pilot
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.report import outcome, terminal
from tour.report.terminal import COLOURS, text
from tour.schema import events as ev
from tour.schema.text import both_ends, duration, one_line, printable, usd

REFRESH_SECONDS = 0.2
MOST_LINES = 30


class View:
    def __init__(self) -> None:
        self.out = terminal.console(stderr=True)
        self._is_live = self.out.is_terminal and not self.out.is_dumb_terminal
        self._live: Live | None = None
        self._state = State()

    def watch(self, event: ev.Event, state: State) -> None:
        self._state = state
        if isinstance(event, ev.Ended):
            self.pause()
        elif isinstance(event, ev.Opened | ev.Planned | ev.Noted):
            terminal.say(self.out, _announced(event, state))
        elif not self._is_live:
            if line := _change(event, state):
                print(printable(line), file=self.out.file, flush=True)
        elif not self._live and isinstance(event, ev.CallStarted | ev.AttemptStarted | ev.Waiting):
            self._live = Live(console=self.out, auto_refresh=False, transient=True, redirect_stdout=False)
            self._live.start()
            self._tick(self._live)

    def pause(self) -> None:
        """Give the terminal back. The view returns when work does."""
        if self._live:
            self._live.stop()
            self._live = None

    def _tick(self, live: Live) -> None:
        """Drawn from the event loop, and never from a thread, so the state cannot change under it."""
        if live is self._live:
            live.update(board(self._state, min(self.out.height, MOST_LINES), time.time()), refresh=True)
            asyncio.get_running_loop().call_later(REFRESH_SECONDS, self._tick, live)


def _announced(event: ev.Event, state: State) -> Iterator[RenderableType]:
    if isinstance(event, ev.Noted):
        yield text(f"warning: {event.text}", "yellow") if event.warning else text(f"note: {event.text}", "dim")
        return
    if isinstance(event, ev.Opened):
        yield text(f"Run {state.started.run_id}", "dim")
        if state.started.recording:
            yield text(outcome.replay_notice(state), "yellow")
    if planned := state.planned:
        yield from terminal.plan(planned.lots, planned.estimate, state.settings.budget)
        yield from (f"assumed: {one_line(line)}" for line in planned.plan.assumptions)
        yield from (text(f"warning: {line}", "yellow") for line in planned.plan.warnings)
        yield from (f"review: {line}" for line in (planned.plan.review.changes if planned.plan.review else []))
        yield ""


def _change(event: ev.Event, state: State) -> str:
    match event:
        case ev.AttemptStarted(attempt=attempt):
            return (
                f"{event.lot}: attempt {attempt.number} on {attempt.tier}" if event.model else f"{event.lot}: running"
            )
        case ev.AttemptEnded(outcome=ended) if ended.status == "rejected":
            return f"{event.lot}: rejected: {one_line('; '.join(ended.complaints))}"
        case ev.LotEnded():
            how = f" (reused from {event.reused_from})" if event.reused_from else ""
            return f"{event.lot}: {event.status}{how}" + (f": {one_line(event.reason)}" if event.reason else "")
        case ev.Waiting():
            return f"waiting {duration(event.seconds)} for {event.on}: {event.reason}"
        case ev.CallStarted(account=account) if not account.tier:
            return (
                f"{account.lot or account.role}: {'replaying' if state.started.recording else 'asking'} {event.model}"
            )
        case ev.CanaryEnded():
            return f"{event.lot}: canary {event.result}"
    return ""


def board(state: State, height: int, now: float) -> RenderableType:
    """At most `height` lines: lots in flight first, then those in trouble, then the latest to end."""
    waits = [
        text(one_line(f"waiting {duration(left)} for {wait.on}: {wait.reason}"), "yellow")
        for wait in state.waits.values()
        if (left := wait.time + wait.seconds - now) > 0
    ][:3]
    lots = pilot.lots_in_scope(state)
    counts = Counter("running" if lot.activity else lot.status for lot in lots)
    room = max(height - len(waits) - 6, 1)
    shown = [*lots, *filter(None, [state.done])]
    shown = shown if len(shown) <= room else sorted(shown, key=_interest)[:room]
    rows = Table(box=None, pad_edge=False, header_style="dim", expand=True)
    rows.add_column("lot", no_wrap=True, max_width=24)
    rows.add_column("tier", no_wrap=True, max_width=10)
    rows.add_column("try", justify="right")
    rows.add_column("now", no_wrap=True, ratio=1)
    rows.add_column("time", justify="right", no_wrap=True)
    rows.add_column("cost", justify="right", no_wrap=True)
    for lot in shown:
        rows.add_row(*_row(lot, now))
    calls = [
        call for call in state.spending.calls.values() if not state.lot(call.account.lot) and call.time >= state.opened
    ]
    for call in calls[: max(room - len(shown), 1)]:
        about = [call.account.lot or call.account.role, call.account.tier, ""]
        rows.add_row(*map(text, about), text(f"asking {call.model}", "cyan"), duration(now - call.time), "")
    ended = len(lots) - counts["running"] - counts["pending"]
    progress = Table.grid(padding=(0, 2))
    tally = " · ".join(f"{number:,} {status}" for status, number in counts.items() if status != "pending")
    progress.add_row(ProgressBar(len(lots), ended, width=16, complete_style="green"), f"{ended:,}/{len(lots):,}", tally)
    money = f"{usd(state.cost)} of {usd(state.settings.budget)} · {duration(state.seconds + max(now - state.time, 0))}"
    return Group(
        rows,
        *([progress] if lots else []),
        text(money + (" · replay" if state.started.recording else ""), "bold"),
        *waits,
    )


def _interest(lot: LotState) -> tuple[int, float]:
    rank = 0 if lot.activity else {"failed": 1, "unverified": 1, "verified": 2}.get(lot.status, 3)
    return rank, -lot.attempts[-1].ended if lot.attempts else 0


def _row(lot: LotState, now: float) -> list[RenderableType]:
    last = lot.attempts[-1] if lot.attempts else None
    seconds = sum((tried.ended or (now if lot.activity else tried.began)) - tried.began for tried in lot.attempts)
    status = one_line(f"{lot.status}: {lot.reason}" if lot.reason else lot.status)
    return [
        text(both_ends(lot.lot.id, 24)),
        text("script" if lot.lot.script else last.attempt.tier if last else lot.lot.tier),
        str(last.attempt.number) if last else "",
        text(lot.activity, "cyan") if lot.activity else text(status, COLOURS[lot.status]),
        duration(seconds) if last else "",
        usd(lot.cost) if lot.cost else "",
    ]
