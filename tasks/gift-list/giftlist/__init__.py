"""Wish lists shared within a family."""
