"""Turns what the user asks for into a decision that the journal can record. Nothing here changes a run."""
