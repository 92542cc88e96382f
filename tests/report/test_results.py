"""The table or the document that report.html opens on."""

import re

from tests.project import RIGHT, lot
from tests.tables.scripts import PORTS, boat_cells, boats, disputing, tabling, tickets
from tour.report import table_view


def results(run):
    return re.findall(r'<section class="result">.*?</section>', run.read("report.html"), re.DOTALL)


def items_shown(run):
    return re.findall(r'<th scope="row">(.*?)</th>', run.read("report.html"))


def test_the_table_comes_before_all_but_the_header(project):
    boats(project)
    html = project.run(script=tabling()).read("report.html")
    assert re.search("<h2>(.*?) <", html)[1] == "fleet.csv"


def test_a_cell_with_no_passage_says_so(project):
    boats(project)
    [table] = results(project.run(script=tabling()))
    assert table.count('no <small class="none">no passage</small>') == len(PORTS)


def test_the_sources_own_wording_is_marked(project):
    def cells(request, item):
        return boat_cells(request, item) | {"port": ("Calais", 'It\'s based in "Calais" - all year')}

    boats(project, for_each="boats/ada.txt")
    project.write("boats/ada.txt", "Before. It’s based in “Calais” – all year. After.")
    [table] = results(project.run(script=tabling(cells)))
    assert "Before. <mark>It’s based in “Calais” – all year</mark>. After." in table


def test_a_quote_from_a_row_is_shown_in_its_value(project):
    tickets(project, 1)
    [table] = results(project.run(script=tabling(lambda request, item: {"kind": ("delay", "was late")})))
    assert "Ferry 1 <mark>was late</mark>" in table


def test_a_table_that_was_not_delivered_is_shown_as_a_draft(project):
    tickets(project, 3)
    [table] = results(project.run(script=disputing(2)))
    assert "This is a draft" in table


def test_cells_that_nobody_filled_in_are_not_shown_as_not_stated(project):
    tickets(project, 3, split={"rows": 1})
    [table] = results(project.run("--only", "label-tickets-2", script=disputing()))
    assert (table.count("not filled in"), table.count("not stated")) == (2, 0)


def test_a_large_table_is_cut_with_its_disputed_rows_first(project, monkeypatch):
    monkeypatch.setattr(table_view, "MOST_ROWS", 4)
    tickets(project, 60, tolerate="5%")
    run = project.run(script=disputing(2, 55))
    assert items_shown(run) == ["tickets.csv#2", "tickets.csv#55", "tickets.csv#1", "tickets.csv#3"]
    assert "Only 4 are shown here, the disputed ones first." in results(run)[0]


def test_the_last_document_is_shown_and_not_those_that_it_was_built_on(project):
    project.task(lot("notes"), lot("memo", needs="notes"))
    [document] = results(project.run())
    assert "<h2>memo.md" in document
    assert f"<p>{RIGHT}</p>" in document


def test_a_joined_file_is_shown_whole(project):
    project.write("book.md", "# One\n\nThe first day.\n\n# Two\n\nThe second day.\n")
    family = lot("day", for_each="book.md", split={"words": 6}, output="all.md", criteria={"min_words": 1})
    project.task(family, verify="checks")
    [document] = results(project.run(script=lambda request: f"*{request.lot}*"))
    assert re.findall("<em>(.*?)</em>", document) == ["day-book-1", "day-book-2"]


def test_a_deliverable_is_linked_whatever_its_name(project):
    project.task(lot("a", output="café #1.md", criteria={"min_words": 1}), verify="checks")
    assert 'href="deliverables/caf%C3%A9%20%231.md"' in project.run().read("report.html")
