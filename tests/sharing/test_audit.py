"""The audit of a shared archive."""

import json
import stat
import zipfile

import pytest

from tests.sharing.archives import audit_of, plain_run, report_of, share, shared
from tests.tables.scripts import boats, tabling
from tour.schema.text import digest

FILE = "deliverables/a.md"


@pytest.fixture
def members(project):
    plain_run(project)
    return shared(project)


def fails_with(ended, cause):
    return ended.code == 1 and cause in ended.out


def with_file(members, path, content):
    """A forgery that also mends the hash in the report."""
    report = report_of(members)
    report["produced"][0] |= {"sha256": digest(content), "bytes": len(content)}
    return members | {path: content, "report.json": json.dumps(report).encode()}


def test_sender_and_receiver_see_one_fingerprint_even_after_repacking(project, members):
    fingerprint = digest(members["SHA256SUMS"])
    assert fingerprint in share(project).out
    assert fingerprint in audit_of(project, members, ("deliverables/", b"")).out


def test_a_whole_forgery_passes_but_has_another_fingerprint(project, members):
    audited = audit_of(project, members | {"report.html": b"All is well."}, mend_manifest=True)
    assert (audited.code, digest(members["SHA256SUMS"]) in audited.out) == (0, False)
    assert "anyone can rebuild" in " ".join(audited.out.split())


def test_any_changed_member_is_found(project, members):
    for name, content in members.items():
        assert fails_with(audit_of(project, members | {name: content + b"\n"}), f"{name} has changed")


def test_any_removed_member_is_found(project, members):
    for name in members:
        others = {other: content for other, content in members.items() if other != name}
        assert fails_with(audit_of(project, others), name)


@pytest.mark.parametrize("mend_manifest", [False, True])
def test_an_added_member_is_found(project, members, mend_manifest):
    assert fails_with(audit_of(project, members | {"more.md": b""}, mend_manifest=mend_manifest), "more.md")


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_doubled_member_is_found(project, members):
    assert fails_with(audit_of(project, members | {FILE: b"Forged."}, (FILE, members[FILE])), "2 times")


def test_a_report_that_disagrees_with_a_deliverable(project, members):
    forged = members | {FILE: members[FILE] + b"More."}
    assert fails_with(audit_of(project, forged, mend_manifest=True), "not the file that the report describes")


def test_a_quote_that_is_not_in_its_deliverable(project, members):
    forged = with_file(members, FILE, members[FILE].replace(b"1,250", b"9,999"))
    assert fails_with(audit_of(project, forged, mend_manifest=True), f"is not in {FILE}")


@pytest.mark.parametrize("output", ["fleet.csv", "fleet.json", "fleet.md", "fleet.xlsx"])
def test_a_cell_that_is_not_that_of_the_delivered_table(project, output):
    boats(project, output=output)
    project.run(script=tabling())
    members = shared(project)
    forged = members | {"report.json": members["report.json"].replace(b'"Dover"', b'"Hull"')}
    assert fails_with(audit_of(project, forged, mend_manifest=True), "boats/bea.txt, port")


@pytest.mark.parametrize("content", [b"[]", b"\xff", b"[" * 100_000])
def test_a_report_of_another_shape(project, members, content):
    assert fails_with(audit_of(project, members | {"report.json": content}, mend_manifest=True), "not a shared report")


@pytest.mark.parametrize("name", ["../out.txt", "/out.txt", "a\\..\\..\\out.txt", "C:out.txt"])
def test_a_name_that_leaves_the_folder(project, name):
    assert fails_with(audit_of(project, {name: b"x"}), "outside")
    assert not list(project.base.rglob("out.txt"))


def test_a_link(project):
    link = zipfile.ZipInfo(FILE)
    link.external_attr = stat.S_IFLNK << 16
    assert fails_with(audit_of(project, {}, (link, b"report.md")), "is a link")


def test_a_bomb(project):
    assert fails_with(audit_of(project, {"zeros": bytes(40_000_000)}), "passes the limit")


def test_damage_anywhere_is_a_fault_or_harmless(project, members):
    """`project.tour` fails on a traceback."""
    whole = (project.base / "result.zip").read_bytes()
    broken = project.base / "broken.zip"
    for offset in range(len(whole) - 330, len(whole), 3):
        broken.write_bytes(whole[:offset] + b"\xff" + whole[offset + 1 :])
        audited = project.tour("audit", broken)
        assert audited.code == 1 or digest(members["SHA256SUMS"]) in audited.out
    broken.write_bytes(whole[: len(whole) // 2])
    assert fails_with(project.tour("audit", broken), "damaged")


@pytest.mark.parametrize(("name", "cause"), [("log.txt", "not a zip file"), ("none.zip", "not a file")])
def test_what_is_no_archive_is_bad_input(project, name, cause):
    refused = project.tour("audit", name)
    assert (refused.code, cause in refused.err) == (2, True)


def test_the_result_as_junit(project, members):
    project.tour("audit", project.base / "result.zip", "--junit", "audit.xml")
    assert "5 files" in project.read("audit.xml")


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 no workbook"])
def test_a_table_that_cannot_be_read(project, content):
    boats(project, output="fleet.xlsx")
    project.run(script=tabling())
    forged = with_file(shared(project), "deliverables/fleet.xlsx", content)
    assert fails_with(audit_of(project, forged, mend_manifest=True), "cannot be read as a table")
