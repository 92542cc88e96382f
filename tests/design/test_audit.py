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
