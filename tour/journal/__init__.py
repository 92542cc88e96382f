"""The one record of a run: its events, files, steps and money."""
