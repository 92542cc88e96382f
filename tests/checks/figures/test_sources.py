import asyncio

from tour.checks.figures import sources
from tour.checks.figures.sources import indexed
from tour.files.workspace import Files, Library, Workspace
from tour.journal.sqlite import Journal


def workspace(journal, **texts):
    files = {f"{name}.txt": journal.put_file(text.encode()) for name, text in texts.items()}
    return Workspace(Library(journal), journal.save(Files, files))


def test_lots_that_ask_at_once_share_one_index():
    async def ask(files):
        return await asyncio.gather(*(indexed("a.txt", files.with_changes({})) for _ in range(5)))

    with Journal(None, write=True) as journal:
        first, *others = asyncio.run(ask(workspace(journal, a="4,210")))
    assert all(other.figures is first.figures for other in others)


def test_a_changed_source_is_indexed_anew():
    with Journal(None, write=True) as journal:
        files = workspace(journal, a="4,210")
        changed = files.with_changes({"a.txt": journal.put_file(b"77")})
        assert "4210" in asyncio.run(indexed("a.txt", files)).figures
        assert "4210" not in asyncio.run(indexed("a.txt", changed)).figures


def test_past_the_limit_the_oldest_index_is_dropped(monkeypatch):
    monkeypatch.setattr(sources, "MAX_KEPT_BYTES", 2_500)
    with Journal(None, write=True) as journal:
        files = workspace(journal, a="1", b="2", c="3")
        a, _, c = [asyncio.run(indexed(f"{name}.txt", files)) for name in "abc"]
        assert asyncio.run(indexed("c.txt", files)).figures is c.figures
        assert asyncio.run(indexed("a.txt", files)).figures is not a.figures
