"""What of a deliverable the verifier has not seen, in its prompt or with its tools."""

from dataclasses import dataclass

from tour.llm import briefing
from tour.llm.deliverable import DeliverableView
from tour.llm.prompts import PromptBudget, listing
from tour.llm.toolbox import Toolbox
from tour.schema.attempt import Changes
from tour.schema.excerpts import CHANGES_FOLDER, Coverage
from tour.tools.seen import characters_read


@dataclass
class DeliverableReading:
    """A change that is too long to show becomes a file, which only the verifier's tools can see."""

    view: DeliverableView
    budget: PromptBudget
    context: int  # of the verifier's model

    def cut_changes(self) -> Changes:
        record = self.view.inputs.library.record
        return {_file_for(change.path): record.put_file(change.text.encode()) for change in self.view.cut}

    def where_to_read(self) -> str:
        files = self.cut_changes()
        if not files:
            return ""
        names = listing(self.view.files.with_changes(files), list(files))
        return f"These hold the changes that are not shown in full; use read_file:\n{names}"

    def unseen(self, toolbox: Toolbox) -> list[Coverage]:
        """Each is named as its tools know it."""
        files = self.view.files
        unseen = []
        for path in self.view.whole:
            document = files.document(path)
            if document.kind == "binary":
                unseen.append(Coverage(path, size=0, shown=0))
            elif not briefing.has_seen(files, path, self.budget, toolbox, self.context):
                size = 0 if document.media_type else len(document.text)
                unseen.append(Coverage(path, size, shown=0, read=min(characters_read(path, toolbox.results), size)))
        for change in self.view.cut:
            name = _file_for(change.path)
            size = len(toolbox.files.document(name).text)
            read = characters_read(name, toolbox.results, change.shown)
            if change.shown + read < size:
                unseen.append(Coverage(name, size, change.shown, read))
        return unseen

    def can_be_read(self, coverage: Coverage) -> bool:
        return bool(coverage.size or self.view.files.document(coverage.source).media_type)


def _file_for(path: str) -> str:
    return f"{CHANGES_FOLDER}{path}.txt"
