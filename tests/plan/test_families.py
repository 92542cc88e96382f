"""Families that are split, joined, or made from the files of a lot that they need."""

import json
import re

import pytest

from tests.project import RIGHT, honest, in_turn, lot, planned, ruling, working
from tests.tables.scripts import KIND, delays, rows_of, tabling

BOOK = "".join(f"# Day {day}\n\nOn day {day} the ferry carried {day}00 passengers.\n\n" for day in (1, 2, 3))
ANYTHING = {"min_words": 1}


def by_sections(project, *others, **fields):
    project.write("book.md", BOOK)
    family = lot("day", for_each="book.md", split={"words": 12}, output="all.md", criteria=ANYTHING) | fields
    project.task(family, *others, verify="checks")


def day_of(request):
    (day,) = set(re.findall(r"On day (\d)", request.text))
    return day


def test_each_piece_sees_only_itself_and_the_replies_are_joined_in_order(project, server):
    by_sections(project)
    run = project.run(script=lambda request: f"Day {day_of(request)} was busy.")
    assert run.files == {"all.md": b"Day 1 was busy.\n\nDay 2 was busy.\n\nDay 3 was busy.\n"}
    assert "saved, exactly as it is, as parts/day-book-2.md" in server.of("worker", "day-book-2")[0].text
    assert project.tour("audit", project.out).code == 0


def test_a_pieces_checks_hold_it_to_its_own_piece(project):
    by_sections(project, criteria={"figures_from": "$file"})
    run = project.run(script=lambda request: "It carried 200 passengers.")
    assert run.lots == {"day-book-1": "failed", "day-book-2": "verified", "day-book-3": "failed"}
    assert run.files == {}
    assert "[Lot day-book-1 is failed." in (project.out / "drafts/day/all.md").read_text()


def test_a_verdict_quotes_the_piece_under_the_files_name(project):
    def verdict(request):
        reply = ruling(request, file=f"parts/{request.lot}.md")
        source = {"file": "book.md", "quote": f"On day {day_of(request)} the ferry"}
        reply["criteria"][0]["evidence"] = [*reply["criteria"][0]["evidence"], source]
        return reply

    by_sections(project, criteria="Is true.")
    run = project.run(script=working(lambda _: RIGHT, verdict))
    assert run.report["lots"][2]["attempts"][0]["rulings"][0]["evidence"][1]["place"] == "piece 3"
    assert project.tour("audit", project.out).code == 0


def test_part_names_each_pieces_own_file_and_a_script_reads_its_piece(project, sandbox):
    by_sections(project, script="head -1 $file; echo part $part", output="days/$part.txt")
    assert project.run().files["days/2.txt"] == b"# Day 2\npart 2\n"


def test_part_is_left_alone_in_a_family_that_is_not_split(project, sandbox):
    project.task(lot("x", for_each="log.txt", script="part=kept; echo $part", criteria=ANYTHING), verify="checks")
    assert project.run().files == {"x-log.md": b"kept\n"}


def test_whole_files_are_joined_too_unless_there_is_only_one(project):
    project.write("in/a.txt", "One.")
    project.task(lot("x", for_each="in/*.txt", output="all.md", criteria=ANYTHING), verify="checks")
    assert project.run(out="one").report["lots"][0]["files"] == ["all.md"]
    project.write("in/b.txt", "Two.")
    assert project.run().files == {"all.md": f"{RIGHT}\n\n{RIGHT}\n".encode()}


def test_a_part_that_is_not_json_is_retried_before_the_join(project):
    by_sections(project, output="all.json")
    run = project.run(script=lambda request: f"[{day_of(request)}]" if request.attempt > 1 else "Not JSON.")
    assert json.loads(run.files["all.json"]) == [1, 2, 3]


def test_done_checks_the_joined_file(project):
    project.write("book.md", BOOK)
    family = lot("day", for_each="book.md", split={"words": 12}, output="all.md", criteria=ANYTHING)
    project.task(family, verify="checks", done={"min_words": 21})
    assert project.run().report["done"]["status"] == "verified"


def test_with_reuse_only_the_changed_piece_is_paid_again(project, server):
    by_sections(project)
    project.run()
    project.write("book.md", BOOK.replace("200", "250"))
    server.requests.clear()
    assert project.run("--reuse", project.out, out="again").code == 0
    assert [request.lot for request in server.requests] == ["day-book-2"]


def finder_and_family(project, **fields):
    find = lot("find", output="duties.json", criteria={"min_words": 0})
    family = lot("test", needs="find", for_each="duties.json", split={"rows": 1}, output="$part.md", criteria=ANYTHING)
    project.task(find, family | fields, verify="checks")


def finding(text):
    return lambda request: text if request.lot == "find" else RIGHT


def test_a_list_that_a_lot_finds_gets_a_lot_for_each_entry(project, server):
    finder_and_family(project)
    run = project.run(script=finding('[{"duty": "Keep a log"}, {"duty": "Count heads"}]'))
    assert sorted(run.files) == ["1.md", "2.md", "duties.json"]
    assert "Keep a log" not in server.of("worker", "test-duties-2")[0].text
    assert "not made yet: test" in run.err


def test_a_faulty_file_from_a_need_fails_the_family_and_names_the_place(project):
    finder_and_family(project)
    run = project.run(script=finding('[{"duty": "Keep a log"},\n{"duty": }]'))
    assert run.code == 1
    assert "duties.json:2" in run.err


