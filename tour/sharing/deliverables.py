"""The files of an archive. A deliverable is read here as the receiver's audit will read it."""

from dataclasses import dataclass, field

from tour.documents.document import Document
from tour.documents.limits import TooLarge
from tour.documents.rendering import format_of, render


@dataclass
class SharedFiles:
    content: dict[str, bytes]  # by the deliverable's path
    _documents: dict[str, Document] = field(default_factory=dict)

    def document(self, path: str) -> Document:
        if path not in self._documents:
            try:
                self._documents[path] = render(self.content[path], format_of(path))
            except TooLarge:
                self._documents[path] = Document("binary")
        return self._documents[path]
