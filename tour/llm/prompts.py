"""The parts of a prompt: packaged templates, and files shown within a budget of tokens.

What users and models wrote is data to a template, never its source.
"""

import base64
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from importlib import resources
from typing import TYPE_CHECKING, Any

from tour.documents.document import Document
from tour.files.read_ahead import read_ahead
from tour.files.workspace import Workspace
from tour.llm import tokens
from tour.schema.text import digest
from tour.threads import in_thread

if TYPE_CHECKING:
    import jinja2

Block = dict[str, Any]  # a content block of the Messages API
LARGE_FILE_BYTES = 120_000
MAX_SHOWN_TOKENS = 130_000
MAX_NAMES = 60
_MIN_USEFUL_TOKENS = 50
_TAG_DIGITS = 8
_MAX_TITLE_CHARACTERS = 200

_MAX_SCAN_PAGES = 100
_MAX_ATTACHED = 90  # these two leave room in a request for what the tools bring
_MAX_ATTACHED_BYTES = 17_500_000
PICTURES_SHARE = 0.6  # of the context window
_PICTURES_KEPT = 4


def fence(text: str, name: str) -> str:
    """Mark `text` as untrusted. The tag holds a hash of the text, so the text cannot close it."""
    text_hash = digest(text.encode(errors="replace"))
    tag = f"untrusted-{text_hash[:_TAG_DIGITS]}"
    quoted_name = json.dumps(name, ensure_ascii=False)
    body = text.removesuffix("\n")
    return f"<{tag} name={quoted_name}>\n{body}\n</{tag}>"


def template_source(name: str) -> str:
    """`name` is `package/prompt`, for the file `tour/package/prompts/prompt.md`."""
    package, _, file = name.partition("/")
    return resources.files("tour").joinpath(package, "prompts", f"{file}.md").read_text("utf-8")


@cache
def _template(name: str) -> "jinja2.Template":
    import jinja2

    environment = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["fence"] = fence
    return environment.from_string(template_source(name))


def render(name: str, /, **values: object) -> str:
    """Fill in the template `package/prompt`. A variable that is not given is an error."""
    return _template(name).render(values).strip()


fixed = cache(render)  # for a prompt that is the same every time


def text_block(text: str, *, shared: bool = False) -> Block:
    """A `shared` block ends a prefix that other conversations have too, which the provider is asked to cache."""
    block: Block = {"type": "text", "text": text}
    if shared:
        block["cache_control"] = {"type": "ephemeral"}
    return block


def picture(files: Workspace, path: str, max_tokens: int) -> Block | None:
    """An image or a scan as the model sees it, if it fits the provider's limits and `max_tokens`."""
    document = files.document(path)
    pages = max(document.pages, 1)
    if not document.media_type or pages > _MAX_SCAN_PAGES or pages * tokens.PICTURE > max_tokens:
        return None
    source = _source_of(document, files.read(path))
    if source is None:
        return None
    if document.kind == "image":
        return {"type": "image", "source": source}
    title = path[-_MAX_TITLE_CHARACTERS:]
    return {"type": "document", "source": source, "title": title, "context": f"A scan of {pages} page(s)."}


async def draw_scans_ahead(files: Workspace, patterns: Iterable[str]) -> None:
    """A large scan is drawn again before it is shown. The first few are, here, so that `picture` finds them ready."""
    unnoticed = Workspace(files.library, files.snapshot, *files.layers)
    pdfs = [path for path in unnoticed.select(*patterns) if path.lower().endswith(".pdf")]
    for path in pdfs[:_PICTURES_KEPT]:
        await read_ahead(unnoticed, [path])
        if unnoticed.document(path).kind == "scan":
            await in_thread(partial(picture, unnoticed, path, max_tokens=_MAX_SCAN_PAGES * tokens.PICTURE))


@lru_cache(maxsize=_PICTURES_KEPT)  # a lot's worker, its retries and its verifier all see the same one
def _source_of(document: Document, data: bytes) -> dict[str, str] | None:
    from tour.documents.pictures import sendable  # Pillow is slow to import

    sent = sendable(document, data)
    if sent is None:
        return None
    return {"type": "base64", "media_type": sent.media_type, "data": base64.b64encode(sent.data).decode()}


