"""The routing grid: which model plays each role, and what it costs."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, field_validator

from tour.schema.addresses import host_of, on_this_machine
from tour.schema.fields import AnyCase, Count, Data, OneOrMany, Positive, Sentence, Usd, UserFileModel, fault
from tour.schema.paths import is_url
from tour.schema.reader import Location

Persona = Literal["architect", "newcomer", "critic", "structure", "style", "tech-lead", "auditor"]
PERSONAS: tuple[str, ...] = get_args(Persona)
Effort = Literal["low", "medium", "high", "xhigh", "max"]
PLANNER_TIER = "planner"  # stands for the planner's model where it does a lot itself

_TOKENS_PER_PRICE = 1e6
# What the cache costs, as a multiple of the input price, where a grid does not say.
_CACHE_READ_FACTOR = 0.1
_CACHE_WRITE_FACTOR = 1.25
_US_ONLY_FACTOR = 1.1

_VERSION_SUFFIX = re.compile(r"[-@]\d{8}$|:latest$")
# With one of these, a URL could hold a secret, or reach another host than the one that it seems to name.
_FORBIDDEN_IN_BASE_URL = frozenset("@?\\ ")


def undated(model: str) -> str:
    """The name of a model without the date or tag that a provider may add to it."""
    return _VERSION_SUFFIX.sub("", model)


def is_same_model(asked: str, answered: str) -> bool:
    """A cloud may be asked for `eu.anthropic.claude-x-v1:0`, and answer as `claude-x`."""
    if asked == answered:
        return True
    plain = re.escape(undated(answered))
    return bool(re.search(rf"(^|[./]){plain}([-@]\d{{8}})?(-v\d+)?(:\w+)?$", asked))


class Usage(Data):
    """The tokens and web searches for which a call is billed."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    searches: int = 0
    is_us_only: bool = False  # the account keeps inference in the US

    @property
    def prompt(self) -> int:
        """All the tokens of the prompt, cached or not."""
        return self.input + self.cache_read + self.cache_write


class Prices(UserFileModel):
    """USD per million tokens."""

    input: Usd
    output: Usd
    cache_read: Usd | None = None
    cache_write: Usd | None = None

    @property
    def write_price(self) -> float:
        if self.cache_write is None:
            return self.input * _CACHE_WRITE_FACTOR
        return self.cache_write

    def of_tokens(self, usage: Usage) -> float:
        read_price = self.cache_read
        if read_price is None:
            read_price = self.input * _CACHE_READ_FACTOR

        uncached = usage.input * self.input + usage.output * self.output
        total = uncached + usage.cache_read * read_price + usage.cache_write * self.write_price
        return total / _TOKENS_PER_PRICE


class LongContext(Prices):
    above: Positive  # these prices hold for a prompt of more tokens than this


class Model(Prices):
    context: Positive = 200_000
    max_output: Positive = 64_000
    long_context: LongContext | None = None
    search: Usd = Field(default=0.01, description="USD for one web search.")
    tools: bool = Field(default=True, description="False if its server takes no tools.")
    structured: bool = Field(default=True, description="False if its server refuses a format for the reply.")
    provider: Annotated[Literal["anthropic", "bedrock", "vertex", "foundry"], AnyCase] = "anthropic"
    base_url: str = ""
    api_key_env: str = Field(default="", pattern=r"^([A-Za-z_]\w*)?$")

    @field_validator("base_url")
    @classmethod
    def _plain_url(cls, url: str) -> str:
        if not url:
            return url
        if not is_url(url) or not host_of(url) or _FORBIDDEN_IN_BASE_URL.intersection(url):
            raise fault("base_url must look like http://host:port", "a key belongs in the variable of api_key_env")
        return url

    @property
    def needs_consent(self) -> bool:
        """Whether it could send the user's files or a secret somewhere that they did not choose."""
        if self.api_key_env:
            return True
        return bool(self.base_url) and not on_this_machine(self.base_url)

    @property
    def connection(self) -> tuple[str, str, str]:
        """It is the same for models at the same server with the same key."""
        return (self.provider, self.base_url, self.api_key_env)

    def cost(self, usage: Usage) -> float:
        prices = self._prices_for(usage.prompt)
        surcharge = _US_ONLY_FACTOR if usage.is_us_only else 1
        return prices.of_tokens(usage) * surcharge + usage.searches * self.search

    def worst_case(self, prompt: int, output: int, searches: int = 0) -> float:
        """The most that a call of this size can cost, whether or not its prompt is written to the cache.

        Only the reply says whether the US-only surcharge applies, so that is allowed for.
        """
        prices = self._prices_for(prompt)
        of_tokens = prompt * max(prices.input, prices.write_price) + output * prices.output
        return of_tokens / _TOKENS_PER_PRICE * _US_ONLY_FACTOR + searches * self.search

    def _prices_for(self, prompt: int) -> Prices:
        if self.long_context and prompt > self.long_context.above:
            return self.long_context
        return self


