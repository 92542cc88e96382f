"""The rules that each lot of a plan must keep by itself: its tier, needs, materials, paths and checks."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tour.checks.command.conventions import is_test
from tour.checks.subject import CannotRun
from tour.documents.rendering import RENDERED
from tour.documents.writing.errors import CannotWrite
from tour.documents.writing.replies import text_suffix_of
from tour.files.converting import file_from_reply
from tour.files.workspace import Workspace
from tour.plan.families import has_one_output, may_write
from tour.plan.faults import PlanFault
from tour.plan.order import LotOrder
from tour.plan.placeholders import as_glob, has_placeholder
from tour.schema import paths
from tour.schema.criteria import Criterion
from tour.schema.errors import suggest
from tour.schema.grid import PLANNER_TIER, Grid
from tour.schema.reader import Location
from tour.schema.task import Lot, Task

_NOT_TEXT = set(RENDERED) - {".xls"}  # which is also the name of many an export in text
_TRIAL_REPLY = "# Title\n\nText.\n\n1. Item\n\n| Cell |\n| --- |\n"  # a bad `like` must fail before anything is paid


@dataclass
class LotRules:
    """The locations of its faults are within the lot."""

    task: Task
    grid: Grid
    files: Workspace
    order: LotOrder
    _sound_templates: set[str] = field(default_factory=set)

    def faults_of(self, lot: Lot) -> Iterator[PlanFault]:
        yield from self._worker_faults(lot)
        yield from self._input_faults(lot)
        yield from self._path_faults(lot)
        if lot.like:
            yield from self._like_faults(lot.like, lot)
        for index, criterion in enumerate(lot.criteria):
            if criterion.takes_file and not criterion.file and not lot.checked_file:
                message = f"`{criterion.check}` needs a `file`, since the lot has no `output`"
                yield PlanFault(("criteria", index), message)
            if criterion.fails_before and lot.writable and all(map(is_test, lot.writable)):
                message = "`fails_before` can never pass in a lot that may change only tests"
                yield PlanFault(("criteria", index), message, "give it to the lot that changes the code")
            yield from self.source_faults(criterion, ("criteria", index), lot)

    def _worker_faults(self, lot: Lot) -> Iterator[PlanFault]:
        if lot.tier not in (*self.grid.tier_names, PLANNER_TIER):
            yield PlanFault(("tier",), f'unknown tier "{lot.tier}"', suggest(lot.tier, self.grid.tier_names))
        elif lot.web and "bedrock" in self._providers_of(lot):
            hint = "route its tier, and those that a retry would use, elsewhere"
            yield PlanFault(("web",), "Bedrock has no web search", hint)
        if lot.web and self.task.local_only:
            yield PlanFault(("web",), "a local_only task cannot use the web")
        if lot.script and (lot.web or lot.tools):
            yield PlanFault(("script",), "a script has no worker to use `web` or `tools`")

    def _providers_of(self, lot: Lot) -> set[str]:
        tiers = [lot.tier]
        if self.grid.retries == 2:
            tiers.append(self.grid.above(lot.tier))
        if self.task.on_exhausted == "takeover":
            tiers.append(PLANNER_TIER)
        return {self.grid.models[self.grid.worker_of(tier).model].provider for tier in tiers}

    def _input_faults(self, lot: Lot) -> Iterator[PlanFault]:
        for need in lot.needs:
            if need not in self.order:
                yield PlanFault(("needs",), f'it needs "{need}", which is no lot', suggest(need, self.order.lots))
        first_index = -1 if self.task.design else 0  # the design was put before the materials that are written
        for index, material in enumerate(lot.materials, first_index):
            if not self._is_available(material, lot):
                yield self._missing(material, ("materials", index))

    def _path_faults(self, lot: Lot) -> Iterator[PlanFault]:
        for pattern in lot.writable:
            is_reply = pattern not in lot.writes
            place = ("output",) if is_reply else ("writes",)
            target = self.files.target_of(pattern)
            if self.task.forbids(pattern, self.files.originals):
                yield PlanFault(place, f'"{pattern}" is protected, and no lot may change it')
            elif target:
                yield PlanFault(place, f'"{pattern}" is a link, and nothing is written through one', f'name "{target}"')
            elif is_reply:
                yield from self._reply_faults(pattern, lot)

    def _reply_faults(self, path: str, lot: Lot) -> Iterator[PlanFault]:
        obstacle = self.files.obstacle(path)
        if obstacle:
            yield PlanFault(("output",), f'"{path}" cannot be a file, because of "{obstacle}"')
        elif not lot.script and not lot.columns and text_suffix_of(path).lower() in _NOT_TEXT:
            message = f'a reply is text, and cannot be saved as "{path}"'
            yield PlanFault(("output",), message, "use .md, .docx, .csv or .xlsx")

    def _like_faults(self, like: str, lot: Lot) -> Iterator[PlanFault]:
        if not (lot.output or "").lower().endswith(".docx"):
            yield PlanFault(("like",), "`like` is for an `output` that ends in .docx")
        elif lot.for_each and has_one_output(lot) and has_placeholder(like, with_part=True):
            yield PlanFault(("like",), "the family makes one file, so `like` takes no placeholder", "name the file")
        elif not self._is_available(like, lot):
            yield self._missing(like, ("like",))
        elif self.files.entry(like) and like not in self._sound_templates:
            try:
                file_from_reply(_TRIAL_REPLY, lot.output or "", lot, self.files)
            except CannotWrite as cause:
                yield PlanFault(("like",), str(cause), "name a .docx or .dotx file that has no password")
            else:
                self._sound_templates.add(like)

    def source_faults(self, criterion: Criterion, location: Location, lot: Lot | None) -> Iterator[PlanFault]:
        """With no lot, the criterion is one of the merged result."""
        may_fetch = lot is not None and (lot.web or bool(lot.tools))
        for source in criterion.sources:
            if not may_fetch and not self._is_available(source, lot):
                yield self._missing(source, location)
        if criterion.schema_ and self.files.find(criterion.schema_):
            from tour.checks.mechanical.data import schema_validator  # with all the checks, which is slow

            try:
                schema_validator(self.files, criterion.schema_)
            except CannotRun as cause:
                yield PlanFault(location, str(cause))

    def unreachable_files(self, lot: Lot) -> Iterator[str]:
        """Those that the lot checks, but neither has nor may write."""
        for criterion in lot.criteria:
            file = criterion.named_file
            if not file or self._is_available(file, lot):
                continue
            if not any(paths.may_overlap(as_glob(file), own) for own in may_write(lot)):
                yield file

    def _is_available(self, pattern: str, lot: Lot | None) -> bool:
        """Whether it is in the snapshot, or may be made before `lot`."""
        if lot and lot.for_each and has_placeholder(pattern, with_part=bool(lot.split)):
            if pattern in ("$file", "${file}"):
                return True
            pattern = as_glob(pattern)
        return bool(self.files.select(pattern)) or self.order.may_be_made(pattern, before=lot)

    def _missing(self, pattern: str, location: Location) -> PlanFault:
        message = f'"{pattern}" is neither among the materials nor made by a lot that comes before'
        for lot in self.order.lots.values():
            if pattern in lot.writable:
                return PlanFault(location, message, f'add "{lot.id}" to `needs`')
        return PlanFault(location, message, suggest(pattern, self.files.all()))