def test_a_family_that_matches_nothing_is_empty_and_the_report_says_so(project):
    find = lot("find", writes="duties/", output="note.md")
    project.task(find, lot("test", needs="find", for_each="duties/*.md"), lot("after", needs="test"))
    run = project.run(script=working(honest, lambda r: ruling(r, file="note.md" if r.lot == "find" else None)))
    assert (run.code, run.lots) == (0, {"find": "verified", "after": "verified"})
    assert "The family test is empty" in run.report["caveats"][0]


def test_a_member_is_not_shown_the_files_of_its_siblings(project, server):
    for name in "ab":
        project.write(f"in/{name}.txt", name)
    first = lot("x", for_each="in/*.txt", output="out/$stem.md", criteria=ANYTHING)
    project.task(first, lot("y", needs="x", for_each="out/*.md", criteria=ANYTHING), verify="checks")
    project.run(script=lambda request: f"Made by {request.lot}.")
    assert re.findall(r"Made by [\w-]+", server.of("worker", "y-a")[0].text) == ["Made by x-a"]


TABLE = {"id": "t", "mission": "Label.", "for_each": "rows.csv", "split": "rows", "columns": KIND}
FAULTS = {
    "a malformed row": ({}, "a,b\n1,2\n3\n", "rows.csv:3"),
    "a duplicate header": ({}, "a,a\n1,2\n", "rows.csv:1"),
    "an empty file": ({}, "", "rows.csv"),
    "an empty item": ({"split": None}, " \n", "rows.csv is empty"),
    "a column that the rows have": ({}, "a,Kind\n1,2\n", 'column "Kind"'),
    "a heading that tour adds": ({}, "a,open\n1,2\n", 'column "open"'),
    "a column named like another": ({"columns": {"a": "A?", "A_quote": "B?"}}, "x\n1\n", '"A_quote" is taken'),
    "a column named item": ({"columns": {"item": "Which?"}}, "x\n1\n", '"item" is taken'),
    "a column with no question": ({"columns": {"a": None}}, "x\n1\n", '"ask" is missing'),
    "too many lots": ({"split": {"rows": 1}}, "x\n" + "1\n" * 20_001, "limit of 20,000 lots"),
    "no for_each": ({"for_each": None}, "x\n1\n", "needs `for_each`"),
    "an unknown split": ({"split": "pages"}, "x\n1\n", "not a way to split"),
    "a bare count as tolerance": ({"tolerate": 2}, "x\n1\n", "write it like 2%"),
    "a table as a document": ({"output": "t.docx"}, "x\n1\n", "a table cannot be saved"),
    "a command for each row": ({"criteria": {"command": "true"}}, "x\n1\n", "apply to every row"),
    "pieces with one path": ({"columns": None, "criteria": "Ok.", "output": "$stem.md"}, "x\n1\n", "add `$part`"),
    "no criteria and no columns": ({"columns": None}, "x\n1\n", '"criteria" is missing'),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_with_its_place_before_any_model_is_called(project, server, fault):
    fields, content, expected = FAULTS[fault]
    project.write("rows.csv", content)
    project.task(TABLE | fields)
    run = project.run()
    assert (run.code, server.requests) == (2, [])
    assert expected in run.err
    assert re.match(r"task\.yaml:\d+", run.err)


def test_the_planner_can_plan_a_table_and_its_plan_file_runs(project, server):
    project.write("in/tickets.csv", "who,text\n" + "anon,Late\n" * 3)
    project.task(materials=["in"], tolerate="10%")
    columns = [{"name": "kind", "ask": "About what?", "type": "text", "one_of": ["delay", "yes"]}]
    table = planned("t", for_each="in/*.csv", split="rows", split_size=2, columns=columns, criteria=[], tolerate="99%")
    assert project.tour("plan", "task.yaml", "-o", "plan.yaml", script=in_turn({"lots": [table]})).code == 0
    assert "in/tickets.csv (3 rows; columns: who, text)" in server.requests[0].text
    assert "99" not in project.read("plan.yaml")
    run = project.tour("run", "plan.yaml", "--out", project.out, script=tabling(delays))
    assert (len(run.lots), len(rows_of(run.files["t.csv"]))) == (2, 3)


def test_the_planner_sees_every_top_folder_and_sizes_in_words(project, server):
    for number in range(70):
        project.write(f"a/{number}.txt", "Three small words.")
    project.write("z/last.txt", "One.")
    project.task(materials=".")
    project.run(script=in_turn({"lots": [planned("a")]}, honest))
    assert "a/ (70 files: 70 .txt)" in server.requests[0].text
    assert "z/last.txt (1 word)" in server.requests[0].text


def test_a_planned_script_needs_only_one_criterion(project, server):
    project.task()
    script = planned("sum", script="echo 3", criteria=[{"check": "contains", "value": "3"}])
    assert project.tour("plan", "task.yaml", script=in_turn({"lots": [script]})).code == 0
    assert len(server.requests) == 1


def test_a_plan_counts_the_lots_of_a_split_family(project):
    project.write("rows.csv", "id,text\n1,a\n2,b\n3,c\n")
    project.task(lot("each", for_each="rows.csv", split={"rows": 1}, output="all.md"))
    planned = project.tour("plan", "task.yaml")
    assert "The plan has 3 lots" in planned.err
    assert "has no lots" not in planned.err
