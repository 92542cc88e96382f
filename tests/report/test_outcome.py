from tests.project import lot
from tests.report.runs import mixed_run


def test_the_first_screen_says_whether_to_trust_it_and_what_is_left(project):
    first_screen = mixed_run(project).read("report.md").partition("## Produced")[0]

    assert first_screen.startswith("# Not verified: 2 of 4 lots verified, 1 failed, 1 blocked")
    assert len(first_screen.splitlines()) < 25
    assert "Lot bad failed" in first_screen
    assert "blocked: late" in first_screen
    assert "--retry-failed" in first_screen
    assert "none with this prompt" in first_screen


def test_after_an_undo_the_next_command_is_apply_again(project):
    project.task(lot("a"))
    project.run("--apply")
    project.tour("apply", project.out, "--undo")

    assert "Next:   tour apply" in project.tour("show", project.out).out
