"""Prompts are packaged templates. What users and models wrote is data to them, never template source."""

import base64
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from importlib import resources
from typing import Any

import jinja2

from tour.files.workspace import Workspace
from tour.llm import tokens
from tour.schema.text import digest

Block = dict[str, Any]
LARGE_FILE_BYTES = 120_000
MAX_SHOWN_TOKENS = 130_000
MAX_NAMES = 60
_MAX_MEDIA = {"image": 3_700_000, "scan": 10_000_000}
_MAX_SCAN_PAGES = 100


def fence(text: str, name: str) -> str:
    """The tag holds a hash of the text, so the text cannot close it."""
    tag = f"untrusted-{digest(text.encode(errors='replace'))[:8]}"
    return f"<{tag} name={json.dumps(name, ensure_ascii=False)}>\n{text.removesuffix(chr(10))}\n</{tag}>"


def template_source(name: str) -> str:
    package, _, file = name.partition("/")
    return resources.files("tour").joinpath(package, "prompts", f"{file}.md").read_text("utf-8")


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["fence"] = fence
    return environment.from_string(template_source(name))


def render(name: str, /, **values: object) -> str:
    """`name` is `package/prompt`."""
    return _template(name).render(values).strip()


fixed = cache(render)


def text_block(text: str, *, shared: bool = False) -> Block:
    """A `shared` block ends a prefix that other conversations have too."""
    return {"type": "text", "text": text} | ({"cache_control": {"type": "ephemeral"}} if shared else {})


def picture(files: Workspace, path: str, room: int) -> Block | None:
    """An image or a scan as the model sees it, if it fits the provider's limits and `room` tokens."""
    document = files.document(path)
    pages = max(document.pages, 1)
    if files[path].size > _MAX_MEDIA.get(document.kind, -1) or pages > min(_MAX_SCAN_PAGES, room / tokens.PICTURE):
        return None
    source = {"type": "base64", "media_type": document.media_type, "data": base64.b64encode(files.read(path)).decode()}
    if document.kind == "image":
        return {"type": "image", "source": source}
    return {"type": "document", "source": source, "title": path[-200:], "context": f"A scan of {pages} page(s)."}


def listing(files: Workspace, names: list[str]) -> str:
    lines = [f"- {path} ({files.size_of(path):,} bytes)" for path in names[:MAX_NAMES]]
    more = len(names) - MAX_NAMES
    return "\n".join([*lines, *([f"- and {more:,} more: use list_files"] if more > 0 else [])])


@dataclass
class PromptBudget:
    """Puts files before a model: small ones whole while there is room, the others by name."""

    tokens_left: int
    pictures: list[Block] = field(default_factory=list)
    _shown: set[tuple[str, str]] = field(default_factory=set)
    _media_bytes: int = 0

    @classmethod
    def for_window(cls, context: int) -> "PromptBudget":
        return cls(min(MAX_SHOWN_TOKENS, context // 3))

    def fits(self, text: str) -> bool:
        """Take room for `text`, if there is enough."""
        enough = (size := tokens.of_text(text)) <= self.tokens_left
        self.tokens_left -= size if enough else 0
        return enough

    def show(self, files: Workspace, names: Iterable[str], large: int = LARGE_FILE_BYTES) -> str:
        whole, named = [], []
        for path in names:
            if (version := (path, files[path].hash)) not in self._shown:
                self._shown.add(version)
                if text := self._whole(files, path, large):
                    whole.append(text)
                else:
                    named.append(path)
        by_name = f"Not shown here; use read_file and grep:\n{listing(files, named)}"
        return "\n\n".join([*whole, *([by_name] if named else [])])

    def _whole(self, files: Workspace, path: str, large: int) -> str:
        if self.tokens_left < 50:
            return ""
        document = files.document(path)
        if document.media_type:
            block = picture(files, path, self.tokens_left) if self._media_bytes < _MAX_MEDIA["scan"] else None
            if not block:
                return ""
            self.tokens_left -= tokens.of_blocks([block])
            self._media_bytes += files[path].size
            self.pictures += [text_block(f"The file {path}:"), block]
            return f"{path} is attached, as {'an image' if document.kind == 'image' else 'a scan'}."
        if document.kind == "binary":
            return f"{path} {document.warning or 'is a binary file'}."
        text = fence(document.text, path) if len(document.text) <= large else ""
        return text if self.fits(text) else ""

    def blocks(self, text: str, *, shared: bool = False) -> list[Block]:
        """`text`, after the pictures that it refers to."""
        pictures, self.pictures = self.pictures, []
        return [*pictures, text_block(text, shared=shared)]
