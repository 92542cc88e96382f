"""Runs the grid's verifier, or several variants of it, over labelled cases, and records their errors."""

import json
from pathlib import Path

from tour.concurrency import gather_limited
from tour.engine.run import Run
from tour.files.apply import replace_file
from tour.journal.past import CALIBRATION_FILE
from tour.measure.case_judge import CaseJudge
from tour.measure.scores import Score
from tour.measure.side_by_side import side_by_side
from tour.schema.arguments import CalibrateArguments
from tour.schema.errors import Failed, InputError
from tour.schema.events import Concluded
from tour.schema.text import count
from tour.schema.variants import Variant
from tour.verify.verifier import prompt_version

SHIPPED = Path(__file__).with_name("cases.jsonl")
_NO_RANDOM_SAMPLE = (
    "These cases are no random sample: you decide mostly where you disagree with the verifier, "
    "so they can compare verifiers, but do not give its error rates"
)


async def calibrate(run: Run, arguments: CalibrateArguments) -> bool:
    if arguments.variants:
        _check_prices(run, arguments.variants)
        # One after the other, so that each finds its prompt in the cache, and recalls the calls that it shares.
        scores = [await _score(run, arguments, variant) for variant in arguments.variants]
        conclusion = side_by_side(run, arguments.variants, scores)
    else:
        score = await _score(run, arguments, Variant(route=run.grid.verifier))
        conclusion = _conclusion(run, score)

    if arguments.from_runs:
        conclusion = _on_decisions(conclusion, arguments)

    file = run.folder / CALIBRATION_FILE
    replace_file(file, json.dumps(conclusion.data, indent=1).encode())
    run.journal.emit(conclusion.model_copy(update={"files": [str(file)]}))
    return True


def _on_decisions(conclusion: Concluded, arguments: CalibrateArguments) -> Concluded:
    """Its mark in the data keeps later reports from quoting these rates as the verifier's."""
    notes = [_NO_RANDOM_SAMPLE, *arguments.notes]
    data = conclusion.data | {"from_runs": True, "notes": notes}
    headline = f"{conclusion.headline} from your decisions"
    return conclusion.model_copy(update={"headline": headline, "lines": [*notes, *conclusion.lines], "data": data})


def _check_prices(run: Run, variants: list[Variant]) -> None:
    """A resume may have brought another grid."""
    for variant in variants:
        if variant.route.model not in run.grid.models:
            hint = "resume with a --routing that gives its `input` and `output` under `models`"
            raise InputError(f'this run measures "{variant.route.model}", which has no price in the grid', hint)


async def _score(run: Run, arguments: CalibrateArguments, variant: Variant) -> Score:
    parallel = run.state.settings.parallel
    # Calls that start together cannot read what one of them writes to the cache.
    judge = CaseJudge(run, variant, is_alone=not arguments.variants, has_peers=len(arguments.cases) > 2 * parallel)
    score = Score(await gather_limited(map(judge.judge, arguments.cases), parallel))
    if not score.reached:
        raise Failed("no case reached the verifier", "each fails a mechanical check, which a case must pass")
    return score


def _conclusion(run: Run, score: Score) -> Concluded:
    model = run.grid.verifier.model
    rate_lines = [str(rate).capitalize() for rate in score.rates]
    return Concluded(
        headline=f"Calibrated {model} on {count(len(score.reached), 'case')}",
        lines=[*rate_lines, *score.left_out_lines(), *score.mistake_lines()],
        data={
            **score.rates_json(),
            "run_id": run.state.started.run_id,
            "model": model,
            "prompt": prompt_version(),
            "summary": score.summary,
            "cost_usd": run.state.cost,
            "cases": score.cases_json(),
        },
    )
