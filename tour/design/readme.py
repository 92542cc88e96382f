"""The section of a README that `tour design bootstrap` writes.

It stands between two markers, and every byte outside them stays as it is.
"""

import re
from dataclasses import dataclass

from tour.schema.encoding import DecodedText

MARKER_START = "<!-- tour:"
_MARKER = re.compile(r"<!-- tour:(?:begin|end) ")
_SECTION = re.compile(r"<!-- tour:begin (?P<digest>\w+)[^>]*-->.*?<!-- tour:end -->", re.DOTALL)
_ESCAPE_UNENCODABLE = "xmlcharrefreplace"  # Markdown shows &#8594; as the character


@dataclass(frozen=True)
class Readme:
    path: str
    saved: DecodedText  # empty if there is no such file yet

    @property
    def digest(self) -> str | None:
        """The digest of the sources from which its section was written, if it has one."""
        section = _SECTION.search(self.saved.raw)
        return section["digest"] if section else None

    @property
    def is_safe_to_edit(self) -> bool:
        """Whether its section can be written without touching people's text."""
        try:
            self.with_section("", digest="")
        except ValueError:  # it mixes encodings
            return False
        expected_markers = 0 if self.digest is None else 2
        return len(_MARKER.findall(self.saved.raw)) == expected_markers

    def with_section(self, text: str, digest: str) -> bytes:
        """The file's bytes, with its section replaced, or added at the end."""
        begin = f"<!-- tour:begin {digest} (model-written by `tour design bootstrap`, which replaces this part) -->"
        section = f"{begin}\n{text.strip()}\n<!-- tour:end -->"
        old_section = _SECTION.search(self.saved.raw)
        if old_section:
            return self.saved.spliced(old_section.start(), old_section.end(), section, _ESCAPE_UNENCODABLE)
        addition = self.saved.with_line_ends(f"{self._gap_before_section()}{section}\n")
        return self.saved.mark + self.saved.body + addition.encode(self.saved.encoding, _ESCAPE_UNENCODABLE)

    def _gap_before_section(self) -> str:
        if not self.saved.raw:
            return ""
        if self.saved.text.endswith("\n"):
            return "\n"
        return "\n\n"
