import json

import pytest

from tour.documents.writing.errors import CannotWrite
from tour.documents.writing.joining import join_replies


def test_prose_has_one_blank_line_between_parts():
    replies = ["\ufeff# One\r\n\r\nText.\n\n\n", " \n", "\n    code\n"]
    assert join_replies("book.md", replies) == "# One\n\nText.\n\n    code\n"


@pytest.mark.parametrize(
    ("replies", "joined"),
    [
        (["a,b\r\n1,2\r\n", "a,b\n3,4"], "a,b\n1,2\n3,4\n"),
        (["a,b\n1,2", "", "a,b\n3,4"], "a,b\n1,2\n3,4\n"),
        (['"a\nb",c\n1,2', '"a\nb",c\n3,4'], '"a\nb",c\n1,2\n3,4\n'),
        (['size 5",b\n1,"2"', 'size 5",b\n3,4'], 'size 5",b\n1,"2"\n3,4\n'),
    ],
)
def test_a_header_that_every_part_has_is_kept_once(replies, joined):
    assert join_replies("all.CSV", replies) == joined


@pytest.mark.parametrize(
    ("path", "replies"),
    [
        ("all.csv", ["yes", "yes"]),
        ("all.csv", ["yes\nno", "yes"]),
        ("all.csv", ['"Dear all,\none",1', '"Dear all,\ntwo",2']),
        ("all.tsv", ["\t1\n2\t", "3\t4\n\t"]),
        ("all.jsonl", ["{}\n[1]", "{}\n[2]"]),
    ],
)
def test_no_data_row_is_dropped(path, replies):
    assert join_replies(path, replies) == "\n".join(replies) + "\n"


def test_a_part_without_the_header_of_the_others_is_refused():
    with pytest.raises(CannotWrite, match="part 3 does not begin with the header a"):
        join_replies("all.csv", ["a\n1", "a\n2", "b\n3"])


def test_arrays_are_concatenated_and_other_parts_become_elements():
    joined = join_replies("all.json", ["[1, [2]]", " [ ] ", '{\n  "a": "b"\n}', "null", '"[x]"'])
    assert json.loads(joined) == [1, [2], {"a": "b"}, None, "[x]"]


def test_numbers_in_json_stay_as_they_were_written():
    assert join_replies("all.json", ["[1.10]", "1e999"]) == "[\n  1.10,\n  1e999\n]\n"


@pytest.mark.parametrize("part", ["Here it is: [1]", "", "[NaN]", "[1],[2]", "[" * 100_000], ids=lambda part: part[:9])
def test_a_part_that_is_not_json_is_named(part):
    with pytest.raises(CannotWrite, match=r"all\.json cannot be joined: part 2 "):
        join_replies("all.json", ["[]", part])


@pytest.mark.parametrize(("path", "joined"), [("all.json", "[]\n"), ("all.csv", "\n"), ("all.md", "\n")])
def test_an_empty_family_gives_an_empty_file(path, joined):
    assert join_replies(path, []) == joined


def test_text_is_not_passed_off_as_a_word_file():
    with pytest.raises(CannotWrite, match="replies are text"):
        join_replies("book.pdf", ["One."])
