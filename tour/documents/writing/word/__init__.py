"""Makes a Word file from Markdown, with the marks that our reading of Word adds. `document.py` is the way in."""
