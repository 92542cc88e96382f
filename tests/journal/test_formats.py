"""Runs that earlier releases wrote must open, read as they did, and go on without paying again."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from tests.journal.released_runs import CHINESE, DUMPS, FINISHED, STOPPED, TEXT, restore
from tests.project import NOTES, PRICES, RIGHT, honest, lot, ruling
from tour.journal.sqlite import SCHEMA_VERSION

RUNS = FINISHED | STOPPED
FORMAT_1_EVENTS = {
    *("started", "opened", "step", "call_started", "call_ended", "leased", "planned", "lot_added"),
    *("attempt_started", "attempt_ended", "lot_ended", "doing", "waiting", "noted", "canary_ended"),
    *("proposed", "applying", "concluded", "ended", "reported"),
}
EXIT_CODES = {"verified": 0, "failed": 1}


@pytest.fixture
def old_run(project):
    """Puts a released run where `project.resume` finds it, and gives its journal's file."""
    return lambda name: restore(name, project.out, project.root)


def query(journal, statement):
    with closing(sqlite3.connect(journal)) as database, database:
        return [row[0] for row in database.execute(statement)]


def format_of(journal):
    return query(journal, "PRAGMA user_version")[0]


def calls_to(server):
    return [(request.role, request.lot) for request in server.requests]


def lots_in(report):
    """The status and the number of attempts of each lot, and of the merged result."""
    lots = list(report["lots"])
    if report["done"]:
        lots.append(report["done"])
    return {reported["id"]: (reported["status"], len(reported["attempts"])) for reported in lots}


def texts_of(run):
    return {path: content.decode() for path, content in run.files.items()}


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_every_dump_has_its_expected_values():
    assert set(DUMPS) == set(RUNS)


def test_the_dumps_hold_every_type_of_event_of_format_1(tmp_path):
    types = set()
    for name in DUMPS:
        journal = restore(name, tmp_path / name, tmp_path)
        if format_of(journal) == 1:
            types.update(json.loads(body)["type"] for body in query(journal, "SELECT body FROM events"))
    assert types == FORMAT_1_EVENTS


# Reading


@pytest.mark.parametrize("name", RUNS)
def test_a_run_is_shown_as_its_release_reported_it(project, old_run, name):
    old_run(name)
    released = RUNS[name]

    shown = project.tour("show", project.out)

    assert shown.code == 0
    assert released.headline in shown.out.splitlines()
    assert f"${released.cost_usd:.4f} spent" in shown.out
    for id, (status, _) in released.lots.items():
        # The row of a lot that was in flight may say what it was doing instead.
        if status != "pending":
            assert re.search(rf"^{id} .*?\b(\w*verified|failed|blocked)\b", shown.out, re.MULTILINE)[1] == status


@pytest.mark.parametrize(
    ("name", "id", "text"),
    [
        ("format-1", "a", "62 crossings"),
        ("format-1-gaps", "b", "7,777"),
        ("format-1-reverified", "a", "Lovely."),
        ("format-1-temporal", "b", "to the worker, attempt 1"),
        ("format-1-design-review", "CR.critic", "Two bookings take one seat"),
    ],
)
def test_a_lot_is_shown_with_its_transcripts(project, old_run, name, id, text):
    old_run(name)
    assert text in project.tour("show", project.out, id).out


@pytest.mark.parametrize("name", RUNS)
def test_reading_a_run_leaves_its_journal_byte_for_byte(project, old_run, name):
    journal = old_run(name)
    before = journal.read_bytes()
    project.task(lot("a"))
    commands = [
        (0, ["show", project.out]),
        (0, ["diff", project.out]),
        (0, ["export", project.out]),
        (1, ["audit", project.out]),  # a dump comes without its reports
        (0, ["run", "task.yaml", "--reuse", project.out]),
    ]

    for code, words in commands:
        assert project.tour(*words).code == code, words
        assert journal.read_bytes() == before, words


