"""Emails, notebooks and rich text: rendered for a lot that reads them, and plain text for one that writes them."""

import json
from email.message import EmailMessage

import pytest

from tests.project import lot, planned, ruling, using
from tour.documents import limits
from tour.documents.rendering import markup_of, render

PICTURE = "iVBORw0KGgo" * 20


def mail(text, **options):
    message = EmailMessage()
    message["Subject"] = "Café order"
    message.set_content(text, **options)
    return message


def notebook(*cells):
    return json.dumps({"cells": cells, "metadata": {"language_info": {"name": "python"}}, "nbformat": 4}).encode()


def code(source, *outputs):
    return {"cell_type": "code", "source": source, "outputs": outputs}


def shown(forms):
    return {"output_type": "display_data", "data": forms}


def rich(content):
    return rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}}" + content + b"}"


def test_an_email_shows_its_body_once_and_names_its_attachments():
    message = mail("The chairs arrive.", cte="base64")
    message.add_alternative("<p>The chairs <b>arrive</b>.</p>", subtype="html")
    message.add_attachment(b"%PDF", "application", "pdf", filename="reçu.pdf")
    message.add_attachment(mail("<p>Forty &amp; two</p>", subtype="html"))
    document = render(message.as_bytes(), ".eml")
    assert document.text == (
        "[message 1]\nSubject: Café order\n\nThe chairs arrive.\n\n(attachment: reçu.pdf)\n\n"
        "(attachment: an email, which is shown below)\n[message 2]\nSubject: Café order\n\nForty & two\n"
    )
    assert document.notes == ("has attachments, which are not read (reçu.pdf); save them as materials",)


def test_an_email_shows_the_form_that_its_reader_sees():
    message = mail("Open this in a browser.")
    message["Reply-To"] = "desk@example.org"
    message.add_alternative("<p>Pay <s>500</s> 450<sup>1</sup> now.</p><pre>12\n345</pre>", subtype="html")
    assert render(message.as_bytes(), ".eml").text == (
        "[message 1]\nReply-To: desk@example.org\nSubject: Café order\n\nPay ~~500~~ 450¹ now.\n12\n345\n"
    )


def test_a_plain_form_that_says_much_more_is_shown_too():
    message = mail("Forty chairs arrive on Monday.")
    message.add_alternative("<p>News</p>", subtype="html")
    assert render(message.as_bytes(), ".eml").text.endswith("Forty chairs arrive on Monday.\n\nNews\n")


def test_an_email_that_declares_no_encoding_takes_the_tasks():
    data = "Subject: Order\n\nGröße\n".encode("cp850")
    assert "is not Unicode" in render(data, ".eml").notes[0]
    assert "Größe" in render(data, ".eml", "cp850").text


def test_a_notebook_shows_cells_and_outputs_without_base64():
    failure = {"output_type": "error", "traceback": ["\x1b[31mKeyError\x1b[0m: 'x'"]}
    data = notebook(
        {"cell_type": "markdown", "source": ["# Sales\n", f"![](data:image/png;base64,{PICTURE})"]},
        code(["print(4210)"], {"output_type": "stream", "text": ["4210\n"]}, failure),
        code("plot()", shown({"image/png": PICTURE, "text/plain": "<Figure>"})),
        code("show()", shown({"text/html": "<b>Up</b> 3%", "text/plain": "<IPython.HTML object>"})),
    )
    document = render(data, ".ipynb")
    assert document.text == (
        "[cell 1]\n# Sales\n![]((picture))\n"
        "[cell 2]\n```python\nprint(4210)\n```\n(output)\n4210\n(output)\nKeyError: 'x'\n"
        "[cell 3]\n```python\nplot()\n```\n(output)\n<Figure>\n(picture)\n"
        "[cell 4]\n```python\nshow()\n```\n(output)\nUp 3%\n"
    )
    assert "has pictures" in document.notes[0]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (rb"caf\'e9 \u8364? \u-10179?\u-8704?", "café € 😀"),
        (b"40 \x80", "40 €"),
        (rb"{\strike 5}{\strike 0\u233\'e9}650", "~~50é~~650"),
        (rb"a \strike b\strike0  c", "a ~~b~~ c"),
        (rb"{\deleted ninety }thirty", "thirty"),
        (rb"Fee{\v 90}, due", "Fee(hidden: 90), due"),
        (rb"20 m{\super 2}", "20 m²"),
        (rb"950{\super\chftn{\*\footnote\pard\plain\tab 3 times.\par}}", "950 (note: 3 times.)"),
        (rb"Ten{\*\atnauthor Ana}{\*\annotation Twenty!}", "Ten (comment: Twenty!)"),
        (
            rb'{\field{\*\fldinst{HYPERLINK "https://example.org"}}{\fldrslt Terms}}',
            "Terms (link: https://example.org)",
        ),
        (rb"{\header Draft\par}One\page Two", "(header) Draft\nOne\n[page 2]\nTwo"),
        (rb"Total\cell 800\cell\row", "Total | 800 |"),
        (rb"{\pict\bin3 }}}}after", "(picture)after"),
        (rb"{\*\unknown hidden}a\{b\}", "a{b}"),
    ],
)
def test_rich_text_reads_as_it_is_shown(content, text):
    assert render(rich(content), ".rtf").text == f"[page 1]\n{text}\n"


