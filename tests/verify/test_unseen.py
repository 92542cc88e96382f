"""The verifier sees what was removed, and a pass on less than everything is flagged."""

import json
import re

import pytest

from tests.project import RIGHT, honest, lot, ruling, using, working
from tests.server import Say

FILLER = "".join(f"Crossing {number} left on time.\n" for number in range(5_000))
LONG = f"{RIGHT}\n{FILLER}The last line is wrong.\n"
ROWS = [f"{number},passenger {number}\n" for number in range(1_000)]


def passing(file, quote=RIGHT):
    return lambda request: ruling(request, quote, file=file)


def reading_on(paths, then):
    """It passes at once. When it is reminded, it reads each file to its end."""
    left = list(paths)

    def script(request):
        if request.turn == 0:
            return honest(request)
        cut = re.search(r'\[cut: "(.*)" has .* line=(\d+)\]', request.last)
        if cut:
            return Say(tools=[("read_file", {"path": cut[1], "line": int(cut[2])})])
        return Say(tools=[("read_file", {"path": left.pop()})]) if left else then(request)

    return script


def caveats(run):
    return " ".join(run.report["caveats"])


@pytest.mark.parametrize("how", [{}, {"script": "head -40 rows.csv"}], ids=["reply", "script"])
def test_the_verifier_sees_the_rows_that_were_cut(project, server, sandbox, how):
    project.write("rows.csv", "".join(ROWS))
    project.task(lot("a", output="rows.csv", materials="log.txt", **how), materials=".")
    project.run(script=working(lambda _: "".join(ROWS[:40]), passing("rows.csv", ROWS[0])))
    assert re.search("960 of the 1,000 lines.*999,passenger 999", server.of("verifier")[0].text, re.DOTALL)


@pytest.fixture
def long_deletion(project, sandbox):
    project.write("a.md", RIGHT + "\n" + FILLER * 2)
    project.task(lot("a", script="sed -i '2,$d' a.md", writes="a.md", materials="log.txt"), materials=".")


def test_of_a_diff_that_is_too_long_it_is_told_the_loss_and_shown_the_start(project, server, long_deletion):
    project.run(script=passing("a.md"))
    assert re.search("10,000 of the 10,001 lines.*Crossing 7 left", server.of("verifier")[0].text, re.DOTALL)


def test_a_pass_without_reading_a_long_diff_is_flagged(project, long_deletion):
    assert "the changes to a.md (seen: none)" in caveats(project.run(script=passing("a.md")))


def test_a_long_diff_can_be_read_and_quoted(project, long_deletion):
    run = project.run(script=reading_on(["_changes/a.md.txt"], passing("_changes/a.md.txt", "Crossing 4999 left")))
    assert (run.code, caveats(run)) == (0, "")


def test_the_verifier_of_a_piece_sees_what_it_removed_from_the_joined_file(project, server):
    project.write("all.md", f"{RIGHT}\nRefunds take a week.\n")
    project.task(lot("a", for_each="all.md", split={"words": 500}, output="all.md"), materials=".")
    project.run(script=working(lambda _: RIGHT, passing("none")))
    assert "Refunds take a week." in server.of("verifier")[0].text.partition("# The deliverable")[2]


def test_a_joined_file_that_drops_lines_of_another_file_is_flagged(project):
    project.write("all.md", f"{RIGHT}\nRefunds take a week.\n")
    project.write("second.txt", "More.")
    project.task(lot("a", for_each="*.txt", output="all.md"), materials=".")

    def verifier(request):
        return ruling(request, file=re.search(r'name="(.*)"', request.text.partition("# The deliverable")[2])[1])

    assert "replaces all.md and drops 1 line" in caveats(project.run(script=working(lambda _: RIGHT, verifier)))


def test_a_pass_on_part_of_a_deliverable_is_flagged_after_one_reminder(project, server):
    project.task(lot("a"))
    first_page = ("read_file", {"path": "a.md"})

    def verifier(request):
        return using(*[first_page] * 6, then=ruling(request))(request)

    run = project.run(script=working(lambda _: LONG, verifier))
    assert re.search(r"without seeing the whole deliverable: a.md \(seen: 2\d%\)", caveats(run))
    assert len(server.of("verifier")) == 8


def test_a_verifier_that_reads_the_rest_earns_no_warning(project):
    project.task(lot("a"))
    run = project.run(script=working(lambda _: LONG, reading_on(["a.md"], honest)))
    assert (run.code, caveats(run)) == (0, "")


def test_a_fault_that_it_finds_in_the_rest_fails_the_work(project):
    project.grid(retries=0)
    project.task(lot("a"))
    verifier = reading_on(["a.md"], lambda request: ruling(request, "The last line is wrong.", passed=False))
    assert project.run(script=working(lambda _: LONG, verifier)).lots == {"a": "failed"}


def test_a_pass_on_a_binary_file_is_flagged(project, sandbox):
    project.task(lot("a", script=f"echo '{RIGHT}' > a.md; head -c 99 /dev/zero > a.bin", writes="a.*"))
    assert "a.bin (not text, and not shown)" in caveats(project.run(script=passing("a.md")))


def test_a_pass_on_part_of_the_merged_result_is_flagged(project):
    project.task(lot("a", criteria={"min_words": 1}), verify="checks", done="It is right.")
    run = project.run(script=working(lambda _: LONG, passing("a.md")))
    assert "without seeing the whole deliverable: a.md" in caveats(run)


@pytest.mark.parametrize("role", ["worker", "verifier"])
def test_a_fan_in_that_saw_only_some_of_its_inputs_is_flagged(project, role):
    project.task(lot("a"), lot("b"), lot("c", needs=["a", "b"]))
    run = project.run(script=working(lambda request: LONG if request.lot == "a" else RIGHT))
    assert f"its {role} did not see 1 whole (a.md)" in caveats(run)


def test_a_fan_in_that_was_shown_all_its_inputs_is_not_flagged(project):
    project.task(lot("a"), lot("b"), lot("c", needs=["a", "b"]))
    assert caveats(project.run()) == ""


def test_a_recording_without_the_reminder_still_replays(project):
    project.task(lot("a"))
    file = project.base / "recording.json"
    project.run(script=working(lambda _: LONG))
    project.tour("export", project.out, "-o", file)
    recording = json.loads(file.read_text())
    del recording["replies"][max(key for key in recording["replies"] if "worker" not in key)]
    file.write_text(json.dumps(recording))
    assert project.run("--replay", file, out=project.base / "again").code == 0
