import re

import pytest

from tour.report.safe_markdown import render_markdown


def test_headings_go_below_those_of_the_page():
    assert render_markdown("# One\n\n###### Six") == "<h3>One</h3>\n<h6>Six</h6>\n"


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "A <img src=x onerror=alert(1)> b",
        "![<img src=x>](http://127.0.0.1:9/x.png)",
        '[a](http://127.0.0.1:9/"><img/src=x>)',
        "<http://127.0.0.1:9/>",
        "[a]: http://127.0.0.1:9/\n\n[a] ![a]",
        '```"><img/src=x>\ncode\n```',
    ],
)
def test_nothing_is_run_loaded_or_linked(text):
    assert set(re.findall(r"<(\w+)", render_markdown(text))) <= {"p", "span", "pre", "code"}


def test_an_entity_cannot_bring_in_a_control_character():
    assert "\u202e" not in render_markdown("a &#x202e; b")
