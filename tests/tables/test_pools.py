"""One verifier call may hold the items of several lots."""

import pytest

from tests.server import Say
from tests.tables.scripts import asked, delays, disputing, items_in, rows_of, ruled, tabling, tickets

FILLER = "The hull was painted, and the paint was left to dry in the sun.\n" * 100


def sentence(item):
    return f"The register {item} puts the boat in Calais."


def registers(project, number, **fields):
    for index in range(number):
        item = f"boats/b{index:02}.txt"
        project.write(item, f"{FILLER}{sentence(item)}\n{FILLER}Scrapped in {1900 + index}, says the last page.\n")
    table = {"id": "fleet", "for_each": "boats/*", "mission": "Read it.", "columns": {"port": "Where?"}}
    project.task(table | {"output": "fleet.csv"} | fields, budget=100)


def scouted(is_wrong=lambda request, item, column: False, verifier=None):
    def script(request):
        if request.role == "scout":
            return {"passages": [{"file": item, "quote": "says the last page."} for item in items_in(request)]}
        if verifier and request.role == "verifier":
            return verifier(request)
        return tabling(lambda request, item: {"port": ("Calais", sentence(item))}, is_wrong)(request)

    return script


def test_long_items_are_read_in_excerpts_and_ruled_on_together(project, server):
    registers(project, 4)
    assert project.run(script=scouted()).code == 0
    [verifier] = server.of("verifier")
    assert (verifier.lot, len(items_in(verifier))) == ("fleet", 4)
    assert len(verifier.last) < len(FILLER) * 2


def test_each_item_comes_with_its_own_quote_and_the_scouts_passage(project, server):
    registers(project, 2)
    project.run(script=scouted())
    _, first, second = server.of("verifier")[0].last.split("\nItem: ")
    assert f"sun.\n{sentence('boats/b00.txt')}" in first
    assert ("Scrapped in 1900" in first, "Scrapped in 1901" in second) == (True, True)


def test_items_that_are_read_whole_have_a_call_each(project, server):
    registers(project, 3, reading="whole")
    project.run(script=scouted())
    assert sorted(request.lot for request in server.of("verifier")) == ["fleet-b00", "fleet-b01", "fleet-b02"]


def test_the_cost_of_a_call_is_shared_by_item(project):
    registers(project, 4)
    run = project.run(script=scouted())
    costs = [attempt["cost_usd"] for lot in run.report["lots"] for attempt in lot["attempts"]]
    assert sum(costs) == pytest.approx(run.report["cost_usd"])
    assert max(costs) < 1.5 * min(costs)


def test_redone_cells_of_several_lots_share_one_call(project, server):
    tickets(project, 9, split={"rows": 3})
    first_time = tabling(delays, lambda request, item, column: request.lot != "label" and item[-1] in "159")
    assert project.run(script=first_time).code == 0
    assert asked(server, "verifier")[-1] == ["tickets.csv#1", "tickets.csv#5", "tickets.csv#9"]


def test_a_call_holds_only_so_many_cells(project, server):
    tickets(project, 200, split={"rows": 10})
    project.run("--yes", script=tabling(delays, lambda request, item, column: request.lot != "label"))
    pooled = [len(items_in(request)) for request in server.of("verifier", "label")]
    assert sorted(pooled) == [40, 80, 80]


def test_lots_with_other_materials_share_no_call(project, server):
    registers(project, 2, materials=["notes/$stem.md"])
    project.write("notes/b00.md", "Ada's notes.")
    project.write("notes/b01.md", "Bea's notes.")
    project.run(script=scouted())
    assert len(server.of("verifier")) == 2


def test_a_pooled_call_names_no_one_items_file_in_the_mission(project, server):
    registers(project, 2, mission="Read $file.")
    project.run(script=scouted())
    [verifier] = server.of("verifier")
    assert "Read $file." in verifier.text
    assert "stands for each item's file" in verifier.text


