"""The edits to a lot that may make it cheaper. Each gives the line to write and the part as it would then be."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby

from tour.plan.costs import assumptions
from tour.plan.costs.loads import ALL, Load, Part, WordLimits
from tour.plan.costs.pricer import Pricer
from tour.plan.costs.sizes import Size
from tour.sampling.rule import is_sampled
from tour.schema.families import Split

LARGEST_ROWS = 100  # that a piece is advised to have
LARGEST_WORDS = 8_000
LARGEST_PIECE = 20_000  # tokens


@dataclass(frozen=True)
class Change:
    line: str
    part: Part
    catch: str  # what it gives up, or when it is unwise


def excerpts(part: Part, pricer: Pricer) -> Change | None:
    if part.lot.writes or all(load.in_excerpts for load in part.loads):
        return None
    if not any(load.sources.text / load.items > assumptions.SHORT_SOURCE for load in part.loads):
        return None
    loads = [replace(load, in_excerpts=True) for load in part.loads]
    return Change("reading: excerpts", replace(part, loads=loads), "the verifier sees passages, not whole sources")


def sample(part: Part, pricer: Pricer) -> Change | None:
    if not part.lot.for_each or pricer.task.verification_of(part.lot) == "sample":
        return None
    changed = _with_fields(part, verify="sample")
    if not is_sampled(changed.lot, pricer.task, part.items):
        return None
    return Change("verify: sample", changed, "a cheap model screens every item, and the verifier sees a sample")


def cheapest_tier(part: Part, pricer: Pricer) -> Change | None:
    tier = pricer.grid.tier_names[0]
    if not part.has_worker or part.lot.tier == tier or _is_reused(part):
        return None
    return Change(f"tier: {tier}", _with_fields(part, tier=tier), "only if that tier is seldom wrong, as retries cost")


def larger_pieces(part: Part, pricer: Pricer) -> Change | None:
    """Not where that would change the result: a table's sections are its rows, and a word limit is each piece's."""
    lot = part.lot
    if not lot.split or _is_reused(part):
        return None
    if lot.columns and lot.split.words:
        return None
    if not lot.columns and WordLimits.of(lot.criteria) != WordLimits():
        return None
    if lot.split.rows:
        unit, size, largest = "rows", lot.split.rows, LARGEST_ROWS
    else:
        assert lot.split.words
        unit, size, largest = "words", lot.split.words, LARGEST_WORDS
    longest = max(load.own.tokens for load in part.loads)
    times = min(largest // size, int(LARGEST_PIECE // max(longest, 1)))
    if times < 2:
        return None
    changed = _with_fields(part, split=Split.model_validate({unit: size * times}))
    changed = replace(changed, loads=_merged_loads(part, times))
    return Change(f"split: {{{unit}: {size * times}}}", changed, "fewer, larger pieces")


CHANGES: tuple[Callable[[Part, Pricer], Change | None], ...] = (excerpts, sample, cheapest_tier, larger_pieces)


def _with_fields(part: Part, **fields: object) -> Part:
    return replace(part, lot=part.lot.model_copy(update=fields))


def _is_reused(part: Part) -> bool:
    """Another tier or other pieces would have that work done again."""
    return any(load.remaining != ALL for load in part.loads)


def _merged_loads(part: Part, times: int) -> list[Load]:
    runs = []
    for _, of_one_file in groupby(part.loads, key=lambda load: load.file):
        loads = list(of_one_file)
        runs += [loads[start : start + times] for start in range(0, len(loads), times)]
    merged = []
    for run in runs:
        written = sum(load.written for load in run)
        if not part.lot.columns:
            written -= (len(run) - 1) * assumptions.DELIVERABLE
        load = replace(
            run[0],
            own=sum((load.own for load in run), Size()),
            written=written,
            decisions=sum(load.decisions for load in run),
            cells=sum(load.cells for load in run),
            items=sum(load.items for load in run),
            sharers=len(runs),
        )
        merged.append(load)
    return merged
