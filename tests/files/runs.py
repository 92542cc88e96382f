"""Finished runs whose lots write given files, and real git."""

import subprocess

from tests.project import lot, ruling, using

LINES = "".join(f"line {number}\n" for number in range(1, 13))


def edited(text, **lines):
    """`edited(text, l3="x")` replaces the line "line 3"."""
    for name, new in lines.items():
        text = text.replace(f"line {name[1:]}\n", f"{new}\n")
    return text


def git(folder, *words):
    identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    return subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True).stdout.decode()


def commit_all(folder):
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Start")


def writing(files_by_lot, failing=()):
    """Each lot's worker writes its files, and the verifier quotes the first line of the first."""

    def script(request):
        files = files_by_lot[request.lot]
        if request.role == "worker":
            tools = [("write_file", {"path": path, "content": text}) for path, text in files.items()]
            return using(*tools)(request)
        path, text = next(iter(files.items()))
        return ruling(request, text.splitlines()[0], passed=request.lot not in failing, file=path)

    return script


def run_lots(project, files_by_lot, failing=(), **task):
    """Each lot needs the one before. They are written last first, so that only their needs give the order."""
    ids = list(files_by_lot)
    lots = [lot(id, writes=list(files_by_lot[id]), needs=ids[:place][-1:]) for place, id in enumerate(ids)]
    project.task(*reversed(lots), **{"materials": ["."]} | task)
    return project.run(script=writing(files_by_lot, failing))


def run_script(project, script, writes):
    project.task(lot("a", script=script, writes=writes, criteria=[{"command": "true"}]), materials=["."])
    return project.run(script=lambda request: ruling(request, "line 1", file="a.txt"))
