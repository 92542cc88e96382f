"""No cache entry is paid for that nobody will read."""

from tests.project import RIGHT, WRONG, honest, in_turn, lot, ruling, using, working
from tests.tables.scripts import disputing, tickets


def markers(request):
    return sum("cache_control" in block for block in [request.body, *request.blocks])


def test_a_lone_lot_of_one_turn_writes_nothing_to_the_cache(project, server):
    project.task(lot("a"))
    project.run(script=honest)
    assert [markers(request) for request in server.requests] == [0, 0]


def test_lots_that_begin_alike_cache_only_that_beginning(project, server):
    project.task(lot("a"), lot("b"))
    project.run(script=honest)
    for request in server.requests:
        shared, own = request.messages[0]["content"]
        assert ("cache_control" in shared, "cache_control" in own, "cache_control" in request.body) == (
            True,
            False,
            False,
        )


def test_workers_on_different_tiers_share_no_cache(project, server):
    project.task(lot("a", tier="haiku"), lot("b", tier="opus"))
    project.run(script=honest)
    assert [markers(request) for request in server.of("worker")] == [0, 0]


def test_a_retry_that_uses_no_tool_writes_nothing(project, server):
    project.task(lot("a"))
    project.run(script=working(in_turn(WRONG, RIGHT)))
    assert [markers(request) for request in server.of("worker")] == [0, 0]


def test_a_conversation_is_cached_once_it_uses_a_tool(project, server):
    project.task(lot("a"))
    project.run(script=working(using(("read_file", {"path": "log.txt"}), then=RIGHT)))
    assert ["cache_control" in request.body for request in server.of("worker")] == [False, True]


def test_a_worker_that_must_edit_is_cached_from_its_first_turn(project, server):
    project.task(lot("a", writes="a.md"))
    project.run(script=working(using(("write_file", {"path": "a.md", "content": RIGHT})), ruling))
    assert "cache_control" in server.of("worker")[0].body


def test_a_tables_columns_are_cached_and_its_items_are_not(project, server):
    tickets(project, 4, split={"rows": 2})
    project.run(script=disputing())
    for request in server.requests:
        [marked] = [block["text"] for block in request.messages[0]["content"] if "cache_control" in block]
        assert "What is it about?" in marked
        assert "Ferry" not in marked
