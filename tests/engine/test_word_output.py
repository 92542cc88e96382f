"""A Word deliverable, through all that a run does with one."""

import io
import shutil

import docx
import pytest

from tests.documents.samples import picture, saved
from tests.documents.word_samples import clause, level, lists, paragraph, run, word
from tests.project import RIGHT, WRONG, in_turn, lot, planned, require_sandbox, ruling, using, working
from tour.documents.rendering import render

BRIEF = "# Traffic\n\nIn May the ferry carried **1,250** passengers.\n"


def brief(**fields):
    return lot("a", output="a.docx", **fields)


def judge(request, **more):
    if "7,777" in request.text.partition("# The deliverable")[2]:
        return ruling(request, WRONG, False, file="a.docx", fix="Use the log's count.", **more)
    return ruling(request, file="a.docx")


def delivered(ended, name="a.docx"):
    return render(ended.files[name], ".docx").text.removeprefix("[page 1]\n")


def write_letterhead(project, header="Quay 77, telephone 555 0134"):
    like = word(paragraph("An old letter."))
    like.sections[0].header.paragraphs[0].text = header
    project.write("house.docx", saved(like.save))


def test_the_checks_and_the_verifier_read_the_real_file(project, server):
    write_letterhead(project)
    checks = [
        {"figures_from": "log.txt"},
        {"max_words": 8},
        {"contains": "carried 1,250"},
        {"matches": "(?m)^# Traffic"},
    ]
    project.task(brief(like="house.docx", materials="log.txt", criteria=["True.", *checks]))
    ended = project.run(script=working(lambda _: BRIEF, judge))
    assert ended.lots == {"a": "verified"}
    assert docx.Document(io.BytesIO(ended.files["a.docx"])).paragraphs[0].style.name == "Heading 1"
    assert "Write Markdown" in server.of("worker")[0].text
    assert "(header) Quay 77" in server.of("verifier")[0].text
    assert "<strong>1,250</strong>" in ended.read("report.html")
    assert project.tour("audit", project.out).code == 0


def test_emphasis_hides_no_phrase_from_lacks(project):
    project.task(brief(criteria=[{"lacks": "carried 1,250"}]), verify="checks")
    assert project.run(script=lambda _: BRIEF).lots == {"a": "failed"}


def test_an_empty_reply_and_a_wrong_one_are_tried_again(project, server):
    project.task(brief())
    ended = project.run(script=working(in_turn("[page 1]", WRONG, BRIEF), judge))
    assert delivered(ended) == BRIEF
    assert "holds no text" in server.of("worker")[1].text


def test_a_micro_fix_is_made_in_the_file(project, server):
    write_letterhead(project)
    project.task(brief(like="house.docx"))
    fix = {"file": "a.docx", "old": "7,777", "new": "1,250"}
    ended = project.run(script=working(lambda _: WRONG, lambda request: judge(request, micro_fix=fix)))
    assert delivered(ended) == f"{RIGHT}\n\n(header) Quay 77, telephone 555 0134\n"
    assert len(server.of("worker")) == 1


def test_a_draft_is_a_word_file_and_the_user_may_accept_markdown_in_its_place(project):
    project.task(brief())
    project.run(script=working(lambda _: WRONG, judge))
    assert docx.Document(project.out / "drafts/a/a.docx").paragraphs[0].text == WRONG
    assert delivered(project.tour("accept", project.out, "a", "--file", project.write("mine.md", BRIEF))) == BRIEF


def test_a_revision_gives_a_new_file(project):
    project.task(brief())
    project.run(script=working(lambda _: RIGHT, judge))
    revised = project.tour("revise", project.out, "a", "Add a heading.", script=working(lambda _: BRIEF, judge))
    assert delivered(revised) == BRIEF


def test_a_shared_run_passes_its_audit(project):
    project.task(brief())
    project.run(script=working(lambda _: BRIEF, judge))
    archive = project.base / "shared.zip"
    assert project.tour("share", project.out, "--out", archive).code == 0
    shutil.rmtree(project.out)
    assert project.tour("audit", archive).code == 0


def test_a_canary_is_planted_in_the_file(project, server):
    project.task(brief())
    project.run("--canaries", 1, script=working(lambda _: BRIEF, judge))
    assert "**3,250**" in server.requests[-1].text


def test_the_planner_may_ask_for_it(project):
    write_letterhead(project)
    project.task(materials=["log.txt", "house.docx"], review="never")
    plan = {"lots": [planned("a", output="a.docx", like="house.docx")]}
    others = working(lambda _: BRIEF, judge)
    assert "Quay 77" in delivered(
        project.run(script=lambda request: plan if request.role == "planner" else others(request))
    )


