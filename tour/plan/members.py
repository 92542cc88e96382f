"""Makes the members of a family: one lot for each file that it matches, or for each piece of each file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from pydantic import ValidationError

from tour.documents.splitting.errors import CannotSplit
from tour.documents.writing.replies import text_suffix_of
from tour.files.workspace import Workspace
from tour.plan.completing import with_folders
from tour.plan.families import joins, member_prefix
from tour.plan.pieces import Cutter
from tour.plan.placeholders import fill_fields, fill_text, values_for
from tour.schema.members import LONG_ITEM, PARTS_FOLDER, Member, Piece
from tour.schema.reader import explain
from tour.schema.task import Lot, Task
from tour.schema.text import digest, distinct, slug, unique

MAX_LOTS = 20_000
MAX_FILE_FAULTS = 10
_LONGEST_NUMBER = 30  # digits
_OF_THE_FAMILY_ALONE = ("for_each", "split", "tolerate")


class CannotExpand(Exception):
    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(f"{message}; {hint}" if hint else message)
        self.message = message
        self.hint = hint


@dataclass
class Expansion:
    members: list[Member] = field(default_factory=list)
    joins: bool = False  # code builds the family's output from their replies
    notes: list[str] = field(default_factory=list)  # what the cutting left out


def expand_family(family: Lot, task: Task, files: Workspace, taken: set[str]) -> Expansion:
    """`family` is completed, and `taken` holds the ids of all other lots. Raises CannotExpand."""
    assert family.for_each
    matched = sorted(files.select(family.for_each), key=_with_numbers_in_order)
    expansion = Expansion(joins=bool(matched) and joins(family, len(matched)))
    if expansion.joins and family.writes:
        raise CannotExpand(
            "only the joined `output` is delivered, so `writes` would be lost",
            "put `$stem` or `$part` in `output`, or remove `writes`",
        )
    template = _template(family, task)
    cutter = Cutter(family, files, expansion.notes)
    for name, piece in _named_pieces(matched, cutter):
        check_count(len(taken) + 1, family)
        id = unique(f"{member_prefix(family.id)}{name}", taken)
        fields = fill_fields(template, values_for(piece.file, piece.number)) | {"id": id}
        fields["materials"] = distinct(fields["materials"])
        if family.columns and not family.reading and piece.longest_item > LONG_ITEM:
            fields["reading"] = "excerpts"
        if expansion.joins:
            _reply_in_a_part(fields, family)
        expansion.members.append(Member(lot=with_folders(_validated(fields), files), piece=piece))
    return expansion


def plain_members(family: Lot, matched: list[str], taken: set[str]) -> list[Lot]:
    """For a family whose members are ordinary lots, known before the run. They may need others by name."""
    template = family.written() | {"for_each": None, "materials": family.materials or ["$file"]}
    members = []
    for file, name in zip(matched, _names_of(matched), strict=True):
        fields = fill_fields(template, values_for(file))
        fields["id"] = unique(f"{member_prefix(family.id)}{name}", taken)
        fields["needs"] = [fill_text(need, {"file": name, "stem": name}) for need in family.needs]
        members.append(_validated(fields))
    return members


def check_count(lots: int, last: Lot) -> None:
    if lots <= MAX_LOTS:
        return
    hint = "give each lot more, with a larger `split`, or split the task" if last.split else "split the task"
    raise CannotExpand(f'with "{last.id}" the plan passes the limit of {MAX_LOTS:,} lots', hint)


def _template(family: Lot, task: Task) -> dict[str, Any]:
    template = {key: value for key, value in family.written().items() if key not in _OF_THE_FAMILY_ALONE}
    has_own_materials = any(material != task.design for material in family.materials)
    if family.split or family.columns or not has_own_materials:
        template["materials"] = [*family.materials, "$file"]
    return template


def _named_pieces(matched: list[str], cutter: Cutter) -> Iterator[tuple[str, Piece]]:
    """Every file is tried, so that the user hears of all the faulty ones at once."""
    faults: list[CannotSplit] = []
    for file, name in zip(matched, _names_of(matched), strict=True):
        try:
            for piece in cutter.pieces_of(file):
                yield (f"{name}-{piece.number}" if piece.number else name), piece
        except CannotSplit as fault:
            faults.append(fault)
    if faults:
        messages = [fault.message for fault in faults[:MAX_FILE_FAULTS]]
        if len(faults) > MAX_FILE_FAULTS:
            messages.append(f"and {len(faults) - MAX_FILE_FAULTS:,} more files")
        raise CannotExpand("; ".join(messages), faults[0].hint)


def _reply_in_a_part(fields: dict[str, Any], family: Lot) -> None:
    """The member's reply, and its checks of the family's output, go to a file of its own."""
    assert family.reply_file
    suffix = ".json" if family.columns else text_suffix_of(family.reply_file)
    fields["output"] = f"{PARTS_FOLDER}/{fields['id']}{suffix}"
    fields.pop("like", None)
    criteria = fields.setdefault("criteria", [])
    for criterion in criteria:
        for key in ("file", "exists"):
            if criterion.get(key) == family.reply_file:
                criterion[key] = fields["output"]
    must_parse = suffix.lower() == ".json" and not family.columns
    if must_parse and not any(criterion.check in ("parses", "schema", "quotes") for criterion in family.criteria):
        criteria.append({"parses": "json"})  # or one bad part would sink the join, with no retry


def _validated(fields: dict[str, Any]) -> Lot:
    try:
        return Lot.model_validate(fields)
    except ValidationError as error:
        raise CannotExpand(*explain(error.errors()[0])) from None


def _with_numbers_in_order(path: str) -> list[str]:
    """So that chapter 2 is joined before chapter 10."""
    return [part.zfill(_LONGEST_NUMBER) if part.isdigit() else part for part in re.split(r"([0-9]+)", path)]


def _names_of(files: list[str]) -> list[str]:
    """A hash of the path tells equal stems apart. Unlike a number, it does not shift when a file is added."""
    names: dict[str, None] = {}
    for file in files:
        name = slug(PurePosixPath(file).stem)
        if not name or name in names:
            name = f"{name or 'file'}-{digest(file.encode())[:6]}"
        names[name] = None
    return list(names)
