"""A family is a lot with `for_each`. This makes its members, before the run or once a need has made the files."""

from pathlib import PurePosixPath

from pydantic import ValidationError

from tour.files.workspace import Workspace
from tour.plan.completing import with_folders
from tour.plan.placeholders import as_glob, fill_fields, fill_text, has_placeholder, values_for
from tour.schema import paths
from tour.schema.reader import explain
from tour.schema.task import Lot, Task
from tour.schema.text import digest, distinct, slug, unique

MAX_LOTS = 20_000
MAX_PREFIX = 40  # characters of a family's id that begin each member's


class CannotExpand(Exception):
    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(f"{message}; {hint}" if hint else message)
        self.message = message
        self.hint = hint


def expand_family(family: Lot, task: Task, files: Workspace, taken: set[str]) -> list[Lot]:
    """For a family that waited for its files. `taken` holds the ids of all other lots."""
    assert family.for_each
    matched = files.select(family.for_each)
    check_count(len(taken) + len(matched))
    if not set(family.materials).difference([task.design]):  # the design alone is no material of its own
        family = family.model_copy(update={"materials": [*family.materials, "$file"]})
    return [with_folders(member, files) for member in members_of(family, matched, taken)]


def check_count(lots: int) -> None:
    if lots > MAX_LOTS:
        raise CannotExpand(f"the plan passes the limit of {MAX_LOTS:,} lots", "split the task")


def members_of(family: Lot, matched: list[str], taken: set[str]) -> list[Lot]:
    """One lot for each file. Their ids are added to `taken`."""
    written = family.written() | {"for_each": None, "materials": family.materials or ["$file"]}
    members = []
    for file, name in zip(matched, _names_of(matched), strict=True):
        fields = fill_fields(written, values_for(file))
        fields["id"] = unique(f"{member_prefix(family.id)}{name}", taken)
        fields["needs"] = [fill_text(need, {"file": name, "stem": name}) for need in family.needs]
        try:
            members.append(Lot.model_validate(fields))
        except ValidationError as error:
            raise CannotExpand(*explain(error.errors()[0])) from None
    return members


def member_prefix(family_id: str) -> str:
    return f"{family_id[:MAX_PREFIX]}-"


def _names_of(files: list[str]) -> list[str]:
    """A hash of the path tells equal stems apart. Unlike a number, it does not shift when a file is added."""
    names: dict[str, None] = {}
    for file in files:
        name = slug(PurePosixPath(file).stem)
        if not name or name in names:
            name = f"{name or 'file'}-{digest(file.encode())[:6]}"
        names[name] = None
    return list(names)


def may_write(lot: Lot) -> list[str]:
    """Patterns for all that a lot may write; for a family, for all that any of its members may."""
    if not lot.for_each:
        return lot.writable
    if lot.output or lot.writes:
        return [as_glob(pattern) for pattern in lot.writable]
    return [f"{member_prefix(lot.id)}*.md"]


def waits_for_files(family: Lot, written: list[Lot]) -> bool:
    """Whether a lot that the family needs may make its files, so that its members cannot be known before the run.

    Members that are needed by name, or that need others by name, must be known before it.
    """
    if not family.for_each or any(map(has_placeholder, family.needs)):
        return False
    ids = {lot.id for lot in written}
    named_members = [need for lot in written for need in lot.needs if need not in ids]
    if any(need.startswith(member_prefix(family.id)) for need in named_members):
        return False
    made = distinct(pattern for ancestor in _ancestors(family, written) for pattern in may_write(ancestor))
    return any(paths.may_overlap(family.for_each, pattern) for pattern in made)


def _ancestors(lot: Lot, written: list[Lot]) -> list[Lot]:
    """Among the lots as they are written, where a need may name one member of a family."""
    by_id = {other.id: other for other in written}
    families = [other for other in written if other.for_each]
    ancestors: dict[str, Lot] = {}
    to_visit = list(lot.needs)
    while to_visit:
        need = to_visit.pop()
        if need in by_id:
            needed = [by_id[need]]
        else:
            needed = [family for family in families if need.startswith(member_prefix(family.id))]
        for ancestor in needed:
            if ancestor.id not in ancestors:
                ancestors[ancestor.id] = ancestor
                to_visit += ancestor.needs
    return list(ancestors.values())
