"""The tasks that `tour init --example` writes."""

import io
import json
import re
from pathlib import Path

import jsonschema
import openpyxl
import pytest
import yaml

from tests.project import REPOSITORY, ruling, using
from tests.tables.scripts import rows_of, tabling
from tour.api.examples import EXAMPLES

CONTRACTS = {
    "contracts/cleaning.md": ("Brightwick Cleaning Ltd", "11400", "2028-01-31", "none"),
    "contracts/paper.md": ("Aldermoor Paper Mills BV", "28800", "2027-03-31", "payment"),
    "contracts/presses.md": ("Kessling Maschinenservice GmbH", "6400", "2027-09-30", "renewal"),
    "contracts/web-shop.md": ("Nimbrel Hosting SAS", "2160", "2027-05-14", "liability"),
}
PLAIN = "You must look after your plot."
WITH_PATHLIB = {
    "names": {
        'os.path.join(folder, str(year), f"{number:04}.txt")': 'str(Path(folder, str(year), f"{number:04}.txt"))',
        "stem, _ = os.path.splitext(os.path.basename(path))": "stem = Path(path).stem",
    },
    "store": {
        "os.makedirs(os.path.dirname(path), exist_ok=True)": "Path(path).parent.mkdir(parents=True, exist_ok=True)",
        "os.path.isfile(path)": "Path(path).is_file()",
    },
    "numbering": {
        "os.path.join(folder, str(year))": "Path(folder, str(year))",
        "os.path.isdir(year_folder)": "year_folder.is_dir()",
        "os.listdir(year_folder)": "map(str, year_folder.iterdir())",
    },
}
TEST_OF_THE_BUG = """\
import unittest
from datetime import datetime

from rentals.charges import charge


class LongHireTest(unittest.TestCase):
    def test_a_day_and_two_hours(self):
        self.assertEqual(charge(datetime(2026, 7, 4, 9), datetime(2026, 7, 5, 11)), 3800)
"""
FIX = ("edit_file", {"path": "rentals/charges.py", "old": ".seconds", "new": ".total_seconds()"})


def write(project, name):
    (project.root / "routing.yaml").unlink()
    assert project.tour("init", "--example", name).code == 0


def all_files(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_every_packaged_example_has_a_name_and_is_in_the_help(project):
    packaged = {task.parent.name for task in REPOSITORY.glob("tour/examples/*/task.yaml")}
    assert packaged == {*EXAMPLES, "demo"}
    help_words = re.findall(r"\w+", project.tour("init", "--help").out)
    assert set(EXAMPLES) <= set(help_words)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_checks_without_warnings_and_fits_its_schema(project, sandbox, name):
    write(project, name)
    checked = project.tour("check", "task.yaml")
    assert checked.code == 0
    assert "warning" not in checked.out + checked.err
    text = project.read("task.yaml")
    schema_path = re.search(r"\$schema=(.*)", text)[1]
    jsonschema.validate(yaml.safe_load(text), json.loads(project.read(schema_path)))


@pytest.mark.parametrize("name", ["adit", "", "../demo", "demo"])
def test_an_unknown_name_lists_the_names(project, name):
    refused = project.tour("init", "--example", name, "new")
    assert refused.code == 2
    assert all(known in refused.err for known in EXAMPLES)
    assert not Path("new").exists()


@pytest.mark.parametrize("own", ["task.yaml", "policy.md", "contracts/my-own.md"])
def test_nothing_is_written_over_or_among_the_users_files(project, own):
    project.write(own, "Mine.")
    before = all_files(project.root)
    refused = project.tour("init", "--example", "audit")
    assert refused.code == 2
    assert Path(own).parts[0] in refused.err
    assert all_files(project.root) == before


def test_an_example_goes_into_the_folder_that_is_named(project):
    written = project.tour("init", "--example", "label", "my labels")
    assert "tour check 'my labels/task.yaml'" in written.out
    assert project.tour("check", "my labels/task.yaml").code == 0


def test_the_audit_gives_a_workbook(project):
    def cells(request, item):
        supplier, fee, ends, breach = CONTRACTS[item]
        quote = supplier  # code asks only that a quote is in the item
        return {"supplier": (supplier, quote), "yearly_fee": (fee, quote), "ends": (ends, quote), "breach": breach}

    write(project, "audit")
    run = project.run(script=tabling(cells))
    assert run.code == 0
    header, *rows = openpyxl.load_workbook(io.BytesIO(run.files["audit.xlsx"])).active.values
    assert [row[header.index("breach")] for row in rows] == ["none", "payment", "renewal", "liability"]
    assert all("Purchasing policy" in request.text for request in project.server.requests)


def test_the_rows_come_back_with_their_labels(project):
    write(project, "label")
    run = project.run(script=tabling(lambda request, item: {"topic": "room", "mood": "mixed"}))
    assert run.code == 0
    rows = rows_of(run.files["labelled.csv"])
    assert [(row["id"], row["topic"]) for row in rows] == [(str(number), "room") for number in range(1, 21)]


def test_the_document_is_rewritten_in_pieces_and_joined(project):
    def script(request):
        if request.role == "worker":
            return PLAIN
        file = "glossary.md" if request.lot == "glossary" else f"parts/{request.lot}.md"
        return ruling(request, PLAIN, file=file)

    write(project, "rewrite")
    run = project.run(script=script)
    assert run.code == 0
    assert run.files["handbook-plain.md"].decode().count(PLAIN) == 4


def test_the_code_is_migrated_file_by_file(project, sandbox):
    def script(request):
        module = request.lot.removeprefix("migrate-")
        path = f"depot/{module}.py"
        if request.role != "worker":
            return ruling(request, "from pathlib import Path", file=path)
        changes = {"import os": "from pathlib import Path"} | WITH_PATHLIB[module]
        edits = [("edit_file", {"path": path, "old": old, "new": new}) for old, new in changes.items()]
        return using(*edits)(request)

    write(project, "migrate")
    run = project.run(script=script)
    assert run.code == 0
    assert set(run.files) == {f"depot/{module}.py" for module in WITH_PATHLIB}


def fixing(*tools):
    def script(request):
        if request.role == "worker":
            return using(*tools)(request)
        return ruling(request, "(returned - taken).total_seconds()", file="rentals/charges.py")

    return script


def test_the_bug_is_fixed_with_a_test_that_failed_before(project, sandbox):
    write(project, "fix")
    new_test = ("write_file", {"path": "rentals/tests/test_long_hire.py", "content": TEST_OF_THE_BUG})
    run = project.run(script=fixing(new_test, FIX))
    assert run.code == 0
    assert "failed before, passes now" in run.read("report.md").lower()


def test_a_fix_without_a_test_is_rejected(project, sandbox):
    write(project, "fix")
    assert project.run(script=fixing(FIX)).lots == {"fix": "failed"}
