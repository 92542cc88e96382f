"""The text of a Word file as each check takes it. It is read as Markdown, whose marks nobody sees in Word."""

import re
from dataclasses import replace

from tour.checks.subject import Subject
from tour.documents.word.markup import without_margins, without_marks

# What Word counts by itself is no figure.
_NUMBERING = re.compile(
    r"""
      ^ ( [ ]* (?: \#+ [ ] )? ) (?: [^\W\d]+ [ ] | [(§] )? \d{1,3} (?: \.\d{1,2} )* [.)]? \t  # the label of a clause
    | \[ \^ [\w-]+ \]                                                          # the mark of a note
    """,
    re.VERBOSE | re.MULTILINE,
)


def as_word_shows_it(subject: Subject, check: str) -> Subject:
    """Word counts no header or footer, and one that comes from a `like` file has figures that no worker can mend."""
    if check in ("min_words", "max_words"):
        return replace(subject, text=without_marks(without_margins(subject.text)))
    if check == "figures_from":
        return replace(subject, text=_NUMBERING.sub(r"\1", without_margins(subject.text)))
    with_spaces = subject.text.replace("\t", " ")  # a tab follows a clause's number
    return replace(subject, other_spellings=(with_spaces, without_marks(with_spaces)))
