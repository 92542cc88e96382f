"""What real models and gateways do, although they should not."""

import asyncio
import json
import signal
import time

import pytest

from tests.project import RIGHT, WRONG, honest, in_turn, lot, ruling, until, working
from tests.server import SEARCH, Say
from tour.clock import awake_timeout
from tour.llm.turns import Reply, without_thinking
from tour.schema.text import unfence

PAGE = "# Setting up\n\n```sh\nmake\n```\n\nDone."


def test_a_tool_call_under_end_turn_is_run(project):
    project.task(lot("a"))
    calling = Say("I will look.", tools=[("read_file", {"path": "log.txt"})], stop="end_turn")
    assert project.run(script=working(in_turn(calling, RIGHT))).files == {"a.md": f"{RIGHT}\n".encode()}


def test_reasoning_in_tags_reaches_neither_the_deliverable_nor_the_verifier(project, server):
    def script(request):
        answer = RIGHT if request.role == "worker" else json.dumps(ruling(request))
        return f"<think>\nI doubt it.\n</think>\n\n{answer}"

    project.task(lot("a"))
    assert project.run(script=script).files == {"a.md": f"{RIGHT}\n".encode()}
    assert ["I doubt it." in request.text for request in server.of("verifier")] == [False]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Let me see.\n</think>\n\nAnswer.", "Answer."),
        ("<think>It never ends", ""),
        ("<think></think>\n<think>Let me see.</think>Answer.", "Answer."),
        ("<thinking>Not </think> yet.</thinking>\nAnswer.", "Answer."),
        ("Let me see.\n</thinking>\n\nAnswer.", "Answer."),
        ("Ask for this:\n<thinking>\nsteps\n</thinking>\nThen answer.", None),
        ("Servers write <think>this</think> first.", None),
        ("An example:\n```\n</think>\n```", None),
    ],
)
def test_only_reasoning_at_the_start_is_dropped(text, expected):
    assert without_thinking(text) == (text if expected is None else expected)


def reply_of(*blocks):
    return Reply(content=list(blocks), stop="end_turn", model="", usage=None)


def test_a_searched_and_cited_reply_is_delivered_whole_and_can_be_sent_back(project, server):
    lines = [{"type": "text", "text": text} for text in (WRONG, "\n\n")]
    searched = Say("So says the port.", blocks=[{"type": "text", "text": "I will search."}, *SEARCH, *lines])
    project.task(lot("a", web=True))
    assert project.run("--network", script=working(in_turn(searched, RIGHT))).code == 0
    assert f"{WRONG}\n\nSo says the port." in server.of("verifier")[0].text
    assert "I will search." not in server.of("verifier")[0].text
    assert SEARCH[1] in server.of("worker")[1].messages[1]["content"]


def test_white_space_between_cited_pieces_is_kept_but_not_sent_back():
    reply = reply_of(*({"type": "text", "text": text} for text in ("One.", "\n\n", "Two.")))
    assert (reply.text, len(reply.to_send_back)) == ("One.\n\nTwo.", 2)


@pytest.mark.parametrize("role", ["worker", "verifier"])
def test_a_reply_of_thinking_alone_is_not_sent_back(project, role):
    replies = in_turn("", honest)
    project.task(lot("a"))
    assert project.run(script=lambda request: replies(request) if request.role == role else honest(request)).code == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"```markdown\n{PAGE}\n```", ("markdown", PAGE)),
        (f"```\n{PAGE}\n```", ("", PAGE)),
        (f"~~~markdown\n{PAGE}\n~~~", ("markdown", PAGE)),
        ("``` Markdown\r\nText.\r\n```\r\n", ("markdown", "Text.")),
        ("~~~sh\nmake\n~~~\nThen:\n~~~sh\nrun\n~~~", None),
        ("```md\nRun:\n```\nmake\n```\n```", ("md", "Run:\n```\nmake\n```")),
        ("```sh\nmake\n```\nThen:\n```sh\nrun\n```", None),
        ("```sh\nmake\n```\nThen:\n```\nrun\n```", None),
    ],
)
def test_a_fence_around_fences_is_told_from_several_blocks(text, expected):
    assert unfence(text) == (expected or ("", text))


def test_a_markdown_output_loses_a_markdown_fence_around_its_own_fences(project):
    project.task(lot("a", criteria={"min_words": 1}), verify="checks")
    assert project.run(script=lambda request: f"```markdown\n{PAGE}\n```").files == {"a.md": f"{PAGE}\n".encode()}


def test_a_markdown_output_keeps_a_fence_of_another_language(project):
    project.task(lot("a", criteria={"min_words": 1}), verify="checks")
    assert project.run(script=lambda request: "```sh\nmake\n```").files == {"a.md": b"```sh\nmake\n```\n"}


def test_time_spent_suspended_uses_up_no_limit(project, server):
    calling = Say(tools=[("read_file", {"path": "log.txt"})], wait=0.3)
    server.script = working(in_turn(calling, RIGHT))
    project.task(lot("a"), limits={"attempt_seconds": 4, "call_seconds": 4})
    process = project.spawn("run", "task.yaml", "--out", project.out)
    until(lambda: server.requests)
    process.send_signal(signal.SIGSTOP)
    time.sleep(5)
    process.send_signal(signal.SIGCONT)
    process.communicate()
    assert [request.attempt for request in server.requests] == [1, 1, 1]


def test_a_deadline_still_comes_to_a_process_that_is_awake():
    async def slow():
        async with awake_timeout(0.05):
            await asyncio.sleep(60)

    with pytest.raises(TimeoutError):
        asyncio.run(slow())
