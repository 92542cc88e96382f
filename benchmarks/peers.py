"""The same graph on the bare SDK with asyncio, or on LangGraph: python -m benchmarks.peers KIND GRAPH SLOTS [PADDED]

GRAPH is a JSON file of each lot's needs. PADDED is a JSON file of a request for each role, to send in place of a
one-line prompt. Both runners stream with the SDK's usual helper.
"""

import asyncio
import json
import sys
from pathlib import Path

import anthropic

kind, needs, slots = sys.argv[1], json.loads(Path(sys.argv[2]).read_text()), int(sys.argv[3])
small = {"model": "any", "max_tokens": 1000, "messages": [{"role": "user", "content": "Describe the ferry."}]}
requests = json.loads(Path(sys.argv[4]).read_text()) if sys.argv[4:] else {"worker": small, "verifier": small}
client = anthropic.AsyncAnthropic()


async def do(id):
    for role, request in requests.items():
        async with client.messages.stream(**request, extra_headers={"X-Tour-Role": role, "X-Tour-Lot": id}) as stream:
            await stream.get_final_message()


async def bare():
    free, tasks = asyncio.Semaphore(slots), {}

    async def when_ready(id):
        for need in needs[id]:
            await tasks[need]
        async with free:
            await do(id)

    tasks |= {id: asyncio.create_task(when_ready(id)) for id in needs}
    await asyncio.gather(*tasks.values())


async def langgraph():
    from typing import TypedDict

    from langgraph.graph import START, StateGraph

    class Nothing(TypedDict):
        unused: int

    def node(id):
        async def run(_):
            await do(id)

        return run

    graph = StateGraph(Nothing)
    for id in needs:
        graph.add_node(id, node(id))
    for id, before in needs.items():
        graph.add_edge(before or START, id)
    await graph.compile().ainvoke({"unused": 0}, {"max_concurrency": slots, "recursion_limit": 10_000})


asyncio.run({"bare": bare, "langgraph": langgraph}[kind]())
