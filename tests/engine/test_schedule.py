from tests.engine.history import History, make_lot
from tour.engine.schedule import ReadyQueue


def order_of(history, *ids, begun=()):
    queue = ReadyQueue(history.state.graph)
    for id in ids:
        queue.add(history[id], is_begun=id in begun)
    return [queue.pop().id for _ in ids]


def test_the_longest_remaining_path_goes_first_and_then_the_order_of_the_plan():
    history = History.of_plan([make_lot("a"), make_lot("b"), make_lot("long"), make_lot("after", needs=["long"])])
    assert order_of(history, "b", "a", "long") == ["long", "a", "b"]


def test_begun_work_goes_before_any_new_work():
    history = History.of_plan([make_lot("long"), make_lot("after", needs=["long"]), make_lot("begun")])
    assert order_of(history, "long", "begun", begun=["begun"]) == ["begun", "long"]


def test_a_family_adds_no_length_to_the_paths_of_its_members():
    history = History.of_plan([make_lot("plain"), make_lot("x-a")], {"x": ["x-a"]})
    assert order_of(history, "x-a", "plain") == ["plain", "x-a"]
