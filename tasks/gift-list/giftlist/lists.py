"""Gift lists. The owner edits a list, and the whole family can read it."""

from sqlite3 import Connection

from . import families, notifier
from .helpers import clean_name, format_price, log


def owner_of(db: Connection, list_id: int) -> int:
    row = db.execute("SELECT owner_id FROM lists WHERE id = ?", (list_id,)).fetchone()
    if row is None:
        raise LookupError("no such list")
    return row["owner_id"]


def create_list(db: Connection, owner_id: int, title: str) -> int:
    title = clean_name(title)
    with db:
        list_id = db.execute("INSERT INTO lists (owner_id, title) VALUES (?, ?)", (owner_id, title)).lastrowid
        for relative_id in families.relatives(db, owner_id):
            notifier.notify(db, relative_id, f"New list: {title}")
    log.info("list %d created", list_id)
    return list_id


def add_gift(db: Connection, member_id: int, list_id: int, name: str, price_cents: int) -> int:
    if member_id != owner_of(db, list_id):
        raise PermissionError("only the owner edits a list")
    with db:
        return db.execute(
            "INSERT INTO gifts (list_id, name, price_cents) VALUES (?, ?, ?)", (list_id, clean_name(name), price_cents)
        ).lastrowid


def remove_gift(db: Connection, member_id: int, gift_id: int) -> None:
    gift = db.execute("SELECT * FROM gifts WHERE id = ?", (gift_id,)).fetchone()
    if gift is None:
        raise LookupError("no such gift")
    if member_id != owner_of(db, gift["list_id"]):
        raise PermissionError("only the owner edits a list")
    with db:
        db.execute("DELETE FROM gifts WHERE id = ?", (gift_id,))
    log.info("gift %d removed", gift_id)


def view_list(db: Connection, viewer_id: int, list_id: int) -> list[dict]:
    """Return a list's gifts, oldest first, to its owner or a relative."""
    owner_id = owner_of(db, list_id)
    if viewer_id != owner_id and viewer_id not in families.relatives(db, owner_id):
        raise PermissionError("only the family sees a list")
    rows = db.execute("SELECT * FROM gifts WHERE list_id = ? ORDER BY id", (list_id,))
    return [{"id": row["id"], "name": row["name"], "price": format_price(row["price_cents"])} for row in rows]