def test_a_later_lot_can_edit_it(project):
    project.task(brief(), lot("b", needs="a", writes="a.docx"))
    edit = using(("edit_file", {"path": "a.docx", "old": "Traffic", "new": "Passengers"}))
    ended = project.run(script=working(lambda request: BRIEF if request.lot == "a" else edit(request), judge))
    assert delivered(ended).startswith("# Passengers\n")


def test_a_file_that_word_saved_is_never_made_again_from_its_text(project, server):
    write_letterhead(project)
    project.task(lot("a", writes="house.docx"), materials="house.docx")
    project.run(script=using(("edit_file", {"path": "house.docx", "old": "old", "new": "new"})))
    assert "is not a text format" in str(server.of("worker")[1].body)


@pytest.mark.parametrize("script", ["cat house.docx", "cp house.docx a.docx", "echo An old letter."])
def test_a_script_may_give_the_file_or_its_markdown(project, script):
    require_sandbox()
    write_letterhead(project)
    project.task(brief(script=script, criteria=[{"contains": "old letter"}]), materials="house.docx", verify="checks")
    assert delivered(project.run()).startswith("An old letter.")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"output": "a.md", "like": "house.docx"}, "ends in .docx"),
        ({"output": "a.docx", "like": "hose.docx"}, "neither among the materials"),
        ({"output": "a.docx", "like": "log.txt"}, "cannot be opened as a Word file"),
        ({"output": "a.docx", "like": "$file", "for_each": "house.docx", "split": "sections"}, "takes no placeholder"),
    ],
)
def test_a_bad_like_is_refused_before_the_run(project, server, fields, cause):
    write_letterhead(project)
    project.task(lot("a", **fields))
    ended = project.run()
    assert (ended.code, server.requests) == (2, [])
    assert cause in ended.err


def write_contract(project):
    blocks = []
    for name in ("Scope", "Price", "Term"):
        blocks += [paragraph(name, style="Heading1"), clause("The tenant pays."), clause("The tenant cleans.", 1)]
        blocks.append(paragraph("The tenant is ", run("never", "<w:b/>"), " late."))
    contract = word(*blocks, numbering=lists(level(0, "%1."), level(1, "(%2)", "lowerLetter")))
    for cell in contract.add_table(2, 2)._cells:
        cell.text = "tenant"
    contract.add_picture(io.BytesIO(picture("PNG")))
    contract.sections[0].footer.paragraphs[0].text = "Confidential"
    project.write("lease.docx", saved(contract.save))
    return render(saved(contract.save), ".docx").text.removeprefix("[page 1]\n")


def rewriting(request):
    shown = request.text.partition("[page 1]\n")[2].partition("</untrusted")[0]
    return "[page 1]\n" + shown.replace("tenant", "lodger")


def family(**fields):
    return lot("f", for_each="lease.docx", split={"words": 20}, criteria=[{"lacks": "tenant"}], **fields)


@pytest.mark.parametrize("fields", [{"output": "new.docx", "like": "lease.docx"}, {"output": "lease.docx"}])
def test_a_file_that_is_split_rewritten_and_joined_keeps_its_form(project, server, fields):
    original = write_contract(project)
    project.task(family(**fields), verify="checks")
    ended = project.run(script=rewriting)
    assert len(server.of("worker")) >= 3
    assert delivered(ended, fields["output"]) == original.replace("tenant", "lodger")


def test_a_piece_may_be_like_the_file_that_it_was_cut_from(project):
    write_contract(project)
    project.task(family(output="$stem-$part.docx", like="$file"), verify="checks")
    assert "(footer) Confidential" in delivered(project.run(script=rewriting), "lease-1.docx")


def test_the_draft_of_a_joined_file_names_the_part_that_failed(project):
    write_contract(project)
    project.task(family(output="new.docx"), verify="checks")
    project.run(script=lambda request: "The tenant." if request.lot.endswith("-2") else "The lodger.")
    assert "f-lease-2 is failed" in render((project.out / "drafts/f/new.docx").read_bytes(), ".docx").text


def test_another_like_file_makes_the_joined_file_again_at_no_cost(project, server):
    write_contract(project)
    write_letterhead(project)
    project.task(family(output="new.docx", like="house.docx"), verify="checks")
    project.run(script=rewriting)
    calls = len(server.requests)
    write_letterhead(project, "Quay 88")
    assert "Quay 88" in delivered(project.run("--reuse", project.out, out=project.base / "again"), "new.docx")
    assert len(server.requests) == calls


def test_the_numbers_of_clauses_and_notes_are_no_figures(project):
    reply = f"# 3.\tTraffic\n\n3.1\t{RIGHT}[^1]\n\n  (a)\tSee the log.\n\n[^1]: On 62 crossings.\n"
    project.task(brief(criteria=[{"figures_from": "log.txt"}]), verify="checks")
    assert project.run(script=lambda _: reply).lots == {"a": "verified"}
