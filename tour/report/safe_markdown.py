"""Renders a model's Markdown for report.html. Raw HTML stays text, and nothing is loaded or linked."""

from collections.abc import Sequence
from functools import cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tour.schema.text import printable

_LEVELS_ABOVE = 2  # the page's own headings
_DEEPEST_LEVEL = 6


def render_markdown(text: str) -> str:
    parser = _parser()
    tokens = parser.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            level = int(token.tag.removeprefix("h")) + _LEVELS_ABOVE
            token.tag = f"h{min(level, _DEEPEST_LEVEL)}"
    html = parser.renderer.render(tokens, parser.options, {})
    return printable(html)  # only now, since an entity can stand for a control character


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("js-default", {"html": False})
    parser.add_render_rule("image", _image)
    parser.add_render_rule("link_open", _link_open)
    parser.add_render_rule("link_close", _link_close)
    return parser


def _image(_renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    image = tokens[index]
    name = image.content or str(image.attrGet("src"))
    return f'<span class="soft">[image: {escape(name)}]</span>'


def _link_open(_renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    address = str(tokens[index].attrGet("href"))
    return f'<span class="link" title="{escape(address)}">'


def _link_close(*_: object) -> str:
    return "</span>"
