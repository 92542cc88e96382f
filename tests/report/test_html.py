import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.project import RIGHT, WRONG, lot, require
from tests.report.runs import MARKUP, mixed_run
from tests.tables.scripts import boat_cells, boats, disputing, sentence, tabling, tickets

NO_NETWORK = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PHONE = {"width": 360, "height": 700}
BACKGROUND = "getComputedStyle(document.body).backgroundColor"
FOCUSED_SUMMARY = "document.activeElement.closest('summary')?.innerText ?? ''"
IS_RENDERED = "element => element.checkVisibility()"


@pytest.fixture
def browser():
    """Playwright runs an event loop, and so does `tour`. A test asks for this only once its run has ended."""
    program = require(shutil.which("chromium"), "needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=NO_NETWORK)


def open_report(browser, folder, **options):
    """Also checks that the page loads nothing else, runs nothing, and fits its window."""
    page = browser.new_page(**options)
    requests = []
    dialogs = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("dialog", lambda dialog: dialogs.append(dialog.message))
    page.goto((folder / "report.html").as_uri())
    assert len(requests) == 1
    assert dialogs == []
    assert page.locator("script, img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    return page


def test_the_html_report_in_chromium(project, request):
    mixed_run(project)
    browser = request.getfixturevalue("browser")

    page = open_report(browser, project.out)

    assert page.inner_text("h1").startswith("Not verified")
    assert "<script>" in page.inner_text("header")

    graph, timeline = page.locator("svg").all()
    assert graph.locator("rect").count() == 4
    assert timeline.locator("rect").count() == 6

    source = page.locator("#lot-good figure", has_text="log.txt:2").first
    assert source.locator("mark").inner_text() == "carried 1,250"
    assert "on 62 crossings" in source.inner_text()

    assert page.inner_text("#lot-mended del") == f"-{WRONG}"
    assert page.inner_text("#lot-mended ins") == f"+{RIGHT}"

    dark_page = open_report(browser, project.out, color_scheme="dark", viewport=PHONE)
    assert dark_page.evaluate(BACKGROUND) != page.evaluate(BACKGROUND)


def test_a_report_of_a_thousand_lots_works_by_keyboard_and_in_print(project, request):
    lots = [lot(f"n{number}", criteria={"min_words": 1}) for number in range(1000)]
    project.task(*lots, verify="checks")
    assert project.run().code == 0
    page = open_report(request.getfixturevalue("browser"), project.out, viewport=PHONE)
    first = page.locator("#lot-n0")
    last = page.locator("#lot-n999")
    assert not first.is_visible()

    for _ in range(14):
        page.keyboard.press("Tab")
        if "n0" in page.evaluate(FOCUSED_SUMMARY):
            page.keyboard.press("Enter")
    assert first.is_visible()
    assert not last.evaluate(IS_RENDERED)

    page.emulate_media(media="print")
    assert last.evaluate(IS_RENDERED)


def test_a_cell_leads_to_its_passage_in_context(project, request):
    boats(project)
    project.run(script=tabling(boat_cells))
    page = open_report(request.getfixturevalue("browser"), project.out, viewport=PHONE)
    panel = page.locator("aside:visible")
    assert panel.count() == 0

    page.get_by_role("link", name="Dover").click()
    assert panel.locator("mark").inner_text() == sentence("boats/bea.txt")
    assert "It was built on 3 May 1998" in panel.inner_text()

    panel.get_by_role("link", name="Close").click()
    assert panel.count() == 0


def test_a_table_keeps_markup_as_text_and_can_show_only_its_disputed_rows(project, request):
    tickets(project, ["Late.", MARKUP, "Late again."], tolerate="50%")
    project.run(script=disputing(2))
    page = open_report(request.getfixturevalue("browser"), project.out)

    page.get_by_label("Show only the disputed rows").check()

    [row] = page.locator(".sheet tbody tr:visible").all_inner_texts()
    assert "<script>alert(1)</script>" in row
    assert "Disputed: The item says otherwise." in row
