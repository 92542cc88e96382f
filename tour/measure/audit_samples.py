"""The part of an audit that is about samples: the bound, and that nothing unseen is called verified."""

from collections.abc import Iterator
from typing import Any

from tour.engine.actions import CloseSample
from tour.engine.drawing import sample_result
from tour.engine.looks import Look, screened_items
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.journal.record import Record
from tour.sampling.rule import tolerance_of
from tour.schema.samples import SampleResult


def recomputed_samples(state: State, record: Record) -> dict[str, SampleResult]:
    """Of each family whose sample is closed, from the recorded order and the verifier's findings."""
    results = {}
    for family in state.graph.families.values():
        if family.sample is None or family.sample.result is None:
            continue
        members = list(state.graph.lots_of([family.id]))
        look = Look(family.sample, members, tolerance_of(family.lot, state.task))
        closing = CloseSample(look.draws.drawn, look.most_wrong, is_reached=look.most_wrong <= look.allowed)
        results[family.id] = sample_result(family, closing, state, record)
    return results


def reported_sample_faults(reported: list[dict[str, Any]], samples: dict[str, SampleResult]) -> Iterator[str]:
    by_family = {sample["lot"]: sample for sample in reported}
    for family in sorted(by_family.keys() - samples.keys()):
        yield f"the report has a sample of {family}, and the journal does not"
    for family, result in samples.items():
        if family not in by_family:
            yield f"the report leaves out the sample of {family}"
            continue
        for key in ("items", "verified", "rejected", "drawn", "bound"):
            claimed = by_family[family][key]
            found = getattr(result, key)
            if claimed != found:
                yield f"the sample of {family}: the report gives {key} as {claimed}, and its rulings give {found}"


def screening_faults(state: State, samples: dict[str, SampleResult]) -> Iterator[str]:
    """Items that only the screen passed may be delivered under a bound that was reached, and never as verified."""
    holders = [lot for lot in state.lots.values() if _delivers_screened_items(lot)]
    for lot in holders:
        if lot.status == "verified":
            yield f"lot {lot.id} is verified, yet it holds items that only the screen passed"
    for owner in dict.fromkeys(lot.owner or lot.id for lot in holders):
        if owner not in samples or not samples[owner].is_reached:
            yield f"{owner} delivers items that only the screen passed, yet no sample of it reaches its bound"
        if owner in state.graph.families and state.graph[owner].status == "verified":
            yield f"the family {owner} is verified, yet it holds items that only the screen passed"
    if holders and state.ended and state.ended.status == "verified":
        yield "the run is verified, yet it holds items that only the screen passed"


def _delivers_screened_items(lot: LotState) -> bool:
    return lot.status == "screened" or (lot.delivers and bool(screened_items(lot)))
