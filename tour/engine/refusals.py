"""A refused request is taken to be its own lot's fault. This finds when it is the whole run's after all."""

from collections import defaultdict

from tour.engine.spending import Spending
from tour.llm.retries import unexplained_hint
from tour.schema.errors import TourError

ENOUGH_LOTS = 3  # that meet a refusal before any has a reply


def common_refusal(spending: Spending) -> TourError | None:
    """During a run: several lots were refused by a model that has never answered their role."""
    lots: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for start, cause in spending.refusals:
        caller = (start.account.role, start.model)
        lots[caller].add(start.account.lot)
        if caller not in spending.answered and len(lots[caller]) >= ENOUGH_LOTS:
            return _error(*caller, cause)
    return None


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
