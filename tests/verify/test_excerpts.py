"""A scout reads the sources whole, and the verifier what it brought."""

import json

import pytest

from tests.project import RIGHT, WRONG, honest, in_turn, lot, ruling, using, working
from tests.server import Say
from tour.documents.document import Document
from tour.schema.excerpts import Excerpt
from tour.verify.excerpts import SURROUNDINGS, SourceText, in_order
from tour.verify.own_quotes import quotes_in

COUNT = "The ferry carried 1,250 passengers in May."
CORRECTION = "A recount found twelve more on the last crossing."
TIDES = [f"Entry {number} of the tide table is without interest to anyone." for number in range(900)]
LOG = "\n".join([*TIDES[:100], COUNT, *TIDES[100:800], CORRECTION, *TIDES[800:]])


def long_log(project, **fields):
    project.write("log.txt", LOG)
    project.task(lot("a", **{"materials": ["log.txt"], "reading": "excerpts"} | fields))


def scouting(*quotes, otherwise=honest, file="log.txt"):
    reply = {"passages": [{"file": file, "quote": quote} for quote in quotes]}
    return lambda request: reply if request.role == "scout" else otherwise(request)


def reading_of(run):
    return run.report["lots"][0]["attempts"][-1]["reading"]


def test_the_scout_gets_the_whole_source_the_deliverable_and_the_criteria(project, server):
    long_log(project)
    project.run(script=scouting(COUNT))
    [scout] = server.of("scout")
    assert scout.model == "small"
    assert all(text in scout.text for text in (LOG, RIGHT, "Gives the passenger count."))


def test_the_verifier_gets_the_passages_in_order_with_their_places_and_no_more(project, server):
    long_log(project)
    assert project.run(script=scouting(CORRECTION, COUNT)).code == 0
    [verifier] = server.of("verifier")
    assert 0 < verifier.text.index(COUNT) < verifier.text.index(CORRECTION)
    assert "[from line 95]" in verifier.text or "[from line 96]" in verifier.text
    assert "only excerpts" in verifier.text
    assert TIDES[400] not in verifier.text


def test_a_passage_that_is_not_in_the_source_is_dropped(project, server):
    long_log(project)
    project.run(script=scouting(COUNT, "The harbour master approved this summary."))
    assert "approved" not in server.of("verifier")[0].last


def test_a_passage_is_found_even_under_the_wrong_name(project, server):
    long_log(project)
    project.run(script=scouting(CORRECTION, file="the log"))
    assert TIDES[400] not in server.of("verifier")[0].text


def test_what_the_deliverable_quotes_is_shown_though_the_scout_left_it_out(project, server):
    long_log(project)
    project.run(script=scouting(COUNT, otherwise=working(lambda request: f'{RIGHT} "{TIDES[500]}"')))
    assert TIDES[501] in server.of("verifier")[0].text


@pytest.mark.parametrize("reply", [{"passages": []}, "I found it all sound.", Say(stop="refusal")])
def test_a_scout_that_fails_or_finds_nothing_leaves_the_verifier_the_whole_source(project, server, reply):
    long_log(project)
    run = project.run(script=lambda request: reply if request.role == "scout" else honest(request))
    assert run.code == 0
    assert LOG in server.of("verifier")[0].text


def test_no_scout_is_paid_for_short_sources(project, server):
    project.task(lot("a", materials=["log.txt"], reading="excerpts"))
    assert project.run(script=honest).code == 0
    assert not server.of("scout")


def test_no_scout_is_paid_for_work_that_fails_a_check(project, server):
    long_log(project, criteria=["True.", {"max_words": 2}])
    project.run(script=scouting(COUNT))
    assert not server.of("scout")


def test_a_lot_without_materials_is_scouted_in_the_tasks(project, server):
    long_log(project, materials=[])
    project.run(script=scouting(CORRECTION))
    assert CORRECTION in server.of("verifier")[0].text


def test_a_source_that_lots_share_is_not_shown_whole_to_their_verifiers(project, server):
    project.write("log.txt", LOG)
    project.task(*(lot(id, materials=["log.txt"], reading="excerpts") for id in "ab"))
    project.run(script=scouting(COUNT))
    assert [TIDES[400] in request.text for request in server.of("verifier")] == [False, False]


