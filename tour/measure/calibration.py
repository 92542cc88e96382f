"""Runs the grid's verifier over labelled cases, and counts its errors."""

import json
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from tour.checks.criteria import Checker
from tour.llm.conversation import Unfinished
from tour.measure.rates import interval, worded
from tour.runner.context import Run
from tour.runner.intake import Intake, routing_for
from tour.runner.options import Options
from tour.runner.past import CALIBRATION_FILE
from tour.spec.attempt import Attempt, Changes, Job, Work
from tour.spec.errors import Failed, InputError, Problem
from tour.spec.events import Concluded
from tour.spec.fields import AnyCase, Pattern, Sentence, Written, fault
from tour.spec.reader import Source, read_text
from tour.spec.task import Criteria, Lot, LotId, Task
from tour.spec.text import count
from tour.verify.verifier import Verifier, prompt_version
from tour.workspace.apply import replace_file

SHIPPED = Path(__file__).with_name("cases.jsonl")


class Case(Written):
    id: LotId
    mission: Sentence
    sources: dict[Pattern, str] = {}
    criteria: Annotated[Criteria, Field(min_length=1)]
    deliverable: str
    file: Pattern = "deliverable.md"
    verdict: Annotated[Literal["pass", "fail"], AnyCase]
    fault: str = ""
    split: str = ""
    note: str = ""

    @model_validator(mode="after")
    def _needs_no_sandbox(self) -> Self:
        if any(criterion.command for criterion in self.criteria):
            raise fault("a case cannot have a `command` check")
        return self


def read_cases(file: Path | None, split: str, options: Options) -> Intake:
    cases: dict[str, Case] = {}
    problems = []
    for number, line in enumerate(read_text(file or SHIPPED).split("\n"), 1):
        where = f"{file or SHIPPED}:{number}"
        try:
            if line.strip():
                data = json.loads(line)
                case = Source(where, {"id": f"line-{number}"} | data if isinstance(data, dict) else data).validate(Case)
                if case.id in cases:
                    problems.append(Problem(f'the id "{case.id}" is repeated', where=where))
                cases[case.id] = case
        except (ValueError, RecursionError):
            problems.append(Problem("this line is not valid JSON", "write one case on each line", where))
        except InputError as error:
            problems += error.problems
    chosen = [case.written() for case in cases.values() if split in ("", case.split)]
    if problems or not chosen:
        raise InputError.of(
            problems[:20] or [Problem(f"{file or SHIPPED} has no case{f' in the split {split}' * bool(split)}")]
        )
    name = file.name if file else "the model-labelled cases that ship with tour"
    task = Task(goal=f"Measure the verifier on {name}.")
    return Intake("calibrate", task, Path.cwd(), routing_for(options, Path()), Source(name), {"cases": chosen})


async def calibrate(run: Run) -> bool:
    cases = [Case.model_validate(case) for case in run.state.started.arguments["cases"]]
    said = list(zip(cases, await run.side_by_side(_judge(run, case) for case in cases), strict=True))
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
        run.shop.inputs_of(job),
    )
    checks = await Checker(job, inputs, run.shop.commands).run(work)
    if any(check.status != "passed" for check in checks):
        return "skipped"
    try:
        verdict = await Verifier(job, inputs, run.client, run.shop).judge(job.key, work, checks)
    except Unfinished:
        return "unverified"
    return "pass" if verdict.passed else "fail"
