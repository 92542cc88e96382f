"""Runs the grid's verifier over labelled cases, and counts its errors."""

import json
from pathlib import Path

from tour.checks.criteria import Checker
from tour.concurrency import gather_limited
from tour.engine.run import Run
from tour.files.apply import replace_file
from tour.journal.past import CALIBRATION_FILE
from tour.llm.conversation import Unfinished
from tour.measure.rates import interval, worded
from tour.schema.arguments import CalibrateArguments
from tour.schema.attempt import Attempt, Changes, Work
from tour.schema.cases import Case
from tour.schema.errors import Failed
from tour.schema.events import Concluded
from tour.schema.job import Job
from tour.schema.task import Lot, Task
from tour.schema.text import count
from tour.verify.verifier import Verifier, prompt_version

SHIPPED = Path(__file__).with_name("cases.jsonl")


async def calibrate(run: Run, arguments: CalibrateArguments) -> bool:
    cases = arguments.cases
    said = list(
        zip(
            cases, await gather_limited((_judge(run, case) for case in cases), run.state.settings.parallel), strict=True
        )
    )
    judged = [(case, verdict) for case, verdict in said if verdict != "skipped"]
    if not judged:
        raise Failed("no case reached the verifier", "each fails a mechanical check, which a case must pass")
    ruled = [(case, verdict) for case, verdict in judged if verdict != "unverified"]
    errors = {
        "false_accepts": [verdict == "pass" for case, verdict in ruled if case.verdict == "fail"],
        "false_rejects": [verdict == "fail" for case, verdict in ruled if case.verdict == "pass"],
        "unverified": [verdict == "unverified" for _, verdict in judged],
    }
    rates = [f"{name.replace('_', ' ')} {worded(sum(found), len(found))}" for name, found in errors.items()]
    data = {name: {"count": sum(f), "of": len(f), "interval": interval(sum(f), len(f))} for name, f in errors.items()}
    result = data | {
        "run_id": run.state.started.run_id,
        "model": run.grid.verifier.model,
        "prompt": prompt_version(),
        "summary": ", ".join(rates),
        "cost_usd": run.state.cost,
        "cases": [
            {"id": case.id, "right": case.verdict, "said": verdict, "fault": case.fault} for case, verdict in said
        ],
    }
    replace_file(run.folder / CALIBRATION_FILE, json.dumps(result, indent=1).encode())
    lines = [rate.capitalize() for rate in rates]
    if skipped := len(said) - len(judged):
        lines.append(f"{count(skipped, 'case')} left out: a mechanical check stops them before the verifier")
    wrong = [(case, verdict) for case, verdict in ruled if verdict != case.verdict]
    lines += [f"{case.id}: said {verdict} ({case.fault or 'sound'})" for case, verdict in wrong]
    headline = f"Calibrated {run.grid.verifier.model} on {count(len(judged), 'case')}"
    run.journal.emit(Concluded(headline=headline, lines=lines, files=[str(run.folder / CALIBRATION_FILE)], data=result))
    return True


async def _judge(run: Run, case: Case) -> str:
    """As in a run, and with no hint of the label."""
    sources: Changes = {
        path: run.journal.put_file(text.encode(errors="replace")) for path, text in case.sources.items()
    }
    lot = Lot(id=case.id, mission=case.mission, materials=list(sources), output=case.file, criteria=case.criteria)
    snapshot = run.state.started.snapshot
    job = Job(
        key=f"case/{case.id}",
        task=Task(goal=case.mission),
        lot=lot,
        attempt=Attempt(1, ""),
        snapshot=snapshot,
        inherited=sources,
    )
    work, inputs = (
        Work(changes={case.file: run.journal.put_file(case.deliverable.encode(errors="replace"))}),
        run.environment.inputs_of(job),
    )
    checks = await Checker(job, inputs, run.environment.commands).run(work)
    if any(check.status != "passed" for check in checks):
        return "skipped"
    try:
        verdict = await Verifier(job, inputs, run.client, run.environment).judge(job.key, work, checks)
    except Unfinished:
        return "unverified"
    return "pass" if verdict.passed else "fail"