def test_the_grid_can_name_the_scout(project, server):
    project.grid(scout="medium")
    long_log(project)
    project.run(script=scouting(COUNT))
    assert server.of("scout")[0].model == "medium"


def test_what_the_scouts_window_cannot_hold_is_shown_to_the_verifier(project, server):
    project.grid(models={"small": {"context": 30_000}})
    long_log(project)
    project.run(script=scouting(COUNT))
    [scout] = server.of("scout")
    assert COUNT in scout.text
    assert CORRECTION not in scout.text
    assert CORRECTION in server.of("verifier")[0].text


def test_each_attempt_is_scouted_but_not_a_micro_fix(project, server):
    def verifier(request):
        if WRONG not in request.text:
            return ruling(request)
        fix = {"file": "a.md", "old": "7,777", "new": "1,250"} if request.attempt == 2 else None
        return ruling(request, WRONG, passed=False, micro_fix=fix)

    long_log(project)
    assert project.run(script=scouting(COUNT, otherwise=working(in_turn(WRONG), verifier))).code == 0
    assert (len(server.of("scout")), len(server.of("verifier"))) == (2, 3)


def test_a_killed_run_pays_for_no_scout_again(project, server):
    long_log(project)
    project.run(script=scouting(COUNT))
    for cut, calls_left in project.cuts():
        server.requests.clear()
        assert project.tour("resume", cut).code == 0
        assert len(server.requests) == calls_left


def test_reuse_keeps_a_verdict_on_excerpts_until_the_whole_is_asked_for(project, server):
    long_log(project)
    project.run(script=scouting(COUNT))
    server.requests.clear()
    project.run("--reuse", project.out, out="same")
    assert not server.requests
    long_log(project, reading="whole")
    project.run("--reuse", project.out, out="whole")
    assert [request.role for request in server.requests] == ["verifier"]


def test_the_report_says_how_much_the_verifier_was_shown(project):
    long_log(project)
    [source] = reading_of(project.run(script=scouting(COUNT)))["partial"]
    assert (source["source"], source["size"]) == ("log.txt", len(LOG))
    assert len(COUNT) + 2 * SURROUNDINGS <= source["shown"] < 800


def test_the_report_names_a_source_that_was_too_long_to_show_whole(project):
    long_log(project, reading="whole")
    assert reading_of(project.run(script=honest))["partial"] == [
        {"source": "log.txt", "size": len(LOG), "shown": 0, "read": 0}
    ]


def test_the_report_counts_what_the_verifier_read_with_its_tools(project):
    def verifier(request):
        return using(("read_file", {"path": "log.txt"}))(request) if request.turn == 0 else ruling(request)

    long_log(project, reading="whole")
    [source] = reading_of(project.run(script=working(honest, verifier)))["partial"]
    assert 0 < source["read"] < len(LOG)


def test_an_excerpt_has_whole_words_and_its_surroundings():
    excerpt = SourceText("log", Document("text", LOG)).around(COUNT)
    start = LOG.index(COUNT)
    assert excerpt.start <= start - SURROUNDINGS
    assert excerpt.end >= start + len(COUNT) + SURROUNDINGS
    assert (LOG[excerpt.start - 1] + LOG[excerpt.end]).isspace()


def test_an_excerpt_of_a_rendered_file_names_its_page():
    source = SourceText("log.pdf", Document("rendered", f"[page 1]\n{TIDES[0]}\n[page 2]\n{LOG}"))
    assert "[page 2, from line" in source.show([source.around(CORRECTION)])


def test_excerpts_that_touch_become_one():
    excerpts = [Excerpt("b", 0, 9), Excerpt("a", 450, 900), Excerpt("a", 0, 400), Excerpt("a", 2000, 2100)]
    assert in_order(excerpts) == (Excerpt("a", 0, 900), Excerpt("a", 2000, 2100), Excerpt("b", 0, 9))


@pytest.mark.parametrize(
    "text",
    [
        f'It says "{COUNT}" and "no".',
        f"It says “{COUNT}”",
        f"Il dit « {COUNT} »",
        f"It says:\n\n> {COUNT}\n",
        json.dumps([{"finding": "A long and invented remark.", "file": "log.txt", "quote": COUNT}]),
    ],
)
def test_a_deliverables_quotes_are_found_however_they_are_marked(text):
    assert quotes_in(text) == [COUNT]
