"""Runs a plan: the state of its lots, the schedule, the ladder and the driver."""
