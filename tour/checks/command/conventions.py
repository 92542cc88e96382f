"""Which files are tests, and which say how tests are run, by the usual names in each language."""

import configparser
import json
import re
import tomllib
from collections.abc import Callable
from posixpath import basename
from typing import Any

from tour.schema import paths

_is_test_folder = paths.named_like(
    *("test", "tests", "*[-_.]tests", "testdata", "test[-_]data", "testfixtures", "integrationtest", "androidtest"),
    *("__tests__", "__mocks__", "__snapshots__", "__fixtures__", "e2e", "cypress"),
)
_is_test_name = paths.named_like(
    *("test[-_.]*", "tests.*", "*[-_.]test.*", "*[-_.]tests.*", "*.test-d.ts", "*.spec.*", "*.e2e-spec.*"),
    *("*_spec.rb", "*_spec.lua", "*.snap", "*.feature", "*.bats"),
)
_TEST_CLASS = re.compile(r"(Test[A-Z]\w*|\w+(Tests?|TestCase|IT))\.(java|kt|scala|groovy|cs|php|swift)")
_is_prose = paths.named_like("*.md", "*.rst", "*.html", "*.pdf", "*.docx")
_is_settings = paths.named_like(
    *("conftest.py", "*.pth", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
    *("tox.ini", "tox.toml", "noxfile.py", ".coveragerc"),
    *("vitest.*", "vite.config.*", "jest.*", "setuptests.*", ".mocharc*", "ava.config.*", "karma.conf.*"),
    *("playwright.config.*", "cypress.config.*", ".nycrc*", ".c8rc*", ".npmrc"),
    *("nextest.toml", "junit-platform.properties", "testng.xml", "maven.config"),
    *(".rspec", "spec_helper.rb", "phpunit.xml*"),
)
# Python imports these as it starts, or in place of the test runner.
_STARTUP_MODULE = re.compile(r"(^|/)(site|user)customize(\.py$|/)|^(src/)?(_?pytest|unittest)(\.py$|/)")
_CARGO_SETTINGS = re.compile(r"(^|/)\.cargo/config(\.toml)?$")
_BUILD_FILE = re.compile(r"(^|/)(Makefile|setup\.py|\.github/.*|\.ci/.*)$")
_WORD_FOR_TESTS = re.compile(r"(^|[/_.-])(tests?|specs?|testing|fixtures?|snapshots?)([/_.-]|$)", re.IGNORECASE)
_RUST_TEST_MODULE = re.compile(rb"^#\[cfg\(test\)\]\s*(pub\s+)?mod\s+\w+\s*\{.*?^\}", re.MULTILINE | re.DOTALL)
_RUST_TEST_MARK = re.compile(rb"#\[(cfg\(test\)|(\w+::)?test\b|ignore\b|should_panic\b)")
_MAVEN_TEST_SETTING = re.compile(
    r"<artifactId>maven-(?:surefire|failsafe)-plugin<.*?</plugin>|<[\w.]*test[\w.]*>[^<]*", re.IGNORECASE | re.DOTALL
)
_GRADLE_TEST_SETTING = re.compile(
    r"^([ \t]*)[^\n]*\btest\b[^\n]*\{[ \t\r]*$.*?^\1\}|^[^\n]*\btest\b[^\n]*", re.IGNORECASE | re.MULTILINE | re.DOTALL
)
PYTEST_SETTINGS = ("pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")
is_lock_file = paths.named_like("*.lock", "*.lockb", "*.lockfile", "*-lock.json", "*-lock.yaml", "npm-shrinkwrap.json")


def is_test(path: str) -> bool:
    """A test, or the data and helpers that are kept with tests."""
    *folders, name = path.split("/")
    if any(map(_is_test_folder, folders)) or path.startswith("testing/"):
        return True
    if _is_prose(name):
        return False
    return bool(_is_test_name(name) or _TEST_CLASS.fullmatch(name))


def is_test_settings(path: str) -> bool:
    """A file that, as a whole, says how tests are run, or that can stand in for their runner."""
    return bool(_is_settings(basename(path)) or _STARTUP_MODULE.search(path) or _CARGO_SETTINGS.search(path))


def is_manifest(path: str) -> bool:
    """A file that holds settings for tests among others, such as dependencies."""
    return basename(path) in _SETTINGS_IN


def may_bear_on_tests(path: str) -> bool:
    """By its name alone, and erring towards yes."""
    if _BUILD_FILE.search(path) or _WORD_FOR_TESTS.search(path):
        return True
    return is_test(path) or is_test_settings(path) or is_manifest(path)


def settings_in_manifest(path: str, content: bytes) -> object:
    """The part that bears on tests, for comparing two versions. Of a file that cannot be parsed, that is all of it."""
    if not content.strip():
        return []
    try:
        settings = _SETTINGS_IN[basename(path)](content.decode("utf-8-sig"))
    except (ValueError, AttributeError, RecursionError, configparser.Error):
        return content
    return [setting for setting in settings if setting]


def names_of_pytest_files(path: str, content: bytes) -> list[str]:
    """What `python_files` says in one of PYTEST_SETTINGS. A bare `*.py` is left out: it fits all the code."""
    try:
        names = _python_files(path, content.decode("utf-8-sig"))
    except (ValueError, AttributeError, TypeError, RecursionError, configparser.Error):
        return []
    return [basename(name) for name in names if basename(name) != "*.py"]


def _python_files(path: str, text: str) -> list[str]:
    if not path.endswith(".toml"):
        parser = configparser.RawConfigParser(strict=False)
        parser.read_string(text)
        values = [parser.get(section, "python_files", fallback="") for section in ("pytest", "tool:pytest")]
        return " ".join(values).split()
    settings = tomllib.loads(text)
    pytest = settings.get("tool", settings).get("pytest", {})
    names = pytest.get("ini_options", pytest).get("python_files", [])
    return names.split() if isinstance(names, str) else [str(name) for name in names]


def rust_tests(content: bytes) -> tuple[list[bytes], list[bytes]]:
    """Rust keeps unit tests beside the code. These are a file's test modules, and its marks on tests anywhere."""
    modules = [found[0] for found in _RUST_TEST_MODULE.finditer(content)]
    marks = [found[0] for found in _RUST_TEST_MARK.finditer(content)]
    return modules, marks


def with_rust_tests(code: bytes, tests_from: bytes) -> bytes:
    modules, _ = rust_tests(tests_from)
    return b"\n".join([_RUST_TEST_MODULE.sub(b"", code), *modules, b""])


def _picked(table: dict[str, Any], *keys: str) -> list[object]:
    """The entries at these dotted keys, each with its key."""
    entries: list[object] = []
    for key in keys:
        value: Any = table
        for name in key.split("."):
            value = (value or {}).get(name)
        if value is not None:
            entries.append((key, value))
    return entries


def _in_package_json(text: str) -> list[object]:
    package = json.loads(text)
    scripts = package.get("scripts", {})
    for_tests = {name: script for name, script in scripts.items() if "test" in name}
    return [for_tests, *_picked(package, "jest", "jest-junit", "mocha", "ava", "vitest", "c8", "nyc")]


def _in_pyproject(text: str) -> list[object]:
    keys = ("tool.pytest", "tool.coverage", "tool.tox", "tool.hatch.envs", "project.entry-points.pytest11")
    return _picked(tomllib.loads(text), *keys)


def _in_setup_cfg(text: str) -> list[object]:
    parser = configparser.RawConfigParser(strict=False)
    parser.read_string(text)
    sections = [name for name in parser.sections() if name.startswith(("tool:pytest", "coverage:", "tox:", "testenv"))]
    return [(name, parser.items(name)) for name in sections]


def _in_cargo_toml(text: str) -> list[object]:
    keys = ("test", "lib.test", "lib.doctest", "lib.harness", "package.autotests", "profile.test")
    return _picked(tomllib.loads(text), *keys, "workspace.default-members", "workspace.exclude")


def _in_pom(text: str) -> list[object]:
    return [found[0] for found in _MAVEN_TEST_SETTING.finditer(text)]


def _in_gradle(text: str) -> list[object]:
    return [found[0] for found in _GRADLE_TEST_SETTING.finditer(text)]


_SETTINGS_IN: dict[str, Callable[[str], list[object]]] = {
    "package.json": _in_package_json,
    "pyproject.toml": _in_pyproject,
    "setup.cfg": _in_setup_cfg,
    "Cargo.toml": _in_cargo_toml,
    "pom.xml": _in_pom,
    "build.gradle": _in_gradle,
    "build.gradle.kts": _in_gradle,
}
