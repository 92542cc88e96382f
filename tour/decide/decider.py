"""Checks a request against a run, and works out all that it changes. A refused request leaves the run as it was."""

import getpass
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tour.decide.edited_table import changes_in
from tour.decide.edits import OwnFile, own_files, refuse_over_edits
from tour.decide.naming import find_lot
from tour.decide.requests import AcceptRequest, ChangeRequest, DecisionRequest
from tour.decide.table import Table
from tour.engine.lots import LotState
from tour.engine.revising import obstacle_to_sending_back
from tour.engine.state import State
from tour.files.workspace import Library, Workspace
from tour.journal.record import Record
from tour.report.folder import RunFolder
from tour.schema.attempt import Changes, Work
from tour.schema.decisions import CellDecision, Complaint, Decided, Decision
from tour.schema.errors import InputError
from tour.schema.status import LotKind

MAX_TEXT = 10_000  # characters


@dataclass
class Decider:
    path: Path
    record: Record  # it stores the user's files there, and records no event
    state: State
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def _folder(self) -> RunFolder:
        return RunFolder(self.path, self.record, self.state)

    @cached_property
    def _library(self) -> Library:
        return Library(self.record)

    async def decide(self, request: DecisionRequest) -> Decided | None:
        """None if the run holds that very decision already. Raises InputError."""
        if self.state.started.kind != "run":
            raise InputError(f"{self.path} is a run of `{self.state.started.kind}`, whose lots take no decisions")
        if not self.state.planned:
            raise InputError(f"{self.path} has no plan yet", "resume it first")
        if isinstance(request, ChangeRequest):
            return self._change(request)
        _check_length(request.why)
        lot = find_lot(request.lot, self.state)
        if lot.lot.columns:
            return await self._accept_cells(request, Table(lot, self.state, self._library))
        if request.cells:
            raise InputError(f'"{lot.id}" is no table, so it has no cells')
        return self._accept_files(request, lot)

    # Accepting

    def _accept_files(self, request: AcceptRequest, lot: LotState) -> Decided | None:
        is_one_deliverable = lot.kind is not LotKind.FAMILY or lot.joins
        if request.file and (lot.kind is LotKind.MERGE or not is_one_deliverable):
            raise InputError(
                f'"{lot.id}" stands for several lots, so it is unclear which file is meant', "name one of them"
            )
        if lot.kind is LotKind.MERGE:
            return self._accept_merged(request, lot)
        family = self.state.graph.families.get(lot.owner)
        if family and family.acceptance:
            raise InputError(
                f'"{lot.id}" is part of {family.lot.reply_file}, which you have given whole', f'name "{family.id}"'
            )
        if family and family.joins:
            refuse_over_edits([family], self._folder, self.state)

        own = own_files(lot, request.file, self._folder, self.state) if is_one_deliverable else []
        if lot.kind is not LotKind.FAMILY or own or lot.acceptance:
            return self._accept_each({lot: own}, request, lot)
        edits = {member: own_files(member, None, self._folder, self.state) for member in self._members_of(lot)}
        chosen = {member: own for member, own in edits.items() if own or (member.last_work and not member.delivers)}
        if not chosen and lot.status != "accepted":
            raise InputError(f'none of the lots of "{lot.id}" has a draft or an edit of yours to accept')
        return self._accept_each(chosen, request, lot)

    def _accept_each(
        self, lots: dict[LotState, list[OwnFile]], request: AcceptRequest, named: LotState
    ) -> Decided | None:
        works = {lot: self._work_with(own, lot) for lot, own in lots.items()}
        if all(_is_accepted_already(lot, work, request.why) for lot, work in works.items()):
            return None
        supplied = [file for own in lots.values() for file in own]
        supplied_before = [path for lot in lots for path in self.state.decisions.own_files_of(lot)]
        files = tuple(dict.fromkeys([*supplied_before, *(file.path for file in supplied)]))
        decision = Decision(kind="accept", lot=named.id, text=request.why.strip(), by=_login(), files=files)
        accepted = {lot.id: work for lot, work in works.items()}
        return Decided(decision=decision, accepted=accepted, taken=self._taken(supplied))

    def _work_with(self, own: list[OwnFile], lot: LotState) -> Work:
        draft = lot.last_work or Work()
        changes = dict(draft.changes)
        inputs = Workspace(self._library, self.state.started.snapshot, self.state.basis_of(lot).inputs.inherited)
        for file in own:
            if not file.content.strip() and file.path == lot.lot.reply_file:
                raise InputError(f"{file.name} is empty")
            old = changes.get(file.path) or inputs.entry(file.path)
            changes[file.path] = (
                self.record.put_file(file.content, old.mode) if old else self.record.put_file(file.content)
            )
        reply = changes.get(lot.lot.reply_file or "")
        if not changes or (lot.lot.reply_file and not lot.lot.writes and not (reply and reply.size)):
            raise InputError(
                f'"{lot.id}" is {lot.status}, and has no draft to accept', "give your own version with --file"
            )
        return Work(changes=changes, fetched=draft.fetched, looked_at=draft.looked_at)

    def _accept_merged(self, request: AcceptRequest, merged: LotState) -> Decided | None:
        """As the lots left it, without any repair."""
        if not merged.attempts or merged.status == "blocked":
            raise InputError(
                "the merged result has not been put together yet", "decide on the lots that are open first"
            )
        work = Work(changes=self.state.basis_of_expansion(merged).inputs.inherited)
        if _is_accepted_already(merged, work, request.why):
            return None
        if merged.status == "verified":
            raise InputError("the merged result has passed, so there is nothing to overrule")
        decision = Decision(kind="accept", lot=merged.id, text=request.why.strip(), by=_login())
        return Decided(decision=decision, accepted={merged.id: work})

    async def _accept_cells(self, request: AcceptRequest, table: Table) -> Decided | None:
        if request.cells and request.file:
            raise InputError("--cell and --file do not go together")
        own = []
        if request.cells:
            refuse_over_edits([table.family], self._folder, self.state)
        else:
            own = own_files(table.family, request.file, self._folder, self.state)
        cells = self._cells_to_accept(request, own, table)
        is_new = [
            cell
            for cell in cells
            if cell.new != cell.old or table.rows[cell.item].cells[cell.column].standing != "decided"
        ]
        if not is_new and (cells or table.named.status in ("accepted", "pending")) and not own:
            return None
        if not cells:
            cause = (
                f"{own[0].name} changes no cell"
                if own
                else f'"{table.named.id}" has no open cell, and no edit of yours'
            )
            raise InputError(cause, "set a cell with --cell ITEM COLUMN VALUE")
        self.warnings += await table.failed_checks(cells)
        decision = Decision(
            kind="accept", lot=table.named.id, text=request.why.strip(), by=_login(), cells=tuple(cells)
        )
        return Decided(decision=decision, accepted=table.works_with(cells), taken=self._taken(own))

    def _cells_to_accept(self, request: AcceptRequest, own: list[OwnFile], table: Table) -> list[CellDecision]:
        if request.cells:
            return [table.setting(*cell) for cell in request.cells]
        if not own:
            return table.open_cells_as_they_are()
        if table.named is not table.family:
            raise InputError(f"{own[0].name} is the whole table", f'name its family, "{table.family.id}"')
        edit = changes_in(own[0], table.assembly, table.family.lot.columns)
        self.warnings += edit.notes
        return [table.setting(*cell) for cell in edit.cells]

    def _taken(self, own: list[OwnFile]) -> Changes:
        return {file.place: self.record.put_file(file.content) for file in own if file.place}

    def _members_of(self, family: LotState) -> list[LotState]:
        return list(self.state.graph.lots_of([family.id]))

    # Rejecting and revising

    def _change(self, request: ChangeRequest) -> Decided | None:
        text = request.text.strip()
        _check_length(text)
        if not text:
            raise InputError(f"say what is to change: `tour {request.kind}` needs a text")
        if self.state.started.recording:
            raise InputError(
                f"{self.path} is a replay, and its recording has no reply to a new request", "run the task live"
            )
        decision = Decision(kind=request.kind, text=text, by=_login())
        if not request.lot and request.kind == "revise":
            if text in self.state.graph.nodes:
                raise InputError(f'say what is to change in "{text}"', f'write `tour revise RUN {text} "TEXT"`')
            refuse_over_edits(list(self._last_writers()), self._folder, self.state)
            return self._unless_under_way(Decided(decision=decision))

        lot = find_lot(request.lot, self.state)
        obstacle = obstacle_to_sending_back(lot, self.state)
        if obstacle:
            raise InputError(obstacle, "`tour revise RUN TEXT` has the planner pick the lots")
        family = self.state.graph.families.get(lot.owner, lot)
        edited = [family] if family.joins else self._members_of(lot)
        refuse_over_edits(edited, self._folder, self.state)
        decision = decision.model_copy(update={"lot": lot.id})
        if request.cell is None:
            return self._unless_under_way(Decided(decision=decision, complaints={lot.id: Complaint(text=text)}))
        if not lot.lot.columns:
            raise InputError(f'"{lot.id}" is no table, so it has no cells')
        table = Table(lot, self.state, self._library)
        cell = table.about(*request.cell)
        complaints = {table.rows[cell.item].lot: Complaint(text=text, cell=(cell.item, cell.column))}
        return self._unless_under_way(
            Decided(decision=decision.model_copy(update={"cells": (cell,)}), complaints=complaints)
        )

    def _last_writers(self) -> set[LotState]:
        return set({path: lot for lot in self.state.graph.deliverers() for path in lot.accepted}.values())

    def _unless_under_way(self, decided: Decided) -> Decided | None:
        """After a kill, the same command again only goes on with the run."""
        records = self.state.decisions.records
        has_ended = self.state.ended is not None and self.state.ended.status in ("verified", "accepted", "failed")
        if not records or has_ended:
            return decided
        return None if _gist(records[-1].decision) == _gist(decided.decision) else decided


def _gist(decision: Decision) -> object:
    return decision.kind, decision.lot, decision.text, [(cell.item, cell.column) for cell in decision.cells]


def _is_accepted_already(lot: LotState, work: Work, why: str) -> bool:
    accepted = lot.acceptance
    if accepted is None or accepted.decision is None or lot.last_work is None:
        return False
    return lot.last_work.changes == work.changes and why.strip() in ("", accepted.decision.text)


def _check_length(text: str) -> None:
    if len(text) > MAX_TEXT:
        raise InputError(f"the text is longer than the limit of {MAX_TEXT:,} characters")


def _login() -> str:
    with suppress(KeyError, OSError):  # a container may run as a user who has no name
        return getpass.getuser()
    return ""
