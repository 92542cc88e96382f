import pytest

from tests.project import lot
from tour.documents.writing.values import runs_as_formula
from tour.report.formulas import formulas_in


@pytest.mark.parametrize("cell", ["=1+1", ' =HYPERLINK("x")', "+A1", "-2+3", "@SUM(A1)", "- a point", "＝1", "a;=A1"])
def test_a_formula(cell):
    assert runs_as_formula(cell)


@pytest.mark.parametrize(
    "cell", ["-5", "-1,234.50", "-1 234,5 €", "-$5", "+3.2%", "-.5", "-1e-3", "-5 kg", "-", "--", "=", "a=b", "1-2", ""]
)
def test_no_formula(cell):
    assert not runs_as_formula(cell)


def test_cells_are_found_by_the_files_own_delimiter_and_lines():
    text = 'name;sum\n"two\nlines";-1,5\nb;"=B2*2"\n'
    assert list(formulas_in(text, ",")) == [(4, "=B2*2")]


@pytest.mark.parametrize(("cell", "is_flagged"), [("=B2*2", True), ("-12.5", False)])
def test_the_first_screen_flags_a_csv_and_leaves_it_as_it_is(project, cell, is_flagged):
    table = f"name,sum\na,1\nb,{cell}\n"
    project.task(lot("a", output="sums.csv", criteria=[{"parses": "csv"}]), verify="checks")
    run = project.run(script=lambda request: table)
    assert run.code == 0
    assert run.files == {"sums.csv": table.encode()}
    first_screen = run.read("report.md").partition("\n## ")[0]
    for place in [first_screen, run.read("report.html"), " ".join((run.out + run.err).split())]:
        assert ("A spreadsheet would run cells of" in place) == is_flagged
    assert any("sums.csv (1 cell, the first on line 3: =B2*2)" in line for line in run.report["caveats"]) == is_flagged
