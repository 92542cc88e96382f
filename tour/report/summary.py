"""The content of report.json, from which the other reports are drawn."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from tour.engine import pilot
from tour.engine.lots import AttemptRecord, LotState
from tour.engine.state import State
from tour.files.workspace import Files
from tour.journal import past
from tour.journal.record import Record, adapter
from tour.report import outcome
from tour.schema.attempt import Ruling
from tour.schema.text import count, distinct
from tour.verify.verifier import prompt_version

Json = dict[str, Any]


def summarise(state: State, record: Record, folder: Path) -> Json:
    started, planned = state.started, state.planned
    snapshot, chosen = record.load(Files, started.snapshot), pilot.lots_in_scope(state)
    members: dict[tuple[str, ...], list[str]] = {}

    def needs_of(needs: list[str]) -> list[str]:
        """report.json names a family's lots one by one. Lots with the same needs share one list."""
        if tuple(needs) not in members:
            members[tuple(needs)] = distinct(lot.id for lot in state.graph.lots_of(needs))
        return members[tuple(needs)]

    last_writer = {path: id for id, each in state.lots.items() for path in each.accepted}
    produced = [
        {
            "path": path,
            "change": "deleted" if not entry else "changed" if path in snapshot else "new",
            "lot": last_writer.get(path, ""),
            "sha256": entry and entry.hash,
            "bytes": entry and entry.size,
        }
        for path, entry in state.deliverables.items()
    ]
    plan = planned and planned.plan.model_dump(exclude={"lots"}) | {"estimate_usd": planned.estimate.by_role}
    return {
        "version": 1,
        "run_id": started.run_id,
        "kind": started.kind,
        "status": outcome.status_of(state),
        "headline": outcome.headline(state),
        "goal": started.task.goal,
        "replay": outcome.replay_notice(state),
        "cost_usd": state.cost,
        "unconfirmed_usd": state.spending.unconfirmed,
        "budget_usd": state.settings.budget,
        "seconds": round(state.seconds, 3),
        "caveats": list(outcome.caveats(state)),
        "trust": [*_design(state, snapshot, folder), *_canaries(state), *_calibrations(state, folder)],
        "open": list(outcome.still_open(state)),
        "next": outcome.next_command(state, folder),
        "applied": state.is_applied,
        "result": state.concluded and state.concluded.model_dump(include={"lines", "files", "data"}),
        "produced": produced,
        "lots": [_lot(lot, needs_of(lot.lot.needs), started.time) for lot in chosen],
        "left_out": pilot.left_out(state),
        "done": state.done and _lot(state.done, [], started.time),
        "plan": plan,
        "canaries": [each.model_dump(include={"lot", "fault", "result"}) for each in state.canaries],
        "costs": [
            dict(zip(("role", "tier", "model"), key, strict=True)) | asdict(tally)
            for key, tally in state.spending.tallies.items()
        ],
        "failed_calls": state.spending.failed_calls,
        "fetched": [{"path": path, "url": each.source, "time": each.time} for path, each in started.fetched.items()],
        "notes": [note.text for note in state.notes if not note.warning],
    }


def _lot(each: LotState, needs: list[str], start: float) -> Json:
    return {
        "id": each.lot.id,
        "status": each.status,
        "reason": each.reason,
        "mission": each.lot.mission,
        "tier": each.lot.tier,
        "needs": needs,
        "files": list(each.accepted),
        "reused_from": each.reused_from,
        "cost_usd": each.cost,
        "attempts": [
            _attempt(tried, start, "script" if each.lot.script else tried.attempt.tier) for tried in each.attempts
        ],
    }


def _attempt(tried: AttemptRecord, start: float, tier: str) -> Json:
    about = {
        "number": tried.attempt.number,
        "reused_from": tried.reused_from,
        "tier": tier,
        "model": tried.model,
        "cost_usd": tried.cost,
    }
    times = {"began": round(tried.began - start, 3), "seconds": round(max(tried.ended - tried.began, 0), 3)}
    if not (ended := tried.outcome):
        return about | times | {"status": "unfinished", "complaints": [], "checks": [], "rulings": []}
    found: Json = {
        "status": ended.status,
        "complaints": ended.complaints,
        "checks": [vars(check) | {"history": check.history} for check in ended.checks],
        "rulings": adapter(tuple[Ruling, ...]).dump_python(ended.rulings),
    }
    if ended.micro_fix:
        answered = [ruling.reason for ruling in ended.fixed_rulings]
        found["micro_fix"] = vars(ended.micro_fix) | {"kept": ended.status == "verified", "reasons": answered}
    if ended.waived:
        found["waived"] = [vars(check) for check in ended.waived]
    if ended.work.dropped:
        found["dropped"] = ended.work.dropped
    if fetched := ended.work.fetched.items():
        found["fetched"] = [{"path": path, "origin": each.source, "time": each.time} for path, each in fetched]
    return about | times | found


def _design(state: State, snapshot: Files, folder: Path) -> list[str]:
    if not (path := state.started.task.design) or path not in snapshot:
        return []
    if not (found := past.review_of(snapshot[path].hash, folder)):
        return [f"The design {path} has not been reviewed: there is no review of these exact bytes."]
    verdict = "passed a blind review" if found[1].get("passed") else "did not pass their blind review"
    return [f"These exact bytes of the design {path} {verdict} ({found[0].name})."]


def _canaries(state: State) -> list[str]:
    caught = sum(each.result == "caught" for each in state.canaries)
    return (
        [f"Canaries: the verifier caught {caught} of {count(len(state.canaries), 'planted fault')}."]
        if state.canaries
        else []
    )


def _calibrations(state: State, folder: Path) -> list[str]:
    tiers = dict.fromkeys(tier for role, tier, _ in state.spending.tallies if role == "verifier")
    models = dict.fromkeys(state.settings.routing.grid.verifier_of(tier).model for tier in tiers)
    known = [data for _, data in past.results(past.CALIBRATION_FILE, folder)] if models else []
    lines = []
    for model in models if state.started.kind != "calibrate" else ():
        fitting = (data for data in known if (data.get("model"), data.get("prompt")) == (model, prompt_version()))
        latest = next((f"{data.get('summary')} (run {data.get('run_id')})" for data in fitting), None)
        lines.append(
            f"Calibration of the verifier {model}: {latest or 'none with this prompt; tour calibrate makes one'}."
        )
    return lines