@pytest.mark.parametrize("suffix", [".eml", ".ipynb", ".rtf"])
def test_a_file_that_is_not_what_its_name_says_is_text(suffix):
    assert render(b"Just some words.\n", suffix).text == "Just some words.\n"


SAMPLES = {
    "a.eml": mail("fare = 12").as_bytes(),
    "a.ipynb": notebook(code("fare = 12")),
    "a.rtf": rich(b"fare = 12"),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_the_limit_on_characters_holds(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 5)
    with pytest.raises(limits.TooLarge):
        render(SAMPLES[name], name[1:])


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("by_planner", [False, True])
def test_a_file_that_a_lot_writes_is_its_source_and_the_others_are_rendered(project, server, name, by_planner):
    source = SAMPLES[name].decode()
    project.write(name, source)
    project.write(f"other/{name}", source)
    fields = {"writes": [name], "materials": [name, f"other/{name}"]}
    edited = source.replace("= 12", "= 14")
    worker = using(("edit_file", {"path": name, "old": "fare = 12", "new": "fare = 14"}))

    def script(request):
        if request.role == "planner":
            criteria = [{"text": "It is 14.", "check": "judge"}, {"check": "contains", "value": source[:9]}]
            return {"lots": [planned("a", **fields) | {"criteria": criteria}]}
        return worker(request) if request.role == "worker" else ruling(request, edited.strip(), file=name)

    lots = [] if by_planner else [lot("a", criteria=["It is 14.", {"contains": source[:9]}], **fields)]
    project.task(*lots, materials=fields["materials"])
    run = project.run("--yes", script=script)
    assert run.files == {name: edited.encode()}
    prompt = server.of("worker")[0].text
    assert source.strip() in prompt
    assert render(SAMPLES[name], name[1:]).text.strip() in prompt
    assert project.tour("audit", project.out).code == 0


def test_a_family_that_grows_edits_its_files_as_source(project, server):
    project.write("in/a.ipynb", SAMPLES["a.ipynb"])
    first = lot("first", output="in/b.ipynb", criteria=[{"parses": "json"}])
    family = lot("fix", for_each="in/*.ipynb", needs="first", writes="$file", materials="$file")
    project.task(first, family, materials=["in/"], verify="checks")
    project.grid(retries=0)
    run = project.run(script=lambda request: SAMPLES["a.ipynb"].decode())
    assert run.lots["first"] == "verified"
    [request] = [request for request in server.of("worker") if request.lot == "fix-a"]
    assert '"nbformat": 4' in request.text


def test_a_file_named_doc_is_read_as_what_it_holds():
    suffix = markup_of("letter.DOC")
    assert render(rich(rb"The fare is \b 12\b0."), suffix).text == "[page 1]\nThe fare is 12.\n"
    assert render(b"Plain words.", suffix).text == "Plain words."
    assert "old Office format" in render(b"\xd0\xcf\x11\xe0" + bytes(100), suffix).warning
