"""Reads a Word file as Markdown. `markup.py` lists the marks that Markdown itself lacks; `reader.py` is the way in.

The XML is walked here, since python-docx skips tracked insertions, content controls and text boxes.
"""
