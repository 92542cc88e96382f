import json

import pytest

from tests.project import lot, ruling, using, working
from tests.site import site
from tour.checks.mechanical import BY_NAME
from tour.schema.criteria import CHECKS

SCHEMA = {"type": "object", "required": ["n"], "properties": {"n": {"$ref": "number.json"}}}
CASES = [
    ({"exists": "a.md"}, "x", "verified"),
    ({"exists": "b.md"}, "x", "failed"),
    ({"contains": "Été"}, "E\u0301te\u0301", "verified"),
    ({"contains": "Été"}, "été", "failed"),
    ({"lacks": ","}, "a, b", "failed"),
    ({"lacks": "x", "file": "missing.md"}, "a", "failed"),
    ({"matches": r"end\Z"}, "the end", "verified"),
    ({"matches": "^b"}, "a\nb", "failed"),
    ({"matches": "^(a|aa)+$"}, "a" * 80 + "!", "unverified"),
    ({"max_words": 3}, "one - two | 3 …", "verified"),
    ({"max_words": 2}, "one two three", "failed"),
    ({"min_words": 4}, "one — two three", "failed"),
    ({"max_words": 5}, "收入增加了。", "failed"),
    ({"min_words": 6}, "收入增加了。", "verified"),
    ({"parses": "csv"}, "The ferry ran late.", "failed"),
    ({"links": True}, "[up](#top) [up](guide.md#TOP) [up](#)", "verified"),
    ({"links": True}, '<p id=x><a href="guide.md#first-step">a</a> <img src=log.txt></p>\n\n[b](#x)', "verified"),
    ({"links": True}, 'See <a href="guide.md#last-step">this</a>.', "failed"),
    ({"links": True}, '<img src="log.txt" srcset="log.txt 1x, missing.png 2x">', "failed"),
    ({"links": True}, 'A <!-- <a href="no"> --> `<a href="no">` <![x]>\n\n    <img src="no">', "verified"),
    ({"links": True}, '`<a id="x">` [b](#x)', "failed"),
    ({"links": True}, "Late.[^1] Again.[^b]\n\n[^1]: Unaudited.\n[^b]: [See](log.txt)", "verified"),
    ({"links": True}, "Late.[^1]\n\n[^1]: [See](missing.txt)", "failed"),
    ({"links": True}, "Late.[^B] Again.[^c]\n\n[^b]: Unaudited.\n[^C]: Audited.", "verified"),
    ({"links": True}, "Late.[^2]\n\n[^1]: Unaudited.", "failed"),
    ({"links": True}, "Use `[^1]`, \\[^2] or [^a-z].", "verified"),
    ({"parses": "json"}, '{"a": NaN}', "failed"),
    ({"parses": "yaml"}, "a: [1", "failed"),
    ({"parses": "toml"}, "a = 1", "verified"),
    ({"parses": "csv"}, "a;b\n1,5;2", "verified"),
    ({"parses": "csv"}, "a,b\n1,2\n1,2,3", "failed"),
    ({"schema": "schema.json"}, '{"n": 1}', "verified"),
    ({"schema": "schema.json"}, '{"n": "one"}', "failed"),
    ({"schema": "remote.json"}, "{}", "unverified"),
    ({"links": True}, "# Top\n[a](#top) [b](log.txt) [c](guide.md#first-step) `[d](no)` <mailto:a@b.c>", "verified"),
    ({"links": True}, "[c](guide.md#last-step)", "failed"),
    ({"links": True}, "![c](../outside.png)", "failed"),
    ({"cites": True}, "- It floats (`boat.py::Boat.sail`).", "verified"),
    ({"cites": True}, "- It sinks (`boat.py::sink`).", "failed"),
    ({"cites": True}, "- It floats (`boat.py::Boat`).\n- It is red.", "failed"),
    ({"quotes": True}, '[{"file": "log.txt", "quote": "on 62 crossings"}]', "verified"),
    ({"quotes": True}, '[{"file": "log.txt", "quote": "on 63 crossings"}]', "failed"),
]
CASE_NAMES = [f"{next(iter(criterion))} {status}" for criterion, _, status in CASES]


def test_each_check_that_a_task_may_name_has_a_function():
    assert set(BY_NAME) == set(CHECKS) - {"exists", "command"}


@pytest.mark.parametrize(("criterion", "reply", "status"), CASES, ids=CASE_NAMES)
def test_a_check_passes_fails_or_cannot_run(project, server, criterion, reply, status):
    project.write("schema.json", json.dumps(SCHEMA))
    project.write("number.json", '{"type": "number"}')
    project.write("remote.json", json.dumps({"$ref": f"{server.url}/schema.json"}))
    project.write("guide.md", "## First step!\n")
    project.write("boat.py", "class Boat:\n    def sail(self): ...  # it does not sink\n")
    project.grid(retries=0)
    project.task(lot("a", criteria=criterion), verify="checks", materials=".")
    assert project.run(script=lambda _: reply).lots == {"a": status}
    assert len(server.requests) == 1


@pytest.mark.parametrize(("page", "status"), [("/", "verified"), ("/gone", "failed"), ("/busy", "unverified")])
def test_a_web_link_must_answer(project, page, status):
    project.task(lot("a", criteria={"links": True}), verify="checks")
    with site({"/": "Hello", "/busy": (503, {}, "")}) as url:
        assert project.run("--network", script=lambda _: f"[here]({url}{page})").lots == {"a": status}


def test_a_lot_cannot_rewrite_the_source_that_it_is_checked_against(project):
    project.grid(retries=0)
    project.task(lot("a", writes="*.txt", output="a.md", criteria={"figures_from": "*.txt"}))
    worker = using(("write_file", {"path": "log.txt", "content": "7,777"}), then="There were 7,777 passengers.")
    assert project.run(script=working(worker)).lots == {"a": "failed"}


def test_the_merged_result_is_not_its_own_source(project):
    project.grid(retries=0)
    project.task(lot("a", output="a.txt"), done={"figures_from": "*.txt"})
    text = "There were 7,777 passengers."
    script = working(lambda _: text, lambda request: ruling(request, text, file="a.txt"))
    run = project.run(script=script)
    assert run.report["done"]["status"] == "failed"


def test_the_folder_in_a_sources_name_is_no_figure(project):
    sources = [f"{2000 + number}/log{number}.md" for number in range(20)]
    for path in sources:
        project.write(path, "Calm seas.")
    project.task(lot("a", criteria={"figures_from": "*/log*.md"}), materials=sources, verify="checks")
    assert project.run(script=lambda _: f"See {', '.join(sources)}.").lots == {"a": "verified"}


@pytest.mark.parametrize(("target", "status"), [("#end", "verified"), ("missing.html", "failed")])
def test_an_indented_link_of_an_html_page_is_checked(project, target, status):
    project.grid(retries=0)
    project.task(lot("a", output="a.html", criteria={"links": True}), verify="checks")
    page = f'<body>\n\n    <a href="{target}">a[i](no)</a>\n\n    <p id="end">End</p>\n</body>'
    assert project.run(script=lambda _: page).lots == {"a": status}