def listing(files: Workspace, names: list[str]) -> str:
    lines = [f"- {path} ({files.size_of(path):,} bytes)" for path in names[:MAX_NAMES]]
    if len(names) > MAX_NAMES:
        lines.append(f"- and {len(names) - MAX_NAMES:,} more: use list_files")
    return "\n".join(lines)


@dataclass
class PromptBudget:
    """Puts files before a model: small ones whole while tokens are left, the others by name, and none twice."""

    tokens_left: int
    picture_tokens_left: int = 0  # pictures may take this too, since their estimate errs very high
    pictures: list[Block] = field(default_factory=list)  # attached since the last call of `blocks`
    only_named: list[str] = field(default_factory=list)  # the files that did not fit
    _shown: dict[tuple[str, str], bool] = field(default_factory=dict)  # by path and hash: whether it was shown whole
    _attached_bytes: int = 0
    _attached: int = 0

    @classmethod
    def for_window(cls, context: int) -> "PromptBudget":
        for_text = min(MAX_SHOWN_TOKENS, context // 3)
        return cls(for_text, picture_tokens_left=int(context * PICTURES_SHARE) - for_text)

    def fits(self, text: str) -> bool:
        """Spend the tokens that `text` takes, if that many are left."""
        size = tokens.of_text(text)
        if size > self.tokens_left:
            return False
        self.tokens_left -= size
        return True

    def show(self, files: Workspace, names: Iterable[str], large: int = LARGE_FILE_BYTES) -> str:
        """The text that puts these files before the model. One longer than `large` is only named."""
        sections = []
        only_named = []
        for path in names:
            version = (path, files[path].hash)
            if version in self._shown:
                continue
            section = self._include(files, path, large)
            self._shown[version] = section is not None
            if section is None:
                only_named.append(path)
            else:
                sections.append(section)
        self.only_named += only_named
        if only_named:
            sections.append(f"Not shown here; use read_file and grep:\n{listing(files, only_named)}")
        return "\n\n".join(sections)

    def _include(self, files: Workspace, path: str, large: int) -> str | None:
        """Spend tokens on the whole of a file, and give its section of the prompt. None if it does not fit."""
        if self.tokens_left < _MIN_USEFUL_TOKENS:
            return None
        document = files.document(path)
        if document.media_type:
            return self._attach(files, path)
        if document.kind == "binary":
            description = document.warning or "is a binary file"
            return f"{path} {description}."
        if len(document.text) > large:
            return None
        section = fence(document.text, path)
        return section if self.fits(section) else None

    def _attach(self, files: Workspace, path: str) -> str | None:
        if self._attached >= _MAX_ATTACHED:
            return None
        block = picture(files, path, self.tokens_left + self.picture_tokens_left)
        if block is None or self._attached_bytes + len(block["source"]["data"]) > _MAX_ATTACHED_BYTES:
            return None
        size = tokens.of_blocks([block])
        from_own_share = min(size, self.picture_tokens_left)
        self.picture_tokens_left -= from_own_share
        self.tokens_left -= size - from_own_share
        self._attached_bytes += len(block["source"]["data"])
        self._attached += 1
        self.pictures += [text_block(f"The file {path}:"), block]
        kind = "an image" if block["type"] == "image" else "a scan"
        return f"{path} is attached, as {kind}."

    def withhold(self, files: Workspace, path: str) -> None:
        """Leave a file out of all that is shown from now on, since the model gets it in another form."""
        self._shown[path, files[path].hash] = False

    def has_shown(self, files: Workspace, path: str) -> bool:
        return self._shown.get((path, files[path].hash), False)

    def take_pictures(self) -> list[Block]:
        """Those attached so far. Each is handed over only once."""
        pictures = self.pictures
        self.pictures = []
        return pictures

    def blocks(self, text: str, *, shared: bool = False) -> list[Block]:
        """`text`, after the pictures that it refers to."""
        return [*self.take_pictures(), text_block(text, shared=shared)]
