"""What `tour share` writes, and when it refuses."""

import re
import zipfile

import pytest

import tour
from tests.journal.released_runs import DUMPS, FINISHED, restore
from tests.project import RIGHT, lot, ruling, working
from tests.sharing.archives import holders, members_of, plain_run, report_of, share, shared
from tests.tables.scripts import disputing, tabling, tickets
from tour.sharing.archive import pack, unpack


def content_of(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_members(project):
    plain_run(project)
    assert list(shared(project)) == ["report.html", "report.md", "report.json", "deliverables/a.md", "SHA256SUMS"]


def test_the_page_opens_on_the_result_and_says_what_is_left_out(project):
    plain_run(project)
    page = shared(project)["report.html"].decode()
    assert page.index(RIGHT) < page.index("Gives the passenger count.") < page.index("What is left out")


def test_sharing_changes_nothing_and_gives_the_same_bytes_again(project):
    plain_run(project)
    before = content_of(project.out)
    first = tour.share(project.out, "first.zip")
    second = tour.share(project.out, "second.zip")
    assert content_of(project.out) == before
    assert first.file.read_bytes() == second.file.read_bytes()


@pytest.mark.parametrize("name", DUMPS)
def test_a_run_of_the_released_version(project, name):
    journal = restore(name, project.out, project.root)
    before = journal.read_bytes()
    ended = share(project)
    assert journal.read_bytes() == before
    if ended.code:
        assert "only the run of a task" in ended.err
    elif name in FINISHED:
        members = shared(project)
        assert {path: members[f"deliverables/{path}"].decode() for path in FINISHED[name].deliverables} == (
            FINISHED[name].deliverables
        )


@pytest.fixture
def edited(project):
    plain_run(project)
    (project.out / "deliverables/a.md").write_text("My own words.")


def test_an_edit_that_was_not_accepted_is_refused(project, edited):
    refused = share(project)
    assert (refused.code, "tour accept" in refused.err, (project.base / "result.zip").exists()) == (1, True, False)


def test_an_edit_can_be_ignored_with_a_warning(project, edited):
    assert "not your edit" in share(project, "--ignore-edits").err
    assert holders(members_of(project), "My own") == []


def test_an_accepted_edit_is_shared_as_the_users(project, edited):
    project.tour("accept", project.out, "a", "--why", "Shorter.")
    report = report_of(shared(project))
    assert (report["status"], report["produced"][0]["status"]) == ("accepted", "accepted")
    assert report["decisions"][0]["text"] == "Shorter."


def test_a_deliverable_that_the_user_removed_is_not_sent_behind_their_back(project):
    plain_run(project)
    (project.out / "deliverables/a.md").unlink()
    assert share(project).code == 1


def test_a_file_that_the_user_added_is_left_out_with_a_warning(project):
    plain_run(project)
    (project.out / "deliverables/mine.md").write_text("Mine.")
    assert "mine.md" in share(project).err


@pytest.mark.parametrize("target", ["../run/journal.db", "../run/deliverables/all.zip", "log.txt", "."])
def test_the_archive_replaces_no_other_file(project, target):
    plain_run(project)
    assert project.tour("share", project.out, "-o", target).code == 2


def test_the_archive_replaces_an_earlier_one_but_no_other_zip_file(project):
    plain_run(project)
    with zipfile.ZipFile(project.root / "mine.zip", "w") as mine:
        mine.writestr("thesis.txt", "Years of work.")
    codes = [project.tour("share", project.out, "-o", name).code for name in ("mine.zip", "a.zip", "a.zip")]
    assert codes == [2, 0, 0]


def test_markup_from_a_model_stays_text(project):
    project.task(lot("a", criteria=["<script>b</script>"]), goal="<script>a</script>")
    project.run(script=working(lambda _: f"{RIGHT} <script>c</script>"))
    assert b"<script" not in shared(project)["report.html"]


def test_the_users_criteria_for_a_family_are_shared(project):
    project.write("parts/a.txt", "First part.")
    project.write("parts/b.txt", "Second part.")
    project.task(lot("each", for_each="parts/*.txt"), materials=["parts"])
    project.run()
    assert {lot["criteria"][0]["text"] for lot in report_of(shared(project))["lots"]} == {"Gives the passenger count."}


def test_the_bound_of_a_sample_is_shared(project):
    tickets(project, 200, verify="sample")
    project.run("--yes", script=disputing())
    assert "95% confidence" in report_of(shared(project))["caveats"][0]


@pytest.mark.parametrize("suffix", ["csv", "json", "md", "xlsx"])
def test_awkward_cells_pass_the_audit(project, suffix):
    columns = {"fee": {"ask": "How much?", "type": "number"}, "day": {"ask": "When?", "type": "date"}, "note": "Why?"}
    fees = ["1200.50", "-3", "12345678901234567890", "0.1", "1000000", ""]
    notes = ["=1+1", "a | b\nc;=d", "'007", "TRUE", "<b>\x07é_x0041_", ""]

    def cells(request, item):
        index = int(item[-1]) - 1
        return {"fee": fees[index], "day": "2031-12-25" if index else "1850-01-02", "note": (notes[index], "was late")}

    tickets(project, 6, columns=columns, output=f"fees.{suffix}")
    assert project.run(script=tabling(cells)).report["open"] == []
    assert report_of(shared(project))["tables"][0]["row_count"] == 6


def test_a_deliverable_that_packs_very_well_is_no_bomb(tmp_path):
    file = tmp_path / "zeros.zip"
    file.write_bytes(pack({"zeros": bytes(30_000_000)}, set()))
    assert len(unpack(file)["zeros"]) == 30_000_000


def test_the_quotes_of_a_familys_lots_are_found_in_the_file_that_joins_them(project):
    def script(request):
        if request.role == "worker":
            return RIGHT
        return ruling(request, file=re.search(r"parts/\S+\.md", request.text.partition("# The deliverable")[2])[0])

    project.write("in/a.txt", "First part.")
    project.write("in/b.txt", "Second part.")
    project.task(lot("each", for_each="in/*.txt", output="all.md"), materials=["in"])
    assert project.run(script=script).code == 0
    quotes = [lot["criteria"][0]["quotes"][0] for lot in report_of(shared(project))["lots"]]
    assert [quote["file"] for quote in quotes] == ["all.md", "all.md"]
