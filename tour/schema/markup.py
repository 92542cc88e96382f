"""Reports in Markdown, in which text from users and models stays text."""

import re
from functools import cache
from typing import Any

import jinja2

from tour.schema.text import count, duration, printable, usd

_SPECIAL = re.compile(
    r"[\\`\[\]|~]|(?<!\s)\*|\*(?!\s)|(?<![^\W_])_|_(?![^\W_])|^[#>+=*-]|(?:(?<=^\d)|(?<=^\d\d))[.)](?= )"
)


class Markdown(str):
    """Text that is already markup."""


def escape(value: object) -> str:
    if isinstance(value, Markdown | int):
        return str(value)
    text = _SPECIAL.sub(r"\\\g<0>", printable(" ".join(str(value).split())))
    return re.sub(r"&(?=#?\w+;)", "&amp;", text).replace("<", "&lt;")


def code(text: str) -> Markdown:
    plain = printable(" ".join(text.split()))
    return Markdown(escape(plain) if not plain or set(plain) & set("`|<") else f"`{plain}`")


def block(text: str, indent: int = 0) -> Markdown:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    lines = [fence, *printable(text.replace("\r\n", "\n").strip("\n")).split("\n"), fence]
    return Markdown("\n".join(" " * indent + line for line in lines))


@cache
def templates(package: str, *, html: bool = False) -> jinja2.Environment:
    """Every value is escaped unless a filter has made it markup."""

    def as_text(value: Any) -> Any:
        return printable(value) if type(value) is str else value

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        undefined=jinja2.StrictUndefined,
        autoescape=html,
        finalize=as_text if html else escape,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"code": code, "block": block, "usd": usd, "duration": duration, "of": count}
    return environment
