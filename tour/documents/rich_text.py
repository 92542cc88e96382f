"""Rich text (.rtf) as text.

striprtf does the reading. But it shows deleted and struck-out words as current, and drops notes, comments, headers and
links without a trace, so those are first rewritten as ordinary words.
"""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from striprtf.striprtf import rtf_to_text

from tour.documents import marks
from tour.documents.document import Document
from tour.documents.limits import join_within_limit

_TOKEN = re.compile(
    r"""
      (?P<text> (?: [^\\{}]+ | \\'[0-9a-fA-F]{2} | \\uc?-?\d+[ ]? | \\[\\{}~_-] )++ )
    | (?P<open> \{ ) (?: \s* (?P<star> \\\* )? \s* \\(?P<group> [a-zA-Z]+ ) (?![a-zA-Z\d-]) [ ]? )?
    | (?P<close> \} )
    | \\ (?P<word> [a-zA-Z]+ ) (?P<number> -?\d{1,10} )? [ ]?
    | \\.?
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE_OR_DIGITS = re.compile(r"(?P<escape>\\'..|\\uc?-?\d+)|\d+")
_LINK_ADDRESS = re.compile(r'HYPERLINK\s+"([^"]*)"')
_EIGHT_BIT = re.compile(r"[\x80-\xff]")
_PAGE_BREAK = "\f"
_ASIDE_BREAK = "\v"  # between the paragraphs of a note, which is kept on one line
_BREAK_AT_AN_EDGE = re.compile(r"(?<= )\v+|\v+(?=[)\n])")
_BREAK_BETWEEN_DIGITS = re.compile(r"(?<=\d)\v+(?=\d)")

# The groups that the library drops, with the words that are put around them.
_ASIDES = {"footnote": (" (note: ", ")"), "annotation": (" (comment: ", ")"), "shptxt": (" (text box: ", ") ")}
_MARGINS = {f"{kind}{pages}": kind for kind in ("header", "footer") for pages in ("", "l", "r", "f")}
_WRAPPERS = ("shp", "shpinst", "shpgrp")  # of a text box, among other things
_PICTURES = ("pict", "shppict", "object")
_EQUATIONS = ("mmath",)
_COPIES = ("nonshppict", "shprslt")  # for older programs
_LOOKS = {
    "deleted": "is_deleted",
    "v": "is_hidden",
    "strike": "is_struck_out",
    "striked": "is_struck_out",
    "super": "is_raised",
}
_REPLACEMENTS = {"cell": " | ", "nestcell": " | ", "page": _PAGE_BREAK, "pagebb": _PAGE_BREAK}
_EQUATIONS_NOTE = "has equations, which are marked in its text but not shown"


def render_rich_text(data: bytes) -> Document | None:
    """None if the file does not start as rich text does."""
    data = data.removeprefix(codecs.BOM_UTF8).lstrip()
    if not data.startswith(rb"{\rtf"):
        return None
    rewriter = _Rewriter()
    rewritten = "".join(rewriter.rewrite(data.decode("latin-1")))
    text: str = rtf_to_text(rewritten, errors="replace")
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # an emoji comes in two halves
    text = _BREAK_AT_AN_EDGE.sub("", marks.with_strikes_joined(text))
    text = _BREAK_BETWEEN_DIGITS.sub("\t", text).replace(_ASIDE_BREAK, " ")
    pages = [f"[page {number}]\n{page.strip()}" for number, page in enumerate(text.split(_PAGE_BREAK), 1)]
    return Document("rendered", join_within_limit(pages), notes=tuple(rewriter.notes))


@dataclass
class _Group:
    """The state within a pair of braces."""

    name: str = ""
    ending: str = ""  # the words that close it
    is_dropped: bool = False
    is_aside: bool = False
    is_deleted: bool = False
    is_struck_out: bool = False
    is_raised: bool = False
    is_hidden: bool = False
    is_instruction: bool = False  # of a field, such as a link


class _Rewriter:
    def __init__(self) -> None:
        self.notes: dict[str, None] = {}  # a set that keeps its order
        self._groups = [_Group()]
        self._instruction = ""  # that of the latest field

    def rewrite(self, source: str) -> Iterator[str]:
        position = 0
        while position < len(source):
            token = _TOKEN.match(source, position)
            assert token
            position = token.end()
            if token["word"] == "bin":  # raw bytes follow, which may look like braces
                position += max(int(token["number"] or 0), 0)
            elif token["open"]:
                yield self._open(token)
            elif token["close"]:
                yield self._close()
            elif token["text"]:
                yield self._text(token["text"])
            else:
                yield self._control(token)

    def _open(self, token: re.Match[str]) -> str:
        name = token["group"] or ""
        parent = self._groups[-1]
        group = replace(parent, name=name, ending="")
        self._groups.append(group)
        if parent.is_dropped or name in _COPIES:
            group.is_dropped = True
            return "{"
        if name == "fldinst":
            self._instruction = ""
            group.is_dropped = group.is_instruction = True
            return "{"
        if name in _PICTURES or name in _EQUATIONS:
            return self._open_unread(group)
        if name in _ASIDES or name in _MARGINS:
            return self._open_aside(group)
        if name == "fldrslt":
            address = _LINK_ADDRESS.search(self._instruction)
            group.ending = marks.linked("", address[1]) if address else ""
        if name in _WRAPPERS or not name:
            return "{"
        star = token["star"] or ""
        return "{" + star + self._control_word(name, number=None)

    def _open_unread(self, group: _Group) -> str:
        group.is_dropped = True
        if group.name in _EQUATIONS:
            self.notes[_EQUATIONS_NOTE] = None
            return "{(equation)"
        self.notes[marks.PICTURES_NOTE] = None
        return "{" + marks.picture()

    def _open_aside(self, group: _Group) -> str:
        if group.is_deleted:
            group.is_dropped = True
            return "{"
        group.is_aside = True
        group.is_raised = False
        if group.name in _MARGINS:
            group.ending = "\\par "
            return f"{{({_MARGINS[group.name]}) "
        start, group.ending = _ASIDES[group.name]
        return "{" + start

    def _close(self) -> str:
        if len(self._groups) == 1:
            return "}"
        return self._groups.pop().ending + "}"

    def _text(self, text: str) -> str:
        group = self._groups[-1]
        if group.is_instruction:
            self._instruction += text
        if group.is_dropped or group.is_deleted:
            return ""
        # The library applies the file's code page only to bytes that are escaped.
        text = _EIGHT_BIT.sub(lambda byte: f"\\'{ord(byte[0]):02x}", text)
        if group.is_raised:
            text = _ESCAPE_OR_DIGITS.sub(lambda found: found["escape"] or marks.raised(found[0]), text)
        if group.is_struck_out:
            text = marks.struck_out(text)
        return marks.hidden(text) if group.is_hidden else text

    def _control(self, token: re.Match[str]) -> str:
        if self._groups[-1].is_dropped:
            return ""
        if not token["word"]:
            return token[0]
        return self._control_word(token["word"], token["number"])

    def _control_word(self, word: str, number: str | None) -> str:
        group = self._groups[-1]
        if word in _LOOKS:
            setattr(group, _LOOKS[word], number != "0")
        elif word in ("nosupersub", "sub"):
            group.is_raised = False
        elif word == "plain":
            group.is_deleted = group.is_struck_out = group.is_raised = group.is_hidden = False
        if group.is_aside and word in ("par", "tab"):
            return _ASIDE_BREAK
        if word in _REPLACEMENTS and number != "0":
            return _REPLACEMENTS[word]
        return f"\\{word}{number or ''} "
