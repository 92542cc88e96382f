"""The one way to open a PDF with PDFium, which must never run in two threads at once."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

_in_use = threading.RLock()


@contextmanager
def opened_pdf(data: bytes) -> Iterator[Any]:
    """Raises pypdfium2.PdfiumError. Nothing of the document may be used after this ends."""
    import pypdfium2

    with _in_use, closing(pypdfium2.PdfDocument(data)) as pdf:
        yield pdf
