"""What a call may cost before it is made, and what it did cost.

A provider may answer with another model than the one asked for: a stand-in. A call is priced as the model that
answered. Once a stand-in has been seen, the worst case of every later call allows for it.
"""

from tour.llm.request import Request
from tour.schema.grid import Grid, Model, Usage, is_same_model, undated

SEARCH_RESULT_TOKENS = 15_000  # what one web search is taken to add to the prompt
BATCH_SHARE = 0.5  # of the price of every token, cached or not


class Pricing:
    def __init__(self, grid: Grid) -> None:
        self._models = grid.models
        self._stand_ins: dict[str, set[str]] = {}  # by the name that was asked for
        self.uncounted: set[str] = set()  # the models whose server has reported no tokens

    def note_answer(self, asked: str, answered: str) -> None:
        """Remember the model that answered, if it is a stand-in."""
        name = self._name_in_grid(asked, answered)
        if name != asked:
            self._stand_ins.setdefault(asked, set()).add(name)

    def priced_as(self, asked: str, answered: str) -> Model:
        """The model that answered if the grid knows it, and otherwise the one that was asked for."""
        return self._models[self._name_in_grid(asked, answered)]

    def cost(self, asked: str, answered: str, usage: Usage, *, batched: bool = False) -> float:
        model = self.priced_as(asked, answered)
        cost = model.cost(usage)
        return _in_batch(cost, model, usage.searches) if batched else cost

    def worst_case(self, request: Request, *, batched: bool = False, output: int | None = None) -> float:
        """It allows for the whole prompt being written to the cache. `output` bounds the reply, if that is known."""
        searches = request.max_searches
        steps = searches + 1
        # Each step of a search may write `max_tokens`. The next reads all that again, with the search's results.
        added = SEARCH_RESULT_TOKENS + request.max_tokens
        tokens_read = sum(request.prompt_tokens + done * added for done in range(steps))
        tokens_written = request.max_tokens * steps
        if output is not None:
            tokens_written = min(output, tokens_written)
        costs = []
        for name in (request.model, *self._stand_ins.get(request.model, ())):
            model = self._models[name]
            cost = model.worst_case(tokens_read, tokens_written, searches)
            costs.append(_in_batch(cost, model, searches) if batched else cost)
        return max(costs)

    def _name_in_grid(self, asked: str, answered: str) -> str:
        """A cloud has prices of its own, whatever name it answers with."""
        if is_same_model(asked, answered):
            return asked
        is_cloud = self._models[asked].provider != "anthropic"
        for name in (answered, undated(answered)):
            if name in self._models and (not is_cloud or self._models[name].provider == self._models[asked].provider):
                return name
        return asked


def _in_batch(direct_cost: float, model: Model, searches: int) -> float:
    """Searches are taken to cost the same in a batch."""
    search_fees = searches * model.search
    return (direct_cost - search_fees) * BATCH_SHARE + search_fees
