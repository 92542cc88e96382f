"""Where a reply becomes a file that is not text. The suffix of the output says which code makes it.

The same reply always gives the same bytes, because the lots that need a file are reused by its hash.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

ZIP_START = b"PK\x03\x04"  # of a file that is in an Office format already
MADE_FROM_A_REPLY = b"Made from Markdown by tour."  # the comment that ends such a Word file, until it is saved again


@dataclass(frozen=True)
class ReplyToConvert:
    path: str  # of the file that it becomes
    text: str
    like: bytes | None = None  # the file whose look it takes
    # Where the pictures that it names are looked for.
    read_input: Callable[[str], bytes | None] = lambda path: None
    word_inputs: Callable[[], Iterable[bytes]] = tuple


@dataclass(frozen=True)
class Converter:
    text_suffix: str  # of the text that workers write; the parts of a joined file are kept in that format
    convert: Callable[[ReplyToConvert], bytes]  # raises CannotWrite, and the worker is then told why


def _word(reply: ReplyToConvert) -> bytes:
    from tour.documents.writing.word.document import write_word  # slow to import

    return write_word(reply)


def _workbook(reply: ReplyToConvert) -> bytes:
    from tour.documents.writing.reply_workbook import workbook_from  # slow to import

    return workbook_from(reply.path, reply.text)


_CONVERTERS: dict[str, Converter] = {".docx": Converter(".md", _word), ".xlsx": Converter(".csv", _workbook)}


def converter_for(path: str) -> Converter | None:
    """None if a reply is saved there as it is."""
    return _CONVERTERS.get(PurePosixPath(path).suffix.lower())


def text_suffix_of(path: str) -> str:
    """The format in which a reply for this file is written."""
    converter = converter_for(path)
    if converter is None:
        return PurePosixPath(path).suffix
    return converter.text_suffix
