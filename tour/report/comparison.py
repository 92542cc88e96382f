"""Two runs side by side."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from tour.engine import pilot
from tour.engine.state import State
from tour.report import outcome, terminal
from tour.schema.text import duration, usd


def side_by_side(first: tuple[str, State], second: tuple[str, State]) -> Iterator[RenderableType]:
    """Each run comes with its name."""
    (name, a), (other_name, b) = first, second
    states = a, b
    roles = dict.fromkeys(role for state in states for role, _, _ in state.spending.tallies)
    rows: list[Sequence[object]] = [
        ["status", *map(outcome.status_of, states)],
        ["lots", *map(outcome.lot_counts, states)],
        ["attempts", *(sum(len(lot.attempts) for lot in state.lots.values()) for state in states)],
        ["cost", *(usd(state.cost) for state in states)],
        *([f"  {role}", *(usd(state.spending.cost_of(role)) for state in states)] for role in roles),
        ["unconfirmed", *(usd(state.spending.unconfirmed) for state in states)],
        ["time", *(duration(state.seconds) for state in states)],
    ]
    yield terminal.table(["", name, other_name], rows)
    if b.cost:
        yield f"{name} cost {a.cost / b.cost:.2f} times what {other_name} did."
    yield from (f"Mind: {doubt}." for doubt in _unequal_terms(a, b))


def _terms(state: State) -> object:
    return state.started.task.model_dump(include={"goal", "constraints", "done"}), state.started.snapshot


def _unequal_terms(a: State, b: State) -> Iterator[str]:
    if _terms(a) != _terms(b):
        yield "their tasks or materials differ"
    if bool(a.spending.cost_of("verifier")) != bool(b.spending.cost_of("verifier")):
        yield "only one paid a verifier"
    if a.canaries or b.canaries:
        yield "canaries are part of the cost"
    if any(outcome.status_of(state) != "verified" or pilot.is_pilot(state) for state in (a, b)):
        yield "not both are verified whole"
    if a.started.recording or b.started.recording:
        yield "a replay's cost is an estimate"
    if any(lot.reused_from for state in (a, b) for lot in state.lots.values()):
        yield "reused lots were paid for earlier"
