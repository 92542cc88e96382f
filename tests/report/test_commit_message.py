import pytest

from tour.report.commit_message import subject_of


@pytest.mark.parametrize(
    ("purpose", "subject"),
    [
        ("fix: Round once.", "fix: Round once"),
        ("fix: Round once in calc.py. Then add a test.", "fix: Round once in calc.py"),
        ("fix: Round once\nand add a test", "fix: Round once"),
        ("fix: Name a rule, e.g. Half Up.", "fix: Name a rule, e.g. Half Up"),
        (
            "fix: Round the total of an invoice once so that it agrees with the sum of its lines.",
            "fix: Round the total of an invoice once",
        ),
        ("fix: In calc.py, " + "x" * 70, "fix: In calc.py, " + "x" * 54 + "…"),
    ],
)
def test_a_subject_ends_where_a_sentence_or_a_clause_does(purpose, subject):
    assert subject_of(purpose) == subject
