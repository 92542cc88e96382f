"""`tour demo`, and the recording that the first release came with."""

import asyncio
import json
import random
import re
import shlex
import shutil
import subprocess
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from tests.project import REPOSITORY, require
from tour.llm.client import Client

RUN = Path("tour-demo/reports/replay")
# Model-labelled, from the leases: the rent, the last day, the tenant's first break, and who repairs the structure.
TERMS = {
    "alder-quay": (46_500, "2032-03-24", "2028-03-24", "landlord"),
    "bellfounder-street": (38_000, "2035-09-28", "2029-09-28", "tenant"),
    "canal-road": (61_200, "2033-05-31", "2029-05-31", "landlord"),
    "drovers-yard": (28_200, "2030-03-31", None, "tenant"),
    "eastgate-arcade": (72_000, "2034-01-14", "2029-01-14", "landlord"),
    "foundry-lane": (88_500, "2035-10-31", None, "tenant"),
    "granary-square": (33_750, "2031-07-31", None, "landlord"),
    "hythe-parade": (27_600, "2029-05-08", None, "tenant"),
    "ironmonger-row": (45_250, "2035-06-23", "2030-06-23", "landlord"),
    "juniper-park": (127_500, "2039-12-01", "2029-12-01", "landlord"),
    "kiln-wharf": (29_400, "2031-08-31", "2028-09-01", "landlord"),
    "larkfield-road": (58_800, "2033-04-16", "2028-04-16", "landlord"),
}


@pytest.fixture
def keyless(project, monkeypatch):
    """A folder with a grid of its own, which knows none of the recorded models."""
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    yield project
    assert project.server.requests == []


def plain(value):
    return value.date().isoformat() if isinstance(value, datetime) else value


def terms_in(run):
    header, *rows = openpyxl.load_workbook(run / "deliverables/leases.xlsx").active.values
    columns = [header.index(name) for name in ("rent", "expires", "tenant_break", "structure")]
    return {Path(row[0]).stem: tuple(plain(row[column]) for column in columns) for row in rows}


def report_of(run):
    return json.loads((run / "report.json").read_text("utf-8"))


def test_the_demo_gives_the_right_workbook_after_one_retry(keyless):
    assert keyless.tour("demo").code == 0
    assert terms_in(RUN) == TERMS
    retried = [lot["id"] for lot in report_of(RUN)["lots"] if len(lot["attempts"]) > 1]
    assert retried == ["lease-canal-road"]


def test_the_demo_costs_under_half_of_the_top_model_alone(keyless):
    report = json.loads(keyless.tour("demo", "--json").out)
    half = report["plan"]["top_model_alone_estimate_usd"] / 2
    assert sum(report["plan"]["estimate_usd"].values()) < half
    assert 0 < report["cost_usd"] < half


def test_the_demo_says_what_is_not_real_and_what_to_look_at(keyless):
    said = keyless.tour("demo").err
    for words in ("replay", "model-written", "through files", "estimates", "planted"):
        assert words in said
    advice = said.partition("What to look at next")[2]
    places = re.findall(r"tour-demo/\S+", advice)
    assert places
    assert all(Path(place).exists() for place in places)
    commands = re.findall(r" tour ([^|\n]*)", advice)
    assert commands
    assert all(keyless.tour(*shlex.split(command)).code == 0 for command in commands)


def test_each_demo_gets_a_new_folder(keyless):
    keyless.write("tour-demo/task.yaml", "Mine.")
    Path("tour-demo-2").symlink_to("nowhere")
    assert keyless.tour("demo").code == 0
    assert keyless.tour("demo").code == 0
    assert [file.read_text() for file in Path("tour-demo").iterdir()] == ["Mine."]
    assert not Path("nowhere").exists()
    assert terms_in(Path("tour-demo-4/reports/replay")) == TERMS


@pytest.mark.parametrize("ignored", ["*.md", "leases/", "*"])
def test_the_demo_works_in_a_repository_that_ignores_its_files(keyless, ignored):
    require(shutil.which("git"), "needs git")
    subprocess.run(["git", "init", "-q"], check=True)
    keyless.write(".gitignore", f"{ignored}\n")
    assert keyless.tour("demo").code == 0


@pytest.mark.parametrize(("seed", "flags"), [(1, "--parallel 1"), (2, "--parallel 3"), (3, "--parallel 16 --yes")])
def test_the_recording_replays_in_whatever_order_the_replies_come(keyless, monkeypatch, seed, flags):
    chance = random.Random(seed)
    call = Client.call

    async def late_call(client, request):
        await asyncio.sleep(chance.choice([0, 0, 0.01, 0.1]))
        return await call(client, request)

    monkeypatch.setattr(Client, "call", late_call)
    shutil.copytree(REPOSITORY / "tour/examples/demo", keyless.root, dirs_exist_ok=True)
    (keyless.root / "routing.yaml").unlink()
    assert keyless.run("--replay", "recording.json", *flags.split()).code == 0
    assert terms_in(keyless.out) == TERMS


def test_the_recording_replays_after_every_prompt_is_reworded(keyless, monkeypatch):
    copy = keyless.base / "reworded"
    shutil.copytree(REPOSITORY / "tour", copy / "tour")
    shutil.copy(REPOSITORY / "routing.yaml", copy)
    for prompt in copy.glob("tour/*/prompts/*.md"):
        prompt.write_text(f"Please take care.\n{prompt.read_text('utf-8')}", "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(copy))
    demo = keyless.spawn("demo")
    demo.communicate()
    assert demo.returncode == 0
    assert terms_in(RUN) == TERMS


def test_the_first_releases_recording_still_replays(keyless):
    (keyless.root / "routing.yaml").unlink()
    folder = REPOSITORY / "tasks/board-note"
    run = keyless.tour("run", folder / "task.yaml", "--replay", folder / "recording.json", "--out", keyless.out)
    assert run.code == 0
    for words in ("replay", "planted", "rejected", "3 of 3 lots verified"):
        assert words in run.err
