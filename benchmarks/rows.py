"""One CSV of many rows into one table: python -m benchmarks.rows [OUTPUT ...]

Each row gets a label and a quote. One row in a thousand stays disputed, and so climbs the whole ladder.
"""

import re
import sys

from benchmarks.rig import rig

SIZES = (10_000, 100_000)
COLUMNS = {"kind": {"ask": "What is it about?", "one_of": ["delay", "refund"]}, "route": "Which route?"}


def script(request):
    items = re.findall(r"(?m)^Item: (.+)$", request.last)
    if request.role == "worker":
        cells = [
            {"column": "kind", "value": "delay", "quotes": ["was two hours late"]},
            {"column": "route", "value": "Calais", "quotes": []},
        ]
        return {"rows": [{"item": item, "cells": cells} for item in items]}
    return {"rows": [ruling(item) for item in items]}


def ruling(item):
    if item.endswith("000"):
        return {"item": item, "passed": ["route"], "disputed": [{"column": "kind", "reason": "It asks for money."}]}
    return {"item": item, "passed": list(COLUMNS)}


def write_task(bench, rows, output):
    lines = (
        f"T{n},anon{n % 97},Crossing {n} from Calais was two hours late and nobody said why\n" for n in range(rows)
    )
    bench.write("tickets.csv", "id,who,text\n" + "".join(lines))
    table = {"id": "label", "for_each": "tickets.csv", "split": "rows", "mission": "Label it.", "columns": COLUMNS}
    bench.task([table | {"output": output, "tolerate": "1%"}])


def measure(rows, output):
    with rig(script) as bench:
        write_task(bench, rows, output)
        result = bench.run("--parallel", 32)
        assert (result.code, bench.report["status"]) == (0, "accepted")
        per_row = result.seconds / rows * 1000
        print(f"{rows:7,} rows into {output}: {result.seconds:.1f} s, {per_row:.2f} ms a row; {result.mib:.0f} MiB")


if __name__ == "__main__":
    for output in sys.argv[1:] or ["table.csv", "table.xlsx"]:
        for rows in SIZES:
            measure(rows, output)
