"""A plan in the terminal: its lots, and its estimate beside the alternatives."""

from collections.abc import Iterator

from rich.console import RenderableType

from tour.report.terminal import table, text
from tour.schema.estimate import Estimate, Rounds
from tour.schema.task import Lot
from tour.schema.text import both_ends, count, one_line, some, usd

MOST_PLAN_ROWS = 30
MOST_NAMED_NEEDS = 3
ID_WIDTH = 32
NEEDS_WIDTH = 24
MISSION_WIDTH = 110


def plan(lots: list[Lot], estimate: Estimate, budget: float) -> Iterator[RenderableType]:
    """`lots` has each family as one lot."""
    yield text(f"Plan: {plan_size(lots, estimate)}", "bold")
    columns = ["lot!", "tier!", "needs", "mission"]
    rows = [_plan_row(lot) for lot in lots[:MOST_PLAN_ROWS]]
    if estimate.sizes or estimate.unknown:
        columns.insert(1, "size!")
        for row, lot in zip(rows, lots, strict=False):
            row.insert(1, _family_size(lot, estimate))
    yield table(columns, rows)
    if len(lots) > MOST_PLAN_ROWS:
        yield f"… and {len(lots) - MOST_PLAN_ROWS:,} more"
    yield from estimate_lines(estimate, budget)


def plan_size(lots: list[Lot], estimate: Estimate) -> str:
    known = 0
    for lot in lots:
        if lot.id in estimate.sizes:
            known += estimate.sizes[lot.id].lots
        elif lot.id not in estimate.unknown:
            known += 1
    if estimate.unknown:
        return f"{count(known, 'lot')}, and more once their files are made"
    return count(known, "lot")


def _family_size(lot: Lot, estimate: Estimate) -> str:
    if lot.id in estimate.unknown:
        return "not yet known"
    size = estimate.sizes.get(lot.id)
    if size is None:
        return ""
    if size.items == size.lots:
        return count(size.lots, "lot")
    return f"{count(size.items, 'row')} in {count(size.lots, 'lot')}"


def _plan_row(lot: Lot) -> list[str]:
    tier = "script" if lot.script else lot.tier
    return [both_ends(lot.id, ID_WIDTH), tier, _needs(lot), one_line(lot.mission, MISSION_WIDTH)]


def _needs(lot: Lot) -> str:
    if len(lot.needs) > MOST_NAMED_NEEDS:
        return count(len(lot.needs), "lot")
    return one_line(", ".join(lot.needs), NEEDS_WIDTH)


def estimate_lines(estimate: Estimate, budget: float) -> Iterator[str]:
    yield _estimate_line(estimate, budget)
    if estimate.unknown:
        yield f"Not in the estimate, since their files are not made yet: {some(estimate.unknown)}"
    if estimate.rounds:
        yield _rounds_line(estimate.rounds)
    if estimate.top_model_alone:
        line = f"The top model alone, unverified: about {usd(estimate.top_model_alone)}."
        if not estimate.unknown:
            line += f" This plan is {times(estimate.total, estimate.top_model_alone)} that."
        yield line
    if estimate.ways:
        yield "Cheaper ways:"
    for way in estimate.ways:
        catch = f" ({way.catch})" if way.catch else ""
        yield f"  {usd(estimate.total - way.saving)} with {way.choice}{catch}"


def _estimate_line(estimate: Estimate, budget: float) -> str:
    line = "Estimate, without retries"
    if estimate.is_partly_reused:
        line += " or what is reused"
    if estimate.is_batched:
        line += ", in batches"
    line += f": {usd(estimate.total)}"
    shares = [f"{role} {usd(amount)}" for role, amount in estimate.by_role.items() if amount]
    if shares:
        line += f" ({', '.join(shares)})"
    return f"{line}; budget {usd(budget)}"


def _rounds_line(rounds: Rounds) -> str:
    for_fewest = f"--budget {rounds.budget_for_fewest} makes the fewest"
    if rounds.expected is None:
        return f"The budget is likely to run out before the last round of batches; {for_fewest}, {rounds.fewest}."
    if not rounds.expected:
        return "No call of this plan can wait for a batch."
    line = f"Expect {count(rounds.expected, 'round')} of batches, each of up to a day"
    if rounds.expected <= rounds.fewest:
        return f"{line}; no larger --budget makes fewer."
    return f"{line}; {for_fewest}, {rounds.fewest}."


def times(cost: float, other: float) -> str:
    ratio = cost / other
    return f"{ratio:.2f} times" if ratio < 1 else f"{ratio:,.1f} times"


def fold_families(lots: list[Lot], groups: dict[str, list[str]], written: list[Lot]) -> list[Lot]:
    """A plan's lots, with each family as it was written in place of its members."""
    families = {lot.id: lot for lot in written}
    family_of_member = {member: family for family, members in groups.items() for member in members}
    folded: dict[str, Lot] = {}
    for lot in lots:
        family = family_of_member.get(lot.id)
        if family is None:
            folded[lot.id] = lot
        elif family not in folded:
            # A member has the tier that its family left to the default.
            folded[family] = families[family].model_copy(update={"tier": lot.tier})
    return list(folded.values())
