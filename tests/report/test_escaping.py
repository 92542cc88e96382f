from markdown_it import MarkdownIt

from tests.report.runs import mixed_run


def test_text_stays_text_in_markdown(project):
    markdown = mixed_run(project).read("report.md")

    html = MarkdownIt("commonmark").enable("table").render(markdown)

    for tag in ("<script", "<img", "<strong>b", "<code>c<"):
        assert tag not in html
    assert html.count("<a ") == html.count('<a href="deliverables/')


def test_no_text_can_steer_the_terminal(project):
    run = mixed_run(project)
    outputs = [
        run.err,
        run.read("report.md"),
        project.tour("show", project.out, "bad").out,
        project.tour("show", project.out).out,
    ]

    for output in outputs:
        assert "\x1b" not in output
        assert "\u202e" not in output
        assert "bold" in output
