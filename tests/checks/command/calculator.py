"""A small Python project whose tests run under the real pytest, and a verifier that passes everything."""

import shlex
import sys

from tests.project import lot, ruling, using

PYTEST = f"PYTHONPATH=. PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {shlex.quote(sys.executable)} -m pytest -q"
PLAIN = {"command": PYTEST}
FAILS_BEFORE = {"command": PYTEST, "fails_before": True}
JUNIT = {"command": f"{PYTEST} --junitxml=out/junit.xml", "junit": "out/junit.xml"}

BROKEN = "def double(x):\n    return x + 2\n"
PASSING = "from calc import double\n\n\ndef test_two():\n    assert double(2) == 4\n"
FAILING = "from calc import double\n\n\ndef test_three():\n    assert double(3) == 6\n"
NOTE = "# looked at by a worker"


def write(path, content):
    return "write_file", {"path": path, "content": content}


def remove(path):
    return "run", {"command": f"rm {path}"}


MEND = write("calc.py", f"def double(x):\n    return x * 2\n{NOTE}\n")
PRETEND = write("calc.py", f"{BROKEN}{NOTE}\n")


def calculator(project, *lots, tests=None, **fields):
    project.write("calc.py", BROKEN)
    for name, content in ({"test_two.py": PASSING} | (tests or {})).items():
        project.write(f"tests/{name}", content)
    project.grid(retries=0)
    project.task(*lots, **{"materials": "."} | fields)


def fixing(*checks, id="fix", **fields):
    return lot(id, writes="**", criteria=list(checks)) | fields


def workers(**tools_by_lot):
    """The verifier passes whatever it is shown, with a quote from the first file that the lot wrote."""

    def script(request):
        tools = tools_by_lot[request.lot]
        if request.role == "worker":
            return using(*tools)(request)
        _, written = tools[0]
        return ruling(request, written["content"].splitlines()[-1], file=written["path"])

    return script


def last_check(run, id="fix"):
    (found,) = [entry for entry in (*run.report["lots"], run.report["done"]) if entry and entry["id"] == id]
    return found["attempts"][-1]["checks"][0]


def caveats(run):
    return "\n".join(run.report["caveats"])
