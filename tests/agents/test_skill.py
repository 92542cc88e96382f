"""The skill, against the Agent Skills standard and against the product that it describes."""

import json
import re
import shlex

import jsonschema
import pytest
import typer
import yaml

from tests.project import REPOSITORY, honest, in_turn, planned
from tests.tables.scripts import tabling
from tour.checks import markdown
from tour.cli import app
from tour.schema.criteria import Criterion
from tour.schema.errors import EXIT_CODES
from tour.schema.task import Lot, Task

FOLDER = REPOSITORY / "skills/tour"
PAGES = sorted(FOLDER.rglob("*.md"))
SKILL = (FOLDER / "SKILL.md").read_text("utf-8")
ALL_TEXT = "\n".join(page.read_text("utf-8") for page in PAGES)
FRONT_MATTER = yaml.safe_load(re.match(r"(?s)---\n(.*?)\n---\n", SKILL)[1])

STANDARD = {
    "type": "object",
    "required": ["name", "description"],
    "additionalProperties": False,
    "properties": {
        "name": {"type": "string", "maxLength": 64, "pattern": "^[a-z0-9]+(-[a-z0-9]+)*$", "const": FOLDER.name},
        "description": {"type": "string", "minLength": 1, "maxLength": 1024},
        "license": {"type": "string"},
        "compatibility": {"type": "string", "minLength": 1, "maxLength": 500},
        "metadata": {"type": "object", "additionalProperties": {"type": "string"}},
        "allowed-tools": {"type": "string"},
    },
}
MOST_LINES = 500
MOST_CHARACTERS = 15_000  # the standard advises under 5,000 tokens

LEASE = "The rent is 9000 euros a year. Notice is three months."


def blocks(kind):
    return re.findall(rf"(?ms)^```{kind}\n(.*?)^```", ALL_TEXT)


def command_lines():
    """The arguments of each `tour` command in a shell block, up to any redirection."""
    return re.findall(r"(?m)^(?:nohup )?tour ([^<>\n]*)", "".join(blocks("sh")))


def shown(start):
    """The words of the first command in a shell block that starts so."""
    return next(shlex.split(line) for line in command_lines() if line.startswith(start))


def flags_of(command):
    return {flag for parameter in command.params for flag in parameter.opts}


def keys_in_table(heading):
    section = ALL_TEXT.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    first_cells = re.findall(r"(?m)^\| (`.*?) \|", section)
    return set(re.findall(r"`(\w+)", " ".join(first_cells)))


@pytest.fixture
def materials(project):
    project.write("leases/a.txt", LEASE)
    project.write("leases/b.txt", f"Another lease. {LEASE}")
    project.write("tickets.csv", "who,text\nanon,My parcel is late\n")
    project.write("handbook.md", "# Handbook\n\nWear a helmet.\n")
    project.write("src/invoices.py", "")
    project.write("tests/test_invoices.py", "def test_nothing():\n    pass\n")


def test_the_front_matter_fits_the_standard():
    jsonschema.validate(FRONT_MATTER, STANDARD)


def test_it_is_as_short_as_the_standard_advises():
    assert len(SKILL.splitlines()) < MOST_LINES
    assert len(SKILL) < MOST_CHARACTERS


@pytest.mark.parametrize("phrase", ["tour de contrôle", "plan, delegate, verify"])
def test_it_answers_to_its_phrases(phrase):
    assert phrase in FRONT_MATTER["description"]


def test_it_grants_the_agent_no_command_in_advance():
    assert "allowed-tools" not in FRONT_MATTER


def test_it_links_to_each_of_its_files_and_to_nothing_else():
    targets = {FOLDER / link.text for link in markdown.links(ALL_TEXT)}
    assert targets == set(PAGES) - {FOLDER / "SKILL.md"}


@pytest.mark.parametrize("line", sorted({*command_lines(), *re.findall(r"`tour ([^`]+)`", ALL_TEXT)} - {"--version"}))
def test_each_command_exists_and_takes_its_arguments(line):
    name, *words = shlex.split(line)
    command = typer.main.get_command(app).commands[name]
    if words:
        command.make_context("tour", words)


