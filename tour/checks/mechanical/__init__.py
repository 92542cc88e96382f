"""The checks that read a file, by the name that a criterion gives them.

A check takes a Subject and the criterion's value. It returns what it found, or raises Fails or CannotRun.

To add one, write it in the module for its kind and list it below. Then give `Criterion` in schema/criteria.py a field
of the same name. `exists` and `command` read no file, and are run by checks/criteria.py.
"""

from collections.abc import Awaitable, Callable
from typing import Any

from tour.checks.mechanical import data, links, sources, text
from tour.checks.subject import Subject

Check = Callable[[Subject, Any], Awaitable[str]]

BY_NAME: dict[str, Check] = {
    "contains": text.contains,
    "lacks": text.lacks,
    "matches": text.matches,
    "min_words": text.min_words,
    "max_words": text.max_words,
    "parses": data.parses,
    "schema": data.schema,
    "figures_from": sources.figures_from,
    "cites": sources.cites,
    "quotes": sources.quotes,
    "links": links.links,
}
