"""Writes results as JUnit XML, for CI. A run that did not pass never looks like one that did."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from tour.files.apply import replace_file
from tour.report.statuses import LOT_STATUSES, JunitElement
from tour.report.summary import Json, lots_and_merged_result
from tour.schema.errors import GOOD_ENDS
from tour.schema.text import count, one_line, printable

_TOTALS: dict[JunitElement, str] = {"failure": "failures", "error": "errors", "skipped": "skipped"}
_FORBIDDEN_IN_XML = re.compile("[\ufffe\uffff]")  # `printable` escapes the others


class JunitCase(NamedTuple):
    name: str
    status: str  # of a lot or of a run
    reason: str = ""
    seconds: float = 0
    note: str = ""  # why it is not verified, though it passes as the exit code does


def cases_of(report: Json) -> list[JunitCase]:
    """One for each lot; and one for the run, where the lots alone would hide that it did not pass."""
    lots = lots_and_merged_result(report)
    cases = [_case_of(lot, report) for lot in lots]
    lots_show_a_problem = any(LOT_STATUSES[lot["status"]].is_problem for lot in lots)
    problem_is_hidden = report["status"] not in GOOD_ENDS and not lots_show_a_problem
    if problem_is_hidden or not cases:
        reason = " ".join([report["headline"], *report["open"]])
        cases.append(JunitCase(report["kind"], report["status"], reason))
    return cases


def _case_of(lot: Json, report: Json) -> JunitCase:
    seconds = sum(attempt["seconds"] for attempt in lot["attempts"])
    return JunitCase(lot["id"], lot["status"], lot["reason"], seconds, _note_on(lot, report))


def _note_on(lot: Json, report: Json) -> str:
    if lot["status"] not in ("accepted", "screened"):
        return ""
    if lot["passed_over"]:
        return f"Accepted: {lot['reason']}"
    last = lot["attempts"][-1]
    notes = []
    if "decision" in last:
        who = f"the user {last['decision']['by']}".strip()
        notes.append(f"Accepted by {who}: {last['decision']['text'] or 'no reason was given'}")
    if last["disputes"]:
        notes.append(f"Accepted with disputed cells: {lot['reason']}")
    if lot is report["done"] and not notes and "waived" not in last:
        return "Accepted: it passed, but holds work that the verifier did not pass or did not see."
    if lot["status"] == "accepted" and not notes:
        notes.append(f"Accepted: {lot['reason']}")
    if "screened_items" in last:
        notes.append(f"Screened: {count(last['screened_items'], 'item')} passed only the screen, and not the verifier.")
    for check in (*last["checks"], *last.get("waived", ())):
        if check["status"] == "failed":
            notes.append(f"It fails {check['id']} ({check['criterion']}): {one_line(check['detail'])}")
    return "\n".join(notes)


def write_junit(file: Path, name: str, cases: list[JunitCase], notes: Sequence[str] = ()) -> None:
    suite = ElementTree.Element("testsuite", name=printable(name), tests=str(len(cases)))
    for case in cases:
        suite.append(_testcase(case))
    if notes:
        ElementTree.SubElement(suite, "system-out").text = _as_xml_text("\n".join(notes))
    for element, total in _TOTALS.items():
        suite.set(total, str(len(suite.findall(f"*/{element}"))))
    ElementTree.indent(suite)
    xml = ElementTree.tostring(suite, encoding="utf-8", xml_declaration=True)
    replace_file(file, xml + b"\n")


def _testcase(case: JunitCase) -> ElementTree.Element:
    testcase = ElementTree.Element("testcase", classname="tour", name=case.name, time=f"{case.seconds:.3f}")
    element = _element_for(case.status)
    message = _as_xml_text(case.reason or case.status)
    if element:
        ElementTree.SubElement(testcase, element, message=message)
    elif case.note:
        ElementTree.SubElement(testcase, "system-out").text = _as_xml_text(case.note)
    return testcase


def _as_xml_text(text: str) -> str:
    return _FORBIDDEN_IN_XML.sub("", printable(text))


def _element_for(status: str) -> JunitElement | None:
    if status in LOT_STATUSES:
        return LOT_STATUSES[status].junit
    return "error"  # a run that stopped before its end
