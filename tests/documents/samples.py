"""Small files of each format, made in memory."""

import io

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
