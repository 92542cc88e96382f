"""A name says what a thing is, so no two classes may share one."""

import ast
from collections import Counter

from tests.project import REPOSITORY


def test_no_two_classes_share_a_name():
    names = Counter()
    for file in (REPOSITORY / "tour").rglob("*.py"):
        module = ast.parse(file.read_text("utf-8"))
        names.update(node.name for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, uses in names.items() if uses > 1] == []
