"""200 lots under a provider's faults, real models' habits and 20 kills at random moments: python -m benchmarks.chaos"""

import json
import random
import time
from collections import Counter

import yaml

from benchmarks.rig import TOUR, rig
from tests.project import REPOSITORY, RIGHT, honest, lot, until
from tests.server import Say, refuse

LOTS, KILLS, IN_FLIGHT, BUDGET = 200, 20, 8, 300
FAULTED_SHARE = 0.2  # of the calls
HABIT_SHARE = 0.3  # of the others
MOST_RESUMES = 5  # after the last kill
PRICES = yaml.safe_load((REPOSITORY / "routing.yaml").read_text())["models"]

FILTERED = refuse(400, "invalid_request_error", "Output blocked by content filtering policy")
PASSING_FAULTS = {
    "529": refuse(529, "overloaded_error"),
    "500": refuse(500, "api_error"),
    "429": refuse(429, "rate_limit_error"),
    "hang-up": Say("Half", breaks="hang_up"),
    "early end": Say("Half", breaks="early_end"),
    "overload in a stream": Say("Half", breaks="error_event"),
    "cut at max_tokens": Say("Half", stop="max_tokens", usage={"output_tokens": 9_000}),
}
# Each of these ends an attempt or a verification.
REQUEST_FAULTS = {
    "400": refuse(400, "invalid_request_error", "Something is amiss."),
    "413": refuse(413, "request_too_large"),
    "output filter": FILTERED,
    "output filter in a stream": Say("Half", breaks="error_event", error=FILTERED.error),
    "broken tool JSON": Say(tools=[("read_file", b'{"path": "log.')]),
}
TOO_LONG = refuse(400, "invalid_request_error", "prompt is too long: 1000001 tokens > 1000000 maximum")
HABITS = {
    "no tokens counted": lambda text, language: Say(text, counts_nothing=True),
    "think block": lambda text, language: Say(f"<think>\nI doubt it.\n</think>\n\n{text}"),
    "fence": lambda text, language: Say(f"```{language}\n{text}\n```"),
    "tool call under end_turn": lambda text, language: Say(
        "I will look.", tools=[("read_file", {"path": "log.txt"})], stop="end_turn"
    ),
}


class Provider:
    """It refuses at most one request of each role for each lot, so that no lot loses all its attempts."""

    def __init__(self, dice):
        self.faults, self.habits = Counter(), Counter()
        self.answers = Counter()  # how often each role has answered for each lot
        self.refused = set()
        self._dice = dice

    def __call__(self, request):
        if "nearly full" in request.last:
            return "I have read the log."
        if self._dice.random() < FAULTED_SHARE:
            return self._fault(request)
        say = self._reply(request)
        say.wait = self._dice.uniform(0.02, 0.2)
        if not say.tools:
            self.answers[request.role, request.lot] += 1
        return say

    def _fault(self, request):
        caller = (request.role, request.lot)
        faults = dict(PASSING_FAULTS)
        if caller not in self.refused:
            faults |= REQUEST_FAULTS
        name = self._dice.choice(list(faults))
        if request.turn and self._dice.random() < 0.5:  # only a conversation that has begun can be summarised
            name = "prompt too long"
            faults[name] = TOO_LONG
        if name in REQUEST_FAULTS:
            self.refused.add(caller)
        self.faults[name] += 1
        return faults[name]

    def _reply(self, request):
        text, language = RIGHT, "markdown"
        if request.role == "verifier":
            text, language = json.dumps(honest(request)), "json"
        if self._dice.random() >= HABIT_SHARE:
            return Say(text)
        name = self._dice.choice(list(HABITS))
        self.habits[name] += 1
        return HABITS[name](text, language)


def kill_again_and_again(bench, out, dice):
    requests = bench.server.requests
    for kill in range(KILLS):
        process = bench.start(*TOUR, *(["resume", out] if kill else ["run", "task.yaml", "--out", out]))
        target = len(requests) + dice.randint(1, 30)
        until(lambda target=target, process=process: len(requests) >= target or process.poll() is not None)
        time.sleep(dice.uniform(0, 0.1))
        assert process.poll() in (None, 1), f"the run stopped with exit {process.poll()}"
        process.kill()
        process.wait()


def resumes_until_verified(bench, out):
    """A refused verification leaves its lot unverified, until a resume asks again."""
    for resumes in range(1, MOST_RESUMES + 1):
        code = bench.measure(*TOUR, "resume", out).code
        if code == 0:
            return resumes
        assert code == 1, f"the run stopped with exit {code}"
    raise AssertionError(f"not verified after {MOST_RESUMES} resumes")


def listed(counts):
    return ", ".join(f"{name} {number}" for name, number in counts.most_common())


def main():
    provider = Provider(random.Random(3))
    with rig(provider, strict=True) as bench:
        lots = [lot(f"n{number}", needs=[f"n{number - 20}"] * (number >= 20)) for number in range(LOTS)]
        bench.task(lots, budget=BUDGET)
        out = bench.base / "run"
        kill_again_and_again(bench, out, random.Random(4))
        resumes = resumes_until_verified(bench, out)
        report = bench.report
        delivered = [file.read_text() for file in (out / "deliverables").iterdir()]
        calls, billed = len(bench.server.requests), bench.server.bill(PRICES)

    assert all(each["status"] == "verified" for each in report["lots"])
    assert delivered == [f"{RIGHT}\n"] * LOTS
    retried = [each["id"] for each in report["lots"] if len(each["attempts"]) > 1]
    assert all(("worker", id) in provider.refused for id in retried)
    cost, unconfirmed = report["cost_usd"], report["unconfirmed_usd"]
    assert billed <= cost + unconfirmed <= BUDGET

    print(f"{LOTS} lots verified, {resumes} resumes after the last kill; {len(retried)} took a second attempt")
    print(f"{calls} calls, {provider.faults.total()} faulted: {listed(provider.faults)}")
    print(f"{provider.habits.total()} with a habit: {listed(provider.habits)}")
    repeated = provider.answers.total() - len(provider.answers)
    print(f"{repeated} sound calls repeated after {KILLS} kills ({IN_FLIGHT} lots in flight)")
    print(f"billed ${billed:.2f}; counted ${cost:.2f}, and ${unconfirmed:.2f} as unconfirmed, of ${BUDGET}")


if __name__ == "__main__":
    main()
