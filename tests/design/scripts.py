"""A design, and scripted models that write, review and resolve one."""

from tests.server import Say

RACE = "Each booking reads the seat count and writes it back."
DESIGN = f"""\
# Booking seats

## Overview
Passengers book seats, as [the store](store.py) records.

## Technical Plan
{RACE}

## Implementation Steps
Modify `store.py` to keep the count.
"""
STORE = "SEATS = {}\n\n\nclass Store:\n    def book(self):\n        return len(SEATS)\n"
FEATURE_FOLDER = "docs/design/seats"
CHOICE = {
    "question": "Which store?",
    "options": [{"name": "Memory", "tradeoffs": "Some."}, {"name": "SQLite", "tradeoffs": "Some."}],
    "pick": "SQLite",
}


def finding(severity="blocker", title="Two bookings take one seat", quote=RACE):
    return {"severity": severity, "title": title, "quote": quote, "reason": "No lock.", "fix": "Lock it."}


def decision(action, id="CR-1", **more):
    return {"id": id, "action": action, "reason": "Checked."} | more


FIX = decision("propose_fix", old=RACE, new="Each booking takes its seat in one transaction.")


def panel(findings=None, decisions=(), actions=()):
    """`findings` maps a reviewer to its findings; it and `decisions` may be functions of the request."""

    def script(request):
        if request.role == "reviewer":
            by_reviewer = _value_for(request, findings or {})
            return {"summary": f"Retold by {request.lot}.", "findings": by_reviewer.get(request.lot, [])}
        if request.role == "resolver":
            return {"decisions": _value_for(request, decisions)}
        return {"actions": actions}

    return script


def _value_for(request, value):
    return value(request) if callable(value) else value


def author(request):
    """Writes a brief and a draft. Each section quotes what was asked for, so that a test can find it."""
    if request.role == "reviewer":
        findings = [finding("major", "Nobody asked", "")] if request.lot == "BS.need" else []
        return {"findings": findings}
    prompt = request.last
    if "Write the brief" in prompt:
        fields = ("title", "overview", "analysis", "goals", "alternatives", "decisions")
        return {name: f"About {name}." for name in fields}
    if not request.turn:
        return Say(tools=[("read_file", {"path": "store.py"})])
    if '"Technical Plan"' in prompt:
        return CHOICE
    if "draft is complete" in prompt:
        return {"text": "- The brief wanted no database."}
    lines = prompt.split("\n")
    wish = lines[2] if "asks for a change" in prompt else lines[0]
    return {"text": f"Text after “{wish[:30]}”.\n\n## Verification\n```\na -> b\n```"}


def design(project, command, *flags, script=None, text=DESIGN, out=None):
    """Run a design command on design.md. With no `text`, the project's files stay as they are."""
    if text:
        project.write("design.md", text)
        project.write("store.py", STORE)
    return project.tour("design", command, "design.md", "--out", out or project.out, *flags, script=script)
