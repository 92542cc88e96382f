"""Shows a run as it goes: a live table in a terminal, and one plain line for each change elsewhere."""

import asyncio
import time

from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from tour.engine import pilot
from tour.engine.acceptance import reported_status
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.report import batches, outline, terminal
from tour.report.activities import Activities, progress_of
from tour.report.event_lines import Announced, announcement, progress_line
from tour.report.statuses import LOT_STATUSES
from tour.report.terminal import COLOURS, text
from tour.schema import events
from tour.schema.text import both_ends, count, duration, one_line, printable, usd

REFRESH_SECONDS = 0.2
MOST_LINES = 30
MOST_WAITS = 3
RESERVED_LINES = 6  # for the heading, a call, the progress bar, the cost and a margin
ID_WIDTH = 24
IN_FLIGHT_RANK = 0  # before the `live_rank` of every status
COUNT_COLOURS = COLOURS | {"waiting": "dim"}


class View:
    def __init__(self) -> None:
        self.out = terminal.console(stderr=True)
        self._can_redraw = self.out.is_terminal and not self.out.is_dumb_terminal
        self._live: Live | None = None
        self._state = State()

    def watch(self, event: events.Event, state: State) -> None:
        self._state = state
        if isinstance(event, events.Ended):
            self.pause()
        elif isinstance(event, Announced):
            terminal.say(self.out, announcement(event, state))
        elif not self._can_redraw:
            self._print_progress(event)
        elif not self._live and isinstance(event, events.CallStarted | events.AttemptStarted | events.Waiting):
            self._start()

    def pause(self) -> None:
        """Give the terminal back. The view returns when work does."""
        if self._live:
            self._live.stop()
            self._live = None

    def _print_progress(self, event: events.Event) -> None:
        line = progress_line(event, self._state)
        if line:
            print(printable(line), file=self.out.file, flush=True)

    def _start(self) -> None:
        self._live = Live(console=self.out, auto_refresh=False, transient=True, redirect_stdout=False)
        self._live.start()
        self._redraw(self._live)

    def _redraw(self, live: Live) -> None:
        """Runs in the event loop, and never in a thread, so the state cannot change while it is drawn."""
        if live is not self._live:  # the view was paused since this was scheduled
            return
        height = min(self.out.height, MOST_LINES)
        live.update(board(self._state, height, time.time()), refresh=True)
        asyncio.get_running_loop().call_later(REFRESH_SECONDS, self._redraw, live)


def board(state: State, height: int, now: float, *, lists_members: bool = False) -> RenderableType:
    """At most `height` lines: lots in flight first, then those in trouble, then the latest to end.

    A family is one line. With `lists_members`, one whose lots were known before the run has a line for each.
    """
    lots = pilot.lots_in_scope(state)
    waits = _waits(state, now)
    most_rows = max(height - len(waits) - RESERVED_LINES, 1)

    lines = outline.lines(state)
    if lists_members:
        lines = outline.with_plain_families_unfolded(lines)

    activities = Activities(state)
    table = _empty_table()
    for line in _lines_that_fit(lines, state.done, most_rows, activities):
        if line.is_family:
            table.add_row(*_family_row(line, now, activities))
        else:
            table.add_row(*_lot_row(line.node, now, activities))
    most_calls = max(most_rows - table.row_count, 1)
    for call in _calls_outside_lots(state)[:most_calls]:
        table.add_row(*_call_row(call, now))

    parts: list[RenderableType] = [table]
    if lots:
        parts.append(_progress(lots, activities))
    parts.append(_cost_and_time(state, now))
    return Group(*parts, *waits)


def _waits(state: State, now: float) -> list[RenderableType]:
    lines: list[RenderableType] = [text(line, "cyan") for line in batches.waiting_for_batches(state, now)]
    for wait in state.waits.values():
        seconds_left = wait.time + wait.seconds - now
        if seconds_left > 0:
            line = f"waiting {duration(seconds_left)} for {wait.on}: {wait.reason}"
            lines.append(text(one_line(line), "yellow"))
    return lines[:MOST_WAITS]


def _empty_table() -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim", expand=True)
    table.add_column("lot", no_wrap=True, max_width=ID_WIDTH)
    table.add_column("tier", no_wrap=True, max_width=10)
    table.add_column("try", justify="right")
    table.add_column("now", no_wrap=True, ratio=1)
    table.add_column("time", justify="right", no_wrap=True)
    table.add_column("cost", justify="right", no_wrap=True)
    return table


def _lines_that_fit(
    lines: list[outline.Line], merged: LotState | None, most_rows: int, activities: Activities
) -> list[outline.Line]:
    if merged:
        lines = [*lines, outline.Line(merged, [merged])]
    if len(lines) <= most_rows:
        return lines
    return sorted(lines, key=lambda line: _most_urgent(line, activities))[:most_rows]


def _most_urgent(line: outline.Line, activities: Activities) -> tuple[int, float]:
    return min(_rank_and_recency(lot, activities) for lot in line.lots or [line.node])


