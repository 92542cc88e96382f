"""Tells text from what only takes up room: white space, and characters that show nothing."""

import html

import regex

from tour.documents.splitting.markdown_blocks import MARKDOWN_SUFFIXES
from tour.files.workspace import Workspace

# Controls, zero-width marks, fillers and variation selectors, and the empty Braille cell.
_INVISIBLE = r"\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}\u2800"
_VISIBLE_CHARACTER = regex.compile(rf"[^\s\p{{Z}}\p{{M}}{_INVISIBLE}]")
_HTML_COMMENT = regex.compile(r"<!--.*?(?:-->|\Z)", regex.DOTALL)
_FILLER = regex.compile(r"\p{Default_Ignorable_Code_Point}")


def is_blank(text: str) -> bool:
    return _VISIBLE_CHARACTER.search(text) is None


def is_blank_file(path: str, files: Workspace) -> bool:
    """Only a text file can be, or a Word file, whose text marks its pictures. Any other may hold an unmarked one."""
    document = files.document(path)
    if document.kind == "text" and path.lower().endswith(MARKDOWN_SUFFIXES):
        return is_blank(html.unescape(_HTML_COMMENT.sub("", document.text)))
    has_only_text = document.kind == "text" or document.is_word_markdown
    return has_only_text and is_blank(document.plain)


def without_fillers(text: str) -> str:
    """Unicode counts some of them as letters, so they would pass for words."""
    return _FILLER.sub("", text)
