"""What a document's sentence says of a name in it: that it exists, or that it is to be created.

The patterns know English only. Each is matched against the text just before the name, or just after it.
"""

import re
from dataclasses import dataclass

from tour.checks.markdown import Span

_FLAGS = re.IGNORECASE | re.VERBOSE

# "Create `a.py` and `b.py`", but not "add a counter to `x`".
_CREATES_NEXT = re.compile(
    r"""
    \b(?: creates? | creating | adds? | adding | new | introduces? | writes? | defines? | implements? | generates?
        | renamed?[ ].*[ ]to )\b
    (?:                                                        # a few more words,
        (?! \b(?:to|in|into|from|of|with|on|using|by)\b        # with no preposition
          | [.;][ ] )                                          # and no end of a sentence
        [^`]
    ){0,50}
    (?: `[^`]*` [ ,]* (?:and[ ])? )*                           # the earlier names of a list
    $
    """,
    _FLAGS,
)
# "`a.py` (new)", or "`a.py` will be created".
_CREATES_PREVIOUS = re.compile(
    r"""
    ^[\s*_|:(\[—–-]*                                           # punctuation and markup
    (?: new\b
      | created?\s*(?:$|[)|\]*])
      | (?:is[ ]|are[ ])? (?:to|will)[ ]be[ ]created
      | to[ ]create )
    """,
    _FLAGS,
)
# "New files", or "Create the following:", but not "Files to create or modify".
_CREATES_LIST = re.compile(
    r"""
      \bnew[ ](?:files|modules|functions)
    | (?: \bto[ ](?:be[ ])?created? | ^\W*(?:create|new) )\b (?![ ]or|[ ]and)
    """,
    _FLAGS,
)
# "Put the tests in `t.py`".
_CREATES_NEXT_FILE = re.compile(
    r"""
    \b(?: creates? | puts? | save[ds]? | writes? | written | generates? | stored? )\b
    [^`]* [ ](?:in|into|as|to)[ ]$
    """,
    _FLAGS,
)
_NEXT_EXISTS = re.compile(
    r"\b(?: existing | current | reuses? | already[ ](?:has|have|provides) )\b [^`]{0,30}$", _FLAGS
)
_PREVIOUS_EXISTS = re.compile(r"^[, ]* (?:which[ ]|that[ ])? (?:already|exists)\b", _FLAGS)
# "Modify `a.py`": only a file that exists can be. But not "Create or update `a.py`".
_CHANGES_NEXT = re.compile(
    r"""
    (?<!\bor[ ]) \b(?: modify | edit | change | update | extend | delete | remove | rename )[ ]
    (?:the[ ])? (?:file[ ])? $
    """,
    _FLAGS,
)
_USES = re.compile(r"\b(?: calls? | calling | uses? | using | modify | extends? | via )\b", _FLAGS)

_IN_FILE = re.compile(r" (?:in|from|of) `([^`]+)`")
_STARTS_BLOCK = re.compile(r"\s*([-*|#]|\d+\.)")  # a list item, a table row or a heading
_LEAD_IN = re.compile(r"#|\S.*:\W*$")  # a heading, or a line that ends in a colon
_SENTENCE_END = re.compile(r"[.;] ")


@dataclass(frozen=True)
class Claim:
    """The words around a name."""

    before: str  # from the start of its sentence
    after: str  # to the end of its line
    lead_in: str  # the nearest line above it that could introduce a list

    @classmethod
    def about(cls, span: Span, lines: list[str]) -> "Claim":
        lines_above = lines[: span.line - 1]
        before, _, after = lines[span.line - 1].partition(f"`{span.text}`")
        if lines_above and not _STARTS_BLOCK.match(before):
            before = f"{lines_above[-1]} {before}"  # the sentence may be wrapped
        sentences = _SENTENCE_END.split(before)
        return cls(sentences[-1], after, _last_lead_in(lines_above))

    @property
    def exists(self) -> bool:
        return bool(_NEXT_EXISTS.search(self.before) or _PREVIOUS_EXISTS.search(self.after))

    @property
    def is_to_be_changed(self) -> bool:
        return bool(_CHANGES_NEXT.search(self.before))

    @property
    def is_used(self) -> bool:
        return bool(_USES.search(self.before))

    @property
    def file(self) -> str | None:
        """The file in "`name` in `file`"."""
        match = _IN_FILE.match(self.after)
        return match[1] if match else None

    def is_to_be_created(self, *, is_file: bool) -> bool:
        if self.exists:
            return False
        is_first_name = "`" not in self.before
        if is_first_name and _CREATES_LIST.search(self.lead_in):
            return True
        if is_file and _CREATES_NEXT_FILE.search(self.before):
            return True
        return bool(_CREATES_NEXT.search(self.before) or _CREATES_PREVIOUS.search(self.after))


def _last_lead_in(lines: list[str]) -> str:
    for line in reversed(lines):
        if _LEAD_IN.match(line):
            return line
    return ""
