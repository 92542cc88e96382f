import subprocess

import pytest

from tour.design.audit import audit_references

CODE = {"app/store.py": "class Store:\n    def book(self): ...\n# cancel\n", "lib/old.rb": "def refund; end"}


@pytest.mark.parametrize(
    ("line", "missing"),
    [
        ("Modify `app/store.py` and call `Store.book()`, `store.Store`, `json.loads` and `len()`.", []),
        ("Modify `app/seats.py`.", ["app/seats.py"]),
        ("Add a counter to `seats.py`.", ["seats.py"]),
        ("Create `app/seats.py` and `app/x.py`.\n\nThen modify `seats.py`.", []),
        ("- `app/seats.py` (new)\n\n### New files\n\n- `app/y.py`", []),
        ("It calls `Store.cancel()` and the existing `cancel_all()`.", ["Store.cancel()", "cancel_all()"]),
        ("Add a method `Store.cancel()`. It then calls `cancel()`.", []),
        ("See `app/store.py::refund` and `lib/old.rb::anything`.", ["app/store.py::refund"]),
        ("Create the following files:\n\n- `a/b.py`\n\nPut the tests in `tests/t.py`. Use `fetch()`.", []),
        ("The existing `Mailer.send()`, the existing `send_mail`.", ["Mailer.send()", "send_mail"]),
        (
            "Add tests for `ghost.py`, which exists. See the existing `infra/Dockerfile`.",
            ["ghost.py", "infra/Dockerfile"],
        ),
        ("See [it](app/gone.py) and [this](#nowhere).", ["#nowhere", "app/gone.py"]),
    ],
)
def test_code_finds_what_the_document_says_exists_and_does_not(workspace, tmp_path, line, missing):
    audit = audit_references("design.md", line, workspace(CODE | {"design.md": line}), tmp_path)
    names = [finding.title.removeprefix("Dead link: ").removesuffix(" does not exist") for finding in audit.findings]
    assert sorted(names) == missing
    assert bool(audit.not_checked) == ("old.rb" in line)


@pytest.mark.parametrize(
    ("line", "severities"),
    [
        ("The existing `app/seats.py` does that.", ["major"]),
        ("First modify `app/seats.py`.", ["major"]),
        ("Create or update `app/seats.py`.", []),
        ("A user's project may have a `setup.cfg`.", ["nit"]),
        ("Think of `app/seats.py`.\n\nThe existing `app/seats.py` does that.", ["major"]),
        ("The existing `dist/index.js` and `app/_version.py` stay, and so does `./dist/`.", []),
        ("See [the build](dist/index.html).", []),
        ("The existing `_version.py` stays.", ["major"]),
    ],
)
@pytest.mark.parametrize("in_git", [False, True])
def test_a_missing_path_is_major_only_if_claimed_and_not_ignored(workspace, tmp_path, line, severities, in_git):
    if in_git:
        subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / "app").mkdir()
    (tmp_path / ".gitignore").write_text("dist/\n")
    (tmp_path / "app/.gitignore").write_text("_version.py\n")
    audit = audit_references("design.md", line, workspace(CODE | {"design.md": line}), tmp_path)
    assert [finding.severity for finding in audit.findings] == severities


def test_a_document_of_the_code_as_it_is_claims_every_path_that_it_names(workspace, tmp_path):
    line = "Seats are in `app/seats.py`."
    audit = audit_references("design.md", line, workspace(CODE | {"design.md": line}), tmp_path, all_exist=True)
    assert [finding.severity for finding in audit.findings] == ["major"]
