import pytest

from tests.project import RIGHT, lot


@pytest.mark.parametrize(
    ("path", "old", "new", "fault"),
    [
        ("deliverables/a.md", "1,250", "9,250", "has changed"),
        ("report.json", RIGHT, "A quote that nobody wrote.", "is not at a.md:1"),
        ("report.json", '"line": 1', '"line": 2', "is not at a.md:2"),
        ("report.html", "1,250", "9,250", "report.html has changed"),
        ("report.json", '"lots"', '"lost"', "damaged"),
    ],
)
def test_audit_finds_what_was_altered(project, server, path, old, new, fault):
    project.task(lot("a", criteria=["True.", {"figures_from": "log.txt"}]))
    project.run()
    assert "1 file, 2 quotes and 1 check" in project.tour("audit", project.out).out
    file = project.out / path
    file.write_text(file.read_text().replace(old, new))

    audit = project.tour("audit", project.out)

    assert audit.code == 1
    assert fault in audit.out
    assert len(server.requests) == 2  # the run's own


@pytest.mark.parametrize(("name", "code"), [(".DS_Store", 0), ("~$a.xlsx", 0), ("b.md", 1)])
def test_an_added_file_is_named_and_fails_the_audit_unless_it_is_litter(project, name, code):
    project.task(lot("a"))
    project.run()
    (project.out / "deliverables" / name).write_text("x")
    audit = project.tour("audit", project.out)
    assert (audit.code, name in audit.out) == (code, True)


def test_audit_runs_commands_again(project, sandbox):
    flag = project.write("vendor/flag", "")
    project.task(lot("a", criteria={"command": "test -e vendor/flag"}), mount="vendor", verify="checks")
    assert project.run().code == 0
    assert project.tour("audit", project.out).code == 0

    flag.unlink()

    assert project.tour("audit", project.out).code == 1