def test_an_item_without_a_ruling_costs_no_other_its_verdict(project, server):
    def forgetful(request):
        rows = [{"item": item, "passed": ["port"]} for item in items_in(request) if item != "boats/b01.txt"]
        return {"rows": rows}

    registers(project, 3)
    run = project.run(script=scouted(verifier=forgetful))
    assert run.lots == {"fleet-b00": "verified", "fleet-b01": "unverified", "fleet-b02": "verified"}
    assert asked(server, "verifier")[1:] == [["boats/b01.txt"]] * 2
    server.requests.clear()
    assert project.resume(script=scouted()).code == 0
    assert [(request.role, items_in(request)) for request in server.requests] == [("verifier", ["boats/b01.txt"])]


def test_a_changed_item_does_not_make_those_of_its_call_stale(project, server):
    registers(project, 3)
    project.run(script=scouted())
    project.write("boats/b00.txt", project.read("boats/b00.txt") + "Sold.\n")
    server.requests.clear()
    assert project.run("--reuse", project.out, out="again").code == 0
    assert {item for request in server.requests for item in items_in(request)} == {"boats/b00.txt"}


def test_a_pilot_waits_for_no_other_lot(project, server):
    registers(project, 3)
    assert project.run("--only", "fleet-b01", script=scouted()).lots == {"fleet-b01": "verified"}


def test_a_kill_anywhere_pays_for_no_finished_call_again(project, server):
    registers(project, 2)
    whole = project.run(script=scouted(lambda request, item, column: request.lot == "fleet" and "b01" in item))
    for cut, calls_left in project.cuts():
        server.requests.clear()
        assert project.tour("resume", cut).code == whole.code
        assert len(server.requests) == calls_left


def test_pools_do_not_depend_on_timing_so_a_recording_replays(project, server):
    tickets(project, 12, split={"rows": 2}, tolerate="50%")
    first = project.run("--parallel", "6", script=disputing(1, 4, 9, 12))
    project.tour("export", project.out, "-o", "recording.json")
    again = project.run("--parallel", "1", "--replay", "recording.json", out="again")
    assert (again.code, rows_of(again.files["kinds.csv"])) == (0, rows_of(first.files["kinds.csv"]))


@pytest.mark.parametrize(("recorded", "replayed"), [([], ["--yes"]), (["--yes"], [])])
def test_a_replay_has_the_recorded_pools_with_or_without_yes(project, recorded, replayed):
    registers(project, 7)

    def script(request):
        if request.role == "scout":
            return {"passages": [{"file": request.lot.replace("fleet-", "boats/") + ".txt", "quote": "the last page."}]}
        return tabling(lambda request, item: {"port": ("Calais", sentence(item))})(request)

    first = project.run(*recorded, script=script)
    project.tour("export", project.out, "-o", "recording.json")
    again = project.run(*replayed, "--replay", "recording.json", out="again")
    assert (again.code, again.files) == (0, first.files)
    assert again.report["cost_usd"] == pytest.approx(first.report["cost_usd"])


def test_a_long_row_is_read_in_excerpts(project, server):
    tickets(project, [f"{FILLER * 2}It says the last page.", "Late"])

    def script(request):
        if request.role == "verifier":
            return ruled(request, lambda request, item, column: False)
        return scouted()(request) if request.role == "scout" else tabling(delays)(request)

    assert project.run(script=script).code == 0
    assert asked(server, "scout") == [["tickets.csv#1"]]
    assert len(server.of("verifier")[0].last) < len(FILLER)


def test_an_item_that_the_verifier_refuses_costs_no_other_its_verdict(project):
    def verifier(request):
        if "boats/b05.txt" in items_in(request):
            return Say(stop="refusal")
        return ruled(request, lambda request, item, column: False)

    registers(project, 7)
    run = project.run("--yes", script=scouted(verifier=verifier))
    assert [id for id, status in run.lots.items() if status != "verified"] == ["fleet-b05"]


def test_a_family_that_takes_one_call_writes_nothing_to_the_cache_for_it(project, server):
    registers(project, 3)
    project.run(script=scouted())
    assert not any("cache_control" in block for block in server.of("verifier")[0].blocks)
