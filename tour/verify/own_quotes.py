"""The passages that a deliverable quotes. The verifier must see each in its source, whatever the scout brings."""

import json
import re

from tour.checks.quotes import MIN_CHARACTERS

_QUOTATION = re.compile(
    r"""
      "([^"\n]+)" | “([^”]+)” | „([^“”]+)[“”] | «([^»]+)» | 「([^」]+)」
    | ^[ ]{0,3}>[ ]?(.+)$  # a line of a Markdown block quote
    """,
    re.VERBOSE | re.MULTILINE,
)


def quotes_in(text: str) -> list[str]:
    try:
        quotes = _quotes_in_json(text)
    except (ValueError, RecursionError):
        quotes = ["".join(groups).strip(' "“”') for groups in _QUOTATION.findall(text)]
    return [quote for quote in quotes if len(quote) >= MIN_CHARACTERS]


def _quotes_in_json(text: str) -> list[str]:
    """The `quote` of each object, at any depth, as the `quotes` check takes them."""
    quotes: list[str] = []

    def collect(fields: dict[str, object]) -> None:
        if "quote" in fields:
            quotes.append(str(fields["quote"]))

    json.loads(text, object_hook=collect)
    return quotes
