"""The price of a plan, of the top model alone, and of each cheaper way."""

import asyncio
import io
import re

import pytest
from PIL import Image

from tests.project import lot
from tests.tables.scripts import KIND
from tour.api.check import check_task
from tour.api.options import Options

CHEAP = {"small": {"input": 0.1, "output": 0.5}}
REPORT = "The ferry left the harbour at dawn, and the tide was high.\n\n" * 500
LABELS = lot("a", for_each="rows.csv", split="rows", columns=KIND, tier="haiku")
TERMS = lot("a", for_each="reports/*", columns={"tide": "How was the tide?"}, tier="haiku")


@pytest.fixture
def price(project):
    project.grid(models=CHEAP)
    project.write("rows.csv", "who,text\n" + "".join(f"anon,Ferry {number} was late\n" for number in range(600)))
    for number in range(8):
        project.write(f"reports/{number}.txt", f"Report {number}.\n\n{REPORT}")

    def of(*lots, batch=False, **fields):
        project.task(*lots, **{"budget": 100} | fields)
        return asyncio.run(check_task(project.root / "task.yaml", Options(batch=batch))).estimate

    return of


def way(estimate, words):
    return next((way for way in estimate.ways if words in way.choice), None)


@pytest.mark.parametrize(
    ("whole", "cut"),
    [
        ("reports/*", lot("a", for_each="reports/*")),
        ("reports/*", lot("a", for_each="reports/*", split={"words": 300})),
        ("reports/*", TERMS),
        ("reports/*", TERMS | {"split": {"words": 300}}),
        ("rows.csv", lot("a", for_each="rows.csv", split={"rows": 3})),
        ("rows.csv", LABELS),
        ("rows.csv", LABELS | {"split": {"rows": 1}}),
    ],
)
def test_the_top_model_alone_does_not_depend_on_the_cut(price, whole, cut):
    assert price(cut).top_model_alone == pytest.approx(price(lot("a", materials=whole)).top_model_alone, rel=0.2)


def test_the_top_model_alone_reads_a_file_once_however_many_lots_name_it(price):
    once = price(lot("a", materials="reports/"))
    twice = price(lot("a", materials="reports/"), lot("b", materials="reports/*.txt"))
    assert twice.top_model_alone == once.top_model_alone


def test_text_is_counted_at_two_and_a_half_characters_to_a_token(price, project):
    short = [{"max_words": 10}]
    before = price(lot("a", materials="log.txt", criteria=short)).top_model_alone
    project.write("log.txt", project.read("log.txt") + "x" * 25_000)
    after = price(lot("a", materials="log.txt", criteria=short)).top_model_alone
    assert after - before == pytest.approx(10_000 * 5 / 1e6, rel=0.01)


def test_a_picture_is_counted(price, project):
    picture = io.BytesIO()
    Image.new("RGB", (20, 20)).save(picture, "PNG")
    project.write("map.png", picture.getvalue())
    with_picture = price(lot("a", materials=["log.txt", "map.png"])).top_model_alone
    assert with_picture - price(lot("a", materials="log.txt")).top_model_alone > 2_000 * 5 / 1e6


def test_a_table_of_long_items_pays_a_scout_and_far_less_than_the_top_model_alone(price):
    estimate = price(TERMS)
    assert estimate.by_role["scout"] > 0
    assert estimate.total < estimate.top_model_alone / 3


def test_a_short_source_pays_no_scout(price):
    assert "scout" not in price(lot("a", materials="log.txt", reading="excerpts")).by_role


def test_a_family_too_small_for_a_sample_pays_no_screen(price):
    assert "screen" not in price(TERMS | {"verify": "sample"}).by_role


def test_a_script_that_code_checks_is_free(price):
    assert price(lot("a", script="wc -l log.txt", verify="checks", criteria=[{"min_words": 1}])).total == 0


def test_the_verification_of_the_merged_result_is_counted(price):
    assert price(lot("a"), done="Is true.").total > price(lot("a")).total


