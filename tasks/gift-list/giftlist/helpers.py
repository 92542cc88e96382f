"""The database connection, and small functions that the other modules share."""

import logging
import sqlite3

log = logging.getLogger("giftlist")

SCHEMA = """
CREATE TABLE IF NOT EXISTS families (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS members (
    id INTEGER PRIMARY KEY, family_id INTEGER NOT NULL REFERENCES families, name TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS lists (
    id INTEGER PRIMARY KEY, owner_id INTEGER NOT NULL REFERENCES members, title TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS gifts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, list_id INTEGER NOT NULL REFERENCES lists,
    name TEXT NOT NULL, price_cents INTEGER NOT NULL CHECK (price_cents >= 0));
CREATE TABLE IF NOT EXISTS messages (
    id INTEGER PRIMARY KEY, member_id INTEGER NOT NULL REFERENCES members, text TEXT NOT NULL);
"""


def connect(path: str) -> sqlite3.Connection:
    """Open the database and create any missing table. Each web request opens its own connection."""
    db = sqlite3.connect(path)
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA foreign_keys = ON")
    db.executescript(SCHEMA)
    return db


def clean_name(text: str) -> str:
    """Collapse white space, and refuse a name that is empty or too long."""
    name = " ".join(text.split())
    if not 0 < len(name) <= 80:
        raise ValueError("a name has 1 to 80 characters")
    return name


def format_price(cents: int) -> str:
    """Write 2450 as €24.50."""
    return f"€{cents // 100}.{cents % 100:02d}"
