import io

import docx
import pypdf

from tests.documents.samples import pdf, picture, saved, workbook, zipped
from tests.project import RIGHT, lot, ruling, working
from tour.checks.quotes import find_quote
from tour.documents.rendering import render


def test_a_quote_is_located_by_page_or_cell():
    word = docx.Document()
    word.add_paragraph("The first page.")
    word.add_page_break()
    for cell, text in zip(word.add_table(1, 2).rows[0].cells, ["Notice period", "three months"], strict=True):
        cell.text = text
    word.sections[0].footer.paragraphs[0].text = "Confidential draft"
    documents = [
        (render(pdf("One.", "The fee is revised in July."), ".pdf"), "fee is revised", "page 2"),
        (render(saved(word.save), ".docx"), "Notice period | three months", "page 2"),
        (render(saved(word.save), ".docx"), "Confidential draft", "page 2"),
        (
            render(workbook(["Route"], ["North", 0.124, "by night"]), ".xlsx"),
            "12.4% | by night",
            "sheet Fares, cell B2",
        ),
    ]
    for document, quote, place in documents:
        assert find_quote(quote, document).place == place


def test_prompts_checks_and_quotes_use_one_text_whose_markers_are_no_figures(project, server):
    project.write("fares.xlsx", workbook(["Route"], ["North", 0.124]))
    project.write("log.pdf", pdf("One.", "Twice.", "The ferry carried 1,250 passengers."))
    criteria = ["True.", {"figures_from": ["fares.xlsx", "log.pdf"]}]
    project.task(lot("a", criteria=criteria), materials=["fares.xlsx", "log.pdf"])

    def verifier(request):
        reply = ruling(request)
        reply["criteria"][0]["evidence"] = [
            *reply["criteria"][0]["evidence"],
            {"file": "log.pdf", "quote": "carried 1,250"},
        ]
        return reply

    def worker(request):
        figure = {1: "3", 2: "12,4 %"}[request.attempt]  # the 3 is only in a page marker
        return f"{RIGHT} Up {figure}."

    run = project.run(script=working(worker, verifier))
    assert run.code == 0
    assert "[B2] 12.4%" in server.requests[0].text
    assert "page 3" in run.read("report.md")
    assert len(server.of("worker")) == 2


def test_check_names_what_cannot_be_read_and_a_scan_goes_as_a_document(project, server):
    locked = pypdf.PdfWriter(io.BytesIO(pdf("Secret.")))
    locked.encrypt("password")
    files = {
        "scan.pdf": picture("PDF"),
        "locked.pdf": saved(locked.write),
        "broken.docx": b"PK\x03\x04",
        "sum.xlsx": workbook(["=1+1"]),
    }
    for name, data in files.items():
        project.write(f"in/{name}", data)
    project.task(lot("a", materials="in/"))
    report = project.tour("check", "task.yaml").out
    assert "scan.pdf is a scan" in report
    assert "locked.pdf is encrypted" in report
    assert "broken.docx is broken" in report
    assert "Fares!A1" in report
    assert project.run().code == 0
    assert [block.get("type") for block in server.requests[0].blocks].count("document") == 1


def test_every_file_that_is_no_text_is_named_whatever_its_suffix(project):
    for name in ["reports.zip", "data"]:
        project.write(f"in/{name}", zipped({"north.txt": "Boats."}))
    project.write("in/old.doc", b"\xd0\xcf\x11\xe0" + bytes(100))
    project.write("in/notes.txt", "Plain words.")
    project.task(lot("a", materials="in/"))
    told = " ".join(project.tour("check", "task.yaml").out.split())
    assert "each of in/data, in/reports.zip cannot be read as text or as an image" in told
    assert "in/old.doc is in an old Office format" in told
    assert "notes.txt" not in told
