"""Each tier's price beside the verifier's, in words, for the planner."""

from tour.schema.grid import Grid, Model


def relative_prices(grid: Grid) -> dict[str, str]:
    """By the tier's name."""
    verifier = grid.models[grid.verifier.model]
    return {tier.name: _in_words(_price(grid.models[tier.model]), _price(verifier)) for tier in grid.tiers}


def _price(model: Model) -> float:
    return model.input + model.output


def _in_words(price: float, verifier_price: float) -> str:
    if not price:
        return "free"
    if not verifier_price:
        return "the verifier is free"
    if price == verifier_price:
        return "the verifier's price"
    if price * 2 <= verifier_price:
        return f"1/{verifier_price / price:.0f} of the verifier's price"
    return f"{price / verifier_price:.1f} times the verifier's price"
