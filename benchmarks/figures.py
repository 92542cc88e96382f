"""`figures_from` on a CSV of 50 MB, for 20 lots: python -m benchmarks.figures [TABLE ...]

Half of the lots state a figure of the table's last row, and the others one that is not there. What the check costs
is the time of that run, less that of one whose check reads no source. Noise only adds time, so the best of
three counts.
"""

import random
import shutil
import sys

from benchmarks.rig import rig

CHARACTERS = 50_000_000
LOTS = 20
TRIES = 3
MAX_SECONDS = 15
MAX_MIB = 500
RIGHT = "7,654,321.09"
WRONG = "7,654,321.08"

draw = random.Random(0).randrange


def day():
    return f"2026-{draw(1, 13):02}-{draw(1, 29):02}"


def sale(number):
    return f"{number},{day()},North,{draw(500)},{draw(10**5) / 100:.2f},{draw(10**8) / 100:.2f}\n"


def order(number):
    time = f"{draw(24):02}:{draw(60):02}:{draw(60):02}"
    return (
        f'ORD-{number:07},{day()} {time},C{draw(10**5):05},Oak chair,{draw(1000) / 10}%,"${draw(10**8) / 100:,.2f}"\n'
    )


TABLES = {
    "sales": ("id,date,region,units,price,revenue\n", sale),
    "orders": ("order,placed,customer,item,discount,total\n", order),
}


def table(header, row):
    lines = [header]
    characters = 0
    while characters < CHARACTERS:
        lines.append(row(len(lines)))
        characters += len(lines[-1])
    return "".join(lines) + f',,,,,"{RIGHT}"\n'


def script(request):
    return f"The largest was {RIGHT if request.lot.startswith('right') else WRONG}."


def run_with(criterion, bench):
    statuses = {f"right-{number}": "verified" for number in range(LOTS // 2)}
    statuses |= {f"wrong-{number}": "failed" for number in range(LOTS // 2)}
    lots = [{"id": id, "mission": "Give the largest.", "criteria": [criterion.copy()]} for id in statuses]
    bench.task(lots, materials=["data.csv"], verify="checks")
    result = bench.run()
    assert {lot["id"]: lot["status"] for lot in bench.report["lots"]} == statuses
    shutil.rmtree(bench.base / "run")
    return result


def measure(name):
    with_check = []
    without = []
    with rig(script) as bench:
        bench.write("data.csv", table(*TABLES[name]))
        for _ in range(TRIES):
            with_check.append(run_with({"figures_from": "data.csv"}, bench))
            without.append(run_with({"contains": RIGHT}, bench))
    whole = min(run.seconds for run in with_check)
    slowest = max(run.seconds for run in with_check)
    check = whole - min(run.seconds for run in without)
    mib = max(run.mib for run in with_check)
    print(f"{name}: the check takes {check:.1f} s of a run of {whole:.1f} s (at most {slowest:.1f} s), {mib:.0f} MiB")
    return check <= MAX_SECONDS and mib <= MAX_MIB


if __name__ == "__main__":
    within_limits = [measure(name) for name in sys.argv[1:] or TABLES]
    sys.exit(0 if all(within_limits) else f"over {MAX_SECONDS} s or {MAX_MIB} MiB")
