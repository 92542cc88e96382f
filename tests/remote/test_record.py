import pytest

from tests.remote.samples import job, work_step
from tour.remote.protocol import Order, Ticket
from tour.remote.record import SharedRecord
from tour.schema.errors import OutOfBudget
from tour.schema.events import Account, CallEnded, CallStarted
from tour.schema.routing import load_routing


@pytest.fixture
def take_ticket(project, store, journal):
    """Gives the record of a worker that takes up one step, under a lease of $1."""
    routing = load_routing(project.root / "routing.yaml", consented=False)
    order = Order(step=work_step(job()), routing=routing, root="", scope="", hosts=[], network=False)
    order_hash = journal.save(Order, order)

    def take(lease="first"):
        return SharedRecord(store, journal, Ticket(version="", run="run", order=order_hash, lease=lease, amount=1))

    return take


def start(call, reserved):
    return CallStarted(call=call, account=Account(role="worker"), model="medium", reserved=reserved)


def test_two_workers_cannot_both_spend_the_last_of_a_lease(take_ticket):
    given_up_on = take_ticket()
    successor = take_ticket()
    given_up_on.emit(start("one", 0.6))

    with pytest.raises(OutOfBudget):
        successor.emit(start("two", 0.6))

    assert successor.spent == 0.6


def test_no_call_begins_on_a_closed_lease(take_ticket, store):
    record = take_ticket()
    store.close_lease("run", "first")

    with pytest.raises(OutOfBudget):
        record.emit(start("one", 0.1))


def test_a_call_of_an_earlier_lease_is_recalled_and_not_charged_again(take_ticket):
    earlier = take_ticket()
    end = CallEnded(key="lot/a/1/worker/1", call="one", cost=0.2)
    earlier.emit(start("one", 0.6))
    earlier.emit(end)

    later = take_ticket("second")

    assert earlier.spent == 0.2
    assert later.spent == 0
    assert later.recall(end.key) == end
