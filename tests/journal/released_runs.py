"""The runs that earlier releases wrote, and what those releases said of them. None of these values may be updated.

Each run is a dump beside this file, whose first line says what it is. Its replies came from the scripted server.
"""

import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

DUMPS = {file.stem: file for file in sorted(Path(__file__).parent.glob("format-*.sql"))}
RECORDED_ROOT = "/tmp/project"


def restore(name, folder, root):
    """Make `folder` hold the run's journal, as if the run had been started in `root`."""
    folder.mkdir(parents=True)
    journal = folder / "journal.db"
    with closing(sqlite3.connect(journal)) as database, database:
        database.execute("PRAGMA journal_mode = WAL")  # as every release leaves it
        database.executescript(DUMPS[name].read_text("utf-8"))
        database.execute("UPDATE events SET body = replace(body, ?, ?)", [RECORDED_ROOT, str(root)])
    return journal


@dataclass(frozen=True)
class Reported:
    """What the release put in report.json and in deliverables/."""

    status: str
    headline: str
    cost_usd: float
    lots: dict[str, tuple[str, int]] = field(default_factory=dict)  # the status and the number of attempts
    deliverables: dict[str, str] = field(default_factory=dict)


TEXT = "In May the ferry carried 1,250 passengers.\n"
CHINESE = "今年的乘客比去年增加了很多。\n"  # one word, as that release counted
BOAT_README = """\
<!-- tour:begin 19b21f6b42b6 (model-written by `tour design bootstrap`, which replaces this part) -->
## Overview
- `app/boat.py::sail`
## Interface
- `app/boat.py::sail`
## Invariants
- `app/boat.py::sail`
## Side effects
- `app/boat.py::sail`
## How to test
- `app/boat.py::sail`
<!-- tour:end -->
"""

