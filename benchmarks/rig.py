"""What the benchmarks share: a scratch project, and a measured process that talks to the tests' server."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import yaml

from tests.project import NOTES, REPOSITORY
from tests.server import Server

TOUR = [sys.executable, "-m", "tour"]
# Linux keeps a process's peak memory across fork and exec, so the measured one is started from a small parent.
METER = (
    "import resource, subprocess, sys; code = subprocess.call(sys.argv[1:]);"
    "print(code, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


class Measured(NamedTuple):
    code: int
    began: float
    seconds: float
    mib: float


class Rig:
    def __init__(self, base, server):
        self.base, self.root, self.server = base, base / "project", server
        (base / "tmp").mkdir()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(base), "TMPDIR": str(base / "tmp")}
        self.env |= {"ANTHROPIC_API_KEY": "dummy-key", "ANTHROPIC_BASE_URL": server.url, "PYTHONPATH": str(REPOSITORY)}
        self.write("log.txt", NOTES)

    def write(self, path, content):
        (file := self.root / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def task(self, lots, **fields):
        task = {"goal": "Report on the ferry.", "materials": ["log.txt"], "budget": 100_000, "lots": lots} | fields
        self.write("task.yaml", yaml.dump(task, Dumper=yaml.CSafeDumper))

    def start(self, *words, **options):
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
        return subprocess.Popen(list(map(str, words)), cwd=self.root, env=self.env, **quiet)

    def measure(self, *words):
        began = time.monotonic()
        code, kib = (
            self.start(sys.executable, "-Sc", METER, *words, stdout=subprocess.PIPE).communicate()[0].split()[-2:]
        )
        return Measured(int(code), began, time.monotonic() - began, int(kib) / 1024)

    def run(self, *flags, seed=None):
        tour = TOUR if seed is None else [sys.executable, "-m", "benchmarks.seeded", seed]
        return self.measure(*tour, "run", "task.yaml", "--out", self.base / "run", *flags)

    @property
    def report(self):
        return json.loads((self.base / "run/report.json").read_bytes())


@contextmanager
def rig(script, strict=False):
    server = Server(script, strict)
    try:
        with tempfile.TemporaryDirectory() as base:
            yield Rig(Path(base), server)
        assert not server.complaints, server.complaints[0]
    finally:
        server.close()
