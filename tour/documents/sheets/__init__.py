"""Workbooks: a reader for each family of formats, and the one text that is made of what they give."""
