"""Runs whose reports several test files read."""

from tests.project import RIGHT, WRONG, honest, lot

# Markup of every kind that a report is written in, and characters that steer a terminal.
MARKUP = (
    "<script>alert(1)</script><img src=x onerror=alert(1)> ![x](http://127.0.0.1:9/x) "
    "**b** | `c` [bold]d \x1b]0;t\x07 \u202e"
)


def mixed_run(project):
    """One lot passes at once, one at its second attempt, one fails, and one is blocked by that."""
    project.task(
        lot("good"),
        lot("mended", needs="good"),
        lot("bad", mission=MARKUP),
        lot("late", needs="bad"),
        goal=MARKUP,
    )
    return project.run("--junit", "junit.xml", script=_mixed_script)


def _mixed_script(request):
    if request.role == "worker":
        errs = request.lot == "bad" or (request.lot == "mended" and request.attempt == 1)
        sentence = WRONG if errs else RIGHT
        return f"Preamble.\n{sentence}\n{MARKUP}"
    verdict = honest(request)
    for ruling in verdict["criteria"]:
        ruling["reason"] = MARKUP
        ruling["evidence"] = [*ruling["evidence"], {"file": "log.txt", "quote": "carried 1,250"}]
    return verdict
