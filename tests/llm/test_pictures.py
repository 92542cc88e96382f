"""Nothing is sent that the provider is known to refuse. The scripted server refuses it too."""

import io
import random

import pypdfium2
import pytest
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from tests.limits import media
from tests.project import RIGHT, honest, lot, working
from tests.server import Say
from tour.llm.load import RequestLoad, within


def png(width, height, noise=None):
    image = Image.frombytes("L", (width, height), noise.randbytes(width * height) if noise else bytes(width * height))
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    return file.getvalue()


def scan(pages, **options):
    file = io.BytesIO()
    canvas = Canvas(file, **options)
    for _ in range(pages):
        canvas.drawImage(ImageReader(io.BytesIO(png(60, 80))), 50, 50)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def shown(project, server, name, content, kind):
    project.grid(models={"medium": {"context": 1_000_000}})
    project.write(name, content)
    project.task(lot("a", materials=[name]))
    assert project.run(script=honest).code == 0
    return list(media(server.of("worker")[0].messages, kind))


def test_a_picture_past_the_limit_in_pixels_is_scaled_down(project, server):
    [image] = shown(project, server, "tall.png", png(900, 9000), "image")
    assert Image.open(io.BytesIO(image)).size == (200, 2000)


def test_a_picture_within_the_limits_is_sent_as_it_is(project, server):
    assert shown(project, server, "small.png", png(90, 90), "image") == [png(90, 90)]


def test_a_corrupt_picture_is_not_sent(project, server):
    assert shown(project, server, "torn.jpg", b"\xff\xd8\xff" + bytes(500), "image") == []


def test_a_scan_that_opens_without_a_password_is_sent_without_its_encryption(project, server):
    locked = scan(2, encrypt=StandardEncryption("", ownerPassword="owner", canModify=0))
    [document] = shown(project, server, "signed.pdf", locked, "document")
    assert len(pypdfium2.PdfDocument(document)) == 2


@pytest.mark.parametrize(("pages", "documents"), [(100, 1), (101, 0)])
def test_a_scan_of_up_to_a_hundred_pages_is_shown(project, server, pages, documents):
    assert len(shown(project, server, "scan.pdf", scan(pages), "document")) == documents


@pytest.mark.parametrize(("photos", "side", "at_once"), [(8, 1850, 1), (120, 20, 30)], ids=["bytes", "count"])
def test_a_worker_that_opens_more_than_a_request_holds_still_sees_each(project, server, photos, side, at_once):
    noise = random.Random(1)
    unread = [f"photos/{number}.png" for number in range(photos)]
    for path in unread:
        project.write(path, png(side, side, noise))

    def worker(request):
        if "nearly full" in request.last:
            return "I have seen some."
        paths = [unread.pop() for _ in range(min(at_once, len(unread)))]
        return Say(tools=[("read_file", {"path": path}) for path in paths]) if paths else RIGHT

    project.grid(models={"medium": {"context": 1_000_000}})
    project.task(lot("a", materials=["log.txt"]), materials=["log.txt", "photos"], budget=100)
    assert project.run(script=working(worker)).code == 0
    assert len({image for request in server.requests for image in media(request.messages, "image")}) == photos


def test_a_picture_for_which_there_is_no_room_is_named_as_left_out():
    picture = {"type": "image", "source": {"data": "x" * 1000}}
    content = [{"type": "tool_result", "content": [dict(picture), dict(picture)]}]
    [result] = within(content, RequestLoad(), RequestLoad(size=1500, pictures=9))
    assert [block["type"] for block in result["content"]] == ["image", "text"]
