import io

import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.documents.samples import picture, saved
from tour.checks.quotes import find_quote
from tour.documents import limits
from tour.documents.rendering import render
from tour.documents.splitting.sections import split_sections

BOX = (0, 0, 900_000, 900_000)
TITLE_ONLY = 5


@pytest.fixture
def deck():
    return pptx.Presentation()


def add_slide(deck, title):
    slide = deck.slides.add_slide(deck.slide_layouts[TITLE_ONLY])
    slide.shapes.title.text = title
    return slide


def read(deck):
    return render(saved(deck.save), ".pptx")


def test_slides_are_read_with_their_groups_and_notes(deck):
    add_slide(deck, "Plan").notes_slide.notes_text_frame.text = "Say it slowly."
    hidden = add_slide(deck, "Costs")
    hidden.element.set("show", "0")
    hidden.shapes.add_group_shape().shapes.add_textbox(*BOX).text = "A second shop\vin Lyon"
    document = read(deck)
    assert document.text == (
        "[slide 1]\n# Plan\n(notes) Say it slowly.\n[slide 2]\n(this slide is hidden)\n# Costs\nA second shop in Lyon\n"
    )
    assert find_quote("A second shop", document).place == "slide 2"
    assert document.notes == ()


def test_runs_keep_their_links_numbers_and_striking_out(deck):
    paragraph = add_slide(deck, "Fees").shapes.add_textbox(*BOX).text_frame.paragraphs[0]
    old, new = paragraph.add_run(), paragraph.add_run()
    old.text = "500"
    old.font._element.set("strike", "sngStrike")
    new.text = "650"
    new.hyperlink.address = "https://example.org"
    settings = paragraph._p.get_or_add_pPr()
    settings.append(settings.makeelement(settings.tag.replace("pPr", "buAutoNum"), type="alphaLcParenR", startAt="3"))
    assert "c) ~~500~~650 (link: https://example.org)\n" in read(deck).text


def test_tables_and_charts_give_their_numbers_and_a_picture_is_announced(deck):
    shapes = add_slide(deck, "Figures").shapes
    table = shapes.add_table(1, 3, *BOX).table
    table.cell(0, 0).merge(table.cell(0, 1))
    table.cell(0, 0).text = "Total"
    table.cell(0, 2).text = "160"
    shares = CategoryChartData(number_format="0.0%")
    shares.categories = ["North", "South"]
    shares.add_series("Share", (0.124, 0.876))
    shapes.add_chart(XL_CHART_TYPE.PIE, *BOX, shares)
    shapes.add_picture(io.BytesIO(picture("PNG")), 0, 0)
    document = read(deck)
    assert (
        "| Total | [merged with left] | 160 |\n(chart)\n| Share | North: 12.4% | South: 87.6% |\n(picture"
        in document.text
    )
    assert "has pictures" in document.notes[0]


def test_a_section_of_a_deck_reads_back_under_its_slide(deck):
    for title in ["First", "Second"]:
        add_slide(deck, title).shapes.add_textbox(*BOX).text = "Some more words are here."
    _, second = split_sections("plan.pptx", read(deck), 6)
    assert render(second.data, ".pptx").text == "[slide 2]\n# Second\nSome more words are here.\n"


def test_the_limit_on_unpacked_size_holds(deck, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(limits.TooLarge):
        read(deck)


def test_a_shape_keeps_its_link(deck):
    button = add_slide(deck, "Order").shapes.add_textbox(*BOX)
    button.text = "Buy"
    button.click_action.hyperlink.address = "https://example.org"
    assert "Buy\n(link: https://example.org)\n" in read(deck).text


def test_a_covered_cell_says_with_which_it_is_merged(deck):
    table = add_slide(deck, "Figures").shapes.add_table(2, 2, *BOX).table
    table.cell(0, 0).merge(table.cell(1, 1))
    table.cell(0, 0).text = "All"
    assert "| All | [merged with left] |\n| [merged with above] | [merged with left] |\n" in read(deck).text
