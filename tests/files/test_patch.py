import os
import shutil
import subprocess
from typing import NamedTuple

import pytest

from tests.sandbox.scripts import MEND, MENDED, coder, coding, shell

pytestmark = pytest.mark.usefixtures("sandbox")


class FileOnDisk(NamedTuple):
    data: bytes
    executable: bool


def tree(folder):
    files = {}
    for file in folder.rglob("*"):
        if file.is_file():
            files[str(file.relative_to(folder))] = FileOnDisk(file.read_bytes(), os.access(file, os.X_OK))
    return files


def test_modes_deletions_binaries_and_odd_names_survive_diff_and_apply(project):
    coding(project, writes="**")
    odd = os.fsdecode(b'caf\xe9 "old".txt')
    for name, content in {"gone/x.txt": "x", odd: b"a\r\nb", "swap": "file", "keep.bin": b"\0\1"}.items():
        project.write(name, content)
    twin = shutil.copytree(project.root, project.base / "twin")
    changes = "rm -r gone swap; mkdir swap __pycache__; : >swap/empty; : >__pycache__/m.pyc; chmod +x check.sh; "
    changes += "printf '\\0\\2\\377' >>keep.bin; for f in caf*; do printf c >>\"$f\"; done; echo new >'é $(x).txt'"
    assert project.run(script=coder(MEND, shell(changes))).code == 0
    with project.spawn("diff", project.out, stdout=subprocess.PIPE, text=False) as diff:
        subprocess.run(["git", "apply"], stdin=diff.stdout, cwd=twin, check=True)
    assert project.tour("apply", project.out).code == 0
    after = tree(project.root)
    assert after == tree(twin)
    assert not (project.root / "gone").exists()
    assert "__pycache__/m.pyc" not in after
    assert after[odd].data == b"a\r\nbc"
    assert after["keep.bin"].data == b"\0\1\0\2\xff"
    assert after["check.sh"].executable


def test_a_patch_applies_from_a_root_inside_a_repository(project):
    coding(project)
    subprocess.run(["git", "init", "-q", project.base], check=True)
    project.run(script=coder(MEND))
    subprocess.run(["git", "apply"], input=project.tour("diff", project.out).out, text=True, check=True)
    assert project.read("maths.py") == MENDED