def test_each_flag_exists():
    program = typer.main.get_command(app)
    known = flags_of(program).union(*map(flags_of, program.commands.values()))
    assert set(re.findall(r"--[a-z][a-z-]*", ALL_TEXT)) <= known


def test_each_flag_that_grants_trust_is_left_to_the_user():
    trust = (REPOSITORY / "docs/trust.md").read_text("utf-8")
    flags = re.findall(r"(?m)^\| `(--[a-z-]+)", trust)
    rule = re.search(r"\| To grant trust .*", SKILL)[0]
    assert flags
    assert [flag for flag in flags if f"`{flag}`" not in rule] == []


@pytest.mark.parametrize(
    ("heading", "model"), [("The task's keys", Task), ("A lot's keys", Lot), ("Criteria", Criterion)]
)
def test_each_key_exists(heading, model):
    known = {field.alias or name for name, field in model.model_fields.items()}
    assert set() < keys_in_table(heading) <= known


def test_the_exit_codes_are_the_real_ones():
    rows = re.findall(r"(?m)^\| (\d+) \| `(\w+)` \|", SKILL)
    assert {status: int(code) for code, status in rows} == EXIT_CODES


@pytest.mark.parametrize("text", blocks("yaml task"), ids=lambda text: text.splitlines()[0])
def test_each_task_is_valid(project, materials, text):
    project.write("task.yaml", text)
    checked = project.tour("check", "task.yaml", "--json", "--no-preflight")
    assert checked.code == 0, checked.err


def test_its_commands_take_a_goal_through_questions_to_a_price(project, materials):
    project.task()
    planner = in_turn({"questions": ["Which parsing?", "What of bad dates?"]}, {"lots": [planned("dates")]})
    assert json.loads(project.tour(*shown("check task.yaml")).out)["estimate_usd"] is None

    plan = project.tour(*shown("plan task.yaml"), script=lambda r: planner(r) if r.role == "planner" else honest(r))
    assert plan.code == 4
    assert plan.report["questions"] == [
        {"name": "1", "text": "Which parsing?"},
        {"name": "2", "text": "What of bad dates?"},
    ]

    project.write("answers.yaml", blocks("yaml answers")[0])
    assert project.tour(*shown("resume reports/dates-plan")).code == 0
    assert plan.report["questions"] == []
    assert "What of bad dates?\nRaise ValueError" in yaml.safe_load(project.read("plan.yaml"))["answers"]

    price = json.loads(project.tour(*shown("check plan.yaml")).out)
    assert 0 < price["estimate_usd"] < price["budget_usd"]
    assert not project.server.of("worker")


def test_its_commands_take_a_table_through_a_pause_and_a_dispute_to_the_users_folder(project, materials):
    def cells(request, item):
        return {"rent": ("9000", LEASE), "notice": ("Three months", LEASE), "sublet": "no"}

    script = tabling(cells, lambda request, item, column: (item, column) == ("leases/b.txt", "sublet"))
    project.write("task.yaml", blocks("yaml task")[0])
    run = project.tour(*shown("run task.yaml --out"), "--budget", "0.01", script=script)
    assert (run.code, run.report["questions"]) == (4, [])

    assert project.tour(*shown("resume reports/leases")).code == 1
    [listed] = json.loads(project.tour(*shown("runs")).out)["runs"]
    [concern] = run.report["attention"]
    assert (listed["status"], concern["kind"]) == ("failed", "disputed")

    project.tour("accept", run.folder, "leases", "--cell", concern["item"], concern["column"], "yes")
    assert run.report["status"] == "accepted"
    assert json.loads(project.tour("apply", run.folder, "--json").out)["files"] == ["leases.xlsx"]


@pytest.mark.parametrize(("example", "pilot"), [("id: leases", "leases-a"), ("id: label", "label-tickets-1")])
def test_the_pilots_that_it_names_exist(project, materials, example, pilot):
    assert f"`--only {pilot}`" in ALL_TEXT
    project.write("task.yaml", next(text for text in blocks("yaml task") if example in text))
    assert project.tour("check", "task.yaml", "--only", pilot).code == 0
