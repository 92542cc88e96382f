"""An audit of 120 and of 1,200 documents into one table: python -m benchmarks.documents [RELEASED]

RELEASED is the `tour` program of an earlier release, in an environment of its own. It is then measured too, in turn.
"""

import io
import resource
import shutil
import sys
from statistics import median
from typing import NamedTuple

import docx
import openpyxl
from reportlab.pdfgen.canvas import Canvas

from benchmarks.rig import TOUR, rig
from tests.project import ruling


def contract(number):
    """Its file name and bytes, in one of four formats."""
    lines = [f"Contrat {number} : redevance de {1000 + number},50 €."]
    lines += [f"Clause {clause} : le prestataire intervient sous {clause + 2} jours ouvrés." for clause in range(50)]
    buffer, kind = io.BytesIO(), ["pdf", "docx", "xlsx", "txt"][number % 4]
    if kind == "pdf":
        canvas = Canvas(buffer)
        for at, line in enumerate(lines):
            canvas.drawString(40, 800 - 15 * at, line)
        canvas.save()
    elif kind == "txt":
        buffer.write("\r\n".join(lines).encode("cp1252"))
    else:
        file = docx.Document() if kind == "docx" else openpyxl.Workbook()
        for line in lines:
            file.add_paragraph(line) if kind == "docx" else file.active.append([line])
        file.save(buffer)
    return f"in/Contrat été {number}.{kind}", buffer.getvalue()


def script(request):
    row = f"supplier;{1000 + int(request.lot.rpartition('-')[2])}.50"
    return row if request.role == "worker" else ruling(request, row)


ROW = {
    "id": "row",
    "for_each": "in/*",
    "mission": "Give the fee.",
    "criteria": ["It is the fee.", {"figures_from": "$file"}],
}
TABLE = {"id": "table", "needs": "row", "mission": "Join.", "script": "cat row-*.md", "output": "audit.csv"}

READINGS = 3


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float  # other work on the machine changes this far less
    mib: float


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost_of(bench, program, *words):
    before = processor_seconds()
    result = bench.measure(*program, *words)
    assert result.code == 0, f"{program} {words} ended with {result.code}"
    return Cost(result.seconds, processor_seconds() - before, result.mib)


def show(title, costs):
    for name, cost in costs.items():
        print(f"{title}, {name}: {cost.seconds:.1f} s, {cost.processor_seconds:.1f} s of CPU, {cost.mib:.0f} MiB")
    if "released" in costs:
        by_clock = costs["released"].seconds / costs["now"].seconds
        by_processor = costs["released"].processor_seconds / costs["now"].processor_seconds
        print(f"{title}: {by_clock:.2f} times as fast, and {by_processor:.2f} times by CPU")


def measure_reading(bench, programs):
    """`check` reads every document, and calls no model."""
    readings = {name: [] for name in programs}
    for _ in range(READINGS):
        for name, program in programs.items():
            readings[name].append(cost_of(bench, program, "check", "task.yaml"))
    return {name: Cost(*map(median, zip(*costs, strict=True))) for name, costs in readings.items()}


def measure_run(bench, program, count):
    folder = bench.base / "run"
    cost = cost_of(bench, program, "run", "task.yaml", "--out", folder)
    assert (folder / "deliverables/audit.csv").read_text().count("\n") == count
    shutil.rmtree(folder)
    return cost


programs = {"now": TOUR}
if sys.argv[1:]:
    programs["released"] = ["env", "-u", "PYTHONPATH", sys.argv[1]]

for count in (120, 1200):
    with rig(script) as bench:
        for number in range(count):
            bench.write(*contract(number))
        bench.task([], materials=["in/"])
        show(f"reading {count} documents", measure_reading(bench, programs))
        bench.task([ROW, TABLE | {"criteria": [{"parses": "csv"}]}], materials=["in/"], verify="checks")
        show(f"a run on {count} documents", {name: measure_run(bench, tour, count) for name, tour in programs.items()})
