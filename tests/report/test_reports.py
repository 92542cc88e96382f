import shutil
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

from tests.project import RIGHT, WRONG, honest, lot, require
from tests.server import refuse
from tests.terminal import terminal

NASTY = "<script>alert(1)</script><img src=x onerror=alert(1)> ![x](http://127.0.0.1:9/x) "
NASTY += "**b** | `c` [bold]d \x1b]0;t\x07 \u202e"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def mixed(project):
    project.task(
        lot("good"), lot("mended", needs="good"), lot("bad", mission=NASTY), lot("late", needs="bad"), goal=NASTY
    )

    def script(request):
        if request.role == "worker":
            errs = request.lot == "bad" or (request.lot, request.attempt) == ("mended", 1)
            return f"Preamble.\n{WRONG if errs else RIGHT}\n{NASTY}"
        reply = honest(request)
        for each in reply["criteria"]:
            each |= {"reason": NASTY, "evidence": [*each["evidence"], {"file": "log.txt", "quote": "carried 1,250"}]}
        return reply

    return project.run("--junit", "junit.xml", script=script)


def test_the_first_screen_says_whether_to_trust_it_and_what_is_left(project):
    run = mixed(project)
    first = run.read("report.md").partition("## Produced")[0]
    assert (
        first.startswith("# Not verified: 2 of 4 lots verified, 1 failed, 1 blocked") and len(first.splitlines()) < 20
    )
    assert all(each in first for each in ("Lot bad failed", "blocked: late", "--retry-failed", "none with this prompt"))
    suite = ElementTree.parse("junit.xml").getroot()
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["4", "1", "1"]


def test_text_stays_text_in_markdown_and_in_the_terminal(project):
    run = mixed(project)
    html = MarkdownIt("commonmark").enable("table").render(run.read("report.md"))
    assert not [tag for tag in ("<script", "<img", "<a ", "<strong>b", "<code>c<") if tag in html]
    shown = [
        run.err,
        run.read("report.md"),
        project.tour("show", project.out, "bad").out,
        project.tour("show", project.out).out,
    ]
    assert all("\x1b" not in text and "\u202e" not in text and "bold" in text for text in shown)


@pytest.fixture
def browser():
    program = require(shutil.which("chromium"), "needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


def opened(browser, folder, **options):
    page, asked = browser.new_page(**options), []
    page.on("request", lambda request: asked.append(request.url))
    page.on("dialog", lambda dialog: asked.append(dialog.message))
    page.goto((folder / "report.html").as_uri())
    assert len(asked) == 1 and page.locator("script, img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    return page


def test_the_html_report_in_chromium(project, request):
    mixed(project)
    browser = request.getfixturevalue("browser")
    page = opened(browser, project.out)
    assert page.inner_text("h1").startswith("Not verified") and "<script>" in page.inner_text("header")
    assert [svg.locator("rect").count() for svg in page.locator("svg").all()] == [4, 6]
    source = page.locator("#lot-good figure", has_text="log.txt:2").first
    assert source.locator("mark").inner_text() == "carried 1,250" and "on 62 crossings" in source.inner_text()
    assert [page.inner_text(f"#lot-mended {tag}") for tag in ("del", "ins")] == [f"-{WRONG}", f"+{RIGHT}"]
    dark = opened(browser, project.out, color_scheme="dark", viewport={"width": 360, "height": 700})
    background = "getComputedStyle(document.body).backgroundColor"
    assert dark.evaluate(background) != page.evaluate(background)


def test_a_report_of_a_thousand_lots_works_by_keyboard_and_in_print(project, request):
    project.task(*(lot(f"n{number}", criteria={"min_words": 1}) for number in range(1000)), verify="checks")
    assert project.run().code == 0
    page = opened(request.getfixturevalue("browser"), project.out, viewport={"width": 360, "height": 700})
    first, last = page.locator("#lot-n0"), page.locator("#lot-n999")
    assert not first.is_visible()
    for _ in range(8):
        page.keyboard.press("Tab")
        if "n0" in page.evaluate("document.activeElement.closest('summary')?.innerText ?? ''"):
            page.keyboard.press("Enter")
    assert first.is_visible() and not last.evaluate("element => element.checkVisibility()")
    page.emulate_media(media="print")
    assert last.evaluate("element => element.checkVisibility()")


def test_the_live_view_fits_the_screen_with_a_thousand_lots_and_shows_waits(project, server):
    project.task(*(lot(f"a-lot-with-a-rather-long-name-{number}") for number in range(1000)), budget=500)
    limited = refuse(429, "rate_limit_error", retry_after=300)
    server.script = lambda request: honest(request) if len(server.requests) < 60 else limited
    with terminal("run", "task.yaml", "--out", project.out, NO_COLOR="1") as screen:
        text = screen.shows("waiting 4 min", "rate limit", "/1,000", "of $500.00", "8 running", "verified")
        assert text.count("/1,000") == 1 and "lot  " in text and "sonnet" in text
        screen.child.sendintr()
        assert screen.ends() == 130 and "\x1b[32m" not in screen.raw and "\x1b[?25h" in screen.raw


def test_in_a_terminal_questions_are_asked_and_a_dear_plan_waits_for_approval(project, server):
    project.task(budget=1)
    plan = {"lots": [lot(f"n{n}", criteria=[{"text": "True."}, {"text": "Short."}]) for n in range(12)]}
    planner = lambda request: plan if request.turn else {"questions": ["Which month?"]}  # noqa: E731
    server.script = lambda request: planner(request) if request.role == "planner" else honest(request)
    with terminal("run", "task.yaml", "--out", project.out) as screen:
        screen.answer("Which month?", "May")
        screen.answer("more than half the budget", "no")
        assert screen.ends() == 4 and not server.of("worker") and "May" in server.requests[1].last
    with terminal("resume", project.out) as screen:
        screen.answer("more than half the budget", "y")
        assert screen.ends() == 0