def test_the_diff_of_a_run_holds_its_changes(project, old_run):
    old_run("format-1-applied")

    lines = project.tour("diff", project.out).out.splitlines()

    assert "-Harbour log." in lines
    assert "+Harbour log, checked." in lines
    assert f"+{RIGHT}" in lines


def test_the_diff_of_a_design_command_holds_what_it_proposed(project, old_run):
    old_run("format-1-design-bootstrap")
    assert "+++ b/app/README.md" in project.tour("diff", project.out).out


@pytest.mark.parametrize("warning", ["3 canaries were asked for", "missed 1 of 2"])
def test_a_runs_warnings_are_shown(project, old_run, warning):
    old_run("format-1-canaries")
    assert warning in project.tour("show", project.out).out


def test_a_new_run_reuses_the_unchanged_lots_of_an_old_one(project, server, old_run):
    old_run("format-1-family")
    project.write("logs/may.txt", NOTES)
    project.write("logs/june.txt", "The log of June was rewritten.\n")
    family = lot("month", for_each="logs/*.txt", mission="Describe $stem.", materials=["$file"])
    project.task(family, lot("all", needs=["month"], materials=["log.txt"]))

    run = project.run("--reuse", project.out, out=project.base / "new")

    assert run.code == 0
    assert calls_to(server) == [("worker", "month-june"), ("verifier", "month-june")]


# Resuming a finished run


# Format 1 recorded no check of the merged result after a repair that had all its criteria. That one is free.
CHECKED_AGAIN = {"format-1-repaired": {"done": ("verified", 2)}}


@pytest.mark.parametrize("name", FINISHED)
def test_resuming_a_finished_run_calls_no_model_and_ends_as_it_did(project, server, old_run, name):
    journal = old_run(name)
    released = FINISHED[name]
    users_files = files_in(project.root)

    run = project.resume()

    assert calls_to(server) == []
    assert run.code == EXIT_CODES[released.status]
    assert run.report["status"] == released.status
    assert run.report["headline"] == released.headline
    assert run.report["cost_usd"] == pytest.approx(released.cost_usd)
    assert run.report["unconfirmed_usd"] == 0
    assert lots_in(run.report) == released.lots | CHECKED_AGAIN.get(name, {})
    assert texts_of(run) == released.deliverables
    assert files_in(project.root) == users_files
    assert format_of(journal) == SCHEMA_VERSION
    assert project.tour("audit", project.out).code == 0


def test_a_micro_fix_is_still_reported(project, old_run):
    old_run("format-1-micro-fix")
    assert "“7,777” → “1,250”" in project.resume().read("report.md")


def test_a_gap_is_still_reported(project, old_run):
    old_run("format-1-gaps")
    assert "missing lots: b" in project.resume().read("report.md")


def test_a_reused_lot_still_names_its_run(project, old_run):
    old_run("format-1-reused")
    sources = {reported["id"]: reported["reused_from"] for reported in project.resume().report["lots"]}
    assert sources == {"a": "20261225-170827-40ef", "b": ""}


def test_canaries_are_still_reported_and_only_once(project, old_run):
    old_run("format-1-canaries")
    canaries = project.resume().report["canaries"]
    assert sorted((canary["lot"], canary["result"]) for canary in canaries) == [("a", "caught"), ("b", "missed")]


def test_an_apply_can_still_be_undone(project, old_run):
    old_run("format-1-applied")
    for path, text in FINISHED["format-1-applied"].deliverables.items():
        project.write(path, text)

    assert project.tour("apply", project.out, "--undo").code == 0

    assert project.read("log.txt") == NOTES
    assert not (project.root / "a.md").exists()


def test_a_failed_lot_can_be_retried_and_its_gap_filled(project, server, old_run):
    old_run("format-1-gaps")

    run = project.resume("--retry-failed", script=honest)

    assert run.code == 0
    assert sorted(request.lot for request in server.of("worker")) == ["after", "all", "b"]


