import re

from tests.server import refuse


def test_doctor_passes_a_sound_setup(project, sandbox):
    assert project.tour("doctor", script=lambda _: "Hi").code == 0


def test_doctor_points_at_the_line_of_an_unknown_model(project, sandbox):
    def script(request):
        if request.model == "small":
            return refuse(404, "not_found_error")
        return "Hi"

    run = project.tour("doctor", script=script)

    assert run.code == 3
    assert re.search(r"failed  small: .*routing.yaml:\d", run.out)
    assert "ok      large" in run.out


def test_doctor_says_how_to_mend_a_missing_key_and_sandbox(project, monkeypatch, sandbox):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("PATH", "")

    findings = project.tour("doctor").out

    assert "ANTHROPIC_API_KEY is not set" in findings
    assert "install bubblewrap" in findings
