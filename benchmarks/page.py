"""The review page on a large table, in Chromium: python -m benchmarks.page [ROWS]

Each time runs from the user's action until the page shows its effect.
"""

import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from benchmarks.rig import TOUR, rig
from benchmarks.rows import script, write_task
from tests.report.test_html import NO_NETWORK


@contextmanager
def timed(action):
    began = time.monotonic()
    yield
    print(f"{action}: {time.monotonic() - began:.2f} s", flush=True)


def review(page, address, rows):
    def wait_for(selector):
        page.wait_for_function("selector => document.querySelector(selector)", arg=selector)

    with timed("show the table"):
        page.goto(address)
        wait_for("td[data-detail]")
    with timed("turn the page"):
        page.keyboard.press("]")
        wait_for("[name=page][value='2']")
    with timed("sort"):
        page.locator("[name=by3]").dispatch_event("click")
        wait_for("[aria-sort]")
    with timed("search"):
        page.get_by_label("Search the table").fill(f"T{rows - 2}")
        wait_for("tbody tr:only-child")
    page.get_by_label("Search the table").fill("")
    page.keyboard.press("Escape")
    wait_for("tbody tr + tr")
    with timed("go to a disputed cell"):
        page.keyboard.press("j")
        wait_for("td[aria-current]")
        wait_for("#detail:not([inert]) .actions")
    with timed("accept it, until the next is on show"):
        page.keyboard.press("a")
        wait_for("td[aria-current][data-detail*='%232000']")
    with timed("and then, until the workbook is rebuilt"):
        wait_for("#saving, #tabs [data-view=decisions]")
        wait_for("body:not(:has(#saving)) #tabs [data-view=decisions]")


def measure(rows):
    with rig(script) as bench, sync_playwright() as playwright:
        write_task(bench, rows, "table.xlsx")
        assert bench.run("--parallel", 32).code == 0
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=NO_NETWORK)
        page = browser.new_page()
        page.set_default_timeout(300_000)
        with timed(f"start tour open on {rows:,} rows"):
            server = bench.start(*TOUR, "open", bench.base / "run", "--no-browser", stdout=subprocess.PIPE, text=True)
            address = server.stdout.readline().strip()
        try:
            review(page, address, rows)
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    measure(int(sys.argv[1]) if sys.argv[1:] else 10_000)
