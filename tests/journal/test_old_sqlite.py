import re

from tests.project import REPOSITORY

# What SQLite gained after 3.34, which is that of Debian 11 and RHEL 9.
NEWER_SQL = re.compile(
    r"\b(RETURNING|DROP COLUMN|MATERIALIZED|(RIGHT|FULL)( OUTER)? JOIN|DISTINCT FROM|table_list)\b|\) STRICT\b|->>"
    r"|\b(unixepoch|timediff|octet_length|unhex|concat_ws|string_agg|jsonb\w*)\("
)


def test_no_statement_needs_more_than_sqlite_3_34():
    sources = [file.read_text() for file in (REPOSITORY / "tour").rglob("*.py")]
    with_sql = [text for text in sources if "sqlite3" in text]
    assert with_sql
    assert [found[0] for text in with_sql for found in NEWER_SQL.finditer(text)] == []
