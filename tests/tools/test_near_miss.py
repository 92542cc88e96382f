"""What edit_file says when `old` is almost in the file."""

from tests.project import lot, using
from tour.tools.near_miss import describe_near_miss


def test_a_near_miss_is_shown_and_not_edited(project, server):
    project.write("a.txt", "Terms\nThe buyer’s fee is due.\n")
    project.grid(retries=0)
    project.task(lot("a", writes="a.txt", materials="a.txt"))
    edit = ("edit_file", {"path": "a.txt", "old": "buyer's fee", "new": "price"})
    run = project.run(script=using(edit))
    assert "line 2" in server.requests[1].last
    assert "The buyer’s fee is due." in server.requests[1].last
    assert "a.txt" not in run.files


def test_the_text_is_shown_with_its_own_indentation():
    description = describe_near_miss("    if a:\n        b()", "def f():\n\tif a:\n\t\tb()\nf()")
    assert description.endswith(":\n\tif a:\n\t\tb()")
    assert "It holds tabs." in description


def test_an_invisible_character_is_named():
    assert "U+00AD (soft hyphen)" in describe_near_miss("international", "inter\xadnational")


def test_only_part_of_a_very_long_line_is_shown():
    assert len(describe_near_miss("it's", "word " * 1000 + "it’s" + " word" * 1000)) < 600


def test_other_words_are_no_near_miss():
    assert describe_near_miss("the fee is 6", "the fee is 5") is None


def test_an_empty_old_is_no_near_miss():
    assert describe_near_miss("", "the fee is 5") is None
