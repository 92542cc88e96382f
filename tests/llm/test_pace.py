"""When calls go: rate limits and the prompt cache."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.project import RIGHT, honest, in_turn, lot
from tests.server import Say, refuse


def test_a_rate_limit_pauses_that_model_and_is_shown(project, server):
    project.task(*(lot(f"n{number}") for number in range(4)))

    def slow(request):
        if request.role == "worker":
            return Say(RIGHT, wait=0.3)
        return honest(request)

    run = project.run("--parallel", 2, script=in_turn(refuse(429, "rate_limit_error", retry_after=1.5), slow))
    first = server.requests[0].came
    assert all(request.came >= first + 1.5 for request in server.of("worker")[2:])
    assert "waiting 1.5 s for medium" in run.err


def test_a_drained_quota_is_waited_for_until_it_has_refilled_enough_for_one_call(project, server):
    project.task(lot("a", criteria={"min_words": 1}), lot("b", needs="a", criteria={"min_words": 1}), verify="checks")

    def spent(_):
        quota = {"limit": 600, "remaining": 0, "reset": (datetime.now(UTC) + timedelta(seconds=600)).isoformat()}
        return Say(RIGHT, headers={f"anthropic-ratelimit-requests-{name}": value for name, value in quota.items()})

    assert project.run(script=spent).code == 0
    assert server.requests[1].came - server.requests[0].came >= 0.9


@pytest.mark.parametrize("own", [["source.txt"], []], ids=["named by each lot", "named by the task"])
def test_lots_that_share_a_source_read_it_from_the_cache(project, server, own):
    project.write("source.txt", "The ferry crossed the sound at dawn. " * 2160)
    project.task(*(lot(f"n{number}", materials=own) for number in range(20)), budget=100, materials="source.txt")
    assert project.run(script=lambda request: Say(honest(request), think=0.05)).code == 0
    read = sum(request.usage["cache_read_input_tokens"] for request in server.requests)
    total = 0
    for request in server.requests:
        total += sum(number for name, number in request.usage.items() if "input" in name)
    assert total > 20 * 20_000
    assert read / total >= 0.85
