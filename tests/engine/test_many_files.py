import re

import pytest

from tests.project import RIGHT, honest, in_turn, lot, planned, using, working

NAMES = ["in/a/notes.txt", "in/b/notes.txt", "in/Straße (été).txt", "in/合同.txt", 'in/it\'s $(touch x) "q".txt']


def test_for_each_makes_a_lot_for_each_real_name(project, server):
    for name in NAMES:
        project.write(name, f"Inside {name}")
    project.task(lot("row", for_each="in/**/*.txt", mission="Read $stem."), lot("all", needs="row"))
    run = project.run()
    named = sorted(re.sub(r"-[0-9a-f]{6}$", "-HASH", id) for id in run.lots)
    assert named == ["all", "row-file-HASH", "row-it-s-touch-x-q", "row-notes", "row-notes-HASH", "row-strasse-ete"]
    asked = server.of("worker", "row-strasse-ete")[0].text
    assert run.code == 0 and "Read Straße (été)." in asked and asked.count("Inside in/") == 1


@pytest.mark.parametrize("command", ["cat $file", 'cat "$file"', "cat '$file'", "cat <${file}"])
def test_a_file_name_in_a_command_stays_a_name(project, sandbox, command):
    project.write(NAMES[-1], "found")
    project.task(lot("row", for_each="in/*", script=command, criteria={"contains": "found"}), verify="checks")
    run = project.run()
    assert run.code == 0 and "dropped" not in run.report["lots"][0]["attempts"][0]


def test_a_pilot_runs_those_lots_and_their_needs_and_a_resume_the_rest(project, server):
    project.task(lot("a"), lot("b", needs="a"), lot("c"), done={"exists": "c.md"})
    assert 'did you mean "b"' in project.run("--only", "bb").err
    run = project.run("--only", "b")
    assert (run.code, run.lots, run.report["left_out"]) == (0, {"a": "verified", "b": "verified"}, ["c"])
    assert run.report["headline"].startswith("Pilot") and project.tour("apply", project.out).code == 1
    assert len(project.resume().lots) == 3 == len(server.of("worker"))


def rerun(project, server, out="second"):
    server.requests.clear()
    run = project.run("--reuse", project.out, out=out)
    assert run.code == 0 and project.tour("audit", out).code == 0
    return sorted({each.lot or each.role for each in server.requests})


def test_reuse_pays_only_for_what_changed(project, server):
    for name in "abx":
        project.write(f"{name}.txt", name)
    lots = {
        "a": lot("a", materials="a.txt"),
        "b": lot("b", materials="b.txt"),
        "c": lot("c", needs="a", materials="a.txt"),
    }
    project.task(*lots.values(), materials=".")
    peeking = using(("read_file", {"path": "x.txt"}), then=RIGHT)
    project.run(script=working(lambda request: peeking(request) if request.lot == "b" else RIGHT))
    assert rerun(project, server, "same") == []
    project.write("x.txt", "What b read by a tool has changed.")
    assert rerun(project, server, "read") == ["b"]
    project.write("x.txt", "x")
    project.task(*(lots | {"a": lots["a"] | {"mission": "Be kind."}}).values(), materials=".")
    assert rerun(project, server, "mission") == ["a"]  # it gave the same bytes, so c stands
    server.script = working(lambda _: f"{RIGHT} Kindly.")
    assert rerun(project, server, "downstream") == ["a", "c"]
    project.task(*lots.values(), materials=".", constraints="In French.")
    assert rerun(project, server, "constraint") == ["a", "b", "c"]


def test_reuse_keeps_the_plan_of_an_unchanged_task(project, server):
    project.task()
    project.run(script=in_turn({"lots": [planned("a")]}, honest))
    assert rerun(project, server) == []


def test_chained_for_each_lots_pair_up_by_file_and_a_file_missed_by_its_case_is_named(project):
    for name in ("in/2023/a.txt", "in/2024/a.txt", "in/B.TXT"):
        project.write(name, name)
    project.task(lot("x", for_each="in/**/*.txt"), lot("y", for_each="in/**/*.txt", needs="x-$stem"), materials="in")
    report = project.run().report
    assert [each["needs"] for each in report["lots"][2:]] == [[each["id"]] for each in report["lots"][:2]]
    assert "in/B.TXT" in report["caveats"][0]
