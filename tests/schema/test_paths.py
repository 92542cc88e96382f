"""Globs, and whether two of them can name one file."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tour.schema import paths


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


def matches_as_file_or_glob(pattern, path):
    if paths.is_glob(pattern):
        return paths.matches(pattern, path)
    return pattern == path


globs = st.lists(st.sampled_from(["a", "b", "*", "**", "a*", "*b", "?", "[ab]b"]), min_size=1, max_size=3).map("/".join)


@given(globs, globs, st.lists(st.sampled_from(["a", "b", "ab", "bb"]), min_size=1, max_size=3).map("/".join))
def test_patterns_that_share_a_path_are_said_to_overlap(one, other, path):
    assert paths.may_overlap(one, other) == paths.may_overlap(other, one)
    if matches_as_file_or_glob(one, path) and matches_as_file_or_glob(other, path):
        assert paths.may_overlap(one, other)


@pytest.mark.parametrize(("one", "other"), [("*.py", "*.md"), ("a/**", "b/**"), ("Makefile", "**/*.py"), ("a*", "b*")])
def test_patterns_that_share_no_path_do_not_overlap(one, other):
    assert not paths.may_overlap(one, other)
