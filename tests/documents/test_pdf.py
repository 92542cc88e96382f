import io
from concurrent.futures import ThreadPoolExecutor

import pypdf
import pytest
from PIL import Image
from pypdf.annotations import Highlight, Text
from pypdf.generic import ArrayObject, DecodedStreamObject, FloatObject, NameObject
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from tests.documents.samples import pdf, saved
from tour.checks.quotes import find_quote
from tour.documents.rendering import render

PROSE = "The ferry carried 1,250 passengers in May."


def drawn(*pages):
    """Each page is a list of functions that draw on it."""
    buffer = io.BytesIO()
    canvas = Canvas(buffer)
    for page in pages:
        for draw in page:
            draw(canvas)
        canvas.showPage()
    canvas.save()
    return render(buffer.getvalue(), ".pdf")


def words(text, x=72, y=600, mode=0):
    return lambda canvas: canvas.drawString(x, y, text, mode=mode)


def photo(width=595, height=842, y=0):
    return lambda canvas: canvas.drawImage(ImageReader(Image.new("L", (60, 85), 200)), 0, y, width, height)


def nested_photo(canvas):
    canvas.beginForm("scan")
    photo(59, 84)(canvas)
    canvas.endForm()
    canvas.saveState()
    canvas.scale(10, 10)
    canvas.doForm("scan")
    canvas.restoreState()


def changed(data, change):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(data))
    change(writer)
    return render(saved(writer.write), ".pdf")


STAMP = words("Scanned with a pocket scanner on 3 May", y=12)
SCANS = {
    "a stamp in the margin": [[photo(), STAMP]],
    "a stamp in the middle": [[photo(), words("RECEIVED by the registry on 3 May")]],
    "one page among text": [[words(PROSE)], [words(PROSE)], [photo(), STAMP]],
    "stored as strips": [[*(photo(height=105, y=105 * strip) for strip in range(8)), STAMP]],
    "scaled within a form": [[nested_photo, STAMP]],
}
NO_SCANS = {
    "a logo": [[photo(40, 40), words(PROSE)]],
    "a cover": [[photo(), words("The annual report of the harbour")], [words(PROSE)], [words(PROSE)]],
    "a blank page": [[words(PROSE)], []],
    "recognised text": [[photo(), words(PROSE, mode=3)]],
}


@pytest.mark.parametrize("name", SCANS)
def test_a_scan_is_told_apart(name):
    assert drawn(*SCANS[name]).kind == "scan"


@pytest.mark.parametrize("name", NO_SCANS)
def test_what_is_no_scan(name):
    assert drawn(*NO_SCANS[name]).kind == "rendered"


def test_a_picture_and_a_page_that_is_only_drawn_are_marked():
    document = drawn([words(PROSE), photo(300, 200)], [lambda canvas: canvas.circle(200, 200, 90)])
    assert document.text == f"[page 1]\n{PROSE}\n[picture]\n[page 2]\n[drawing]\n"


def test_form_values_are_read_with_the_words_beside_them():
    def fields(canvas):
        form = canvas.acroForm
        form.textfield(name="f1", value="1,842.50", x=200, y=595, height=20)
        form.textfield(name="unfilled", x=200, y=300)
        form.checkbox(name="urgent", checked=True, x=72, y=500)
        form.checkbox(name="abroad", x=72, y=450)
        form.choice(name="unit", value="e", options=[("Euros", "e"), ("Pounds", "p")], x=72, y=400)

    lines = drawn([words("Amount claimed:"), words("Pay at once", 100, 505), fields]).text.splitlines()
    assert lines[3:] == [
        '[form field f1, beside "Amount claimed:": 1,842.50]',
        '[form field urgent, beside "Pay at once": ticked]',
        "[form field abroad: not ticked]",
        "[form field unit: Euros]",
    ]


def test_a_link_keeps_its_address():
    document = drawn([words("Our terms"), lambda canvas: canvas.linkURL("https://example.org/t", (70, 595, 200, 612))])
    assert '[link on "Our terms": https://example.org/t]' in document.text


def test_comments_and_marks_are_shown():
    def annotate(writer):
        corners = ArrayObject(map(FloatObject, [70, 732, 400, 732, 70, 716, 400, 716]))
        writer.add_annotation(0, Highlight(rect=(70, 716, 400, 732), quad_points=corners))
        writer.add_annotation(0, Text(rect=(10, 10, 30, 30), text="Check this.", title_bar="Ada"))

    lines = changed(pdf(PROSE), annotate).text.splitlines()
    assert lines[2:] == [f'[highlighted: "{PROSE}"]', "[comment by Ada: Check this.]"]


def test_an_attachment_is_named():
    assert "annex.csv" in changed(pdf(PROSE), lambda writer: writer.add_attachment("annex.csv", b"1")).notes[0]


def test_a_file_that_opens_without_a_password_is_read():
    assert PROSE in changed(pdf(PROSE), lambda writer: writer.encrypt("", "owner")).text


def test_the_mark_of_a_note_is_no_digit_of_its_number():
    assert "EUR 500¹" in drawn([words("EUR 500"), words("1", x=121, y=604)]).text


def test_a_letter_of_an_equation_does_not_keep_a_mark_in_its_number():
    def map_to_italic_x(writer):
        mapping = DecodedStreamObject()
        mapping.set_data(b"1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <78> <D835DC65> endbfchar")
        font = writer.pages[0]["/Resources"]["/Font"]["/F1"]
        font[NameObject("/ToUnicode")] = writer._add_object(mapping)

    buffer = io.BytesIO()
    canvas = Canvas(buffer)
    for draw in [words("x", y=700), words("EUR 500"), words("1", x=121, y=604)]:
        draw(canvas)
    canvas.save()
    assert "\U0001d465\nEUR 500¹" in changed(buffer.getvalue(), map_to_italic_x).text


def test_a_number_that_runs_up_the_page_stays_as_it_is():
    assert "2500" in drawn([lambda canvas: canvas.rotate(90), words("2500", y=-100)]).text


def test_neighbouring_columns_stay_apart():
    assert "120\t135 000" in drawn([words("120"), words("135 000", x=180)]).text


@pytest.mark.parametrize("quote", ["after international talks", "after inter-national talks"])
def test_a_word_broken_at_the_end_of_a_line_can_be_quoted(quote):
    assert find_quote(quote, drawn([words("It ends after inter-"), words("national talks.", y=586)]))


def test_threads_can_read_at_once():
    files = [pdf(f"{PROSE} Copy {number}.") for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        texts = [document.text for document in pool.map(render, files, [".pdf"] * 40)]
    assert texts == [f"[page 1]\n{PROSE} Copy {number}.\n" for number in range(40)]
