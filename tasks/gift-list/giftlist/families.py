"""Families and their members. A member belongs to one family."""

from sqlite3 import Connection

from .helpers import clean_name


def create_family(db: Connection, name: str) -> int:
    with db:
        return db.execute("INSERT INTO families (name) VALUES (?)", (clean_name(name),)).lastrowid


def add_member(db: Connection, family_id: int, name: str) -> int:
    with db:
        return db.execute(
            "INSERT INTO members (family_id, name) VALUES (?, ?)", (family_id, clean_name(name))
        ).lastrowid


def relatives(db: Connection, member_id: int) -> list[int]:
    """Return the ids of the other members of this member's family."""
    rows = db.execute(
        "SELECT other.id FROM members me JOIN members other USING (family_id) WHERE me.id = ? AND other.id != me.id",
        (member_id,),
    )
    return [row["id"] for row in rows]
