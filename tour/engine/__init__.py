"""Runs a plan. `state` folds the events, `lifecycle` says what happens next to a lot, and `driver` makes it happen."""
