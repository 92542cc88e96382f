"""Finds a passage in a text, as it stands or as someone would retype it. `search` is the way in."""
