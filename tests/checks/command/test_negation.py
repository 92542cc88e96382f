import pytest

from tour.checks.command.negation import is_undone_by
from tour.schema.criteria import Criterion


@pytest.mark.parametrize(
    ("first", "later", "expected"),
    [
        ("! sh test.sh", "sh test.sh", True),
        ("! pytest tests/test_a.py::test_b", "uv run pytest -q ./tests/ --junitxml out.xml", True),
        ("cd web && ! npx vitest run a.test.ts 2>&1", "cd web && npm test", True),
        ("! python -m pytest", "pytest tests/test_a.py", True),
        ("! pytest tests/test_a.py", "pytest tests/test_b.py", False),
        ("! pytest tests/test_a.py", "! pytest", False),
        ("! pytest tests/test_a.py", "ruff check tests", False),
        ("! grep -r skip tests && pytest", "pytest", False),
    ],
)
def test_a_command_undoes_a_failure_if_it_runs_the_same_tests(first, later, expected):
    assert is_undone_by(Criterion(command=first), later) == expected
