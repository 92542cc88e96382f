"""How large a step's lease is, and how urgently the ledger is asked for it.

The budget stops a step on a worker only where it would stop it here: at a call whose worst case does not fit.
"""

from tour.journal.ledger import Ledger, Urgency
from tour.remote.protocol import AnyStep
from tour.schema.errors import OutOfBudget
from tour.schema.job import ScoutStep, VerifyStep, WorkStep


async def reserve_for(step: AnyStep, ledger: Ledger, *, headroom: float, next_call: float = 0) -> float:
    """Reserve the money for one lease, and give its amount. Nothing is reserved if that is zero.

    `headroom` is what the lot usually needs. `next_call` is the worst case of a call that the step's last lease
    could not cover.
    """
    if not _calls_a_model(step):
        return 0
    urgency = _urgency_of(step, is_begun=next_call > 0)
    while True:
        affordable = min(next_call + headroom, ledger.left)
        amount = max(affordable, next_call)
        if amount == 0:  # The step may need no more than the calls that its log holds.
            return 0
        try:
            await ledger.reserve(amount, urgency)
        except OutOfBudget:
            if amount == next_call:
                raise
            # Others spent while it waited, and what they left may still be enough.
        else:
            return amount


def _calls_a_model(step: AnyStep) -> bool:
    if isinstance(step, WorkStep):
        return not step.job.lot.script
    return isinstance(step, ScoutStep | VerifyStep)


def _urgency_of(step: AnyStep, *, is_begun: bool) -> Urgency:
    if isinstance(step, ScoutStep | VerifyStep):
        return Urgency.VERIFY
    if is_begun or step.job.attempt.number > 1:
        return Urgency.GO_ON
    return Urgency.BEGIN
