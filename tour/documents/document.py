"""What reading a file gives: its text, with markers that say on which page or in which cell each part is."""

import re
from dataclasses import dataclass
from typing import Literal

MARKER = re.compile(
    r"""
      ^\[( (?:page|slide|cell|message)[ ]\d+ | sheet[ ].* )\]$  # a part of the file, on a line of its own
    | \[( [A-Z]{1,3}\d+ (?: :[A-Z]{1,3}\d+ )? )\][ ]           # a sheet's cell or merged range, before its value
    """,
    re.MULTILINE | re.VERBOSE,
)


@dataclass(frozen=True)
class Document:
    """Runs store this, so its fields keep their names.

    A `warning` says why the file cannot be used as it is. `notes` say what its text leaves out, or what was assumed.
    Each reads on from the name of the file ("has pictures, which…"), and the user is told of it before the run.
    """

    kind: Literal["text", "rendered", "scan", "image", "binary"]
    text: str = ""
    warning: str = ""
    media_type: str = ""
    pages: int = 0
    notes: tuple[str, ...] = ()
    is_word_markdown: bool = False  # its text has the marks of `word/markup.py`

    @property
    def plain(self) -> str:
        """The text without the page and cell markers that rendering added, on the same lines."""
        if self.kind == "text":
            return self.text
        return MARKER.sub("", self.text)
