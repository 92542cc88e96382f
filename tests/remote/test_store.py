import pytest

from tour.remote.store import LogEntry
from tour.schema.errors import TourError


def entry(body):
    return LogEntry(lease="lease", body=body, files=[])


def test_a_file_from_the_store_is_checked_against_its_hash(store, tmp_path):
    hash = store.put("run", b"true")
    (tmp_path / "store/run/files" / hash).write_bytes(b"false")

    with pytest.raises(TourError, match="does not match its hash"):
        store.get("run", hash)


def test_a_half_written_file_is_not_listed(store, tmp_path):
    hash = store.put("run", b"whole")
    (tmp_path / "store/run/files/other.1a2b.part").write_bytes(b"ha")

    assert store.hashes("run") == {hash}


def test_a_log_is_read_without_the_entries_that_are_known(store):
    first = store.append("run", "lot/a/1", entry("first"))
    second = store.append("run", "lot/a/1", entry("second"))
    store.append("run", "lot/a/2", entry("of another attempt"))

    assert store.read_log("run", "lot/a/1", known={first}) == {second: entry("second")}