FINISHED = {
    "format-1-family": Reported(
        status="verified",
        headline="Verified: 3 of 3 lots verified",
        cost_usd=0.01807325,
        lots={"month-june": ("verified", 1), "month-may": ("verified", 1), "all": ("verified", 1)},
        deliverables={"all.md": TEXT, "month-june.md": TEXT, "month-may.md": TEXT},
    ),
    "format-1-micro-fix": Reported(
        status="verified",
        headline="Verified: 1 of 1 lot verified",
        cost_usd=0.01164525,
        lots={"a": ("verified", 1)},
        deliverables={"a.md": TEXT},
    ),
    "format-1-reverified": Reported(
        status="verified",
        headline="Verified: 2 of 2 lots verified",
        cost_usd=0.0152475,
        lots={"a": ("verified", 1), "b": ("verified", 1)},
        deliverables={"a.md": TEXT, "b.md": TEXT},
    ),
    "format-1-gaps": Reported(
        status="failed",
        headline="Not verified: 2 of 4 lots verified, 1 failed, 1 blocked",
        cost_usd=0.0270895,
        lots={"a": ("verified", 1), "b": ("failed", 3), "after": ("blocked", 0), "all": ("verified", 1)},
        deliverables={"a.md": TEXT, "all.md": TEXT},
    ),
    "format-1-retried": Reported(
        status="verified",
        headline="Verified: 2 of 2 lots verified",
        cost_usd=0.0209385,
        lots={"a": ("verified", 2), "all": ("verified", 2)},
        deliverables={"a.md": TEXT, "all.md": "In May the ferry carried 1,250 passengers. Nothing is missing.\n"},
    ),
    "format-1-repaired": Reported(
        status="verified",
        headline="Verified: 2 of 2 lots verified, and the merged result too",
        cost_usd=0.0179994,
        lots={"a": ("verified", 1), "repair": ("verified", 1), "done": ("verified", 1)},
        deliverables={"a.md": "In May the ferry carried 1,250 passengers. Thanks.\n"},
    ),
    "format-1-repaired-rejudged": Reported(
        status="verified",
        headline="Verified: 2 of 2 lots verified, and the merged result too",
        cost_usd=0.0210024,
        lots={"a": ("verified", 1), "repair": ("verified", 1), "done": ("verified", 2)},
        deliverables={"a.md": "In May the ferry carried 1,250 passengers. Thanks.\n"},
    ),
    "format-1-reused": Reported(
        status="verified",
        headline="Verified: 2 of 2 lots verified",
        cost_usd=0.00389925,
        lots={"a": ("verified", 1), "b": ("verified", 1)},
        deliverables={"a.md": TEXT, "b.md": TEXT},
    ),
    "format-1-canaries": Reported(
        status="verified",
        headline="Verified: 2 of 2 lots verified",
        cost_usd=0.01797475,
        lots={"a": ("verified", 1), "b": ("verified", 1)},
        deliverables={"a.md": TEXT, "b.md": TEXT},
    ),
    "format-1-applied": Reported(
        status="verified",
        headline="Verified: 1 of 1 lot verified",
        cost_usd=0.01082305,
        lots={"a": ("verified", 1)},
        deliverables={
            "a.md": TEXT,
            "log.txt": "Harbour log, checked.\nThe ferry carried 1,250 passengers in May, on 62 crossings.\n",
        },
    ),
    "format-1-temporal": Reported(
        status="verified",
        headline="Verified: 2 of 2 lots verified",
        cost_usd=0.0126425,
        lots={"a": ("verified", 1), "b": ("verified", 1)},
        deliverables={"a.md": TEXT, "b.md": TEXT},
    ),
    "format-1-plan": Reported(
        status="verified",
        headline="The plan has 2 lots. Nothing has been run",
        cost_usd=0.0114625,
        lots={"a": ("pending", 0), "b": ("pending", 0)},
    ),
    "format-1-calibrate": Reported(
        status="verified",
        headline="Calibrated judge on 2 cases",
        cost_usd=0.01062775,
    ),
    "format-1-design-brainstorm": Reported(
        status="verified",
        headline="The brief is written, after 1 finding from 6 of 6 blind reviews",
        cost_usd=0.02085875,
    ),
    "format-1-design-draft": Reported(
        status="verified",
        headline="The draft is written, in 7 sections",
        cost_usd=0.0151415,
    ),
    "format-1-design-review": Reported(
        status="failed",
        headline="Not ready: 1 blocker, 0 majors, 1 nit, in a partial review",
        cost_usd=0.011864,
    ),
    "format-1-design-resolve": Reported(
        status="verified",
        headline="Resolved: 1 fixed, 0 settled, 0 blockers or majors open. The fixes have not been reviewed.",
        cost_usd=0.0061625,
    ),
    "format-1-design-bootstrap": Reported(
        status="verified",
        headline="Documented 1 of 1 folder; 0 up to date",
        cost_usd=0.0115325,
        lots={"app": ("verified", 1)},
        deliverables={"app/README.md": BOAT_README},
    ),
    "format-1-design-drift": Reported(
        status="failed",
        headline="Drift: 1 item, in 1 of 1 document",
        cost_usd=0.01318875,
        lots={"docs-boat-md": ("verified", 1)},
    ),
}

# Where there was no report.json, the values are those of the release's `tour show`, which rounds the cost.
STOPPED = {
    "format-1": Reported(
        status="error",
        headline="Stopped by an error: 1 of 2 lots verified, 1 pending",
        cost_usd=0.0292,
        lots={"a": ("verified", 1), "b": ("pending", 2)},
    ),
    "format-1-pilot": Reported(
        status="verified",
        headline="Pilot verified: 2 of 2 lots verified",
        cost_usd=0.01312175,
        lots={"month-june": ("verified", 1), "month-may": ("verified", 1)},
        deliverables={"month-june.md": TEXT, "month-may.md": TEXT},
    ),
    "format-1-documents": Reported(
        status="verified",
        headline="Pilot verified: 1 of 1 lot verified",
        cost_usd=0.012935,
        lots={"a": ("verified", 1)},
        deliverables={"a.md": TEXT + CHINESE},
    ),
    "format-1-unverified": Reported(
        status="failed",
        headline="Not verified: 0 of 2 lots verified, 1 unverified, 1 blocked",
        cost_usd=0.0068235,
        lots={"a": ("unverified", 1), "b": ("blocked", 0)},
    ),
    "format-1-killed-in-repair": Reported(
        status="unfinished",
        headline="Unfinished: 1 of 2 lots verified, 1 pending, but the merged result failed",
        cost_usd=0.0103,
        lots={"a": ("verified", 1), "repair": ("pending", 1), "done": ("failed", 1)},
    ),
    "format-1-temporal-killed": Reported(
        status="unfinished",
        headline="Unfinished: 1 of 2 lots verified, 1 pending",
        cost_usd=0.0084,
        lots={"a": ("verified", 1), "b": ("pending", 1)},
    ),
}
