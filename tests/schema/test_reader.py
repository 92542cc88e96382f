"""Task files as people write them, and the errors for their mistakes."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.project import lot
from tour.schema.errors import InputError
from tour.schema.reader import parse_yaml
from tour.schema.task import Task

TASK = """\
goal: Report on the ferry.
materials: log.txt
lots:
  - id: a
    mission: Describe it.
    criteria:
      - Is true.
"""


def read(text):
    return parse_yaml(text, "task.yaml").validate(Task)


texts = st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]), min_size=1)
trees = st.recursive(
    texts, lambda inner: st.lists(inner) | st.dictionaries(texts.filter("<<".__ne__), inner), max_leaves=12
)


@given(trees, st.booleans())
def test_any_tree_of_text_reads_back_as_it_was_written(tree, flow):
    assert parse_yaml(yaml.safe_dump({"key": tree}, default_flow_style=flow), "x").data == {"key": tree}


@given(st.integers(0, len(TASK)), st.text(alphabet=":-[]{}&*!|>'\"#%@\t\n ?,x\0\ufeff", max_size=5), st.integers(0, 9))
def test_any_damage_gives_a_task_or_an_error_with_its_file(offset, inserted, cut):
    try:
        assert read(TASK[:offset] + inserted + TASK[offset + cut :]).goal
    except InputError as error:
        assert all(problem.where.startswith("task.yaml") for problem in error.problems)


@pytest.mark.parametrize(
    ("typed", "budget"), [("$2.50", 2.5), ("2,50", 2.5), ("3 USD", 3), ("1.234,50", 1234.5), ("", 10)]
)
def test_a_budget_is_read_as_people_type_it(typed, budget):
    assert read(f"goal: Go.\nbudget: {typed}").budget == budget


def test_shorthands_and_sentences_with_colons_are_read_as_they_were_meant():
    task = read(
        "goal: 1.10\nconstraints:\n  - Tone: formal\nprotect:\nverify: Checks\nlots:\n"
        "  - &first {id: no, mission: Go., tier: HAIKU, needs: null, criteria: {contains: 007}}\n"
        "  - <<: *first\n    id: 2\n    materials: docs\\a.txt\n    criteria:\n      - Names both: cost and time\n"
    )
    first, second = task.lots
    assert task.goal == "1.10"
    assert task.constraints == ["Tone: formal"]
    assert task.protect == []
    assert task.verify == "checks"
    assert first.id == "no"
    assert first.tier == "haiku"
    assert first.criteria[0].contains == "007"
    assert second.id == "2"
    assert second.materials == ["docs/a.txt"]
    assert str(second.criteria[0]) == "Names both: cost and time"


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        (
            "    criteria:",
            "    depend_on: b\n    criteria:",
            'task.yaml:6:5: error: unknown key "depend_on"\n  hint: did you mean "needs"?',
        ),
        ("Is true.", "max_word: 3", 'task.yaml:7:9: error: unknown key "max_word"\n  hint: did you mean "max_words"?'),
        ("Is true.", "{contains: 4,210}", 'unknown key "210"'),
        ("Is true.", "{contains: a, lacks: b}", "one check"),
        ("Is true.", "max_words: many", "a whole number"),
        ("Is true.", "schema: log.txt", "not a valid JSON Schema"),
        ("Is true.", "figures_from: other.txt", "task.yaml:7"),
        ("    mission", "\tmission", "task.yaml:5:1: error: a tab"),
        ("Describe it.", "Fix bug #12 first", 'would drop "#12 first"'),
        ("materials: log.txt", "materials:\xa0log.txt", "task.yaml:2"),
        ("Describe it.", "Do this: now", "quote this sentence"),
        ("materials: log.txt", "budget: 1,000", "two amounts"),
        ("materials: log.txt", "budget: -1", "task.yaml:2"),
        ("materials: log.txt", "budget: nan", "task.yaml:2"),
        ("materials: log.txt", "goal: Again.", 'task.yaml:2:1: error: repeated key "goal"'),
        ("materials: log.txt", "materials: lgo.txt", 'did you mean "log.txt"?'),
        ("materials: log.txt", "materials: *.txt", "quote this"),
        ("materials: log.txt", "verify: check", 'did you mean "checks"?'),
        ("materials: log.txt", "root: ..", "--root"),
        ("materials: log.txt", "network: true", 'unknown key "network"'),
        ("materials: log.txt", "mount: vendor", "not a file or folder"),
        ("materials: log.txt", "local_only: true", "local_only"),
        ("materials: log.txt", "x: " + "[" * 100, "limit"),
        (
            "materials: log.txt",
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
            "limit",
        ),
        (TASK, "", '"goal" is missing'),
        (TASK, "- a list", "keys and values"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named_before_any_call(project, server, old, new, told):
    project.write("task.yaml", TASK.replace(old, new))
    run = project.run()
    assert run.code == 2
    assert server.requests == []
    assert told in run.err


def test_all_mistakes_come_at_once(project):
    project.task(lot("a", tier="sonet"), lot("b", needs="c"), materials="nowhere.txt")
    assert project.tour("check", "task.yaml").err.count("error:") == 3
