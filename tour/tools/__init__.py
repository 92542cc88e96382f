"""The tools with which models read, edit, run and fetch."""
