"""The rules for `split`, `columns`, `tolerate` and an output that code joins."""

from collections.abc import Iterator

from tour.documents.writing.table import TABLE_SUFFIXES
from tour.plan.families import has_one_output
from tour.plan.faults import PlanFault
from tour.plan.placeholders import has_placeholder, names_its_piece
from tour.schema.families import ROW_CHECKS
from tour.schema.task import Lot, Task
from tour.schema.text import some


def written_family_faults(lot: Lot, task: Task) -> Iterator[PlanFault]:
    """For a lot as it is written, before it expands. The locations are within the lot."""
    for key in ("split", "columns"):
        if getattr(lot, key) and not lot.for_each:
            yield PlanFault((key,), f"`{key}` needs `for_each`", "name the file or files in `for_each`")
    if lot.verify == "sample" and not lot.for_each:
        yield PlanFault(("verify",), "`verify: sample` is for a family", "give the lot `for_each`, or remove it")
    has_a_sample = lot.for_each and task.verification_of(lot) == "sample"
    if lot.tolerate is not None and not lot.columns and not has_a_sample:
        hint = "give the lot `columns` or `verify: sample`, or remove it"
        yield PlanFault(("tolerate",), "`tolerate` is for a table, or for a family that is verified by sample", hint)
    if lot.columns:
        yield from _table_faults(lot)
    elif lot.split:
        yield from _split_faults(lot)


def growing_family_faults(family: Lot) -> Iterator[PlanFault]:
    """For a family that gets its members during the run."""
    if any(map(has_placeholder, family.needs)):
        hint = "need the whole family, and name this lot's own file in `materials`"
        yield PlanFault(("needs",), "a family that is split, joined or a table cannot need lots by `$stem`", hint)


def _table_faults(table: Lot) -> Iterator[PlanFault]:
    for key in ("script", "writes"):
        if getattr(table, key):
            yield PlanFault((key,), f"a table is filled in by a worker and built by code, so it takes no `{key}`")
    if table.output and has_placeholder(table.output, with_part=True):
        yield PlanFault(("output",), "a family makes one table, so its `output` takes no placeholder")
    elif table.output and not table.output.lower().endswith(TABLE_SUFFIXES):
        yield PlanFault(
            ("output",), f'a table cannot be saved as "{table.output}"', f"use {some(list(TABLE_SUFFIXES))}"
        )
    for index, criterion in enumerate(table.criteria):
        if criterion.file or (criterion.check and criterion.check not in ROW_CHECKS):
            hint = (
                f"use a sentence or {', '.join(ROW_CHECKS)}, with no `file`; put a check of the whole table in `done`"
            )
            yield PlanFault(("criteria", index), "a table's criteria apply to every row, and this one cannot", hint)


def _split_faults(family: Lot) -> Iterator[PlanFault]:
    if family.output and not has_one_output(family) and not names_its_piece(family.output):
        hint = "add `$part`, or take the placeholders out to have code join the replies"
        yield PlanFault(("output",), f'the pieces of one file would all write "{family.output}"', hint)
    for pattern in family.writes:
        if not names_its_piece(pattern):
            yield PlanFault(("writes",), f'the pieces of one file could all write "{pattern}"', "add `$part`")
