import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.project import RIGHT, ruling


@pytest.mark.parametrize("dump", sorted(Path(__file__).parent.glob("format-*.sql")), ids=lambda file: file.stem)
def test_a_run_from_an_earlier_release_opens_and_finishes_without_paying_again(project, server, dump):
    project.out.mkdir()
    with closing(sqlite3.connect(project.out / "journal.db")) as database:
        database.executescript(dump.read_text("utf-8"))
    assert "62 crossings" in project.tour("show", project.out, "a").out
    run = project.resume(script=lambda request: ruling(request, file="b.md"))
    assert (run.code, run.files) == (0, dict.fromkeys(["a.md", "b.md"], f"{RIGHT}\n".encode()))
    assert [(each.role, each.lot) for each in server.requests] == [("verifier", "b"), ("verifier", "done")]
    assert project.tour("audit", project.out).code == 0
