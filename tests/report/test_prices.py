"""The final reports set the cost against the estimate and the top model alone."""

from tests.project import lot

AGAINST = "The top model alone, unverified, would cost an estimated $"


def test_each_report_calls_the_top_model_alone_an_estimate(project):
    project.task(lot("a"))
    run = project.run()
    for report in (run.out + run.err, run.read("report.md"), run.read("report.html")):
        assert "The estimate without retries was $" in report
        assert AGAINST in report


def test_a_whole_run_is_given_as_a_ratio(project):
    project.task(lot("a"))
    report = project.run().report
    ratio = report["cost_usd"] / report["plan"]["top_model_alone_estimate_usd"]
    said = float(report["plan"]["against_estimates"].split()[-3])
    assert abs(said - ratio) <= 0.05


def test_a_pilot_claims_no_saving(project):
    project.task(lot("a"), lot("b"))
    assert "this run cost" not in project.run("--only", "a").read("report.md")
