"""Messages that a member reads on signing in."""

from sqlite3 import Connection


def notify(db: Connection, member_id: int, text: str) -> None:
    """Put a message in one member's inbox, as part of the caller's transaction."""
    db.execute("INSERT INTO messages (member_id, text) VALUES (?, ?)", (member_id, text))


def inbox(db: Connection, member_id: int) -> list[str]:
    """Return a member's messages, newest first."""
    rows = db.execute("SELECT text FROM messages WHERE member_id = ? ORDER BY id DESC", (member_id,))
    return [row["text"] for row in rows]
