import datetime
import io
import os
import zipfile

import docx
import openpyxl
import pypdf
import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from tests.project import KEY, RIGHT, honest, lot, ruling, using, working
from tests.site import site
from tour.checks.quotes import find_quote
from tour.documents.rendering import render
from tour.documents.sheets import displayed


def saved(save):
    save(buffer := io.BytesIO())
    return buffer.getvalue()


def pdf(*pages):
    canvas = Canvas(buffer := io.BytesIO())
    for text in pages:
        canvas.drawString(72, 720, text)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def workbook(*rows):
    book = openpyxl.Workbook()
    book.active.title = "Fares"
    for row in rows:
        book.active.append(row)
    book.active["B2"].number_format = "0.0%"
    return saved(book.save)


SCAN = saved(lambda buffer: Image.new("RGB", (40, 40)).save(buffer, "PDF"))


def visible(project, server, materials):
    project.task(lot("a"), materials=materials)
    assert project.run(script=working(using(("list_files", {"glob": "**"}), then=RIGHT))).code == 0
    return {line.rpartition(" (")[0] for line in server.of("worker")[1].last.splitlines()}


def test_folders_leave_out_what_is_ignored_secret_or_outside(project, server):
    left_out = [".env.local", "id_rsa", ".git/config", "build/x", "sub/local.txt", "~$lock.docx", "__pycache__/x.pyc"]
    for name in [
        *left_out,
        "sub/kept.log",
        "other.log",
        "sub/a.txt",
        "reports/old/journal.db",
        "reports/old/journal.lock",
    ]:
        project.write(name, "x")
    project.write(".gitignore", "build/\r\n*.log\r\n".encode("utf-8-sig"))
    project.write("sub/.gitignore", "local.txt\n!kept.log\n")
    project.write("server.pem", "-----BEGIN RSA PRIVATE KEY-----\nx")
    project.write("notes.md", f"my key is {KEY}")
    (project.base / "outside.txt").write_text("x")
    for name, target in {
        "out": "../outside.txt",
        "alias": ".env.local",
        "loop": ".",
        "fine": "log.txt",
        "self": "self",
    }.items():
        os.symlink(target, name)
    os.mkfifo("pipe")
    expected = {".gitignore", "sub/.gitignore", "sub/kept.log", "sub/a.txt", "log.txt", "routing.yaml", "fine"}
    assert visible(project, server, ".") == expected


def test_a_file_or_folder_that_the_user_names_is_included(project, server):
    for name in (".env", "build/x", "odd [1].txt", os.fsdecode(b"in/caf\xe9")):
        project.write(name, "x")
    project.write(".gitignore", "build/")
    assert len(visible(project, server, [".env", "build", "odd [1].txt", "in/*"])) == 4


def test_a_named_link_may_not_leave_the_root(project):
    os.symlink(project.base / "home", "door")
    project.task(materials="door/")
    assert "leaves the root" in project.tour("check", "task.yaml").err


