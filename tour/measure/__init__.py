"""Instruments: audit a run, learn from past ones, and measure the verifier."""