# Resuming a stopped run


def finishing(request):
    """Goes on as the models of the stopped runs would have."""
    if request.lot not in ("repair", "done"):
        return honest(request)
    if request.role == "worker":
        return "Finished."
    return ruling(request, file="a.md")


LEFT_TO_DO = {
    "format-1": ([("verifier", "b"), ("verifier", "done")], {"a.md": TEXT, "b.md": TEXT}),
    "format-1-pilot": (
        [("worker", "all"), ("verifier", "all")],
        {"month-june.md": TEXT, "month-may.md": TEXT, "all.md": TEXT},
    ),
    "format-1-documents": ([("worker", "b"), ("verifier", "b")], {"a.md": TEXT + CHINESE, "b.md": TEXT}),
    "format-1-unverified": ([("verifier", "a"), ("worker", "b"), ("verifier", "b")], {"a.md": TEXT, "b.md": TEXT}),
    "format-1-killed-in-repair": (
        [("worker", "repair"), ("verifier", "repair"), ("verifier", "done")],
        {"a.md": f"{RIGHT} Thanks.\n"},
    ),
    "format-1-temporal-killed": ([("worker", "b"), ("verifier", "b")], {"a.md": TEXT, "b.md": TEXT}),
}


@pytest.mark.parametrize("name", STOPPED)
def test_a_stopped_run_is_finished_without_paying_again(project, server, old_run, name):
    journal = old_run(name)
    calls, deliverables = LEFT_TO_DO[name]

    run = project.resume("--yes", script=finishing)

    assert run.code == 0
    assert calls_to(server) == calls
    assert texts_of(run) == deliverables
    assert run.report["cost_usd"] == pytest.approx(STOPPED[name].cost_usd + server.bill(PRICES), abs=0.00005)
    assert format_of(journal) == SCHEMA_VERSION
    assert project.tour("audit", project.out).code == 0


def test_a_call_that_was_in_flight_at_a_kill_stays_unconfirmed(project, old_run):
    old_run("format-1-killed-in-repair")
    assert project.resume(script=finishing).report["unconfirmed_usd"] == pytest.approx(0.16198)


def test_an_attempt_that_was_out_on_a_worker_is_not_done_again_unasked(project, server, old_run):
    old_run("format-1-temporal-killed")

    run = project.resume()

    assert run.code == 4
    assert calls_to(server) == []
    assert run.report["unconfirmed_usd"] == pytest.approx(0.395)


# A migration that fails

DAMAGE = {
    "an event cut short": ("attempt_ended", "substr(body, 1, 40)"),
    "an event that is no object": ("attempt_ended", "'[]'"),
    "an event without a type": ("attempt_ended", "json_remove(body, '$.type')"),
    "an event of an unknown type": ("attempt_ended", "json_set(body, '$.type', 'attempt_mislaid')"),
    "an event that lacks a field": ("attempt_ended", "json_remove(body, '$.outcome')"),
    "a start without its kind": ("started", "json_remove(body, '$.kind')"),
}


@pytest.mark.parametrize("command", ["show", "resume"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_journal_is_refused_and_stays_in_its_format(project, server, old_run, damage, command):
    journal = old_run("format-1-family")
    event_type, damaged_body = DAMAGE[damage]
    last_of_its_type = f"SELECT max(number) FROM events WHERE json_extract(body, '$.type') = '{event_type}'"
    query(journal, f"UPDATE events SET body = {damaged_body} WHERE number = ({last_of_its_type})")
    events = query(journal, "SELECT body FROM events ORDER BY number")

    run = project.tour(command, project.out)

    assert run.code == 3
    assert f"the journal in {project.out} is damaged" in run.err
    assert calls_to(server) == []
    assert format_of(journal) == 1
    assert query(journal, "SELECT body FROM events ORDER BY number") == events
