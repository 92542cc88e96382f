"""A PDF as text, page by page, read with PDFium."""

from tour.documents.pdf.reader import render_pdf

__all__ = ["render_pdf"]
