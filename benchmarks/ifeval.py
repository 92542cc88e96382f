"""Passes and estimated cost on recorded IFEval answers, and cache reads: python -m benchmarks.ifeval ANSWERS.jsonl

Each line of the file has a `key`, a `prompt`, its `criteria`, and `answers` with the `text` of haiku, sonnet and opus.
Tokens are counted at four characters each and priced by the packaged grid. The verifier is scripted to pass, with a
short verdict and no thinking, so its rows show the least that it would cost, and nothing of what it would catch.
"""

import json
import sys
from pathlib import Path

from benchmarks.rig import rig
from tests.project import honest, lot, ruling
from tests.server import Say
from tour.schema.grid import Usage
from tour.schema.routing import load_routing

rows = {f"p{row['key']}": row for row in map(json.loads, Path(sys.argv[1]).read_text("utf-8").strip().split("\n"))}


def recorded(request):
    if request.role == "worker":
        return rows[request.lot]["answers"][request.model.split("-")[1]]["text"]
    deliverable = request.text.partition("# The deliverable")[2].split("\n")[3:]
    return ruling(request, next(line for line in deliverable if line.strip())[:200])


opus = load_routing(None, consented=False).grid.models["claude-opus-5-6"]
answers = [(row["prompt"], row["answers"]["opus"]) for row in rows.values()]
alone = sum(opus.cost(Usage(input=len(prompt) // 4, output=len(answer["text"]) // 4)) for prompt, answer in answers)
labelled = sum(all(answer["passed"]) for _, answer in answers)
print(f"Opus alone, by the public labels: {labelled} of {len(rows)}, ${alone:.2f}")

for tier in ("haiku", "sonnet", "opus"):
    for verify in ("checks", "always"):
        with rig(recorded, strict=True) as bench:
            lots = [lot(id, mission=row["prompt"], criteria=row["criteria"], tier=tier) for id, row in rows.items()]
            bench.task(lots, goal="Answer each prompt.", materials=[], verify=verify)
            bench.run()
            passes, cost = sum(each["status"] == "verified" for each in bench.report["lots"]), bench.report["cost_usd"]
            print(f"from {tier:6} verify: {verify:6} {passes} pass, ${cost:.2f}, {cost / alone:.2f} of Opus alone")

with rig(lambda request: Say(honest(request), think=0.2), strict=True) as bench:
    bench.write("source.txt", "The ferry crossed the sound at dawn. " * 2160)
    bench.task([lot(f"n{number}", materials=["source.txt"]) for number in range(20)])
    assert bench.run().code == 0
    read, total = (sum(row[name] for row in bench.report["costs"]) for name in ("cache_read", "input"))
    print(f"20 lots on one 20,000-token source: {read / total:.0%} of worker and verifier input is cache reads")
