"""The `quotes` check of a stated page."""

import json

import docx
import pytest

from tests.documents.samples import pdf, saved
from tests.project import lot
from tour.checks.pages import page_ranges
from tour.checks.quotes import pages_with_quote
from tour.documents.document import Document
from tour.documents.rendering import render

LEASE = pdf("The tenant's rent is due.", "The lease ends after inter-", "national talks.", "The tenant’s rent is due.")


@pytest.fixture
def check(project):
    """The lot's status and what the check said, for a reply that is one quote."""

    def run(**cell):
        project.write("lease.pdf", LEASE)
        project.write("lease.txt", "The tenant's rent is due.")
        project.grid(retries=0)
        project.task(lot("a", output="a.json", criteria=[{"quotes": True}]), materials="lease.*", verify="checks")
        ended = project.run(script=lambda request: json.dumps(cell))
        return ended.lots["a"], json.dumps(ended.report)

    return run


@pytest.mark.parametrize("page", [4, "pp. 3-4", None])
def test_a_quote_passes_on_any_page_that_has_it(check, page):
    status, _ = check(file="lease.pdf", quote="The tenant's rent is due.", page=page)
    assert status == "verified"


@pytest.mark.parametrize(
    ("page", "told"), [(2, "is on pages 1, 4 of lease.pdf, but"), (0, "is on pages 1, 4"), ("iv", "is not a number")]
)
def test_a_wrong_page_fails_and_the_right_one_is_named(check, page, told):
    status, report = check(file="lease.pdf", quote="The tenant's rent is due.", page=page)
    assert status == "failed"
    assert told in report


def test_a_page_of_a_file_without_pages_is_said_to_be_unchecked(check):
    status, report = check(file="lease.txt", quote="The tenant's rent is due.", page=7)
    assert status == "verified"
    assert "1 stated page not checked (no pages in lease.txt)" in report


def test_a_quote_that_spans_two_pages_is_on_both():
    assert pages_with_quote("ends after international talks", render(LEASE, ".pdf")) == [2, 3]


def test_a_quoted_marker_does_not_put_a_quote_on_its_page():
    document = Document("rendered", "[page 1]\nThe rent is due.\n[page 2]\nOther text.")
    assert pages_with_quote("The rent is due.\n[page 2]", document) == [1]


def test_a_footer_of_a_word_file_may_be_on_any_page():
    word = docx.Document()
    word.add_paragraph("One.")
    word.add_page_break()
    word.add_paragraph("The second page.")
    word.sections[0].footer.paragraphs[0].text = "Confidential draft"
    document = render(saved(word.save), ".docx")
    assert pages_with_quote("Confidential draft", document) == [1, 2]
    assert pages_with_quote("The second page.", document) == [2]


@pytest.mark.parametrize("page", [7, 7.0, "7", " 7 ", "p. 7", "p7", "Page 7", "[page 7]", "７", [7]])
def test_the_ways_to_state_one_page(page):
    assert page_ranges(page) == [range(7, 8)]


@pytest.mark.parametrize("page", ["7-8", "pp. 7–8", "pages 7 to 8", "7, 8", "7 and 8", [7, 8]])
def test_the_ways_to_state_two_pages(page):
    assert [number for pages in page_ranges(page) for number in pages] == [7, 8]


@pytest.mark.parametrize("page", [True, -7, 7.5, "vii", "8-7", "section 7", {"number": 7}, [], "9" * 20])
def test_what_is_no_page(page):
    assert page_ranges(page) is None
