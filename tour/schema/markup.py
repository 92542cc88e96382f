"""Templates for reports in Markdown and HTML, in which text from users and models stays text."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any

from tour.schema.text import count, duration, printable, usd

if TYPE_CHECKING:
    import jinja2

# Only what Markdown would act on is escaped, so that a report also reads well as plain text.
_SPECIAL = re.compile(
    r"""
      [\\`\[\]|~]                               # special wherever it stands
    | (?<!\s)\* | \*(?!\s)                      # a star, unless it has space on both sides
    | (?<![^\W_])_ | _(?![^\W_])                # an underscore, unless it is inside a word
    | ^[#>+=*-]                                 # the start of a heading, a quote or a list
    | (?: (?<=^\d) | (?<=^\d\d) ) [.)] (?=[ ])  # the start of a numbered list
    """,
    re.VERBOSE,
)
_START_OF_ENTITY = re.compile(r"&(?=#?\w+;)")
_UNSAFE_IN_CODE_SPAN = frozenset("`|<")
_SHORTEST_FENCE = 3


class Markdown(str):
    """Text that is already markup."""


def escape(value: object) -> str:
    """`value` as one line of Markdown that shows it literally."""
    if isinstance(value, Markdown | int):
        return str(value)
    text = _printable_line(str(value))
    text = _SPECIAL.sub(r"\\\g<0>", text)
    text = _START_OF_ENTITY.sub("&amp;", text)
    return text.replace("<", "&lt;")


def code(text: str) -> Markdown:
    """A code span, or escaped text where a code span could not hold it safely."""
    line = _printable_line(text)
    if not line or _UNSAFE_IN_CODE_SPAN.intersection(line):
        return Markdown(escape(line))
    return Markdown(f"`{line}`")


def block(text: str, indent: int = 0) -> Markdown:
    """A code block whose fence is longer than any run of backticks in it."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(_SHORTEST_FENCE, longest_run + 1)
    content = printable(text.replace("\r\n", "\n").strip("\n"))
    lines = [fence, *content.split("\n"), fence]
    margin = " " * indent
    return Markdown("\n".join(margin + line for line in lines))


@cache
def templates(package: str, *, html: bool = False) -> "jinja2.Environment":
    """The templates of a package. Every value is escaped unless a filter has made it markup."""
    import jinja2

    finalize = _printable_unless_markup if html else escape
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        undefined=jinja2.StrictUndefined,
        autoescape=html,
        finalize=finalize,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"code": code, "block": block, "usd": usd, "duration": duration, "of": count}
    return environment


def _printable_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _printable_unless_markup(value: Any) -> Any:
    if type(value) is str:  # Jinja's markup is a subclass of str
        return printable(value)
    return value