def _rank_and_recency(lot: LotState, activities: Activities) -> tuple[int, float]:
    rank = IN_FLIGHT_RANK if activities.is_at_work(lot) else LOT_STATUSES[lot.status].live_rank
    ended = lot.attempts[-1].ended if lot.attempts else 0
    return rank, -ended


def _lot_row(lot: LotState, now: float, activities: Activities) -> list[RenderableType]:
    number = ""
    elapsed = ""
    if lot.worker_attempts:
        number = str(lot.worker_attempts[-1].attempt.number)
        elapsed = duration(_seconds_spent(lot, now))
    cost = usd(lot.cost) if lot.cost else ""
    doing = _activity_or_status(lot, activities)
    return [text(both_ends(lot.id, ID_WIDTH)), text(_tier(lot)), number, doing, elapsed, cost]


def _family_row(line: outline.Line, now: float, activities: Activities) -> list[RenderableType]:
    name = text(both_ends(line.node.id, ID_WIDTH))
    elapsed = ""
    if any(lot.attempts for lot in line.lots):
        elapsed = duration(_seconds_in_flight(line.lots, now))
    cost = sum(lot.cost for lot in line.lots)
    tier = "script" if line.node.lot.script else line.node.lot.tier
    return [name, text(tier), "", _family_progress(line, activities), elapsed, usd(cost) if cost else ""]


def _family_progress(line: outline.Line, activities: Activities) -> RenderableType:
    family = line.node
    if not line.lots:
        return _activity_or_status(family, activities)
    if LOT_STATUSES[family.status].has_ended:
        detail = family.reason or count(len(line.lots), "lot")
        return text(one_line(f"{family.status}: {detail}"), COLOURS[family.status])

    counts = activities.count(line.lots)
    progress = text(f"{progress_of(counts):,}/{count(len(line.lots), 'lot')}")
    sample = family.sample
    if sample and sample.order and sample.called and not sample.result:
        progress.append(" · ").append(f"sample {len(sample.findings):,}/{len(sample.called):,}", "cyan")
    for status, number in counts.items():
        if status != "verified":
            progress.append(" · ").append(f"{number:,} {status}", COUNT_COLOURS.get(status, "cyan"))
    troubled = [lot for lot in line.lots if LOT_STATUSES[lot.status].is_problem]
    if troubled:  # the first reason, so that a bad criterion shows while there is time to stop
        progress.append_text(text(one_line(f": {troubled[0].reason}"), "dim"))
    return progress


def _seconds_in_flight(lots: list[LotState], now: float) -> float:
    """For how long at least one of them was being worked on."""
    spans = []
    for lot in lots:
        for attempt in lot.worker_attempts:
            if attempt.ended:
                spans.append((attempt.began, attempt.ended))
            elif lot.activity:
                spans.append((attempt.began, now))
    seconds = 0.0
    counted_until = 0.0
    for began, ended in sorted(spans):
        seconds += max(ended - max(began, counted_until), 0)
        counted_until = max(counted_until, ended)
    return seconds


def _tier(lot: LotState) -> str:
    if lot.acceptance:
        return "user"
    if lot.lot.script:
        return "script"
    if lot.attempts:
        return lot.attempts[-1].attempt.tier
    return lot.lot.tier


def _activity_or_status(lot: LotState, activities: Activities) -> RenderableType:
    wait = activities.wait_of(lot)
    if wait:
        return text(wait, "dim")
    if lot.activity:
        return text(lot.activity, "cyan")
    status = reported_status(lot, activities.state)
    return text(one_line(f"{status}: {lot.reason}" if lot.reason else status), COLOURS[status])


def _seconds_spent(lot: LotState, now: float) -> float:
    seconds = 0.0
    for attempt in lot.worker_attempts:
        if attempt.ended:
            seconds += attempt.ended - attempt.began
        elif lot.activity:
            seconds += now - attempt.began
    return seconds


def _calls_outside_lots(state: State) -> list[events.CallStarted]:
    """The calls in flight that no lot's row shows, such as the planner's."""
    calls = []
    for call in state.spending.calls.values():
        was_lost = call.time < state.opened  # with an earlier process
        if not was_lost and not state.lot(call.account.lot):
            calls.append(call)
    return calls


def _call_row(call: events.CallStarted, now: float) -> list[RenderableType]:
    caller = call.account.lot or call.account.role
    activity = text(f"asking {call.model}", "cyan")
    return [text(caller), text(call.account.tier), "", activity, duration(now - call.time), ""]


def _progress(lots: list[LotState], activities: Activities) -> RenderableType:
    counts = activities.count(lots)
    ended = progress_of(counts)
    bar = ProgressBar(len(lots), ended, width=16, complete_style="green")
    tally = " · ".join(f"{number:,} {status}" for status, number in counts.items())
    progress = Table.grid(padding=(0, 2))
    progress.add_row(bar, f"{ended:,}/{len(lots):,}", tally)
    return progress


def _cost_and_time(state: State, now: float) -> RenderableType:
    since_last_event = max(now - state.time, 0)
    line = f"{usd(state.cost)} of {usd(state.settings.budget)} · {duration(state.seconds + since_last_event)}"
    if state.started.recording:
        line += " · replay"
    return text(line, "bold")
