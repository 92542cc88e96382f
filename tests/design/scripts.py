"""A design, and models that review and resolve it."""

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


def finding(severity="blocker", title="Two bookings take one seat", quote=RACE):
    return {"severity": severity, "title": title, "quote": quote, "reason": "No lock.", "fix": "Lock it."}


def decision(action, id="CR-1", **more):
    return {"id": id, "action": action, "reason": "Checked."} | more


FIX = decision("propose_fix", old=RACE, new="Each booking takes its seat in one transaction.")


def panel(findings=None, decisions=(), actions=()):
    """`findings` maps a reviewer to its findings; it and `decisions` may be functions of the request."""

    def script(request):
        if request.role == "reviewer":
            found = findings(request) if callable(findings) else findings or {}
            return {"summary": f"Retold by {request.lot}.", "findings": found.get(request.lot, [])}
        if request.role == "resolver":
            return {"decisions": decisions(request) if callable(decisions) else decisions}
        return {"actions": actions}

    return script


def design(project, command, *flags, script=None, text=DESIGN, out=None):
    if text:
        project.write("design.md", text)
        project.write("store.py", "SEATS = {}\n\n\nclass Store:\n    def book(self):\n        return len(SEATS)\n")
    return project.tour("design", command, "design.md", "--out", out or project.out, *flags, script=script)
