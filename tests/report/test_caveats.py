import io

from PIL import Image

from tests.project import RIGHT, lot, ruling, using, working
from tests.tables.scripts import boats, tabling

WRITTEN = {
    "draft": {"draft.md": f"{RIGHT} [More](aside.md)", "aside.md": "To do."},
    "spoil": {"draft.md": f"{RIGHT} [More](gone.md)"},
    "mend": {"draft.md": RIGHT},
    "aside": {"aside.md": RIGHT},
}


def writer(id, **fields):
    return lot(id, writes=list(WRITTEN[id]), **fields)


def work(request):
    calls = [("write_file", {"path": path, "content": text}) for path, text in WRITTEN[request.lot].items()]
    return using(*calls)(request)


def verdict(request):
    return ruling(request, file=next(iter(WRITTEN[request.lot])))


def broken_checks_after(project, last_lot):
    """`spoil` breaks a check of `draft`, which `last_lot` then runs again and passes."""
    draft = writer("draft", criteria=["True.", {"links": True, "file": "draft.md"}])
    project.task(draft, writer("spoil", needs="draft"), last_lot)
    report = project.run(script=working(work, verdict)).report
    checks = report["lots"][-1]["attempts"][-1]["checks"]
    assert [(check["id"], check["status"]) for check in checks] == [("draft.c2", "passed")]
    return [caveat for caveat in report["caveats"] if "no longer passes" in caveat]


def test_a_descendant_that_passes_a_broken_check_clears_it(project):
    assert broken_checks_after(project, writer("mend", needs="spoil")) == []


def test_a_lot_that_never_saw_the_change_does_not_clear_it(project):
    [caveat] = broken_checks_after(project, writer("aside", needs="draft"))
    assert caveat.startswith("Lot spoil changed the work of lot draft")


def test_cells_that_rest_on_a_picture_are_a_caveat(project):
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "PNG")
    project.write("boards/may.png", picture.getvalue())
    columns = {"port": "Which port?"}
    project.task({"id": "t", "for_each": "boards/*", "mission": "Read it.", "columns": columns, "output": "t.csv"})
    run = project.run(script=tabling(lambda request, item: {"port": ("Dover", "Sailings from Dover")}))
    assert run.report["caveats"] == [
        "Some cells rest on quotes from images or scans, which code could not check against text: boards/may.png."
    ]


def test_cells_whose_quotes_were_found_are_no_caveat(project):
    boats(project)
    assert project.run(script=tabling()).report["caveats"] == []
