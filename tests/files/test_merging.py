"""`tour apply --merge`."""

import pytest

import tour
from tests.files.runs import LINES, edited, run_lots, run_script, writing

RUNS = edited(LINES, l2="the run's")
USERS = edited(LINES, l10="the user's")
BOTH = edited(RUNS, l10="the user's")


@pytest.fixture
def changed(project):
    project.write("a.txt", LINES)
    assert run_lots(project, {"a": {"a.txt": RUNS, "new.txt": LINES}}).code == 0
    project.write("a.txt", USERS)
    return project


def apply(project, *flags):
    return project.tour("apply", project.out, *flags)


def revise(project, files):
    assert project.tour("revise", project.out, "a", "Otherwise.", script=writing({"a": files})).code == 0


def test_without_the_flag_an_edit_is_refused_and_the_flag_is_named(changed):
    refused = apply(changed)
    assert refused.code == 1
    assert "--merge" in refused.err


def test_edits_elsewhere_in_the_file_are_kept(changed):
    (changed.root / "a.txt").chmod(0o600)
    ended = apply(changed, "--merge")
    assert changed.read("a.txt") == BOTH
    assert changed.read("new.txt") == LINES
    assert (changed.root / "a.txt").stat().st_mode & 0o777 == 0o600
    assert "not verified in this form: a.txt." in ended.err


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        ("a.txt", edited(LINES, l2="the user's"), "near line 2"),
        ("a.txt", None, "deleted by you"),
        ("a.txt", USERS + "\0", "line by line"),
        ("new.txt", "Mine.\n", "another file of that name"),
    ],
)
def test_on_a_conflict_nothing_is_written(changed, path, content, reason):
    if content is None:
        (changed.root / path).unlink()
    else:
        changed.write(path, content)
    before = {file: file.read_bytes() for file in changed.root.iterdir()}
    refused = apply(changed, "--merge")
    assert refused.code == 1
    assert reason in " ".join(refused.err.split())
    assert {file: file.read_bytes() for file in changed.root.iterdir()} == before


def test_a_file_that_the_run_deletes_keeps_the_users_edit(project, sandbox):
    project.write("a.txt", LINES)
    assert run_script(project, "rm a.txt", ["a.txt"]).code == 0
    project.write("a.txt", USERS)
    assert "deleted by the run" in apply(project, "--merge").err
    assert project.read("a.txt") == USERS


def test_nothing_is_merged_through_a_link(changed):
    outside = changed.base / "outside.txt"
    (changed.root / "a.txt").rename(outside)
    (changed.root / "a.txt").symlink_to(outside)
    assert "through the link" in apply(changed, "--merge").err
    assert outside.read_text() == USERS


def test_a_line_that_looks_like_a_marker_is_no_conflict(changed):
    changed.write("a.txt", edited(LINES, l10="<<<<<<< users"))
    assert apply(changed, "--merge").code == 0


@pytest.mark.parametrize("again", [[], ["--merge"]])
def test_applying_again_changes_nothing_and_undo_gives_the_users_version(changed, again):
    apply(changed, "--merge")
    assert apply(changed, *again).code == 0
    assert changed.read("a.txt") == BOTH
    assert apply(changed, "--undo").code == 0
    assert changed.read("a.txt") == USERS
    assert not (changed.root / "new.txt").exists()


def test_a_revision_never_replaces_a_merged_file_whole(changed):
    apply(changed, "--merge")
    revise(changed, {"a.txt": edited(LINES, l5="revised"), "new.txt": LINES})
    assert apply(changed).code == 1
    assert changed.read("a.txt") == BOTH


def test_a_revision_is_merged_from_the_version_that_was_applied(changed):
    apply(changed, "--merge")
    changed.write("new.txt", USERS)
    revise(changed, {"a.txt": edited(LINES, l5="revised"), "new.txt": RUNS})
    assert apply(changed, "--merge").code == 0
    assert changed.read("a.txt") == edited(USERS, l5="revised")
    assert changed.read("new.txt") == BOTH


def test_a_change_that_the_user_has_taken_out_is_merged_in_again(changed):
    apply(changed, "--merge")
    changed.write("a.txt", edited(LINES, l7="later"))
    apply(changed, "--merge")
    assert changed.read("a.txt") == edited(RUNS, l7="later")


def test_after_an_undo_a_file_of_the_same_name_is_the_users_own(changed):
    apply(changed, "--merge")
    apply(changed, "--undo")
    changed.write("new.txt", "Mine.\n")
    assert apply(changed, "--merge").code == 1


def test_from_python(changed):
    assert sorted(tour.apply(changed.out, merge=True)) == ["a.txt", "new.txt"]


def test_undo_takes_no_merge(changed):
    assert apply(changed, "--merge", "--undo").code == 2
