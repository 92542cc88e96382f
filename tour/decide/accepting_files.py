"""Accepts a lot's files whole: its draft, or the user's own version."""

import shlex

from tour.decide.edits import OwnFile, own_files, refuse_over_edits, removed_files, stored_edits
from tour.decide.naming import find_name
from tour.decide.requests import AcceptRequest
from tour.decide.run_at_hand import RunAtHand, signed
from tour.documents.writing.errors import CannotWrite
from tour.documents.writing.replies import ZIP_START, converter_for
from tour.engine.lots import LotState
from tour.files.converting import file_from_reply
from tour.files.workspace import Workspace
from tour.schema.attempt import Entry, Work
from tour.schema.decisions import Decided, Decision
from tour.schema.encoding import decode
from tour.schema.errors import InputError
from tour.schema.status import LotKind
from tour.schema.text import distinct, some

OwnFilesByLot = dict[LotState, list[OwnFile]]


def accept_files(request: AcceptRequest, named: LotState, run: RunAtHand) -> Decided | None:
    stands_for_several = named.kind is LotKind.MERGE or (named.kind is LotKind.FAMILY and not named.joins)
    if request.file and stands_for_several:
        message = f'"{named.id}" stands for several lots, so it is unclear which file is meant'
        raise InputError(message, "name one of them")
    decision = signed(Decision(kind="accept", lot=named.id, text=request.why))
    if named.kind is LotKind.MERGE:
        return _accept_merged(decision, named, run)

    lots = _lots_meant(request, named, run)
    left_out = _left_out(request.without, named)
    for lot, own in lots.items():
        _check_files_are_clear(lot, own, left_out, run)
    works = {lot: _work_with(own, left_out, lot, run) for lot, own in lots.items()}
    if all(_is_accepted_already(lot, work, decision) for lot, work in works.items()):
        return None
    supplied = [file for own in lots.values() for file in own]
    supplied_before = [path for lot in lots for path in run.state.decisions.own_files_of(lot)]
    still_supplied = [path for path in supplied_before if path not in left_out]
    files = distinct([*still_supplied, *(file.path for file in supplied)])
    if left_out:
        run.warnings.append(f'the user accepted "{named.id}" without its changes to {some(left_out)}')
    return Decided(
        decision=decision.model_copy(update={"files": tuple(files)}),
        accepted={lot.id: work for lot, work in works.items()},
        taken=stored_edits(supplied, run.record),
    )


def _lots_meant(request: AcceptRequest, named: LotState, run: RunAtHand) -> OwnFilesByLot:
    if named.kind is not LotKind.FAMILY:
        _check_its_family(named, run)
        return {named: own_files(named, request.file, run)}
    if named.joins:
        own = own_files(named, request.file, run)
        if own or named.acceptance:
            return {named: own}

    meant: OwnFilesByLot = {}
    for member in run.lots_of(named):
        own = own_files(member, None, run)
        if own or (member.last_work and not member.delivers):
            meant[member] = own
    if not meant and named.status != "accepted":
        raise InputError(f'none of the lots of "{named.id}" has a draft or an edit of yours to accept')
    return meant


def _check_its_family(lot: LotState, run: RunAtHand) -> None:
    """A new part makes a new joined file, which must not take the place of the user's."""
    family = run.family_of(lot)
    if family is None or not family.joins:
        return
    if family.acceptance:
        message = f'"{lot.id}" is part of {family.lot.reply_file}, which you have given whole'
        raise InputError(message, f'name "{family.id}"')
    refuse_over_edits([family], run)


def _left_out(names: tuple[str, ...], lot: LotState) -> list[str]:
    """What the lot has ever changed can be named, so that the same command can be given again after a kill."""
    drafts = [attempt.draft.work for attempt in lot.attempts if attempt.draft]
    known = distinct(path for work in drafts for path in work.changes)
    return [name if name in known else find_name(name, known, "file") for name in names]


def _check_files_are_clear(lot: LotState, own: list[OwnFile], left_out: list[str], run: RunAtHand) -> None:
    """A missing file may be unwanted, or may be an edit that the user has moved away."""
    for file in own:
        if file.path in left_out:
            raise InputError(f"{file.name} is your own version of a file that --without leaves out", "move it away")
    supplied = [file.path for file in own]
    unclear = [path for path in removed_files(lot, run) if path not in (*left_out, *supplied)]
    if unclear:
        message = f'you have removed {some(unclear)} from the files of "{lot.id}", so it is unclear what to accept'
        leave_out = shlex.join(["tour", "accept", "RUN", lot.id, "--without", unclear[0]])
        raise InputError(message, f"`{leave_out}` leaves a file out, and `tour resume` writes it again")


def _work_with(own: list[OwnFile], left_out: list[str], lot: LotState, run: RunAtHand) -> Work:
    draft = lot.last_work or Work()
    files = run.inputs_of(lot).with_changes(draft.changes)
    changes = {path: entry for path, entry in draft.changes.items() if path not in left_out}
    if left_out and not changes and not own:
        raise InputError(f'--without leaves nothing of "{lot.id}" to accept')
    for file in own:
        if file.path == lot.lot.reply_file and not file.content.strip():
            raise InputError(f"{file.name} is empty")
        changes[file.path] = _in_place_of(files.entry(file.path), _as_delivered(file, lot, files), run)
    if not any(entry is None or entry.size for entry in changes.values()):
        message = f'"{lot.id}" is {lot.status}, and has no draft to accept'
        raise InputError(message, "give your own version with --file")
    return Work(changes=changes, fetched=draft.fetched, looked_at=draft.looked_at)


def _as_delivered(file: OwnFile, lot: LotState, files: Workspace) -> bytes:
    """In place of a file that code makes from a reply, the user may give such a text."""
    converter = converter_for(file.path)
    if converter is None or file.path != lot.lot.reply_file or file.content.startswith(ZIP_START):
        return file.content
    decoded = decode(file.content)
    if decoded is None:
        raise InputError(f"{file.name} is neither text nor a file like {file.path}")
    try:
        return file_from_reply(decoded.text, file.path, lot.lot, files)
    except CannotWrite as cause:
        raise InputError(f"{file.name} cannot be made into {file.path}: {cause}") from None


def _in_place_of(old: Entry | None, content: bytes, run: RunAtHand) -> Entry:
    if old is None:
        return run.record.put_file(content)
    return run.record.put_file(content, old.mode)


def _accept_merged(decision: Decision, merged: LotState, run: RunAtHand) -> Decided | None:
    """As the lots left it, without any repair."""
    if not merged.attempts or merged.status == "blocked":
        raise InputError("the merged result has not been put together yet", "decide on the open lots first")
    work = Work(changes=run.state.basis_of_expansion(merged).inputs.inherited)
    if _is_accepted_already(merged, work, decision):
        return None
    if merged.status == "verified":
        raise InputError("the merged result has passed, so there is nothing to overrule")
    return Decided(decision=decision, accepted={merged.id: work})


def _is_accepted_already(lot: LotState, work: Work, decision: Decision) -> bool:
    earlier = lot.acceptance.decision if lot.acceptance else None
    if earlier is None or lot.last_work is None:
        return False
    return lot.last_work.changes == work.changes and decision.text in ("", earlier.text)
