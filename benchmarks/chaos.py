"""200 lots, with 20% of calls faulted and 20 kills at random moments: python -m benchmarks.chaos"""

import random
import time
from collections import Counter

from benchmarks.rig import TOUR, rig
from tests.project import honest, lot, until
from tests.server import Say, refuse

FAULTS = [refuse(529, "overloaded_error"), refuse(500, "api_error"), refuse(429, "rate_limit_error")]
FAULTS += [Say("Half", breaks=how) for how in ("hang_up", "error_event", "early_end")]
KILLS, IN_FLIGHT = 20, 8
dice, sound = random.Random(3), Counter()


def script(request):
    if dice.random() < 0.2:
        return dice.choice(FAULTS)
    sound[request.role, request.lot] += 1
    return Say(honest(request), wait=dice.uniform(0.02, 0.2))


with rig(script, strict=True) as bench:
    bench.task([lot(f"n{number}", needs=[f"n{number - 20}"] * (number >= 20)) for number in range(200)])
    requests, out = bench.server.requests, bench.base / "run"
    for kill in range(KILLS):
        process = bench.start(*TOUR, *(["resume", out] if kill else ["run", "task.yaml", "--out", out]))
        target = len(requests) + dice.randint(1, 30)
        until(lambda target=target: len(requests) >= target)
        time.sleep(dice.uniform(0, 0.1))
        assert process.poll() is None
        process.kill()
        process.wait()
    assert bench.measure(*TOUR, "resume", out).code == 0
    lots = bench.report["lots"]
    assert all(each["status"] == "verified" and len(each["attempts"]) == 1 for each in lots)
    print(f"{len(lots)} lots verified; {len(requests)} calls, {len(requests) - sound.total()} faulted")
    print(f"{sound.total() - len(sound)} sound calls repeated after {KILLS} kills ({IN_FLIGHT} lots in flight)")
