"""Where a reply becomes a file that is not text. The suffix of the output says which code makes it.

The same reply always gives the same bytes, because the lots that need a file are reused by its hash.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath


@dataclass(frozen=True)
class Reply:
    path: str  # of the file that it becomes
    text: str
    like: bytes | None = None  # the file whose look it takes


@dataclass(frozen=True)
class Converter:
    text_suffix: str  # of the text that workers write; the parts of a joined file are kept in that format
    convert: Callable[[Reply], bytes]  # raises CannotWrite, and the worker is then told why


_CONVERTERS: dict[str, Converter] = {}


def converter_for(path: str) -> Converter | None:
    """None if a reply is saved there as it is."""
    return _CONVERTERS.get(PurePosixPath(path).suffix.lower())


def text_suffix_of(path: str) -> str:
    """The format in which a reply for this file is written."""
    converter = converter_for(path)
    if converter is None:
        return PurePosixPath(path).suffix
    return converter.text_suffix
