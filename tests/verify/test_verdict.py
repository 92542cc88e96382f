import io

import pytest
from PIL import Image

from tests.project import RIGHT, honest, lot, ruling, using, working
from tests.server import Say


def verdict(*rulings):
    usual = {"passed": True, "reason": "Seen.", "evidence": [{"file": "a.md", "quote": RIGHT}]}
    return {"criteria": [usual | each for each in rulings]}


def quoting(file, quote):
    return verdict({"id": "c1", "evidence": [{"file": file, "quote": quote}]}, {"id": "mission"})


INVALID = {
    "a missing ruling": (verdict({"id": "c1"}), 'no ruling on "mission"'),
    "a repeated ruling": (verdict({"id": "c1"}, {"id": "c1"}, {"id": "mission"}), "2 rulings"),
    "an invented quote": (quoting("a.md", "The ferry sank in May."), "is not in a.md"),
    "a short quote": (quoting("a.md", "ferry"), "too short"),
    "a quote from another file": (quoting("log.txt", RIGHT), "is not in log.txt"),
    "a source alone": (quoting("log.txt", "on 62 crossings"), "must quote the deliverable"),
    "a tool that it never called": (quoting("tool", "No match for banana"), "no result of your tools"),
    "a pass with no evidence": (verdict({"id": "c1", "evidence": []}, {"id": "mission"}), "must quote"),
    "a fail with no reason": (verdict({"id": "c1", "passed": False, "reason": " "}, {"id": "mission"}), "a reason"),
    "a word for a truth value": (verdict({"id": "c1", "passed": "yes"}, {"id": "mission"}), "boolean"),
    "JSON inside prose": ('It says {"criteria": []}, which I reject.', "one JSON object"),
}


@pytest.mark.parametrize(("reply", "told"), INVALID.values(), ids=INVALID)
def test_an_invalid_verdict_goes_back_twice_and_then_counts_for_nothing(project, server, reply, told):
    project.task(lot("a"))
    run = project.run(script=working(honest, lambda _: reply))
    assert (run.code, run.lots, run.files) == (1, {"a": "unverified"}, {})
    assert len(server.of("worker")) == 1 and [told in each.last for each in server.of("verifier")] == [
        False,
        True,
        True,
    ]


def test_a_refusal_is_no_verdict(project):
    project.task(lot("a"))
    assert project.run(script=working(honest, lambda _: Say(stop="refusal"))).lots == {"a": "unverified"}


def test_the_verifier_sees_sources_and_checks_but_nothing_that_the_worker_said(project, server):
    project.task(lot("a", criteria=["Fine.", {"max_words": 30}]), constraints="Be brief.")
    musing = lambda request: RIGHT if request.turn else Say("My secret doubt.", tools=[("grep", {"pattern": "x"})])  # noqa: E731
    assert project.run(script=working(musing)).code == 0
    (asked,) = server.of("verifier")
    assert all(each in asked.text for each in ("62 crossings", "Be brief.", "7 words")) and "secret" not in asked.text
    assert asked.tools == ["read_file", "list_files", "grep"]


def test_a_fail_on_a_mechanical_criterion_counts(project):
    project.grid(retries=0)
    project.task(lot("a", criteria={"min_words": 3}))
    gamed = verdict({"id": "c1", "passed": False, "reason": "Padding."}, {"id": "mission"})
    assert project.run(script=working(honest, lambda _: gamed)).lots == {"a": "failed"}


@pytest.mark.parametrize(
    ("call", "quote", "status"),
    [
        (("grep", {"pattern": "banana"}), "No match for banana", "verified"),
        (("read_file", {"path": "log.txt"}), "on 62 crossings", "unverified"),
        (("read_file", {"path": "all is well here"}), "all is well here", "unverified"),
        (("grep", {"pattern": "all is well here"}), "all is well here", "unverified"),
    ],
    ids=["an absence", "a source read by a tool", "its own words in an error", "its own words echoed"],
)
def test_a_tools_result_is_evidence_only_of_what_no_file_could_show(project, call, quote, status):
    project.task(lot("a"))
    assert project.run(script=working(honest, using(call, then=quoting("tool", quote)))).lots == {"a": status}


def test_an_image_is_shown_and_a_quote_from_it_is_labelled(project, server):
    Image.new("RGB", (8, 8)).save(picture := io.BytesIO(), "PNG")
    project.write("board.png", picture.getvalue())
    project.task(lot("a", materials="board.png"))

    def verifier(request):
        reply = ruling(request)
        reply["criteria"][0]["evidence"] = [
            *reply["criteria"][0]["evidence"],
            {"file": "board.png", "quote": "1,250 on the board"},
        ]
        return reply

    run = project.run(script=working(honest, verifier))
    assert all(any(block.get("type") == "image" for block in each.blocks) for each in server.requests)
    assert (
        run.code == 0
        and "not checked against text" in run.read("report.md")
        and "board.png" in run.report["caveats"][0]
    )
