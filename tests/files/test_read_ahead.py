"""However a PDF enters a run, the event loop is free while it is parsed."""

import asyncio
import base64
import threading

import pypdfium2
import pytest

import tour
from tests.documents.samples import pdf
from tests.project import RIGHT, lot, ruling, until, using, working
from tests.site import site
from tour.journal.sqlite import Journal


@pytest.fixture
def parsers(monkeypatch):
    """The threads in which pages were parsed."""
    threads = set()
    get_textpage = pypdfium2.PdfPage.get_textpage

    def watched(page):
        threads.add(threading.current_thread())
        return get_textpage(page)

    monkeypatch.setattr(pypdfium2.PdfPage, "get_textpage", watched)
    return threads


def assert_off_the_loop(parsers):
    assert parsers
    assert threading.main_thread() not in parsers


def test_a_material(project, parsers):
    project.write("log.pdf", pdf(RIGHT))
    project.task(lot("a"), materials="log.pdf")
    assert project.run().code == 0
    assert_off_the_loop(parsers)


def make_a_pdf(project):
    project.write("encoded.txt", base64.b64encode(pdf(RIGHT)))
    project.task(lot("a", script="base64 -d encoded.txt > made.pdf", writes="made.pdf"), materials="encoded.txt")
    project.server.script = lambda request: ruling(request, file="made.pdf")


def test_a_deliverable(project, sandbox, parsers):
    make_a_pdf(project)
    assert project.run().code == 0
    assert_off_the_loop(parsers)


def test_a_fetched_page(project, parsers):
    with site({"/log.pdf": (200, {"content-type": "application/pdf"}, pdf(RIGHT))}) as url:
        project.task(lot("a", web=True, mission=f"Read {url}/log.pdf"))
        fetching = working(using(("fetch_url", {"url": f"{url}/log.pdf"}), then=RIGHT))
        project.run("--network", script=fetching)
    assert_off_the_loop(parsers)


def test_on_event_hears_every_event_on_the_loop_and_in_order(project, sandbox):
    make_a_pdf(project)
    heard = []
    threads = set()

    def on_event(event):
        heard.append(event)
        threads.add(threading.current_thread())

    result = tour.run("task.yaml", on_event=on_event)
    with Journal(result.folder) as journal:
        recorded = [(event.type, event.key) for event in journal.events()]
    assert any(event.key.startswith("text/") for event in heard)
    assert threads == {threading.main_thread()}
    assert [(event.type, event.key) for event in heard] == recorded


def test_a_run_can_be_cancelled_in_the_middle_of_a_pdf_and_leaves_nothing(project, monkeypatch):
    begun = threading.Event()
    may_end = threading.Event()

    def endless(page):
        begun.set()
        may_end.wait(60)
        raise pypdfium2.PdfiumError

    async def cancel_while_reading():
        running = asyncio.create_task(tour.run_async("task.yaml", out=project.out))
        await asyncio.to_thread(until, begun.is_set)
        running.cancel()
        await running

    monkeypatch.setattr(pypdfium2.PdfPage, "get_textpage", endless)
    project.write("log.pdf", pdf(RIGHT))
    project.task(lot("a"), materials="log.pdf")
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel_while_reading())
    may_end.set()
    assert not project.out.exists()
