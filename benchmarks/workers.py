"""Lots bound by a sleeping command, on 1, 2 and 4 Temporal workers: python -m benchmarks.workers"""

from benchmarks.rig import rig
from tests.project import lot, until
from tests.remote.cluster import Cluster

LOTS, SECONDS = 8, 6
spans = {}

for count in (1, 2, 4):
    with rig(None) as bench:
        cluster = Cluster(bench.base, str(bench.base / "store"))
        try:
            for _ in range(count):
                cluster.start_worker("--parallel", 1, **bench.env)
            logs = [bench.base / f"process{number + 1}.log" for number in range(count)]
            until(lambda logs=logs: all("waiting" in log.read_text() for log in logs))
            lots = [lot(f"n{n}", script=f"sleep {SECONDS}; echo {n}", criteria=[{"min_words": 1}]) for n in range(LOTS)]
            bench.task(lots, verify="checks")
            result = bench.run(*cluster.flags)
            assert result.code == 0
            spans[count] = result.seconds
        finally:
            cluster.close()
    print(
        f"{count} worker(s): {spans[count]:.1f} s from start to exit, {spans[1] / spans[count]:.2f} times one",
        flush=True,
    )