class Route(UserFileModel):
    model: str = Field(min_length=1)
    effort: Annotated[Effort, AnyCase] | None = None

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        if isinstance(value, str):
            return {"model": value}
        return value

    @property
    def name_and_effort(self) -> str:
        """What makes one verifier another."""
        return f"{self.model}/{self.effort or 'default'}"


class Tier(Route):
    name: Annotated[str, AnyCase, Field(min_length=1)]
    when: Sentence = "any work"  # tells the planner what work suits this tier
    verifier: Route | None = None
    reviews: Annotated[list[Annotated[Persona, AnyCase]], OneOrMany] = []  # the personas that its model plays


class Grid(UserFileModel):
    planner: Route
    verifier: Route
    default: Annotated[str, AnyCase]  # the tier of a lot that names none
    retries: Annotated[Count, Field(le=2)]
    tiers: list[Tier] = Field(min_length=1)  # the cheapest first
    scout: Route | None = None
    screen: Route | None = None
    reviewer: Route | None = None
    author: Route | None = None
    synthesizer: Route | None = None
    resolver: Route | None = None
    personas: dict[Persona, Route] = {}
    models: dict[str, Model]

    @property
    def tier_names(self) -> list[str]:
        return [tier.name for tier in self.tiers]

    @property
    def scout_route(self) -> Route:
        return self.scout or self.tiers[0]

    @property
    def screen_route(self) -> Route:
        return self.screen or self.tiers[0]

    def above(self, tier: str) -> str:
        """The tier to escalate to. The top tier stays, and so does a name that is not in `tiers`."""
        names = self.tier_names
        if tier not in names or tier == names[-1]:
            return tier
        return names[names.index(tier) + 1]

    def worker_of(self, tier: str) -> Route:
        """The planner does the work of a tier that is not in `tiers`, such as PLANNER_TIER."""
        for candidate in self.tiers:
            if candidate.name == tier:
                return candidate
        return self.planner

    def verifier_of(self, tier: str) -> Route:
        for candidate in self.tiers:
            if candidate.name == tier and candidate.verifier:
                return candidate.verifier
        return self.verifier

    def judge_of(self, role: str, tier: str) -> Route:
        """The screen does the verifier's job, on a model of its own."""
        return self.screen_route if role == "screen" else self.verifier_of(tier)

    def reviewer_of(self, persona: str) -> Route:
        """The most specific setting wins: `personas`, a tier's `reviews`, `reviewer`, and last `verifier`."""
        for name, route in self.personas.items():
            if name == persona:
                return route
        for tier in self.tiers:
            if persona in tier.reviews:
                return tier
        return self.reviewer or self.verifier

    def routes(self) -> Iterator[tuple[Location, Route]]:
        """Every use of a model, with its place in the grid."""
        for role in ("planner", "verifier", "scout", "screen", "reviewer", "author", "synthesizer", "resolver"):
            route = getattr(self, role)
            if route is not None:
                yield (role,), route
        for index, tier in enumerate(self.tiers):
            yield ("tiers", index), tier
            if tier.verifier:
                yield ("tiers", index, "verifier"), tier.verifier
        for persona, route in self.personas.items():
            yield ("personas", persona), route

    def used_models(self) -> dict[str, Model]:
        """The models that some role uses, by name."""
        return {route.model: self.models[route.model] for _, route in self.routes()}
