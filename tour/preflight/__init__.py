"""Finds out, before any model is paid, whether the commands of a task can run in the sandbox."""
