"""The review page in real Chromium."""

import io
import threading

import openpyxl
from playwright.sync_api import expect
from reportlab.pdfgen.canvas import Canvas

from tests.page.pages import command
from tests.plan.test_planner import ONE, planning
from tests.project import RIGHT, WRONG, honest, lot, working
from tests.report.runs import MARKUP, mixed_run
from tests.tables.scripts import boats, disputing, sentence, tabling, tickets

PHONE = {"width": 360, "height": 700}


def dispute_two_ports(request, item, column):
    return column == "port" and item != "boats/ada.txt"


def wait_for_details(page, text):
    expect(page.locator("#detail:not([inert]) .head")).to_contain_text(text)


def test_from_a_disputed_cell_to_a_corrected_workbook(project, server, browse):
    boats(project, output="fleet.xlsx")
    assert project.run(script=tabling(is_wrong=dispute_two_ports)).code == 1
    server.requests.clear()
    with command(project) as (_, address):
        page = browse(address)
        page.locator("td.disputed").first.click()
        expect(page.locator("#detail mark")).to_have_text(sentence("boats/bea.txt"))
        page.get_by_role("button", name="Correct").click()
        page.get_by_label("The right value").fill("Folkestone")
        page.get_by_label("Why?").fill("It has moved.")
        page.get_by_role("button", name="Save").click()

        wait_for_details(page, "boats/cleo.txt")
        page.keyboard.press("a")
        expect(page.locator("#top .status")).to_contain_text("Accepted")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        sheet = openpyxl.load_workbook(io.BytesIO(download.value.path().read_bytes())).active
    assert [row[1] for row in sheet.iter_rows(min_row=2, values_only=True)] == ["Calais", "Folkestone", "Ostend"]
    assert server.requests == []


def test_by_keyboard_a_rejected_cell_is_paid_for_only_after_its_price(project, server, browse):
    tickets(project, 3)
    project.run(script=disputing(2))
    server.requests.clear()
    server.script = tabling(lambda request, item: {"kind": "refund"})
    page = browse()
    expect(page.locator("#queue li")).to_have_count(1)
    page.keyboard.press("j")
    wait_for_details(page, "tickets.csv#2")
    page.keyboard.type("rThey want their money back.\n")
    expect(page.locator("#terms .price")).to_contain_text("About $")
    assert server.requests == []
    page.keyboard.press("Enter")
    expect(page.locator("td[data-detail]")).to_have_text(["delay", "refund", "delay"])
    assert "They want their money back." in server.of("worker")[0].text


def test_a_table_sorts_filters_and_turns_its_pages(project, browse):
    tickets(project, 120, split={"rows": 60})
    project.run(script=disputing())
    page = browse()
    items = page.locator("tbody th")
    page.locator("td[data-detail]").last.click()
    wait_for_details(page, "#100")
    page.keyboard.press("ArrowDown")
    wait_for_details(page, "#101")
    for _ in range(2):
        with page.expect_response("**/table?*"):
            page.get_by_role("button", name="item", exact=True).click()
        expect(page.locator("[aria-sort]")).to_have_count(1)
    expect(items.first).to_have_text("tickets.csv#120")
    page.keyboard.press("/")
    page.keyboard.type("ferry 77", delay=40)
    expect(items).to_have_text(["tickets.csv#77"])
    expect(page.get_by_label("Search the table")).to_be_focused()


def test_a_passage_of_a_pdf_is_shown_on_its_page_even_on_a_phone(project, browse):
    pdf = io.BytesIO()
    canvas = Canvas(pdf)
    for line in ("The register of all our boats.", sentence("boats/ada.txt")):
        canvas.drawString(72, 720, line)
        canvas.showPage()
    canvas.save()
    project.write("ada.pdf", pdf.getvalue())
    project.task({"id": "fleet", "for_each": "*.pdf", "mission": "Read it.", "columns": {"port": "Where?"}})
    project.run(script=tabling(lambda request, item: {"port": ("Calais", sentence("boats/ada.txt"))}))
    page = browse(viewport=PHONE, color_scheme="dark")
    page.get_by_role("cell", name="Calais").click()
    page.locator("#detail figure").click()
    picture = page.locator("#source").get_by_alt_text("ada.pdf, page 2")
    expect(picture).to_have_js_property("naturalHeight", 1700)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    picture.click()
    expect(picture).to_have_js_property("width", 900)


def test_a_draft_is_corrected_in_the_page(project, browse):
    project.task(lot("north"))
    project.run(script=working(lambda request: WRONG))
    page = browse()
    expect(page.locator(".document .quoted.failed")).to_have_text(WRONG)
    expect(page.locator("#detail")).to_contain_text("Use the log's count.")
    page.keyboard.press("c")
    page.keyboard.press("Enter")
    page.locator("#content").fill(f"# May\n\n{RIGHT}\n")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#top .status")).to_contain_text("Accepted")
    assert (project.out / "deliverables/north.md").read_bytes() == f"# May\n\n{RIGHT}\n".encode()


def test_the_planner_is_answered_its_plan_approved_and_the_run_watched(project, server, browse):
    project.task()
    may_work = threading.Event()
    script = planning({"questions": ["Which month?"]}, ONE)
    assert project.run(script=script).code == 4
    server.script = working(lambda request: may_work.wait(60) and honest(request), otherwise=script)
    page = browse()
    page.get_by_label("Which month?").fill("May")
    page.get_by_role("button", name="Send the answers").click()
    page.get_by_role("button", name="Go ahead").click()
    page.get_by_role("button", name="Approve the plan").click()
    assert "Which month?\nMay" in server.of("planner")[1].last
    assert server.of("worker") == []
    page.get_by_role("button", name="Go ahead").click()
    expect(page.locator(".at-work")).to_contain_text("a working")
    may_work.set()
    expect(page.locator(".document")).to_have_text(RIGHT)


def test_markup_stays_text_and_a_refusal_is_explained(project, browse):
    mixed_run(project)
    page = browse()
    page.locator("#queue button").first.click()
    wait_for_details(page, "bad")
    for place in ("#top", "#queue", "#view", "#detail"):
        expect(page.locator(place)).to_contain_text(MARKUP.partition(" ")[0])
    assert page.locator("body script, body img").count() == 0
    page.keyboard.type("r \n")
    expect(page.locator(".refusal")).to_contain_text("Say what is to change")
