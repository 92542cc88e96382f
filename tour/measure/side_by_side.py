"""Sets the errors and the cost of several variants in one table.

A variant costs what it would if it were measured alone, so a call that variants share counts for each of them.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tour.engine.run import Run
from tour.measure.case_judge import step_key_of
from tour.measure.rates import in_brief
from tour.measure.scores import Score
from tour.schema.events import CallEnded, Concluded, ResultTable
from tour.schema.grid import Grid
from tour.schema.text import count, usd
from tour.schema.variants import Variant
from tour.verify.excerpts import SHORT_SOURCE
from tour.verify.scout import scout_version
from tour.verify.verifier import prompt_version


@dataclass
class _MeasuredVariant:
    variant: Variant
    score: Score
    step_costs: dict[str, float]

    @property
    def scout_cost(self) -> float:
        return sum(self.step_costs.get(judged.scout_key, 0) for judged in self.score.reached)

    @property
    def cost(self) -> float:
        return self.scout_cost + sum(self.step_costs.get(judged.verdict_key, 0) for judged in self.score.reached)

    @property
    def scouted(self) -> int:
        return len([judged for judged in self.score.reached if judged.scout_key])

    @property
    def in_excerpts(self) -> int:
        return len([judged for judged in self.score.reached if judged.in_excerpts])


def side_by_side(run: Run, variants: list[Variant], scores: list[Score]) -> Concluded:
    step_costs = _step_costs(run)
    rows = [_MeasuredVariant(variant, score, step_costs) for variant, score in zip(variants, scores, strict=True)]
    subject = count(len(rows), "variant") if len(rows) > 1 else f"the {variants[0].name}"
    return Concluded(
        headline=f"Calibrated {subject} on {count(len(scores[0].reached), 'case')}",
        table=_table(rows),
        lines=list(_lines(rows)),
        # With no `model` at the top, no release takes this for the calibration of a single verifier.
        data={
            "run_id": run.state.started.run_id,
            "cost_usd": run.state.cost,
            "variants": [_as_json(row, run.grid) for row in rows],
        },
    )


def _step_costs(run: Run) -> dict[str, float]:
    """A call that failed has no key, and says nothing of its variant."""
    costs: dict[str, float] = defaultdict(float)
    for event in run.journal.events():
        if isinstance(event, CallEnded) and event.key:
            costs[step_key_of(event.key)] += event.cost
    return costs


def _table(rows: list[_MeasuredVariant]) -> ResultTable:
    columns = ["variant", *(rate.name for rate in rows[0].score.rates), "cost"]
    cells = []
    for row in rows:
        rates = [in_brief(rate.errors, rate.cases) for rate in row.score.rates]
        cells.append([row.variant.name, *rates, usd(row.cost)])
    return ResultTable(columns=columns, rows=cells)


def _lines(rows: list[_MeasuredVariant]) -> Iterator[str]:
    yield "Each range is a 95% interval"
    on_excerpts = [row for row in rows if row.variant.reading == "excerpts"]
    if on_excerpts:
        yield from _excerpt_lines(on_excerpts[0])  # all of them have the same scout
    keys = [
        key for row in rows for judged in row.score.reached for key in (judged.scout_key, judged.verdict_key) if key
    ]
    if len(set(keys)) < len(keys):
        yield "A call that variants share was paid for once, and is in the cost of each"
    yield from rows[0].score.left_out_lines()
    for row in rows:
        yield from row.score.mistake_lines(f"the {row.variant.name}")


def _excerpt_lines(row: _MeasuredVariant) -> Iterator[str]:
    cases = len(row.score.reached)
    too_short = f"no source of over {SHORT_SOURCE:,} characters"
    if not row.scouted:
        yield f"Excerpts made no difference: the cases have {too_short}, so all were read whole, with no scout"
        return
    scout_share = f"the cost includes {usd(row.scout_cost)} for the scout"
    yield f"{row.in_excerpts} of {count(cases, 'case')} read in excerpts; {scout_share}"
    if row.scouted < cases:
        yield f"Excerpts made no difference to {count(cases - row.scouted, 'case')} with {too_short}"
    if row.in_excerpts < row.scouted:
        yield f"{count(row.scouted - row.in_excerpts, 'case')} read whole, as the scout failed or found nothing"


def _as_json(row: _MeasuredVariant, grid: Grid) -> dict[str, Any]:
    variant = row.variant
    data = {
        "role": variant.role,
        "model": variant.route.model,
        "effort": variant.route.effort,
        "reading": variant.reading,
        "prompt": prompt_version(),
        **row.score.rates_json(),
        "summary": row.score.summary,
        "cost_usd": row.cost,
    }
    if variant.reading == "excerpts":
        data["scout"] = grid.scout_route.name_and_effort
        data["scout_prompt"] = scout_version()
        data["scout_cost_usd"] = row.scout_cost
        data["cases_in_excerpts"] = row.in_excerpts
        data["summary"] = f"{row.score.summary}, with {count(row.in_excerpts, 'case')} read in excerpts"
    return data | {"cases": row.score.cases_json()}
