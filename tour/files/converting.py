"""Makes a file that is not text from a reply and a lot's inputs, and edits such a file through the text read back."""

from collections.abc import Iterator

from tour.documents.rendering import format_of, render
from tour.documents.writing.errors import CannotWrite
from tour.documents.writing.replies import MADE_FROM_A_REPLY, ReplyToConvert, converter_for
from tour.files.workspace import EVERYTHING, Workspace
from tour.schema.task import Lot


def file_from_reply(text: str, path: str, lot: Lot, files: Workspace) -> bytes:
    """`path` must have a converter. A Word file that the reply replaces gives it its look. Raises CannotWrite."""
    like = None
    if lot.like:
        like = files.find(lot.like)
        if like is None:
            raise CannotWrite(f'there is no file "{lot.like}" for it to be like')
    elif files.entry(path) and files.document(path).is_word_markdown:
        like = path
    likely_sources = [path, *lot.materials, *filter(None, [lot.for_each, like])]
    return _converted(text, path, like, likely_sources, files)


def editable_text(path: str, files: Workspace) -> str | None:
    """The text of a Word file that code made and nobody has saved since, if it can be made again from that text."""
    if not files.entry(path) or not files.document(path).is_word_markdown:
        return None
    if not files.read(path).endswith(MADE_FROM_A_REPLY):
        return None
    text = files.document(path).text
    try:
        made_again = with_text(text, path, files)
    except CannotWrite:
        return None
    return text if render(made_again, format_of(path)).text == text else None


def with_text(text: str, path: str, files: Workspace) -> bytes:
    """That file with another text, and the same look. Raises CannotWrite."""
    return _converted(text, path, path, [path], files)


def _converted(text: str, path: str, like: str | None, likely_sources: list[str], files: Workspace) -> bytes:
    def read_input(name: str) -> bytes | None:
        found = files.find(name)
        return files.read(found) if found else None

    def word_inputs() -> Iterator[bytes]:
        """Each is read only if those before it lack a picture."""
        for pattern in [*likely_sources, EVERYTHING]:
            for name in files.select(pattern):
                if format_of(name) == ".docx":
                    yield files.read(name)

    converter = converter_for(path)
    assert converter
    return converter.convert(ReplyToConvert(path, text, files.read(like) if like else None, read_input, word_inputs))
