"""The provider accepts what follows a first reply: its own blocks, the results of tools, and a summary."""

import secrets

import pytest

from tests.live.provider import CHEAPEST, GRID, short_reply_tokens
from tests.llm.test_pictures import png, scan
from tests.project import NOTES
from tour.llm.prompts import text_block
from tour.llm.structured import as_it_is, ask_for, schema_of
from tour.schema.fields import Data

pytestmark = pytest.mark.live

LOG = {"log.txt": NOTES.encode()}
PASSENGERS = "Call read_file on log.txt. How many passengers did the ferry carry?"
CROSSINGS = "And how many crossings did it make?"
TIDES = "The tide came in, and then it went out again.\n"
ROUTES = {route.name_and_effort: route for _, route in GRID.routes()}


class Answer(Data):
    number: int


async def number_from(conversation, *texts):
    answer = await ask_for(conversation, [text_block(text) for text in texts], Answer, as_it_is)
    return answer.number


@pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)
def test_thinking_and_tool_results_go_back_and_the_conversation_goes_on(live, route):
    async def errand(session):
        conversation = session.conversation(route, LOG, schema=schema_of(Answer), needs_tools=True)
        return [await number_from(conversation, question) for question in (PASSENGERS, CROSSINGS)]

    assert live.run(errand, max_output=short_reply_tokens(route.model)) == [1250, 62]


@pytest.mark.parametrize(
    ("name", "content"), [("photo.png", png(90, 90)), ("scan.pdf", scan(1))], ids=["image", "scan"]
)
def test_a_tools_result_can_hold_a_picture(live, name, content):
    async def errand(session):
        conversation = session.conversation(CHEAPEST, {name: content})
        reply = await conversation.ask([text_block(f"Call read_file on {name}. What colour is it?")])
        return reply, [result.picture_path for _, result in conversation.toolbox.results]

    reply, pictures = live.run(errand)
    assert name in pictures
    assert reply.text


def test_a_full_conversation_is_summarised_without_its_format_and_goes_on(live):
    async def errand(session):
        conversation = session.conversation(CHEAPEST, LOG, schema=schema_of(Answer))
        await number_from(conversation, PASSENGERS)
        next_call = len(conversation.transcript) + 1
        crossings = await number_from(conversation, TIDES * 1000, CROSSINGS)
        return crossings, session.client.recall(f"{conversation.key}/{next_call}/summary")

    crossings, summary = live.run(errand, context=20_000)
    assert summary
    assert crossings == 62


def test_what_two_conversations_share_is_read_from_the_cache(live):
    shared = text_block(f"Table {secrets.token_hex(8)}:\n{TIDES * 400}", shared=True)  # no earlier run has cached it

    async def errand(session):
        questions = ["Did the tide come in?", "Did the tide go out?"]
        return [await session.conversation(CHEAPEST).ask([shared, text_block(question)]) for question in questions]

    first, second = live.run(errand)
    assert first.usage.cache_write > 0
    assert second.usage.cache_read >= first.usage.cache_write


def test_a_search_is_counted_and_its_blocks_go_back(live):
    async def errand(session):
        conversation = session.conversation(CHEAPEST, searches=1, needs_tools=True)
        found = await conversation.ask([text_block("Search the web: when does the next ferry leave Dover?")])
        return found, await conversation.ask([text_block("Say that again in five words, without searching.")])

    found, again = live.run(errand, max_output=4000)
    assert found.usage.searches == 1
    assert found.text
    assert again.text
