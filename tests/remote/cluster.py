"""A Temporal server and its workers, as processes on loopback."""

import os
import shutil
import subprocess
import sys

from tests.project import free_port, is_listening, until


class Cluster:
    def __init__(self, base, store):
        self.base, self.port = base, free_port()
        self.flags = ["--temporal", f"127.0.0.1:{self.port}", "--store", store]
        self.listing = ["temporal", "workflow", "list", "--address", self.flags[1]]
        self.processes = []
        self.server = self.start_server()

    def start(self, command, **options):
        log = (self.base / f"process{len(self.processes)}.log").open("w")
        with log:
            self.processes.append(subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **options))
        return self.processes[-1]

    def start_server(self):
        place = ["--ip", "127.0.0.1", "--port", self.port, "--db-filename", self.base / "temporal.db"]
        server = self.start([shutil.which("temporal"), "server", "start-dev", "--headless", *place])
        health = [
            shutil.which("temporal"),
            "operator",
            "namespace",
            "describe",
            "-n",
            "default",
            "--address",
            self.flags[1],
        ]
        until(lambda: is_listening(self.port) and subprocess.run(health, capture_output=True).returncode == 0)
        return server

    def start_worker(self, *flags, prelude="", **env):
        """In a folder and a home of its own."""
        (home := self.base / f"worker{len(self.processes)}").mkdir()
        program = [sys.executable, "-c", f"{prelude}\nfrom tour.cli import main; main()"]
        env = os.environ | {"HOME": str(home), "TMPDIR": str(home)} | env
        return self.start([*program, "worker", *self.flags, *flags], cwd=home, env=env)

    def kill(self, process):
        process.kill()
        process.wait()

    def close(self):
        for process in self.processes:
            self.kill(process)