@pytest.mark.parametrize(
    ("written", "line", "fields"),
    [
        (TERMS | {"reading": "whole"}, "reading: excerpts", {"reading": "excerpts"}),
        (lot("a", materials="reports/*"), "reading: excerpts", {"reading": "excerpts"}),
        (LABELS, "verify: sample", {"verify": "sample"}),
        (lot("a", for_each="rows.csv", split={"rows": 2}), "verify: sample", {"verify": "sample"}),
        (LABELS | {"tier": "opus"}, "tier: haiku", {"tier": "haiku"}),
        (LABELS | {"split": {"rows": 5}}, "split: {rows: 100}", {"split": {"rows": 100}}),
        (lot("a", for_each="rows.csv", split="rows"), "split: {rows: 100}", {"split": {"rows": 100}}),
    ],
)
def test_a_cheaper_way_costs_what_the_task_does_with_its_line(price, written, line, fields):
    estimate = price(written)
    offered = estimate.total - way(estimate, f"`{line}` on a").saving
    assert offered == pytest.approx(price(written | fields).total, rel=0.02)


def test_all_the_ways_together_cost_what_the_task_does_with_them_all(price):
    estimate = price(LABELS | {"tier": "opus"})
    with_all = price(LABELS | {"verify": "sample", "split": {"rows": 100}}, batch=True)
    assert estimate.total - way(estimate, "all of the above").saving == pytest.approx(with_all.total, rel=0.1)


@pytest.mark.parametrize(
    ("written", "words"),
    [
        (lot("a", materials="log.txt"), "excerpts"),
        (lot("a", materials="reports/*", writes="notes/"), "excerpts"),
        (lot("a", materials="reports/*", writes="notes/"), "--batch"),
        (TERMS, "sample"),
        (TERMS | {"split": {"words": 300}}, "split"),
        (lot("a", for_each="reports/*", split={"words": 300}, criteria=[{"max_words": 50}]), "split"),
        (LABELS, "tier"),
        (LABELS, "one lot"),
    ],
)
def test_a_way_that_does_not_apply_is_not_offered(price, written, words):
    assert not way(price(written), words)


def test_batches_are_not_offered_by_a_provider_without_them(price, project):
    project.grid(models={"judge": {"provider": "vertex"}})
    assert not way(price(LABELS), "--batch")


def test_small_lots_are_offered_one_lot(price):
    assert way(price(*(lot(id, materials="log.txt") for id in "abc")), "one lot")


def test_a_batch_halves_the_price(price):
    assert price(lot("a"), batch=True).total == pytest.approx(price(lot("a")).total / 2)


def test_the_first_lots_of_a_split_family_are_not_batched(price):
    direct = price(LABELS).by_lot
    batched = price(LABELS, batch=True).by_lot
    assert [round(batched[id] / direct[id], 2) for id in ("a-rows-5", "a-rows-6")] == [1, 0.5]


def test_a_samples_looks_are_not_batched(price):
    sampled = LABELS | {"verify": "sample"}
    assert price(sampled, batch=True).by_role["verifier"] == price(sampled).by_role["verifier"]


def test_each_step_of_needs_adds_two_rounds(price):
    assert price(lot("a"), lot("b"), lot("c", needs=["a", "b"]), batch=True).rounds.expected == 4


def test_the_budget_that_is_offered_makes_the_fewest_rounds(price):
    family = lot("a", for_each="rows.csv", split={"rows": 10})
    tight = price(family, batch=True, budget=3).rounds
    assert tight.expected > price(family, batch=True, budget=tight.budget_for_fewest).rounds.expected == 2


def test_check_shows_the_price_beside_the_top_model_alone_and_the_cheaper_ways(price, project):
    price(LABELS)
    shown = project.tour("check", "task.yaml").out
    assert re.search(r"(?s)Estimate.*\$.*top model alone.*\$.*\$[\d.]+ with `verify: sample` on a", shown)


def test_check_says_how_many_rounds_to_expect(project):
    project.task(lot("a"))
    assert "Expect 2 rounds" in project.tour("check", "task.yaml", "--batch").out
