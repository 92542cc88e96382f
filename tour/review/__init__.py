"""Blind reviewers, who remember nothing and can only read."""
