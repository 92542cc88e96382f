"""What the verifier of a lot is shown of its sources: excerpts of the long ones, or each whole as far as it fits."""

import sys
from dataclasses import dataclass, field

from tour.files.workspace import Workspace
from tour.llm import briefing
from tour.llm.prompts import LARGE_FILE_BYTES, PromptBudget, listing
from tour.llm.toolbox import Toolbox
from tour.schema.attempt import Work
from tour.schema.excerpts import Excerpt, Reading
from tour.schema.job import Job
from tour.verify.coverage import reading_of
from tour.verify.excerpts import SourceText

LARGE_SOURCE = 30_000  # characters; a source that lots share is cached, so it may be larger


@dataclass
class SourceView:
    job: Job
    work: Work
    inputs: Workspace
    excerpts: tuple[Excerpt, ...] | None  # None unless a scout went first
    _shown_excerpts: list[Excerpt] = field(default_factory=list)

    def __post_init__(self) -> None:
        # A lot may rewrite its source, and is then judged against the source as it was.
        self._sources = self.inputs.with_changes({path: page.entry for path, page in self.work.fetched.items()})
        self._paths = [*briefing.source_names(self.job, self.inputs), *self.work.fetched]
        self._long: list[SourceText] = []
        if self.excerpts:
            sources = (SourceText(path, self._sources.document(path)) for path in self._paths)
            self._long = [source for source in sources if source.is_long]

    def withhold_long_sources(self, budget: PromptBudget) -> None:
        for source in self._long:
            budget.withhold(self._sources, source.name)

    def excerpts_text(self, budget: PromptBudget) -> str:
        sections = []
        only_named = []
        for source in self._long:
            own = [excerpt for excerpt in self.excerpts or () if excerpt.source == source.name]
            section = source.show(own)
            if own and budget.fits(section):
                sections.append(section)
                self._shown_excerpts += own
            else:
                only_named.append(source.name)
        if only_named:
            sections.append(f"Nothing is shown of these:\n{listing(self._sources, only_named)}")
        return "\n\n".join(sections)

    def materials(self, budget: PromptBudget) -> str:
        own = briefing.own_materials(self.job, self.inputs, budget, self._largest)
        if self.excerpts is None:
            return own
        # What the scout was to read is shown, even if the lot names none of it.
        others = budget.show(self.inputs, briefing.source_names(self.job, self.inputs), self._largest)
        return f"{own}\n\n{others}".strip()

    def fetched(self, budget: PromptBudget) -> str:
        return budget.show(self._sources, self.work.fetched, self._largest)

    @property
    def _largest(self) -> int:
        if self.excerpts is not None:  # if the scout brought nothing, the verifier must not go blind
            return sys.maxsize
        is_split = self.job.piece is not None and self.job.piece.entry is not None
        return LARGE_FILE_BYTES if is_split else LARGE_SOURCE

    def unseen_inputs(self, budget: PromptBudget, toolbox: Toolbox, context: int) -> list[str]:
        """Of a fan-in. One that a scout has read for it counts as seen, and so does one that it was shown changed."""
        scouted = {source.name for source in self._long}
        unseen = []
        for path in briefing.fan_in(self.job, self.inputs):
            if path in scouted or path in self.work.changes:
                continue
            if not briefing.has_seen(self.inputs, path, budget, toolbox, context):
                unseen.append(path)
        return unseen

    def reading(self, budget: PromptBudget, toolbox: Toolbox) -> Reading | None:
        partial = [path for path in self._paths if not budget.has_shown(self._sources, path)]
        if not partial:
            return None
        return reading_of(partial, self._sources, self._shown_excerpts, toolbox)
