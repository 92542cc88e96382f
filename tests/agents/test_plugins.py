"""The manifests, against the formats of Claude Code and Codex. A key that is not listed here is a typing error."""

import json

import jsonschema
import pytest

from tests.project import REPOSITORY
from tour.schema.version import __version__


def record(required, optional=None):
    properties = required | (optional or {})
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def list_of(item, **bounds):
    return {"type": "array", "items": item, "minItems": 1, **bounds}


TEXT = {"type": "string", "pattern": r"\S"}
NAME = {"type": "string", "pattern": "^[a-z0-9]+(-[a-z0-9]+)*$"}
VERSION = {"type": "string", "pattern": r"^\d+\.\d+\.\d+$"}
INNER_PATH = {"type": "string", "pattern": r"^\./(?!.*\.\.)"}
PERSON = record({"name": TEXT}, {"email": TEXT, "url": TEXT})

IDENTITY = {"name": NAME, "version": VERSION, "description": TEXT, "author": PERSON}
METADATA = {"homepage": TEXT, "repository": TEXT, "license": TEXT, "keywords": list_of(TEXT)}

CLAUDE_ENTRY = record({"name": NAME, "source": INNER_PATH}, {"description": TEXT, "category": TEXT})
CODEX_INTERFACE = record(
    {
        "displayName": TEXT,
        "shortDescription": TEXT,
        "longDescription": TEXT,
        "developerName": TEXT,
        "category": TEXT,
        "capabilities": list_of(TEXT),
        "defaultPrompt": list_of(TEXT | {"maxLength": 128}, maxItems=3),
    }
)
CODEX_POLICY = record(
    {
        "installation": {"enum": ["AVAILABLE", "NOT_AVAILABLE", "INSTALLED_BY_DEFAULT"]},
        "authentication": {"enum": ["ON_INSTALL", "ON_USE"]},
    }
)
CODEX_SOURCE = record({"source": {"const": "local"}, "path": INNER_PATH})
CODEX_ENTRY = record({"name": NAME, "source": CODEX_SOURCE, "policy": CODEX_POLICY, "category": TEXT})

CLAUDE_PLUGIN = ".claude-plugin/plugin.json"
CLAUDE_MARKETPLACE = ".claude-plugin/marketplace.json"
CODEX_PLUGIN = ".codex-plugin/plugin.json"
CODEX_MARKETPLACE = ".agents/plugins/marketplace.json"
FORMATS = {
    CLAUDE_PLUGIN: record(IDENTITY, METADATA),
    CLAUDE_MARKETPLACE: record(
        {"name": NAME, "owner": PERSON, "plugins": list_of(CLAUDE_ENTRY)}, {"description": TEXT}
    ),
    CODEX_PLUGIN: record(IDENTITY | {"skills": {"const": "./skills/"}, "interface": CODEX_INTERFACE}, METADATA),
    CODEX_MARKETPLACE: record(
        {"name": NAME, "plugins": list_of(CODEX_ENTRY)}, {"interface": record({"displayName": TEXT})}
    ),
}


def manifest(path):
    return json.loads((REPOSITORY / path).read_text("utf-8"))


@pytest.mark.parametrize("path", FORMATS)
def test_each_manifest_fits_its_format(path):
    jsonschema.validate(manifest(path), FORMATS[path])


@pytest.mark.parametrize("path", [CLAUDE_PLUGIN, CODEX_PLUGIN])
def test_a_plugin_has_the_version_of_the_package(path):
    assert manifest(path)["version"] == __version__


@pytest.mark.parametrize(
    ("marketplace", "plugin", "command"),
    [
        (CLAUDE_MARKETPLACE, CLAUDE_PLUGIN, "claude plugin install"),
        (CODEX_MARKETPLACE, CODEX_PLUGIN, "codex plugin add"),
    ],
)
def test_the_command_in_the_docs_leads_to_the_plugin_and_its_skill(marketplace, plugin, command):
    catalogue = manifest(marketplace)
    [entry] = catalogue["plugins"]
    folder = entry["source"] if marketplace == CLAUDE_MARKETPLACE else entry["source"]["path"]
    assert f"{command} {entry['name']}@{catalogue['name']}\n" in (REPOSITORY / "docs/agents.md").read_text("utf-8")
    assert manifest(f"{folder}/{plugin}")["name"] == entry["name"]
    assert (REPOSITORY / folder / "skills/tour/SKILL.md").is_file()


@pytest.mark.parametrize("name", ["agents", "bin", "commands", "hooks", ".mcp.json", ".lsp.json", "settings.json"])
def test_nothing_else_in_the_repository_would_be_loaded_as_part_of_the_plugin(name):
    assert not (REPOSITORY / name).exists()
