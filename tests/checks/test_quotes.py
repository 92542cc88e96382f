import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tour.checks.quotes import find_in_text

WORDS = st.lists(st.text("abcéèü漢", min_size=1, max_size=6), min_size=1, max_size=30)
GAPS = st.sampled_from([" ", "  ", "\n", "\xa0", "\t", " \n\n "])


def single_spaced(text):
    return " ".join(text.split())


@given(WORDS, st.data())
def test_a_quote_is_found_whatever_its_white_space_and_form(words, data):
    text = "".join(word + data.draw(GAPS) for word in words)
    start = data.draw(st.integers(0, len(words) - 1))
    end = data.draw(st.integers(start + 1, len(words)))
    quote = data.draw(GAPS).join(words[start:end])

    match = find_in_text(unicodedata.normalize("NFD", quote), text)

    matched_lines = text.split("\n")[match.line - 1 : match.last_line]
    assert single_spaced(quote) in single_spaced("\n".join(matched_lines))
    assert find_in_text(f"{quote}z", text) is None


@pytest.mark.parametrize(
    ("quote", "counts"), [("Yes.", True), ("twelve chars", True), ("eleven char", False), ("es.", False)]
)
def test_a_quote_is_twelve_characters_or_a_whole_line(quote, counts):
    assert find_in_text(quote, "  Yes.\nthese twelve chars and eleven chars").substantial == counts
