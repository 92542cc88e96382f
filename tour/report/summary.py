"""Builds the content of report.json, from which the other reports are drawn. Its keys are a public format."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from tour.engine import pilot
from tour.engine.acceptance import reported_status
from tour.engine.lots import AttemptRecord, LotState
from tour.engine.state import State
from tour.engine.tolerance import count_disputes
from tour.files.workspace import Files, Library
from tour.journal.record import Record, adapter
from tour.report import outcome, outline, prices
from tour.report.asking import offer
from tour.report.assurance import assurance
from tour.report.attention import Concern, attention
from tour.report.caveats import caveats
from tour.report.decision_caveats import edits_in_the_way
from tour.report.decisions import decision_entries
from tour.report.drafts import draft_of, draft_path, has_draft
from tour.report.folder import RunFolder
from tour.report.formulas import formula_caveats
from tour.report.reading import scout_fault
from tour.report.samples import sample_lines
from tour.report.trust import trust_lines
from tour.schema.attempt import Dispute, Entry, Outcome, Ruling
from tour.schema.text import distinct

Json = dict[str, Any]

FORMAT_VERSION = 1


def summarise(state: State, record: Record, folder: Path) -> Json:
    started = state.started
    snapshot = record.load(Files, started.snapshot)
    library = Library(record, started=state.started)
    concerns = list(attention(state, library))
    edits = edits_in_the_way(RunFolder(folder, record, state), state)
    return {
        "version": FORMAT_VERSION,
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
        "sampling": list(sample_lines(state)),
        "caveats": [*edits, *formula_caveats(state, library), *caveats(state)],
        "trust": list(trust_lines(state, snapshot, folder)),
        "assurance": assurance(state),
        "assumptions": assumptions_of(state),
        "attention": adapter(list[Concern]).dump_python(concerns),
        "decisions": decision_entries(state, folder),
        "open": list(outcome.still_open(state, folder)),
        "questions": [{"name": question.name, "text": question.text} for question in outcome.planner_questions(state)],
        "next": outcome.next_command(state, folder),
        "decide": offer(concerns, state, library, folder).commands,
        "applied": state.is_applied,
        "result": _result(state),
        "produced": _produced(state, snapshot),
        "lots": _lots(state, folder),
        "families": [_family(family, state, folder) for family in outline.families_in_scope(state)],
        "samples": _samples(state),
        "left_out": pilot.left_out(state),
        "done": _merged_result(state, folder),
        "plan": _plan(state),
        "canaries": [canary.model_dump(include={"lot", "fault", "result"}) for canary in state.canaries],
        "costs": [payer._asdict() | asdict(tally) for payer, tally in state.spending.tallies.items()],
        "failed_calls": state.spending.failed_calls,
        "fetched": [{"path": path, "url": page.source, "time": page.time} for path, page in started.fetched.items()],
        "notes": [note.text for note in state.notes if not note.warning],
    }


def lots_and_merged_result(report: Json) -> list[Json]:
    lots = list(report["lots"])
    if report["done"]:
        lots.append(report["done"])
    return lots


def _result(state: State) -> Json | None:
    if not state.concluded:
        return None
    result = state.concluded.model_dump(include={"lines", "files", "data"})
    if state.concluded.table:
        result["table"] = state.concluded.table.model_dump()
    return result


def assumptions_of(state: State) -> list[str]:
    of_the_planner = state.planned.plan.assumptions if state.planned else []
    return distinct([*state.task.assumptions, *of_the_planner])


def _plan(state: State) -> Json | None:
    if not state.planned:
        return None
    plan = state.planned.plan.model_dump(exclude={"lots"})
    plan["estimate_usd"] = state.planned.estimate.by_role
    plan["top_model_alone_estimate_usd"] = state.planned.estimate.top_model_alone
    plan["against_estimates"] = prices.after(state)
    return plan


def _produced(state: State, snapshot: Files) -> list[Json]:
    last_writers = {}
    for lot in state.graph.deliverers():
        for path in lot.accepted:
            last_writers[path] = lot.id
    files = []
    for path, entry in state.deliverables.items():
        files.append(_file(path, entry, last_writers.get(path, ""), existed=path in snapshot))
    return files


def _file(path: str, entry: Entry | None, lot_id: str, *, existed: bool) -> Json:
    if entry is None:
        return {"path": path, "change": "deleted", "lot": lot_id, "sha256": None, "bytes": None}
    change = "changed" if existed else "new"
    return {"path": path, "change": change, "lot": lot_id, "sha256": entry.hash, "bytes": entry.size}


def _lots(state: State, folder: Path) -> list[Json]:
    # A list of needs can be long, so lots with the same needs share one.
    needed_lots: dict[tuple[str, ...], list[str]] = {}
    lots = []
    for lot in pilot.lots_in_scope(state):
        needs = tuple(lot.lot.needs)
        if needs not in needed_lots:
            needed_lots[needs] = _needed(needs, state)
        lots.append(_lot(lot, needed_lots[needs], state, folder))
    return lots


def _needed(needs: tuple[str, ...], state: State) -> list[str]:
    """A family that can only be needed as a whole is named itself, and any other lot by lot."""
    ids = []
    for need in needs:
        if state.graph[need].grows:
            ids.append(need)
        else:
            ids += [lot.id for lot in state.graph.lots_of([need])]
    return distinct(ids)


def _family(family: LotState, state: State, folder: Path) -> Json:
    members = list(state.graph.lots_of([family.id]))
    disputes = count_disputes(family, state)
    return {
        "id": family.id,
        "status": family.status,
        "reason": family.reason,
        "mission": family.lot.mission,
        "for_each": family.lot.for_each,
        "columns": {name: column.ask for name, column in family.lot.columns.items()},
        "output": family.lot.reply_file if family.joins else None,
        "draft": draft_path(family, folder) if has_draft(family, folder) else None,
        "lots": len(members),
        "statuses": outline.count_statuses(members),
        "items": disputes.items,
        "disputed_items": disputes.disputed,
        "tolerate": disputes.share if family.lot.columns else None,
        "cost_usd": sum(member.cost for member in members),
    }


def _samples(state: State) -> list[Json]:
    samples = []
    for id, family in state.graph.families.items():
        result = family.sample.result if family.sample else None
        if result:
            counts = result.model_dump(include={"items", "verified", "rejected", "drawn"})
            samples.append({"lot": id, **counts, "bound": result.bound})
    return samples


def _merged_result(state: State, folder: Path) -> Json | None:
    if not state.done:
        return None
    merged = _lot(state.done, [], state, folder)
    if merged["status"] == "accepted":
        for attempt in merged["attempts"]:
            if attempt["status"] == "verified":
                attempt["status"] = "accepted"
    return merged


def _lot(lot: LotState, needs: list[str], state: State, folder: Path) -> Json:
    family = outline.family_of(lot, state)
    return {
        "id": lot.id,
        "family": family.id if family else None,
        "status": reported_status(lot, state),
        "reason": lot.reason,
        "mission": lot.lot.mission,
        "tier": lot.lot.tier,
        "needs": needs,
        "files": list(lot.accepted),
        "draft": draft_of(lot, folder),
        "passed_over": lot.is_passed_over,
        "reused_from": lot.reused_from,
        "cost_usd": lot.cost,
        "attempts": [_attempt(attempt, lot, state.started.time) for attempt in lot.attempts],
    }


def _attempt(attempt: AttemptRecord, lot: LotState, run_began: float) -> Json:
    tier = "script" if lot.lot.script else attempt.attempt.tier
    seconds = max(attempt.ended - attempt.began, 0)
    summary = {
        "number": attempt.attempt.number,
        "reused_from": attempt.reused_from,
        "tier": tier,
        "model": attempt.model,
        "cost_usd": attempt.cost,
        "began": round(attempt.began - run_began, 3),
        "seconds": round(seconds, 3),
    }
    if attempt.decision:
        decision = attempt.decision.model_dump(include={"by", "text"})
        summary |= {"tier": "user", "seconds": 0, "decision": decision}
    if attempt.complaints:
        summary["user_asked"] = [complaint.text for complaint in attempt.complaints]
    if scout_fault(attempt):
        summary["scout_fault"] = scout_fault(attempt)
    if not attempt.outcome:
        findings = ("complaints", "headlines", "checks", "rulings", "disputes")
        return summary | {"status": "unfinished"} | {name: [] for name in findings}
    return summary | _outcome(attempt.outcome)


def _outcome(ended: Outcome) -> Json:
    """The keys that few attempts need are left out of the others."""
    summary: Json = {
        "status": ended.status,
        "complaints": ended.complaints,
        "headlines": ended.headlines,
        "checks": [vars(check) | {"history": check.history} for check in ended.checks],
        "rulings": adapter(tuple[Ruling, ...]).dump_python(ended.rulings),
        "disputes": adapter(tuple[Dispute, ...]).dump_python(ended.disputes),
    }
    if ended.micro_fix:
        reasons = [ruling.reason for ruling in ended.fixed_rulings]
        summary["micro_fix"] = vars(ended.micro_fix) | {"kept": ended.status == "verified", "reasons": reasons}
    if ended.close_passes:
        summary["close_passes"] = [{"item": item, "column": column} for item, column in ended.close_passes]
    if ended.screened:
        summary["screened_items"] = len(ended.screened)
    if ended.reading:
        summary["reading"] = ended.reading.model_dump()
    if ended.waived:
        summary["waived"] = [vars(check) for check in ended.waived]
    if ended.work.dropped:
        summary["dropped"] = ended.work.dropped
    if ended.work.fetched:
        pages = ended.work.fetched.items()
        summary["fetched"] = [{"path": path, "origin": page.source, "time": page.time} for path, page in pages]
    return summary
