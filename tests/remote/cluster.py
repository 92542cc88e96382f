"""A Temporal server and its workers, as processes on loopback."""

import os
import subprocess
import sys

from tests.project import free_port, is_listening, until

WORKER_KEY = "worker-key"


class Cluster:
    """The output of its nth process is in `base`, as process<n>.log. The server is number 0."""

    def __init__(self, base, store):
        self.base = base
        self.store = store
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.processes = []
        self.start_server()

    @property
    def flags(self):
        return ["--temporal", self.address, "--store", self.store]

    def start(self, command, **options):
        words = [str(word) for word in command]
        with self._log(len(self.processes)).open("w") as log:
            process = subprocess.Popen(words, stdout=log, stderr=log, **options)
        self.processes.append(process)
        return process

    def start_server(self):
        place = ["--ip", "127.0.0.1", "--port", self.port, "--db-filename", self.base / "temporal.db"]
        self.server = self.start(["temporal", "server", "start-dev", "--headless", *place])
        until(self._is_ready)

    def start_worker(self, *flags, prelude="", **variables):
        """In a folder and a home of its own. `prelude` is Python that runs before the command."""
        home = self.base / f"worker{len(self.processes)}"
        home.mkdir()
        environment = os.environ | {"HOME": str(home), "TMPDIR": str(home), "ANTHROPIC_API_KEY": WORKER_KEY} | variables
        program = [sys.executable, "-c", f"{prelude}\nfrom tour.cli import main; main()"]
        return self.start([*program, "worker", *self.flags, *flags], cwd=home, env=environment)

    def start_coordinator(self, *words):
        return self.start([sys.executable, "-m", "tour", *words, *self.flags])

    def output_of(self, process):
        return self._log(self.processes.index(process)).read_text()

    def workflows(self):
        """The table that Temporal prints of them, with the type and the status of each."""
        return self.temporal("workflow", "list").stdout

    def temporal(self, *words):
        return subprocess.run(["temporal", *words, "--address", self.address], capture_output=True, text=True)

    def kill(self, process):
        process.kill()
        process.wait()

    def close(self):
        for process in self.processes:
            self.kill(process)

    def _is_ready(self):
        if not is_listening(self.port):
            return False
        return self.temporal("operator", "namespace", "describe", "-n", "default").returncode == 0

    def _log(self, number):
        return self.base / f"process{number}.log"
