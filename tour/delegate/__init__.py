"""Doing a lot, by a worker or by a script."""
