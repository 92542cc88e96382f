"""What the page shows of a result."""

import io

import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

import tour
from tests.page.pages import Page
from tests.plan.test_planner import ONE, planning
from tests.project import RIGHT, WRONG, lot, using, working
from tests.tables.scripts import delays, disputing, row_number, tabling, tickets
from tour.page.pdf_pages import page_picture
from tour.schema.errors import InputError

FEES = {1: "100", 2: "9", 3: "", 4: "-2.5"}


def test_rows_are_sorted_and_filtered(project):
    tickets(project, 4, columns={"fee": {"ask": "How much?", "type": "number"}})
    project.run(script=tabling(lambda request, item: {"fee": FEES[row_number(item)]}, lambda _, item, __: "#2" in item))
    page = Page(project.out)

    def rows(**query):
        return [row_number(item) for item in page.items("label", **query)]

    assert rows(sort=3) == [4, 2, 1, 3]
    assert rows(sort=3, descending=1) == [1, 2, 4, 3]
    assert rows(filter3=">= 9") == [1, 2]
    assert rows(filter3="(not stated)") == [3]
    assert rows(search="FERRY 3") == [3]
    assert rows(showing="disputed") == [2]


def test_only_the_page_with_the_wanted_row_is_sent(project):
    tickets(project, 105, split={"rows": 60})
    project.run(script=disputing())
    items = Page(project.out).items("label", find="tickets.csv#103")
    assert [row_number(item) for item in items] == [101, 102, 103, 104, 105]


def test_an_edit_is_shown_as_a_diff(project):
    edit = ("edit_file", {"path": "log.txt", "old": "62", "new": "63"})
    project.task(lot("north", writes="log.txt", verify="checks", criteria={"min_words": 1}))
    project.run(script=using(edit))
    page = Page(project.out)
    first_tab = page.get("frame").json["tabs"][0]["view"]
    assert '<tr class="added"><td></td><td>2</td><td>The ferry carried 1,250 passengers in May, on 63' in (
        page.get(first_tab).text
    )


def test_a_draft_has_its_tab_beside_what_was_delivered(project):
    project.task(lot("north"), lot("south"))
    project.run(script=working(lambda request: WRONG if request.lot == "south" else RIGHT))
    tabs = Page(project.out).get("frame").json["tabs"]
    assert [tab["label"] for tab in tabs] == ["north.md", "south", "Plan and lots"]


def test_a_plan_is_shown_with_its_assumptions_and_checks_before_it_is_approved(project):
    async def decline(question):
        return "no"

    project.task(lot("a", criteria=["Gives the count.", {"max_words": 40}]), assumptions=["May is meant."])
    tour.run("task.yaml", out=project.out, budget=0.01, ask=decline)
    page = Page(project.out)
    assert "May is meant." in page.get("lots").text
    assert "max_words: 40" in page.get("lot", lot="a").text
    assert "Approve the plan" in page.part("notices")
    page.act(action="resume", budget="5")
    assert (project.out / "deliverables/a.md").read_text().strip() == RIGHT


def test_a_run_that_only_planned_says_how_to_go_on(project):
    project.task()
    project.tour("plan", "task.yaml", "-o", "plan.yaml", "--out", project.out, script=planning(ONE))
    assert "tour run plan.yaml" in Page(project.out).part("notices")


def two_lines():
    pdf = io.BytesIO()
    canvas = Canvas(pdf, pagesize=(600, 850))
    canvas.drawString(50, 800, "The register of all our boats.")
    canvas.drawString(50, 400, "The boat is based in Calais all year.")
    canvas.save()
    return pdf.getvalue()


@pytest.mark.parametrize("quote", ["based in Calais all year.", "The boat is based in Calais all year. Next page"])
def test_just_the_quoted_line_of_a_pdf_is_marked(quote):
    picture = Image.open(io.BytesIO(page_picture(two_lines(), 1, quote)))
    red, _, blue = picture.split()
    yellow = Image.eval(Image.blend(red, Image.eval(blue, lambda level: 255 - level), 0.5), lambda level: level > 150)
    _, top, _, bottom = yellow.getbbox()
    assert 860 < top < bottom < 920


@pytest.mark.parametrize(("content", "number"), [(two_lines(), 2), (b"No PDF.", 1)], ids=["page", "file"])
def test_what_cannot_be_drawn_is_refused(content, number):
    with pytest.raises(InputError):
        page_picture(content, number, "")


def test_amounts_of_the_users_own_compare_as_numbers_and_accents_do_not_count(project):
    tickets(project, ["$1,200.50", "85", "10 000 €", "Zoe", "Émile", "-3%"])
    project.run(script=tabling(delays))
    page = Page(project.out)
    assert [row_number(item) for item in page.items("label", sort=2)] == [6, 2, 1, 3, 5, 4]
    assert [row_number(item) for item in page.items("label", filter2="> 1000")] == [1, 3]


def test_a_csv_is_shown_as_a_table_of_text(project):
    project.task(lot("north", output="north.csv", verify="checks", criteria=[{"parses": "csv"}]))
    project.run(script=working(lambda request: "port;note\nOban;<b>late</b>"))
    assert "<tr><td>Oban</td><td>&lt;b&gt;late&lt;/b&gt;</td></tr>" in Page(project.out).get("files", lot="north").text


def test_an_edit_in_the_runs_folder_is_shown_before_it_can_be_accepted(project):
    project.task(lot("north"))
    project.run(script=working(lambda request: WRONG))
    (project.out / "drafts/north/north.md").write_text("Half finished.\n")
    details = Page(project.out).get("lot", lot="north").text
    assert "Accept it with your edit of drafts/north/north.md" in details
    assert "<td>Half finished.</td>" in details
