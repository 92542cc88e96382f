"""A table's mechanical criteria apply to every row: each runs on the row's new values, one to a line."""

from collections.abc import AsyncIterator

from tour.checks.mechanical import BY_NAME
from tour.checks.subject import CannotRun, Fails, Subject
from tour.files.workspace import Workspace
from tour.schema.task import Lot
from tour.tables.cells import Cell


async def row_faults(row: dict[str, Cell], lot: Lot, inputs: Workspace) -> AsyncIterator[str]:
    text = "\n".join(row[column].value for column in lot.columns if column in row)
    subject = Subject("row", text, inputs, inputs, network=False)
    for id, criterion in lot.numbered.items():
        if not criterion.check:
            continue
        try:
            await BY_NAME[criterion.check](subject, criterion.value)
        except Fails as failure:
            yield f"the row fails {id} ({criterion}): {failure}"
        except CannotRun as cause:
            raise RowCheckCannotRun(f"{id} could not run: {cause}") from None


class RowCheckCannotRun(Exception):
    """That is no fault of the worker's, and neither a pass nor a rejection."""