@pytest.mark.parametrize(
    ("value", "format", "shown"),
    [
        (0.124, "0.0%", "12.4%"),
        (0.1 + 0.2, "General", "0.3"),
        (1200, "General", "1200"),
        (1234.5, '#,##0.00\\ "€"', "1,234.50 €"),
        (1234.5, "[$€-40C]#,##0", "€1,235"),
        (-5, "#,##0;(#,##0)", "(5)"),
        (-5, "0.0;[Red]0.0", "-5.0"),
        (-5, '_-"$"* #,##0.00_-;\\-"$"* #,##0.00_-', "-$5.00"),
        (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$-"),
        (0, "General", "0"),
        (-5, '0.0" t-km"', "-5.0 t-km"),
        (5551234567, "(000) 000-0000", "(555) 123-4567"),
        (0.124, "[>=0.1]0.0%;0.00%", "12.4%"),
        (12, 'General" kg"', "12 kg"),
        (1234567.5, "# ##0.00", "1 234 567.50"),
        (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
        (1.75, "# ?/?", "1 3/4"),
        (42, "00000", "00042"),
        (2_400_000, '0.0,,"M"', "2.4M"),
        (1234.5, "0.00E+00", "1.23E+03"),
        (datetime.datetime(2026, 3, 4), "mm-dd-yy", "2026-03-04"),
        (datetime.datetime(2026, 3, 4), "[$-409]d mmmm yyyy;@", "4 March 2026"),
        (datetime.datetime(2026, 3, 4, 15, 5), "dd/mm/yyyy h:mm AM/PM", "04/03/2026 3:05 PM"),
        (datetime.timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
        (True, "General", "TRUE"),
    ],
)
def test_a_cell_reads_as_it_is_displayed(value, format, shown):
    assert displayed(value, format) == shown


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
    assert [find_quote(quote, document).place for document, quote, _ in documents] == [each[2] for each in documents]


def test_word_keeps_clause_numbers_and_sets_note_marks_and_hidden_text_apart():
    word = docx.Document()
    word.add_paragraph("The term.", "List Number")
    fee = word.add_paragraph("EUR 500", "List Number")
    fee.add_run("1").font.superscript = True
    fee.add_run("or less").font.hidden = True
    assert render(saved(word.save), ".docx").text == "[page 1]\n1. The term.\n2. EUR 500¹(hidden: or less)\n"
    scan = docx.Document()
    scan.add_picture(io.BytesIO(saved(lambda buffer: Image.new("RGB", (9, 9)).save(buffer, "PNG"))))
    assert "no text" in render(saved(scan.save), ".docx").warning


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

    run = project.run(script=working(lambda r: f"{RIGHT} Up {['3', '12,4 %'][r.attempt - 1]}.", verifier))
    assert run.code == 0 and "[B2] 12.4%" in server.requests[0].text and "page 3" in run.read("report.md")
    assert len(server.of("worker")) == 2


def test_check_names_what_cannot_be_read_and_a_scan_goes_as_a_document(project, server):
    locked = pypdf.PdfWriter(io.BytesIO(pdf("Secret.")))
    locked.encrypt("password")
    files = {
        "scan.pdf": SCAN,
        "locked.pdf": saved(locked.write),
        "broken.docx": b"PK\x03\x04",
        "sum.xlsx": workbook(["=1+1"]),
    }
    for name, data in files.items():
        project.write(f"in/{name}", data)
    project.task(lot("a", materials="in/"))
    said = project.tour("check", "task.yaml").out
    assert all(
        each in said for each in ("scan.pdf is a scan", "locked.pdf is encrypted", "broken.docx is broken", "Fares!A1")
    )
    assert project.run().code == 0 and [block.get("type") for block in server.requests[0].blocks].count("document") == 1


def test_input_past_a_limit_is_refused(project):
    with zipfile.ZipFile("bomb.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb, bomb.open("x", "w") as part:
        for _ in range(201):
            part.write(bytes(1_000_000))
    os.truncate(project.write("huge.txt", ""), 101_000_000)
    for name in ("bomb.docx", "huge.txt"):
        project.task(materials=name)
        run = project.tour("check", "task.yaml")
        assert run.code == 2 and "limit" in run.err and name in run.err
    os.truncate("task.yaml", 11_000_000)
    assert "limit of 10 MB" in project.tour("check", "task.yaml").err


def test_a_url_is_fetched_once_and_kept(project, server):
    pages = {
        "/old": (302, {"location": "/log"}, ""),
        "/log": "<script>x()</script><p>It carried <b>1,250</b> people.</p>",
    }
    with site(pages | {"/big": (200, {}, bytes(21_000_000))}, seen := []) as url:
        project.task(
            lot("a", materials=f"{url}/old", criteria={"figures_from": f"{url}/old"}),
            materials=f"{url}/old",
            budget=0.01,
        )
        assert project.run().code == 4 and [path for path, _ in seen] == ["/old", "/log"]
        for page, told in [("/gone", "404"), ("/big", "limit")]:
            project.task(materials=url + page)
            assert told in project.run(out="other").err
    run = project.resume("--budget", 5, script=honest)
    assert run.code == 0 and f"{url}/old" in run.read("report.md")
    assert "It carried 1,250 people." in server.requests[0].text and "x()" not in server.requests[0].text
