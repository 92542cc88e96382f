"""A small coding task, and scripted models that work on it with commands."""

from tests.project import lot, ruling, using, working

BROKEN = "def half(n):\n    return n - 2\n"
MENDED = "def half(n):\n    return n / 2\n"
MEND = ("edit_file", {"path": "maths.py", "old": "n - 2", "new": "n / 2"})
TEST = "grep -q 'n / 2' maths.py"


def coding(project, command="sh check.sh", writes="maths.py", **fields):
    """Set up a task of one lot, which must mend a function so that `command` passes."""
    project.write("maths.py", BROKEN)
    project.write("check.sh", TEST)
    project.grid(retries=0)
    project.task(lot("fix", writes=writes, criteria=["Halves.", {"command": command}]), **{"materials": "."} | fields)


def coder(*tools):
    """A worker that calls these tools, and a verifier that passes the mended function."""
    return working(using(*tools), lambda request: ruling(request, "return n / 2", file="maths.py"))


def shell(command):
    return "run", {"command": command}
