import pytest

from tour.preflight.lacking import Lack, LackFinder

HELD = [".gitignore", "src/ferry/__init__.py", "web/src/app.ts", "tests/test_ferry.py"]
HELD += [f"src/ferry/locale/{language}/ferry.po" for language in ("de", "es", "fr", "it")]
LACKING = [
    "src/ferry/_version.py",
    "src/ferry/_speed.cpython-312-x86_64-linux-gnu.so",
    "web/src/generated/schema.ts",
    "web/node_modules/@scope/left/index.js",
    "build/out.js",
    "venv/pyvenv.cfg",
    "venv/lib/python3.12/site-packages/yaml/__init__.py",
    "docs/guide.md",
    "settings.local",
    *(f"src/ferry/locale/{language}/ferry.mo" for language in ("de", "es", "fr", "it")),
]


@pytest.fixture
def finder(tmp_path):
    for path in HELD + LACKING:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text("")
    (tmp_path / ".gitignore").write_text("_version.py\n*.so\n*.mo\ngenerated/\nbuild/\n*.local\n")
    return LackFinder(tmp_path, HELD)


@pytest.mark.parametrize(
    ("output", "path"),
    [
        ("E   ModuleNotFoundError: No module named 'ferry._version'", "src/ferry/_version.py"),
        (
            "ImportError: cannot import name '_version' from 'ferry' (ROOT/src/ferry/__init__.py)",
            "src/ferry/_version.py",
        ),
        ("ModuleNotFoundError: No module named 'ferry._speed'", "src/ferry/_speed.cpython-312-x86_64-linux-gnu.so"),
        ("ModuleNotFoundError: No module named 'yaml'", "venv"),
        ("/usr/bin/python3: No module named yaml", "venv"),
        ("Error: Cannot find module './generated/schema.js'", "web/src/generated"),
        ('Error: Failed to resolve import "../src/generated/schema" from "web/src/app.ts"', "web/src/generated"),
        ("Error: Cannot find package '@scope/left' imported from ROOT/web/src/app.ts", "web/node_modules"),
        ("Error: ENOENT: no such file or directory, open 'ROOT/build/out.js'", "build"),
        ("ls: cannot access 'build': No such file or directory", "build"),
        ("no translation in ferry.mo", "src/ferry/locale/**/ferry.mo"),
        ("please create settings.local first", "settings.local"),
    ],
)
def test_an_ignored_file_or_module_is_found_from_the_output(finder, tmp_path, output, path):
    assert finder.named_by("make test", output.replace("ROOT", str(tmp_path))) == [Lack(path, is_ignored=True)]


def test_a_file_that_is_only_left_out_of_the_materials_counts_where_it_is_missed(finder):
    assert finder.named_by("make", "cat: docs/guide.md: No such file or directory") == [Lack("docs", is_ignored=False)]
    assert finder.named_by("make", "1 test failed, see docs/guide.md") == []


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("npm run build", "the build failed"),
        ("pytest", "assert 3 == 4 in tests/test_ferry.py"),
        ("pytest", "ModuleNotFoundError: No module named 'ferry.timetable'"),
        ("node build/new.js", "Error: Cannot find module 'build/new.js'"),
        ("pytest", "KeyError: the build step is missing an argument"),
    ],
)
def test_an_ordinary_failure_names_nothing(finder, command, output):
    assert finder.named_by(command, output) == []
