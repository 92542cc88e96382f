"""Cuts a file into pieces, a lot for each: a table into rows, and a document into sections."""
