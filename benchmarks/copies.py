"""20 lots with commands on a tree of 10,000 files: python -m benchmarks.copies"""

import os
import shutil
import statistics
import subprocess
import time

from benchmarks.rig import TOUR, rig
from tests.project import RIGHT, lot
from tour.engine.state import State
from tour.files.workspace import Library, Workspace
from tour.journal.sqlite import Journal
from tour.sandbox.copies import PrivateCopy

IN_FLIGHT = 4


def most_copies(bench, criterion, out):
    """Runs the lots, and gives the seconds taken and the most private copies seen at once."""
    bench.task(
        [lot(f"n{number}", materials=["log.txt"], criteria=[criterion]) for number in range(20)],
        materials=["."],
        verify="checks",
    )
    began, most = time.monotonic(), 0
    process = bench.start(*TOUR, "run", "task.yaml", "--out", bench.base / out, "--parallel", IN_FLIGHT)
    while process.poll() is None:
        most = max(most, sum(os.path.exists(folder / "tree") for folder in (bench.base / "tmp").iterdir()))
        time.sleep(0.02)
    assert process.returncode == 0 and not os.listdir(bench.base / "tmp")
    return time.monotonic() - began, most


def timed(action, folder):
    os.sync()
    began = time.monotonic()
    action()
    seconds = time.monotonic() - began
    shutil.rmtree(folder)
    return seconds


with rig(lambda _: RIGHT) as bench:
    for number in range(10_000):
        bench.write(f"tree/{number // 100}/file{number}.py", f"value = {number}\n" * 150)
    for name, criterion in [("without", {"min_words": 1}), ("with", {"command": "test -e tree/99/file9999.py"})]:
        seconds, most = most_copies(bench, criterion, name)
        print(
            f"20 lots {name} commands, {IN_FLIGHT} in flight: {seconds:.1f} s, at most {most} copies at once, none left"
        )
    copy, ours, theirs = bench.base / "copy", [], []
    with Journal(bench.base / "with") as journal:
        workspace = Workspace(Library(journal), State.of(journal.events()).started.snapshot)
        for _ in range(7):
            theirs.append(timed(lambda: subprocess.run(["cp", "-a", bench.root, copy], check=True), copy))
            copy.mkdir()
            ours.append(timed(lambda: PrivateCopy(copy, journal).sync(workspace), copy))
    print(
        f"preparing a folder: {statistics.median(ours):.2f} s; cp -a: {statistics.median(theirs):.2f} s (medians of 7)"
    )
