"""Small files of each format, made in memory."""

import io
import zipfile

import openpyxl
from PIL import Image
from reportlab.pdfgen.canvas import Canvas


def saved(save):
    """The bytes that `save` writes to a file."""
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def pdf(*pages):
    buffer = io.BytesIO()
    canvas = Canvas(buffer)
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


def picture(format):
    image = Image.new("RGB", (40, 40))
    return saved(lambda buffer: image.save(buffer, format))


def zipped(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def rezipped(data, change):
    """The archive with `change` applied to each of its parts."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return zipped({name: change(archive.read(name)) for name in archive.namelist()})


def open_document(body, styles="", kind="text", manifest=""):
    names = ["office", "text", "table", "style", "drawing", "manifest"]
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names)
    content = f"<office:automatic-styles>{styles}</office:automatic-styles><office:body>{body}</office:body>"
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": f"<manifest:manifest {spaces}>{manifest}</manifest:manifest>",
            "content.xml": f"<office:document-content {spaces}>{content}</office:document-content>",
        }
    )
