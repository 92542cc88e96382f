"""A true quote is found however it was retyped, and a false one is not."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tour.checks.quotes import find_in_text, find_quote
from tour.documents.document import Document
from tour.documents.passages import search, tolerant
from tour.documents.passages.exact import normal_form

TRUE_QUOTES = [
    *[(f"the buyer{mark}s fee", "the buyer's fee") for mark in "’‘ʼ´′＇`"],
    ("the buyer's fee", "the buyer’s fee"),
    ("the “Goods” are", 'the "Goods" are'),
    ("the “Goods” are", "the 'Goods' are"),
    ("die „Ware“ ist", 'die "Ware" ist'),
    ("le «\u202fbien\xa0» est", 'le "bien" est'),
    ("le « bien » est", 'le " bien " est'),
    ("le « bien » est", "le «bien» est"),
    ('le "bien" est', "le « bien » est"),
    ("die »Ware« und »Geld« da", 'die "Ware" und "Geld" da'),
    ("a 5″ nail", 'a 5" nail'),
    *[(f"pages 10{dash}20", "pages 10-20") for dash in "‐‑‒–—―−"],
    ("it is -5", "it is −5"),
    ("late—very late", "late--very late"),
    ("late--very late", "late—very late"),
    ("inter\xadnational", "international"),
    ("inter\u200bnational \ufeff law", "international law"),
    ("international law", "inter\xadnational\u200d law"),
    ("inter-\nnational", "international"),
    ("INTER‐ \r\n  NATIONAL", "INTERNATIONAL"),
    ("inter\xad\nnational", "international"),
    ("a well-\nknown inter-\nnational firm", "a well-known international firm"),
    ("it’s well-\nknown", "it's well- known"),
    ("pages 10-\n20", "pages 10-20"),
    ("late—\nvery late", "late—very late"),
    ("合同自签字\n之日起生效", "合同自签字之日起生效"),
    ("金额为，\n100元", "金额为,100元"),
    ("この契約は、\nサーバー\nに適用", "この契約は、サーバーに適用"),
    ("สัญญานี้\nมีผล", "สัญญานี้มีผล"),
    ("a **firm** and *final* _offer_ of `ten` days", "a firm and final offer of ten days"),
    ("a **firm** and *final* offer", "a **firm** and final offer"),
    ("a ***firm*** and **very *final*** offer", "a firm and very final offer"),
    ("a **_firm_** and __very final__ offer", "a firm and very final offer"),
    ("Fee (**net**): **5**%", "Fee (net): 5%"),
    ("a **firm\noffer** here", "a firm offer here"),
    ("call **`__init__`** or `a*b` now", "call __init__ or a*b now"),
    ("这是**重要**的", "这是重要的"),
    ("“**Goods**” means", '"Goods" means'),
    ("cafe\u0301’s ﬁne", "café's fine"),
]
FALSE_QUOTES = [
    ("it’s 5 degrees", "it's -5 degrees"),
    ("it’s −5 degrees", "it's 5 degrees"),
    ("−5 isn’t warm", "5 isn't warm"),
    ("10–20 units", "-20 units"),
    ("it’s 500", "it's 50"),
    ("it’s 5.25", "it's 5"),
    ("0.5 isn’t much", "5 isn't much"),
    ("it’s 1.5", "it's 1,5"),
    ("it’s due", "it's Due"),
    ("it’s due", "its due"),
    ("5’ wide", '5" wide'),
    ("it is - 5", "it is -5"),
    ("it is -\n5", "it is -5"),
    ("take 5–3", "take 5--3"),
    ("10-20", "1020"),
    ("1020", "10-20"),
    ("10-\n20", "1020"),
    ("10\xad\n20", "1020"),
    ("it is \xad5", "it is 5"),
    ("form A-\n20", "form A20"),
    ("x-\ny", "xy"),
    ("三-\n五", "三五"),
    ("10\n20", "1020"),
    ("๑๐\n๒๐", "๑๐๒๐"),
    ("re-sign it", "resign it"),
    ("re- sign it", "resign it"),
    ("inter-\nnational", "inter national"),
    ("late—\nvery", "latevery"),
    ("now here", "nowhere"),
    ("now\nhere", "nowhere"),
    ("now \u200bhere", "nowhere"),
    ("now\u200bhere", "now here"),
    ("**now** *here*", "nowhere"),
    ("合同 生效", "合同生效"),
    ("아버지가\n방에", "아버지가방에"),
    ("a*b", "ab"),
    ("ab", "a*b"),
    ("a*b*c", "abc"),
    ("2**3**4", "234"),
    ("a * b * c", "a b c"),
    ("長さ*幅*高さ", "長さ幅高さ"),
    ("snake_case_name", "snakecasename"),
    ("def __init__(self)", "def init(self)"),
    ("the __init__ method", "the init method"),
    ("the `_private_` name", "the private name"),
    ("f(*args, **kwargs)", "f(args, kwargs)"),
    ("*p = 0;\nchar* q", "char q"),
    ("x = `ls`", "x = ls"),
    ("don`t and won`t", "dont and wont"),
    ("```\nsay *this* now\n```", "say this now"),
    ("a *note\n\nand more* here", "a note and"),
    ("any text", "** — \u200b"),
]


@pytest.mark.parametrize(("passage", "quote"), TRUE_QUOTES)
def test_a_true_quote_is_found_and_its_offsets_are_the_passage(passage, quote):
    text = f"Ｆirst  ﬁeld\u200b…\n\nSo: {passage} (end)"
    match = find_in_text(quote, text)
    assert text[match.start : match.end] == passage
    assert match.line == 3
    assert match.last_line == 3 + passage.count("\n")


@pytest.mark.parametrize(("text", "quote"), FALSE_QUOTES)
def test_a_false_quote_is_not_found(text, quote):
    assert find_in_text(quote, text) is None


@pytest.mark.parametrize(
    ("text", "quote", "counts"),
    [
        ("the fee is due", "fee" + "\u200b" * 12, False),
        ("the f" + "\u200b" * 12 + "ee is due", "f" + "\u200b" * 12 + "ee", False),
        ("\u200b", "\u200b", False),
        ("so ***it’s*** **a** fee", "***it's*** **a**", False),
        ("so a—b—c—d—e it is", "a--b--c--d--e", False),
        ("so it’s twelve! yes", "it's twelve!", True),
        ("so it’s eleven yes", "it's eleven", False),
        ("**Total**", "Total", True),
        ("so it’s due\n**it’s** due", "it's due", True),
    ],
)
def test_marks_that_can_be_dropped_do_not_make_a_quote_long_enough(text, quote, counts):
    assert find_in_text(quote, text).substantial == counts


def test_an_exact_match_wins_over_an_earlier_tolerant_one():
    assert find_in_text("the buyer's fee", "the buyer’s fee\nand the buyer's fee too").line == 2


def test_a_word_may_be_broken_across_a_page():
    document = Document("rendered", "[page 1]\nOne.\n[page 2]\nIt’s inter-\n[page 3]\nnational law.")
    for quote in ("It's international law", "It's inter-\n[page 3]\nnational law", "It's inter- [page 3] national law"):
        match = find_quote(quote, document)
        assert match.place == "page 2"
        assert document.text[match.start : match.end] == "It’s inter-\n[page 3]\nnational law"


def test_a_tolerant_match_names_its_own_cell():
    document = Document("rendered", "[sheet Fares]\n[A1] North | [B1] the day’s fare | [C1] 12")
    assert find_quote("the day's fare | 12", document).place == "sheet Fares, cell B1"


def first_line_by_the_exact_rule(quote, text):
    lines = [normal_form(line) for line in text.split("\n")]
    if quote in lines:
        return lines.index(quote) + 1
    start = normal_form(text).index(quote)
    return next(number for number in range(1, len(lines) + 1) if len(normal_form(" ".join(lines[:number]))) > start)


@settings(derandomize=True, max_examples=300)
@given(st.text("abc \n\n\r\xa0-’'*´\u0301\u200bﬁㄱㅏ，", min_size=1, max_size=30), st.data())
def test_an_exact_quote_keeps_its_line(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    quote = normal_form(normal_form(f"{text}.")[start : start + data.draw(st.integers(2, 8))]) or "."
    match = find_in_text(quote, f"{text}.")
    assert match.line == first_line_by_the_exact_rule(quote, f"{text}.")
    assert quote in normal_form(f"{text}."[match.start : match.end])


def letters_and_digits(text):
    return [character for character in unicodedata.normalize("NFKC", text) if character.isalnum()]


@settings(derandomize=True, max_examples=300)
@given(st.text("ab1漢 \n-—’«»*_`\xad\u200b", max_size=20), st.data())
def test_a_match_never_has_other_letters_or_digits_than_its_quote(text, data):
    quote = "".join(character for character in text if data.draw(st.integers(0, 4)))
    match = find_in_text(quote, text)
    if match:
        assert letters_and_digits(text[match.start : match.end]) == letters_and_digits(quote)


def test_only_the_last_few_texts_stay_prepared():
    first = search.searchable("row 0")
    assert search.searchable("row 0") is first
    for number in range(1, search.MAX_TEXTS_KEPT + 1):
        search.searchable(f"row {number}")
    assert search.searchable("row 0") is not first


def test_the_search_of_a_text_that_repeats_itself_is_bounded(monkeypatch):
    text = "a " * 100 + "a’a"
    assert find_in_text("a a a'a", text)
    monkeypatch.setattr(tolerant, "MAX_CHARACTERS_REJECTED", 100)
    assert find_in_text("a a a'a", text) is None
