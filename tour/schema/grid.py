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
PLANNER_TIER = "planner"  # stands for the planner's model where it does a lot itself


def undated(model: str) -> str:
    return re.sub(r"[-@]\d{8}$|:latest$", "", model)


class Usage(Data):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    searches: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write


class Prices(UserFileModel):
    """USD per million tokens."""

    input: Usd
    output: Usd
    cache_read: Usd | None = None
    cache_write: Usd | None = None

    def of_tokens(self, usage: Usage) -> float:
        read = self.input * 0.1 if self.cache_read is None else self.cache_read
        write = self.input * 1.25 if self.cache_write is None else self.cache_write
        uncached = usage.input * self.input + usage.output * self.output
        return (uncached + usage.cache_read * read + usage.cache_write * write) / 1e6


class LongContext(Prices):
    above: Positive


class Model(Prices):
    context: Positive = 200_000
    max_output: Positive = 64_000
    long_context: LongContext | None = None
    search: Usd = Field(default=0.01, description="USD for one web search.")
    provider: Annotated[Literal["anthropic", "bedrock", "vertex", "foundry"], AnyCase] = "anthropic"
    base_url: str = ""
    api_key_env: str = Field(default="", pattern=r"^([A-Za-z_]\w*)?$")

    @field_validator("base_url")
    @classmethod
    def _plain_url(cls, url: str) -> str:
        if url and (not is_url(url) or not host_of(url) or set(url) & set("@?\\ ")):
            raise fault("base_url must look like http://host:port", "a key belongs in the variable of api_key_env")
        return url

    @property
    def needs_consent(self) -> bool:
        """Whether it could send the user's files or a secret somewhere that they did not choose."""
        return bool(self.api_key_env or (self.base_url and not on_this_machine(self.base_url)))

    def cost(self, usage: Usage) -> float:
        prices = self.long_context if self.long_context and usage.prompt > self.long_context.above else self
        return prices.of_tokens(usage) + usage.searches * self.search

    def worst_case(self, prompt: int, output: int, searches: int = 0) -> float:
        plain = Usage(input=prompt, output=output, searches=searches)
        return max(self.cost(plain), self.cost(Usage(cache_write=prompt, output=output, searches=searches)))


class Route(UserFileModel):
    model: str = Field(min_length=1)
    effort: Annotated[Literal["low", "medium", "high", "xhigh", "max"], AnyCase] | None = None

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        return {"model": value} if isinstance(value, str) else value


class Tier(Route):
    name: Annotated[str, AnyCase, Field(min_length=1)]
    when: Sentence = "any work"
    verifier: Route | None = None
    reviews: Annotated[list[Annotated[Persona, AnyCase]], OneOrMany] = []


class Grid(UserFileModel):
    planner: Route
    verifier: Route
    default: Annotated[str, AnyCase]
    retries: Annotated[Count, Field(le=2)]
    tiers: list[Tier] = Field(min_length=1)
    reviewer: Route | None = None
    author: Route | None = None
    synthesizer: Route | None = None
    resolver: Route | None = None
    personas: dict[Persona, Route] = {}
    models: dict[str, Model]

    @property
    def tier_names(self) -> list[str]:
        return [tier.name for tier in self.tiers]

    def above(self, tier: str) -> str:
        names = self.tier_names
        return names[min(names.index(tier) + 1, len(names) - 1)] if tier in names else tier

    def worker_of(self, tier: str) -> Route:
        return next((each for each in self.tiers if each.name == tier), self.planner)

    def verifier_of(self, tier: str) -> Route:
        return next((each.verifier for each in self.tiers if each.name == tier and each.verifier), self.verifier)

    def reviewer_of(self, persona: str) -> Route:
        named = (route for name, route in self.personas.items() if name == persona)
        tiers = (tier for tier in self.tiers if persona in tier.reviews)
        return next(named, None) or next(tiers, None) or self.reviewer or self.verifier

    def routes(self) -> Iterator[tuple[Location, Route]]:
        """Every use of a model, with its place in the grid."""
        for role in ("planner", "verifier", "reviewer", "author", "synthesizer", "resolver"):
            if route := getattr(self, role):
                yield (role,), route
        for index, tier in enumerate(self.tiers):
            yield ("tiers", index), tier
            if tier.verifier:
                yield ("tiers", index, "verifier"), tier.verifier
        for persona, route in self.personas.items():
            yield ("personas", persona), route

    def used_models(self) -> dict[str, Model]:
        return {route.model: self.models[route.model] for _, route in self.routes()}
