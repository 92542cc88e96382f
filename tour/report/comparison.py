"""Sets two runs side by side, and says what makes the comparison unfair."""

from collections.abc import Iterator

from rich.console import RenderableType

from tour.engine.state import State
from tour.report import outcome, terminal
from tour.schema.text import distinct, duration, usd


def side_by_side(first: tuple[str, State], second: tuple[str, State]) -> Iterator[RenderableType]:
    """Each run comes with its name."""
    first_name, first_run = first
    second_name, second_run = second
    roles = distinct(first_run.spending.roles + second_run.spending.roles)
    first_column = _column(first_run, roles)
    second_column = _column(second_run, roles)
    rows = [(label, first_column[label], second_column[label]) for label in first_column]
    yield terminal.table(["", first_name, second_name], rows)
    if second_run.cost:
        yield f"{first_name} cost {first_run.cost / second_run.cost:.2f} times what {second_name} did."
    for caveat in _caveats(first_run, second_run):
        yield f"Mind: {caveat}."


def _column(state: State, roles: list[str]) -> dict[str, object]:
    """A run's figures, by the label of their row."""
    column: dict[str, object] = {
        "status": outcome.status_of(state),
        "lots": outcome.lot_counts(state),
        "attempts": sum(len(lot.worker_attempts) for lot in state.lots.values()),
        "cost": usd(state.cost),
    }
    for role in roles:
        column[f"  {role}"] = usd(state.spending.cost_of(role))
    column["unconfirmed"] = usd(state.spending.unconfirmed)
    column["time"] = duration(state.seconds)
    return column


def _caveats(first: State, second: State) -> Iterator[str]:
    if _task_and_materials(first) != _task_and_materials(second):
        yield "their tasks or materials differ"
    if _paid_a_verifier(first) != _paid_a_verifier(second):
        yield "only one paid a verifier"
    if first.canaries or second.canaries:
        yield "canaries are part of the cost"
    if not outcome.is_delivered_whole(first) or not outcome.is_delivered_whole(second):
        yield "not both are verified whole"
    if "accepted" in (outcome.status_of(first), outcome.status_of(second)):
        yield "an accepted run left cells disputed"
    if first.started.recording or second.started.recording:
        yield "a replay's cost is an estimate"
    if _reused_lots(first) or _reused_lots(second):
        yield "reused lots were paid for earlier"


def _task_and_materials(state: State) -> object:
    task = state.started.task.model_dump(include={"goal", "constraints", "done"})
    return task, state.started.snapshot


def _paid_a_verifier(state: State) -> bool:
    return bool(state.spending.cost_of("verifier"))


def _reused_lots(state: State) -> bool:
    return any(lot.reused_from for lot in state.lots.values())
