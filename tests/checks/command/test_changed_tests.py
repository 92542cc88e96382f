import json

import pytest

from tour.checks.command.changes import changed_tests, old_code_with_new_tests

RUST = "pub fn double(x: i32) -> i32 {\n    x + 2\n}\n"
RUST_TESTS = "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn three() {\n        assert!(true);\n    }\n}\n"
SUREFIRE = "<plugin><artifactId>maven-surefire-plugin</artifactId>{}</plugin>"


@pytest.fixture
def versions(workspace):
    def make(before, after):
        old = workspace(before)
        changes = {path: old.library.record.put_file(text.encode()) for path, text in after.items()}
        return old, old.with_changes(changes)

    return make


def package(**fields):
    return json.dumps({"scripts": {"test": "vitest run", "check": "node tools/check.js", "build": "tsc"}} | fields)


@pytest.mark.parametrize(
    "path",
    [
        *("tests/helpers.py", "pkg/test_a.py", "pkg/a_test.py", "app/tests.py", "pkg/conftest.py", "tox.ini"),
        *("src/sitecustomize.py", "usercustomize/__init__.py", "hook.pth", "pytest.py", "pytest.ini"),
        *("src/a.test.ts", "src/a.spec.tsx", "src/__snapshots__/a.snap", "vitest.config.mts", "jest.config.js"),
        *("pkg/a_test.go", "pkg/testdata/in.txt", "crate/tests/a.rs", "src/tests.rs", ".cargo/config.toml"),
        *("src/test/java/A.java", "lib/ParserTest.java", "lib/ParserIT.java", "spec/a_spec.rb"),
    ],
)
def test_tests_and_their_settings_are_known_by_name(versions, path):
    assert changed_tests("true", *versions({path: "a"}, {path: "b"})) == {path: "changed"}


@pytest.mark.parametrize(
    "path", ["src/latest.py", "contest/a.py", "spec/task.py", "api_spec.py", "docs/test-plan.md", "Testament.java"]
)
def test_a_name_that_only_resembles_them_is_code(versions, path):
    assert changed_tests("true", *versions({path: "a"}, {path: "b"})) == {}


@pytest.mark.parametrize(
    ("path", "before", "harmless", "suspect"),
    [
        ("package.json", package(), package(dependencies={"a": "1"}), package().replace("vitest run", "true")),
        ("package.json", package(), package().replace("tsc", "tsc -b"), package(jest={"testMatch": []})),
        ("package.json", package(), package(version="2"), package().replace("node tools/check.js", "true")),
        ("package.json", package(), package(version="2"), "[not json"),
        ("pyproject.toml", "", "[project]\nname = 'a'", "[tool.pytest.ini_options]\naddopts = '-k a'"),
        ("setup.cfg", "[metadata]\n", "[metadata]\nname = a", "[tool:pytest]\naddopts = -k a"),
        ("Cargo.toml", "[lib]\n", "[lib]\n[dependencies]\na = '1'", "[lib]\ntest = false"),
        ("pom.xml", SUREFIRE.format(""), SUREFIRE.format("") + "<scope>test</scope>", SUREFIRE.format("<skip/>")),
        ("pom.xml", "<a/>", "<b/>", "<maven.test.skip>true</maven.test.skip>"),
        ("build.gradle", "test {\n}\n", "test {\n}\nversion = 2\n", "test {\n  enabled = false\n}\n"),
        ("src/lib.rs", RUST + RUST_TESTS, "// a\n" + RUST + RUST_TESTS, RUST + RUST_TESTS.replace("true", "1 > 0")),
    ],
)
def test_only_the_part_of_a_file_that_bears_on_tests_counts(versions, path, before, harmless, suspect):
    assert changed_tests("npm run check", *versions({path: before}, {path: harmless})) == {}
    assert changed_tests("npm run check", *versions({path: before}, {path: suspect})) == {path: "changed"}


@pytest.mark.parametrize(
    ("command", "script"),
    [
        ("sh check.sh", "check.sh"),
        ("! ./check.sh calc.py", "check.sh"),
        ("A=1 timeout 60 uv run python -W error 'my check.py' calc.py", "my check.py"),
        ("cd tools && node check.js", "tools/check.js"),
        ("bash -c 'grep -q x calc.py && python3 -m tools.check'", "tools/check.py"),
        ("pytest -c other.ini", "other.ini"),
        ("python -m pytest checks/a.py::one", "checks/a.py"),
        ("npm run check", "tools/check.js"),
        ("make verify", "Makefile"),
        ("sh outer.sh", "inner.sh"),
    ],
)
def test_a_script_that_the_command_runs_counts_and_a_file_that_it_reads_does_not(versions, command, script):
    before = {"package.json": package(), "outer.sh": "sh outer.sh; . ./inner.sh", "calc.py": "a", script: "a"}
    assert changed_tests(command, *versions(before, {"calc.py": "b", script: "b"})) == {script: "changed"}


def test_rusts_new_unit_tests_are_put_beside_the_old_code(versions):
    old, new = versions({"src/lib.rs": RUST}, {"src/lib.rs": RUST.replace("+", "*") + RUST_TESTS})
    assert old_code_with_new_tests("cargo test", old, new).read("src/lib.rs").decode() == RUST + RUST_TESTS


def test_a_manifest_with_new_test_settings_brings_its_lock_file(versions):
    after = {"package.json": package(), "package-lock.json": "new", "src/a.ts": "new"}
    old, new = versions({"package.json": "{}", "package-lock.json": "old", "src/a.ts": "old"}, after)
    files = old_code_with_new_tests("npm test", old, new)
    assert (files.read("package-lock.json"), files.read("src/a.ts")) == (b"new", b"old")
