"""A user's folder, the scripts that tests build on, and ways to run `tour` there."""

import json
import os
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from tests.server import Say
from tour.cli import main
from tour.journal.sqlite import Journal
from tour.schema.events import CallEnded

REPOSITORY = Path(__file__).parents[1]
KEY = "dummy-key-7c1e55"
NOTES = "Harbour log.\nThe ferry carried 1,250 passengers in May, on 62 crossings.\n"
RIGHT = "In May the ferry carried 1,250 passengers."
WRONG = "In May the ferry carried 7,777 passengers."
PRICES = {name: {"input": n, "output": 5 * n} for name, n in [("small", 1), ("medium", 2), ("large", 4), ("judge", 5)]}
GRID = {
    "planner": {"model": "judge"},
    "verifier": {"model": "judge"},
    "tiers": [
        {"name": "haiku", "model": "small"},
        {"name": "sonnet", "model": "medium"},
        {"name": "opus", "model": "large"},
    ],
    "models": PRICES,
}


def require(found, reason):
    """Skip for lack of a program; in CI, which installs them all, that is a failure."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return found


def require_sandbox():
    probe = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"]
    require(shutil.which("bwrap") and subprocess.run(probe, capture_output=True).returncode == 0, "needs bubblewrap")


def lot(id, **fields):
    return {"id": id, "mission": f"Describe {id}.", "criteria": ["Gives the passenger count."]} | fields


def planned(id, **fields):
    criteria = [{"text": "Gives the passenger count.", "check": "judge"}, {"check": "max_words", "value": "40"}]
    return lot(id, criteria=criteria) | fields


def ruling(request, quote=RIGHT, passed=True, file=None, fix="", **more):
    """A verdict on every id that the request asks for."""
    ids = re.search(r"Give one ruling for each of: (.*)\.", request.text)[1].split(", ")
    evidence = [{"file": file or f"{request.lot}.md", "quote": quote}]
    return {
        "criteria": [
            {"id": id, "passed": passed, "reason": "Compared.", "evidence": evidence, "fix": fix} for id in ids
        ]
    } | more


def honest(request):
    """Workers do well. The verifier passes RIGHT and fails WRONG."""
    if request.role == "worker":
        return RIGHT
    deliverable = request.text.partition("# The deliverable")[2]
    return ruling(request, WRONG, False, fix="Use the log's count.") if WRONG in deliverable else ruling(request)


def working(work, otherwise=honest):
    return lambda request: work(request) if request.role == "worker" else otherwise(request)


def using(*tools, then="Finished."):
    """A model that calls these tools, one in each turn."""
    return lambda request: Say(tools=[tools[request.turn]]) if request.turn < len(tools) else then


def in_turn(*replies):
    """These replies one after the other, and then the last again."""
    left = list(replies)
    return lambda request: said(request) if callable(said := left.pop(0) if left[1:] else left[0]) else said


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


@dataclass
class Ended:
    code: int
    out: str
    err: str
    folder: Path

    @property
    def report(self):
        return json.loads(self.read("report.json"))

    @property
    def lots(self):
        return {each["id"]: each["status"] for each in self.report["lots"]}

    @property
    def files(self):
        base = self.folder / "deliverables"
        return {str(file.relative_to(base)): file.read_bytes() for file in base.rglob("*") if file.is_file()}

    def read(self, name):
        return (self.folder / name).read_text("utf-8")


class Project:
    def __init__(self, base, server, capture, monkeypatch):
        self.base, self.root, self.out = base, base / "project", base / "run"
        self.server, self._capture, self._monkeypatch = server, capture, monkeypatch
        self.write("log.txt", NOTES)
        self.grid()
        monkeypatch.chdir(self.root)

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def read(self, path):
        return (self.root / path).read_text("utf-8")

    def grid(self, **changes):
        models = PRICES | {name: PRICES.get(name, {}) | more for name, more in changes.pop("models", {}).items()}
        self.write("routing.yaml", yaml.safe_dump(GRID | changes | {"models": models}))

    def task(self, *lots, **fields):
        task = {"goal": "Report on the ferry.", "materials": ["log.txt"], "lots": list(lots)} | fields
        self.write("task.yaml", yaml.safe_dump(task, sort_keys=False, allow_unicode=True))

    def tour(self, *words, script=None):
        """The real command line, in this process, which spares each test the import of the SDK."""
        self.server.script = script or self.server.script
        self._monkeypatch.setattr(sys, "argv", ["tour", *map(str, words)])
        with pytest.raises(SystemExit) as exit:
            main()
        out, err = (text.decode(errors="replace") for text in self._capture.readouterr())
        assert not self.server.complaints and "a fault in tour itself" not in err, (self.server.complaints, err)
        folder = Path(words[words.index("--out") + 1]) if "--out" in words else self.out
        return Ended(exit.value.code or 0, out, err, folder)

    def run(self, *flags, script=None, out=None):
        return self.tour("run", "task.yaml", "--out", out or self.out, *flags, script=script)

    def resume(self, *flags, script=None):
        return self.tour("resume", self.out, *flags, script=script)

    def cuts(self, after="opened"):
        """The finished run as a kill would have left it, with the number of calls still to make.

        There is one for each event from the first of the type `after`.
        """
        with Journal(self.out) as journal:
            events = list(journal.events())
        for kept in range([event.type for event in events].index(after) + 1, len(events)):
            cut = self.base / f"cut{kept}"
            cut.mkdir()
            with closing(sqlite3.connect(shutil.copy(self.out / "journal.db", cut))) as database, database:
                first = "SELECT number FROM events ORDER BY number LIMIT ?"
                database.execute(f"DELETE FROM events WHERE number NOT IN ({first})", [kept])
            yield cut, sum(isinstance(event, CallEnded) for event in events[kept:])

    def spawn(self, *words, **options):
        command = [sys.executable, "-m", "tour", *map(str, words)]
        return subprocess.Popen(
            command, **{"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True} | options
        )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
