"""A refused request is taken to be its own lot's fault. This finds when it is the whole run's after all."""

from collections import defaultdict

from tour.engine.spending import Spending
from tour.llm.retries import unexplained_hint
from tour.llm.sorting import blames_content
from tour.schema.errors import TourError

ENOUGH_LOTS = 3  # that meet a refusal before any has a reply


def common_refusal(spending: Spending) -> TourError | None:
    """During a run: several lots were refused, for no cause of their own, by a model that has never answered."""
    own_faults = _lots_at_fault(spending)
    lots: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for start, cause in spending.refusals:
        lot = start.account.lot
        if lot in own_faults or lot in spending.refused_earlier:  # or else each resume would stop at the same lots
            continue
        caller = (start.account.role, start.model)
        lots[caller].add(lot)
        if len(lots[caller]) >= ENOUGH_LOTS:
            return _error(*caller, cause)
    return None


def _lots_at_fault(spending: Spending) -> set[str]:
    """Those refused for their content, or by a model that answers others. A higher tier will refuse them too."""
    lots = set()
    for start, cause in spending.refusals:
        if (start.account.role, start.model) in spending.answered or blames_content(cause):
            lots.add(start.account.lot)
    return lots


def total_refusal(spending: Spending) -> TourError | None:
    """At the end of a run that failed: some role had nothing but refusals, from whichever model."""
    answered_roles = {role for role, _ in spending.answered}
    for start, cause in spending.refusals:
        role = start.account.role
        if role not in answered_roles and role not in ("scout", "screen"):  # a lot can do without those two
            return _error(role, start.model, cause)
    return None


def _error(role: str, model: str, cause: str) -> TourError:
    return TourError(f"{model} refused every request of the {role}: {cause}", unexplained_hint(model))
