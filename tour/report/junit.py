"""Results as JUnit XML, for CI."""

import re
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from tour.files.apply import replace_file
from tour.report.summary import Json
from tour.schema.text import printable

_ELEMENTS = {"failed": "failure", "blocked": "skipped", "pending": "skipped"}


class JunitCase(NamedTuple):
    name: str
    status: str
    reason: str = ""
    seconds: float = 0


def cases_of(report: Json) -> list[JunitCase]:
    """One for each lot; and one for the run, where the lots alone would hide that it did not pass."""
    cases = [
        JunitCase(lot["id"], lot["status"], lot["reason"], sum(attempt["seconds"] for attempt in lot["attempts"]))
        for lot in filter(None, [*report["lots"], report["done"]])
    ]
    if not cases or (
        report["status"] != "verified" and not any(case.status in ("failed", "unverified") for case in cases)
    ):
        cases.append(JunitCase(report["kind"], report["status"], " ".join([report["headline"], *report["open"]])))
    return cases


def write_junit(file: Path, name: str, cases: list[JunitCase]) -> None:
    suite = ElementTree.Element("testsuite", name=printable(name), tests=str(len(cases)))
    for case in cases:
        element = ElementTree.SubElement(
            suite, "testcase", classname="tour", name=case.name, time=f"{case.seconds:.3f}"
        )
        if case.status != "verified":
            message = re.sub("[\ufffe\uffff]", "", printable(case.reason or case.status))
            ElementTree.SubElement(element, _ELEMENTS.get(case.status, "error"), message=message)
    for total, kind in [("failures", "failure"), ("errors", "error"), ("skipped", "skipped")]:
        suite.set(total, str(len(suite.findall(f"*/{kind}"))))
    ElementTree.indent(suite)
    replace_file(file, ElementTree.tostring(suite, encoding="utf-8", xml_declaration=True) + b"\n")
