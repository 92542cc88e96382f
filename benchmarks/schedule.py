"""tour, the bare SDK and LangGraph on the same graphs: python -m benchmarks.schedule [NAME ...]

A lot is a work call and a verify call. The span runs from the first request to the last reply.
"""

import json
import random
import statistics
import sys

from benchmarks.rig import TOUR, rig
from tests.project import RIGHT, lot
from tests.server import Say, refuse

VERIFY_SECONDS = 0.2


def uneven():
    """Five layers of eight, each lot needing one or two of the layer before. By id: needs, and seconds of work."""
    dice, graph = random.Random(7), {}
    for number in range(40):
        layer_before = list(graph)[max(number // 8 - 1, 0) * 8 : number // 8 * 8]
        needs = dice.sample(layer_before, dice.randint(1, 2)) if layer_before else []
        graph[f"n{number}"] = needs, min(dice.lognormvariate(-0.5, 0.9), 4)
    return graph


def chain_last():
    loose = {f"a{number:02}": ([], 0.8) for number in range(24)}
    return loose | {f"z{number}": ([f"z{number - 1}"] * bool(number), 0.8) for number in range(8)}


def instant(lots):
    return {f"n{number}": ([], 0) for number in range(lots)}


def lower_bound(graph, slots):
    ends = {}
    for id, (needs, seconds) in graph.items():
        ends[id] = max((ends[need] for need in needs), default=0) + seconds + VERIFY_SECONDS
    return max(*ends.values(), sum(seconds + VERIFY_SECONDS for _, seconds in graph.values()) / slots)


def measure(runner, graph, slots, bodies):
    """`bodies` gets tour's own requests, which the same-size runners then send."""

    def script(request):
        if runner == "tour" and request.role not in bodies:
            bodies[request.role] = {key: value for key, value in request.body.items() if key != "stream"}
        seconds = graph[request.lot][1]
        if request.role == "worker":
            return Say(RIGHT, wait=seconds)
        ruling = {"passed": True, "reason": "Compared.", "evidence": [{"file": f"{request.lot}.md", "quote": RIGHT}]}
        return Say({"criteria": [ruling | {"id": id} for id in ("c1", "mission")]}, wait=VERIFY_SECONDS * bool(seconds))

    with rig(script) as bench:
        bench.task([lot(id, needs=needs) for id, (needs, _) in graph.items()])
        bench.write("graph.json", json.dumps({id: needs for id, (needs, _) in graph.items()}))
        bench.write("bodies.json", json.dumps(bodies))
        kind, _, padded = runner.partition(", ")
        peer = [sys.executable, "-m", "benchmarks.peers", kind, "graph.json", slots, *["bodies.json"] * bool(padded)]
        result = bench.run("--parallel", slots) if runner == "tour" else bench.measure(*peer)
        requests = bench.server.requests
        assert (result.code, len(requests)) == (0, 2 * len(graph))
        return max(each.ended for each in requests) - requests[0].came, requests[0].came - result.began, result.mib


def compare(name, graph, slots, runners, repeats):
    bodies, results = {}, {runner: [] for runner in runners}
    for _ in range(repeats):
        for runner in runners:
            results[runner].append(measure(runner, graph, slots, bodies))
    for runner, rows in results.items():
        span, first, mib = map(statistics.median, zip(*rows, strict=True))
        timed = any(seconds for _, seconds in graph.values())
        figure = (
            f"{span / lower_bound(graph, slots):.3f} of the bound"
            if timed
            else f"{span / len(graph) * 1000:.2f} ms a lot"
        )
        print(f"{name:8} {runner:22} {figure}; first request at {first:.2f} s; {mib:.0f} MiB", flush=True)


def growth():
    """Ten runs of 1,000 around one of 10,000, so that both see the machine over the same stretch of time."""
    small = [measure("tour", instant(1000), 32, {})[0] for _ in range(5)]
    span, _, mib = measure("tour", instant(10_000), 32, {})
    small += [measure("tour", instant(1000), 32, {})[0] for _ in range(5)]
    print(f"10,000   tour: {span / 10:.2f} ms a lot, {span / sum(small):.2f} times that of 1,000; {mib:.0f} MiB")


def families(size=1500):
    """A family that needs a family. The first request is refused, so the peak is that of the start."""
    with rig(lambda _: refuse(402, "billing_error")) as bench:
        for number in range(size):
            bench.write(f"in/{number}.txt", f"File {number}.")
        first = lot("first", for_each="in/*.txt", output="rows/$stem.md")
        bench.task([first, lot("second", for_each="in/*.txt", needs="first", materials="rows/$stem.md")])
        result = bench.run()
        start = bench.server.requests[0].came - result.began
        print(f"{size:,} lots that need {size:,}: first request at {start:.2f} s; {result.mib:.0f} MiB")


def help_time():
    with rig(None) as bench:
        bench.write("bare.py", "import typer\n\ndef hello(name: str): ...\n\ntyper.run(hello)\n")
        for name, words in [("tour", TOUR), ("bare typer", [sys.executable, "bare.py"])]:
            seconds = statistics.median(bench.measure(*words, "--help").seconds for _ in range(9))
            print(f"--help   {name:22} {seconds:.3f} s")


def check_time():
    with rig(None) as bench:
        bench.task([lot("north"), lot("south")])
        seconds = sorted(bench.measure(*TOUR, "check", "task.yaml").seconds for _ in range(21))
        print(f"check    {statistics.median(seconds):.2f} s, from {seconds[0]:.2f} s to {seconds[-1]:.2f} s")


ALL = ["tour", "bare", "langgraph"]
BENCHMARKS = {
    "uneven": lambda: compare("uneven", uneven(), 16, ALL, 1),
    "chain": lambda: compare("chain", chain_last(), 4, ALL, 1),
    "1000": lambda: compare("1,000", instant(1000), 32, ["tour", "bare", "langgraph, same size"], 3),
    "10000": growth,
    "start": lambda: compare("one lot", instant(1), 1, ALL, 7),
    "families": families,
    "help": help_time,
    "check": check_time,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        BENCHMARKS[name]()
