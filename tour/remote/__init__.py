"""Attempts on other machines, through Temporal. Nothing here is imported unless it is asked for."""
