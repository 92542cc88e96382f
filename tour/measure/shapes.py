"""A request of the real shape, with tools, a format, an effort and a cache mark, but next to no content."""

from tour.llm.prompts import fixed, text_block
from tour.llm.request import request_body
from tour.llm.structured import schema_of
from tour.llm.turns import Header, Json
from tour.schema.grid import Model, Route
from tour.tools.reading import DEFINITIONS
from tour.verify.verdict import VerdictReply

MAX_TOKENS = 1


def small_request(route: Route, model: Model) -> Json:
    tools = list(DEFINITIONS) if model.tools else []
    header = Header(system=fixed("verify/system"), tools=tools, reply_schema=schema_of(VerdictReply))
    return request_body(
        route,
        header,
        [{"role": "user", "content": [text_block("Hi", shared=True)]}],
        max_tokens=MAX_TOKENS,
        labels={"X-Tour-Role": "doctor"},
        structured=model.structured,
        is_cached=True,
    )
