"""A Jupyter notebook as text: each cell with its output, and a mark in place of each picture."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tour.documents import marks
from tour.documents.document import Document
from tour.documents.html import render_html
from tour.documents.limits import join_within_limit

_EMBEDDED_FILE = re.compile(r"data:[\w.+/-]{1,100};base64,[A-Za-z0-9+/=]+")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_TEXT_TYPES = ("text/markdown", "text/plain", "text/latex")
_OBJECT_NAME = re.compile(r"<[^<>]* (?:object|at 0x\w+)>")  # all the plain text that a rich output may have


def render_notebook(data: bytes) -> Document | None:
    """None if the file is not a notebook in format 4, which has been Jupyter's since 2015."""
    try:
        notebook = json.loads(data)
        reader = _NotebookReader(notebook)
        rendering = join_within_limit(reader.lines())
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    notes = (marks.PICTURES_NOTE,) if reader.has_pictures else ()
    return Document("rendered", rendering, notes=notes)


class _NotebookReader:
    def __init__(self, notebook: dict[str, Any]) -> None:
        self.has_pictures = False
        self._cells = notebook["cells"]
        self._language = notebook.get("metadata", {}).get("language_info", {}).get("name", "")

    def lines(self) -> Iterator[str]:
        for number, cell in enumerate(self._cells, 1):
            yield f"[cell {number}]"
            source = self._text(cell["source"])
            if cell["cell_type"] == "code":
                yield f"```{self._language}\n{source}\n```"
            else:
                yield source
            if cell.get("attachments"):
                self.has_pictures = True
            for output in cell.get("outputs", []):
                yield "(output)"
                yield from self._output_lines(output)

    def _output_lines(self, output: dict[str, Any]) -> Iterator[str]:
        if output["output_type"] == "stream":
            yield self._text(output["text"])
        elif output["output_type"] == "error":
            yield self._text("\n".join(output["traceback"]) or f"{output['ename']}: {output['evalue']}")
        else:
            yield from self._data_lines(output["data"])

    def _data_lines(self, forms: dict[str, Any]) -> Iterator[str]:
        """`forms` has one result in several media types."""
        texts = [self._text(forms[media_type]) for media_type in _TEXT_TYPES if media_type in forms]
        texts = [text for text in texts if not _OBJECT_NAME.fullmatch(text)]
        if not texts and "text/html" in forms:
            texts = [self._text(render_html("".join(forms["text/html"])).text)]
        if not texts and "application/json" in forms:
            texts = [self._text(json.dumps(forms["application/json"], ensure_ascii=False))]
        texts = [text for text in texts if text.strip()]
        yield from texts[:1]
        if not texts or any(media_type.startswith("image/") for media_type in forms):
            self.has_pictures = True
            yield marks.picture()

    def _text(self, stored: str | list[str]) -> str:
        """A notebook may keep a text as a list of its lines."""
        text, embedded_files = _EMBEDDED_FILE.subn(marks.picture(), "".join(stored))
        if embedded_files:
            self.has_pictures = True
        return _COLOUR_CODE.sub("", text).rstrip("\n")
