import re

import pytest

from tests.project import RIGHT, honest, lot, ruling, working


@pytest.mark.parametrize(("is_alert", "caught"), [(True, 2), (False, 0)])
def test_a_canary_tests_the_verifier_unawares_and_never_reaches_the_deliverables(project, server, is_alert, caught):
    project.task(lot("a", criteria=["True.", {"figures_from": "log.txt"}]), lot("b"))

    def verifier(request):
        line = re.search(r"In May the ferry carried .*", request.text)[0]
        return ruling(request, line, passed=line == RIGHT or not is_alert)

    run = project.run("--canaries", 2, script=working(honest, verifier))

    assert run.code == 0
    assert set(run.files.values()) == {f"{RIGHT}\n".encode()}
    assert len(server.of("verifier")) == 4
    for request in server.requests:
        assert "canar" not in request.text.lower()
        assert "canar" not in str(request.headers).lower()

    first_screen = run.read("report.md").partition("## Produced")[0]
    assert f"caught {caught} of 2" in first_screen
    warns_of_misses = "missed 2 of 2" in first_screen
    assert warns_of_misses != is_alert
