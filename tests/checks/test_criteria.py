import json

import pytest

from tests.project import lot, ruling, using, working
from tests.site import site
from tour.checks.symbols import defined_in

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


@pytest.mark.parametrize(("criterion", "reply", "status"), CASES, ids=[f"{next(iter(c))} {s}" for c, _, s in CASES])
def test_a_check_passes_fails_or_cannot_run(project, server, criterion, reply, status):
    project.write("schema.json", json.dumps(SCHEMA))
    project.write("number.json", '{"type": "number"}')
    project.write("remote.json", json.dumps({"$ref": f"{server.url}/schema.json"}))
    project.write("guide.md", "## First step!\n")
    project.write("boat.py", "class Boat:\n    def sail(self): ...  # it does not sink\n")
    project.grid(retries=0)
    project.task(lot("a", criteria=criterion), verify="checks", materials=".")
    assert project.run(script=lambda _: reply).lots == {"a": status} and len(server.requests) == 1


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
    assert (
        project.run(script=working(lambda _: text, lambda r: ruling(r, text, file="a.txt"))).report["done"]["status"]
        == "failed"
    )


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "class Store:\n    def get(self): ...\nLIMIT = 1\n# ghost"),
        ("a.js", "class Store { get() { ghost() } }\nconst LIMIT = 1"),
        ("a.ts", "interface Store { get(): void }\nexport const LIMIT: number = 1 // ghost"),
        ("a.go", "package a\ntype Store struct{}\nfunc (s *Store) get() { ghost() }\nconst LIMIT = 1"),
        ("a.rs", "struct Store;\nimpl Store { fn get(&self) { ghost() } }\nconst LIMIT: u8 = 1;"),
        ("A.java", "class Store { int LIMIT = 1; void get() { ghost(); } }"),
    ],
)
def test_definitions_are_found_and_mere_mentions_are_not(path, source):
    names = defined_in(path, source)
    assert {"Store", "Store.get", "LIMIT"} <= names and "ghost" not in names
