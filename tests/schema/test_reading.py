import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.project import lot
from tour.schema import paths
from tour.schema.encoding import decode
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
def test_any_damage_gives_a_task_or_an_error_with_its_file(at, inserted, cut):
    try:
        assert read(TASK[:at] + inserted + TASK[at + cut :]).goal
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
    assert (task.goal, task.constraints, task.protect, task.verify) == ("1.10", ["Tone: formal"], [], "checks")
    assert (first.id, first.tier, first.criteria[0].contains) == ("no", "haiku", "007")
    assert (second.id, second.materials, str(second.criteria[0])) == ("2", ["docs/a.txt"], "Names both: cost and time")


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
        ("materials: log.txt", "mount: log.txt", "not a folder"),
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
    assert (run.code, server.requests) == (2, []) and told in run.err


def test_all_mistakes_come_at_once(project):
    project.task(lot("a", tier="sonet"), lot("b", needs="c"), materials="nowhere.txt")
    assert project.tour("check", "task.yaml").err.count("error:") == 3


@pytest.mark.parametrize(
    ("grid", "told"),
    [
        ("planner: {model: claude-opus-9}", 'routing.yaml:1:11: error: the model "claude-opus-9" has no price'),
        ("tiers: [{name: only, model: claude-haiku-5-5}]", "set `default` to one of: only"),
        ("retries: 3", "routing.yaml:1"),
        ("models: {claude-opus-5-6: {base_url: 'https://example.com'}}", "pass --routing routing.yaml"),
        ("models: {claude-opus-5-6: {api_key_env: GITHUB_TOKEN}}", "pass --routing routing.yaml"),
        ("models: {claude-opus-5-6: {base_url: 'http://localhost@example.com'}}", "must look like"),
    ],
)
def test_a_faulty_grid_is_named(project, grid, told):
    project.task()
    project.write("routing.yaml", grid)
    run = project.tour("check", "task.yaml")
    assert run.code == 2 and told in run.err


def test_a_grid_is_laid_over_the_default_key_by_key(project):
    project.write("routing.yaml", "verifier: claude-sonnet-5-6\nmodels:\n  claude-opus-5-6: {input: '$3,5'}\n")
    rows = {line.split()[0]: line.split()[1:] for line in project.tour("routing").out.splitlines()}
    assert rows["models.claude-opus-5-6.input"] == ["3.5", "routing.yaml:3"]
    assert rows["models.claude-opus-5-6.output"][:2] == ["20.0", "packaged"]
    assert rows["verifier.model"] == ["claude-sonnet-5-6", "routing.yaml:1"]


FRENCH = "Chiffre d’affaires élevé à Besançon : 4 210 €, grâce aux réparations.\nÉté très doux.\n"
SAVED = [
    *((FRENCH, each) for each in ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252", "mac_roman"]),
    ("café\n", "cp1252"),
    ("Račun za plaćanje\n", "cp1250"),
    ("Sąskaita už būstą, mokėti iki rugsėjo\n", "cp1257"),
    ("Цена: 500 руб.\n", "cp1251"),
    ("Größe;Straße\nMüller;Köln\n", "cp850"),
    ("Müller, Besançon, Málaga: 20 m², 5 °C\n", "cp1252"),
    ("Zażółć gęślą jaźń, proszę państwa.\n", "cp1250"),
    ("Příliš žluťoučký kůň úpěl ďábelské ódy.\n", "cp1250"),
    ("Выручка северного региона выросла за год благодаря ремонту велосипедов.\n", "cp1251"),
    ("北部地域の売上は修理のおかげで一年間に大きく伸びました。\n", "cp932"),
]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("text", "encoding"), SAVED, ids=[each for _, each in SAVED])
def test_text_reads_the_same_however_it_was_saved(text, encoding, end):
    saved = decode(data := text.replace("\n", end).encode(encoding))
    assert saved.text == text and saved.rewritten(text) == data


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("**/*.py", "a.py", True),
        ("a/**/b", "a/x/y/b", True),
        ("*.py", "sub/a.py", False),
        ("src", "src/a/b.py", True),
        ("src/", "src2/a", False),
        ("a [1].txt", "a [1].txt", True),
    ],
)
def test_globs(pattern, path, expected):
    assert paths.matches(pattern, path) == expected


def test_a_stray_byte_spoils_no_other_and_an_edit_never_changes_one():
    mixed = decode("Été à Besançon, ".encode() + b"caf\xe9")
    assert mixed.text == "Été à Besançon, café"
    with pytest.raises(ValueError):
        mixed.edited("Été", "Hiver")
    twice_coded = "北部地域の売上は修理のおかげで伸びました。".encode("cp932") + b"\xfa\x5c x"
    assert decode(twice_coded).edited("x", "y") == twice_coded[:-1] + b"y"


globs = st.lists(st.sampled_from(["a", "b", "*", "**", "a*", "*b", "?", "[ab]b"]), min_size=1, max_size=3).map("/".join)


@given(globs, globs, st.lists(st.sampled_from(["a", "b", "ab", "bb"]), min_size=1, max_size=3).map("/".join))
def test_patterns_that_share_a_path_are_said_to_overlap(one, other, path):
    both = all(paths.matches(each, path) and (paths.is_glob(each) or each == path) for each in (one, other))
    assert paths.may_overlap(one, other) == paths.may_overlap(other, one) >= both


@pytest.mark.parametrize(("one", "other"), [("*.py", "*.md"), ("a/**", "b/**"), ("Makefile", "**/*.py"), ("a*", "b*")])
def test_patterns_that_share_no_path_do_not_overlap(one, other):
    assert not paths.may_overlap(one, other)
