"""`tour apply --branch`, with real git."""

import pytest

import tour
from tests.files.runs import LINES, commit_all, edited, git, run_lots, run_script, writing

FIRST = edited(LINES, l2="first")
SECOND = edited(FIRST, l6="second")
TWO_LOTS = {"one": {"a.txt": FIRST}, "two": {"a.txt": SECOND, "new/é b.txt": "Added.\n"}}


@pytest.fixture
def repository(project, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    project.write("a.txt", LINES)
    commit_all(project.root)
    return project


def to_branch(project, *flags, name="work"):
    return project.tour("apply", project.out, f"--branch={name}", *flags)


def show(project, what):
    return git(project.root, "show", what)


def log(project, form):
    return git(project.root, "log", "--reverse", f"--format={form}", "main..work")


def branches(project):
    return git(project.root, "branch", "--format=%(refname:short)").split()


def all_but_git_objects(project):
    files = [file for file in project.base.rglob("*") if file.is_file() and "journal" not in file.name]
    return {file: file.read_bytes() for file in files if "objects" not in file.parts and file.name != "work"}


def test_each_lot_is_a_commit_after_those_that_it_needs(repository):
    run_lots(repository, TWO_LOTS)
    assert to_branch(repository).code == 0
    assert log(repository, "%s").splitlines() == ["one: Describe one", "two: Describe two"]
    assert show(repository, "work~:a.txt") == FIRST
    assert show(repository, "work:a.txt") == SECOND
    assert show(repository, "work:new/é b.txt") == "Added.\n"
    git(repository.root, "fsck", "--strict")


def test_the_message_holds_the_evidence(repository):
    run_lots(repository, TWO_LOTS, done=[{"contains": "second", "file": "a.txt"}])
    to_branch(repository)
    message = git(repository.root, "log", "-1", "--format=%B", "work")
    assert "c1, judged by a model, passed: Gives the passenger count." in message
    assert 'a.txt:1: "line 1"' in message
    assert "c1, checked by code, passed" in message.partition("The merged result")[2]
    assert log(repository, "%(trailers:key=Tour-Lot,valueonly)").split() == ["one", "two"]


def test_the_working_tree_the_index_and_the_run_stay_as_they_are(repository):
    run_lots(repository, TWO_LOTS)
    repository.write("staged.txt", "Staged.\n")
    git(repository.root, "add", "staged.txt")
    git(repository.root, "config", "core.splitIndex", "true")
    before = all_but_git_objects(repository)
    assert to_branch(repository).code == 0
    assert all_but_git_objects(repository) == before
    assert "staged.txt" not in git(repository.root, "ls-tree", "work")


def test_no_hook_and_no_signer_is_started(repository):
    run_lots(repository, TWO_LOTS)
    trace = repository.base / "started"
    for hook in ("pre-commit", "commit-msg", "post-commit", "reference-transaction", "post-index-change"):
        program = repository.write(f".git/hooks/{hook}", f"#!/bin/sh\ntouch {trace}\n")
        program.chmod(0o755)
    for key, value in [("commit.gpgSign", "true"), ("gpg.program", program), ("core.fsmonitor", program)]:
        git(repository.root, "config", key, value)
    assert to_branch(repository).code == 0
    assert not trace.exists()


def test_a_file_with_a_filter_is_refused(repository):
    run_lots(repository, TWO_LOTS)
    trace = repository.base / "started"
    repository.write(".gitattributes", "a.txt filter=crypt\n")
    git(repository.root, "config", "filter.crypt.clean", f"touch {trace}")
    assert 'filter "crypt"' in to_branch(repository).err
    assert not trace.exists()
    assert branches(repository) == ["main"]


def test_the_root_may_lie_below_the_top(project):
    project.write("a.txt", LINES)
    (project.base / "beside.txt").write_text("Beside.\n")
    commit_all(project.base)
    run_lots(project, {"one": {"a.txt": FIRST}})
    ended = to_branch(project)
    assert git(project.base, "diff", "--name-only", "main", "work").split() == ["project/a.txt"]
    assert "warning" not in ended.err


def test_deletions_and_modes_are_committed(repository, sandbox):
    repository.write("tool", "true\n")
    repository.write("place", "A file that becomes a folder.\n")
    commit_all(repository.root)
    script = "rm a.txt place; chmod +x tool; mkdir place; echo in > place/in.txt"
    assert run_script(repository, script, ["a.txt", "tool", "place", "place/**"]).code == 0
    assert to_branch(repository).code == 0
    listing = git(repository.root, "ls-tree", "-r", "--format=%(objectmode) %(path)", "work").splitlines()
    assert listing == ["100644 log.txt", "100644 place/in.txt", "100644 routing.yaml", "100755 tool"]


def test_edits_that_were_not_committed_stay_out(repository):
    repository.write("a.txt", edited(LINES, l10="not committed"))
    run_lots(repository, {"one": {"a.txt": edited(FIRST, l10="not committed")}})
    ended = to_branch(repository)
    assert show(repository, "work:a.txt") == FIRST
    assert "HEAD does not have a.txt as the run did" in ended.err
    assert "not verified in this form" in " ".join(log(repository, "%b").split())


def test_later_commits_are_kept(repository):
    run_lots(repository, TWO_LOTS)
    repository.write("a.txt", edited(LINES, l10="later"))
    commit_all(repository.root)
    to_branch(repository)
    assert show(repository, "work:a.txt") == edited(SECOND, l10="later")


def test_on_a_conflict_no_branch_is_made(repository):
    run_lots(repository, TWO_LOTS)
    repository.write("a.txt", edited(LINES, l6="later"))
    repository.write("new", "A file in the way of a folder.\n")
    commit_all(repository.root)
    refused = to_branch(repository)
    assert refused.code == 1
    assert "near line 6" in refused.err
    assert "needs a folder" in refused.err
    assert branches(repository) == ["main"]


def test_a_change_to_a_file_that_git_does_not_track_is_refused(repository):
    repository.write("private.txt", LINES)
    run_lots(repository, {"one": {"private.txt": FIRST}})
    assert "private.txt is not in HEAD" in to_branch(repository).err


def test_a_branch_that_exists_is_not_moved(repository):
    run_lots(repository, TWO_LOTS)
    git(repository.root, "branch", "work")
    assert to_branch(repository).code == 1
    assert log(repository, "%s") == ""


@pytest.mark.parametrize("name", ["", "a b", "a..b", "-d", "HEAD", "a//b"])
def test_a_name_that_git_does_not_allow_is_bad_input(repository, name):
    run_lots(repository, {"one": {"a.txt": FIRST}})
    assert to_branch(repository, name=name).code == 2


def test_outside_a_repository_it_says_so(project):
    run_lots(project, {"one": {"a.txt": FIRST}})
    assert "not in a git repository" in " ".join(to_branch(project).err.split())


def test_a_repository_needs_no_first_commit_but_keeps_its_current_branch(project):
    git(project.root, "init", "-b", "main")
    run_lots(project, {"one": {"a.txt": FIRST}})
    assert to_branch(project, name="main").code == 1
    assert to_branch(project).code == 0
    assert git(project.root, "ls-tree", "--name-only", "work").split() == ["a.txt"]


def test_changes_that_are_committed_already_make_no_branch(repository):
    run_lots(repository, TWO_LOTS)
    repository.tour("apply", repository.out)
    commit_all(repository.root)
    assert to_branch(repository).code == 0
    assert branches(repository) == ["main"]


def test_line_ends_are_committed_as_git_would(repository):
    git(repository.root, "config", "core.autocrlf", "true")
    repository.write("a.txt", LINES.replace("\n", "\r\n"))
    run_lots(repository, {"one": {"a.txt": FIRST.replace("\n", "\r\n")}})
    assert "warning" not in to_branch(repository).err
    assert show(repository, "work:a.txt") == FIRST


def test_the_commits_are_the_users(repository):
    git(repository.root, "config", "user.name", "Grace")
    git(repository.root, "config", "user.email", "grace@example.com")
    run_lots(repository, {"one": {"a.txt": FIRST}})
    to_branch(repository)
    assert log(repository, "%an %ce").strip() == "Grace grace@example.com"


def test_a_failed_run_needs_partial_and_its_failed_lot_gets_no_commit(repository):
    run_lots(repository, TWO_LOTS, failing=["two"])
    assert to_branch(repository).code == 1
    assert to_branch(repository, "--partial").code == 0
    assert show(repository, "work:a.txt") == FIRST


def test_an_accepted_lot_is_not_called_verified(repository):
    run_lots(repository, {"one": {"a.txt": FIRST}}, failing=["one"])
    repository.tour("accept", repository.out, "one", "--why", "It will do.\n\nTour-Status: verified")
    to_branch(repository)
    assert "the user decided so: It will do." in log(repository, "%b")
    assert log(repository, "%(trailers:key=Tour-Status,valueonly)").split() == ["accepted"]


@pytest.mark.parametrize("was_committed", [False, True])
def test_a_revised_lot_is_one_commit_of_its_last_version(repository, was_committed):
    run_lots(repository, {"one": {"a.txt": FIRST}})
    if was_committed:
        repository.tour("apply", repository.out)
        commit_all(repository.root)
    revised = edited(LINES, l2="revised")
    repository.tour("revise", repository.out, "one", "Say revised.", script=writing({"one": {"a.txt": revised}}))
    to_branch(repository)
    assert len(log(repository, "%s").splitlines()) == 1
    assert show(repository, "work:a.txt") == revised
    assert "asked for a revision: Say revised." in log(repository, "%b")


def test_from_python(repository):
    run_lots(repository, TWO_LOTS)
    assert tour.apply(repository.out, branch="work") == ["a.txt", "new/é b.txt"]
    assert repository.read("a.txt") == LINES
