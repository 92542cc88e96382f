"""What a document's sentence says of a name in it: that it exists, or that it is to be made."""

import re
from dataclasses import dataclass

from tour.checks.markdown import Span

_MAKING = r"creates?|creating|adds?|adding|new|introduces?|writes?|defines?|implements?|generates?|renamed? .* to"
_PREPOSITION = r"to|in|into|from|of|with|on|using|by"
# The word governs the next name, or list of names, unless a preposition comes between: "add a counter to `x`".
_MAKES_NEXT = rf"\b(?:{_MAKING})\b(?:(?!\b(?:{_PREPOSITION})\b|[.;] )[^`]){{0,50}}(?:`[^`]*`[ ,]*(?:and )?)*$"
_MAKES_LAST = r"^[\s*_|:(\[—–-]*(?:new\b|created?\s*(?:$|[)|\]*])|(?:is |are )?(?:to|will) be created|to create)"
_MAKES_ALL = r"\bnew (?:files|modules|functions)|(?:\bto (?:be )?created?|^\W*(?:create|new))\b(?! or| and)"
_MAKES_FILE = r"\b(?:creates?|puts?|save[ds]?|writes?|written|generates?|stored?)\b[^`]* (?:in|into|as|to) $"
_EXISTS_NEXT = r"\b(?:existing|current|reuses?|already (?:has|have|provides))\b[^`]{0,30}$"
_EXISTS_LAST = r"^[, ]*(?:which |that )?(?:already|exists)\b"
_USES = r"\b(?:calls?|calling|uses?|using|modify|extends?|via)\b"


def _says(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.IGNORECASE))


@dataclass(frozen=True)
class Claim:
    before: str  # in its sentence
    after: str
    lead_in: str  # the heading or "…:" line that it stands under

    @classmethod
    def about(cls, span: Span, lines: list[str]) -> "Claim":
        before, _, after = lines[span.line - 1].partition(f"`{span.text}`")
        if span.line > 1 and not re.match(r"\s*([-*|#]|\d+\.)", before):  # the sentence may be wrapped
            before = f"{lines[span.line - 2]} {before}"
        above = (line for line in reversed(lines[: span.line - 1]) if re.match(r"#|\S.*:\W*$", line))
        return cls(re.split(r"[.;] ", before)[-1], after, next(above, ""))

    @property
    def exists(self) -> bool:
        return _says(_EXISTS_NEXT, self.before) or _says(_EXISTS_LAST, self.after)

    @property
    def is_used(self) -> bool:
        return _says(_USES, self.before)

    @property
    def home(self) -> str:
        """The file in "`name` in `file`"."""
        found = re.match(r" (?:in|from|of) `([^`]+)`", self.after)
        return found[1] if found else ""

    def is_to_be_made(self, *, is_file: bool) -> bool:
        is_listed = "`" not in self.before and _says(_MAKES_ALL, self.lead_in)
        is_marked = _says(_MAKES_NEXT, self.before) or _says(_MAKES_LAST, self.after)
        return (is_listed or is_marked or (is_file and _says(_MAKES_FILE, self.before))) and not self.exists
