import json
import sys

import pytest

from tests.project import lot
from tour.tools.mcp_schema import as_plain_object

TEXT = {"type": "string"}
BY_ID = {"properties": {"id": TEXT, "kind": {"const": "id"}}, "required": ["id", "kind"]}
BY_NAME = {"properties": {"name": TEXT, "kind": {"const": "name"}}, "required": ["name", "kind"]}


@pytest.mark.parametrize("keyword", ["anyOf", "oneOf"])
def test_alternatives_become_one_object_that_allows_each(keyword):
    schema = {keyword: [BY_ID, {"$ref": "#/$defs/name"}], "$defs": {"name": BY_NAME}}
    assert as_plain_object(schema) == {
        "type": "object",
        "properties": {"id": TEXT, "name": TEXT, "kind": {"anyOf": [{"const": "id"}, {"const": "name"}]}},
        "required": ["kind"],
        "$defs": {"name": BY_NAME},
    }


def test_all_that_each_part_requires_stays_required():
    assert as_plain_object({"allOf": [BY_ID, {"required": ["name"]}]})["required"] == ["id", "kind", "name"]


@pytest.fixture
def broken(project):
    program = "import os, sys; sys.exit('no licence for ' + os.environ['TOKEN'])"
    server = {"command": sys.executable, "args": ["-c", program], "env": {"TOKEN": "dummy-token-1"}}
    return "--mcp", project.write("mcp.json", json.dumps({"mcpServers": {"crm": server}}))


def test_a_broken_server_that_no_lot_uses_only_earns_a_warning(project, broken):
    project.task(lot("a"))
    run = project.run(*broken)
    assert run.code == 0
    assert '"crm" did not start' in run.report["caveats"][0]


@pytest.mark.parametrize("name", ["crm", "crm.search", "search"])
def test_a_broken_server_that_a_lot_uses_shows_its_stderr_without_its_secrets(project, server, broken, name):
    project.task(lot("a", tools=name))
    run = project.run(*broken)
    assert (run.code, server.requests) == (3, [])
    assert "no licence for (hidden)" in " ".join(run.err.split())
