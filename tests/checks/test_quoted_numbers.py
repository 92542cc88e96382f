import pytest

from tour.checks.quotes import find_in_text

CUT = [
    ("a fee of 15,000 is due", "5,000 is due"),
    ("a fee of 5,000,000 is due", "a fee of 5,000"),
    ("a fee of 1,500,000 is due", "500,000 is due"),
    ("a fee of 5,000.75, due now", "a fee of 5,000."),
    ("a fee of 5000", "a fee of 500"),
    ("a rate of 0.5% a year", "5% a year"),
    ("a rate of .5% a year", "5% a year"),
    ("un taux de 2,5 %", "un taux de 2"),
    ("a result of -5,000 in all", "5,000 in all"),
    ("a result of −$5,000 in all", "$5,000 in all"),
    ("a result of -**5,000** in all", "5,000 in all"),
    ("a fee of $5 million", "a fee of $5"),
    ("a fee of **$5** million", "a fee of $5"),
    ("a fee of $5M", "a fee of $5"),
    ("un prix de 5 000 000", "un prix de 5 000"),
    ("un prix de 15 250 €", "250 €"),
    ("un prix de 15\u202f250", "un prix de 15"),
    ("CHF 15'250 net", "250 net"),
    ('North,"15,000",7', 'North,"15'),
    ("under Section 4.2", "under Section 4"),
    ("売上は１５，０００円", "000円"),
    ("收入为4210万元", "收入为4210"),
    ("一万五千元", "五千元"),
    ("within forty-five days", "five days"),
    ("within sixty days", "within six"),
    ("one hundred and twenty days", "twenty days"),
    ("the buyer’s fee of 5 000 000", "the buyer's fee of 5 000"),
]
WHOLE = [
    ("a fee of 5,000, due now", "a fee of 5,000"),
    ("a fee of 5,000. 7 days later", "a fee of 5,000."),
    ("a fee of $5,000 is due", "5,000 is due"),
    ("a rate of 5% a year", "a rate of 5"),
    ("a fee of 5,000² is due", "a fee of 5,000"),
    ("North,120,135\nSouth,7,8", "North,120"),
    ("North,120,135,150\n", "135,150"),
    ("17,120,North", "120,North"),
    ("17,2026-01-03,North", "2026-01-03,North"),
    ("North 120 135 150\nSouth 7", "North 120"),
    ("North 120 135 150\nsouth 7", "135 150"),
    ("from 10-20 boats", "20 boats"),
    ("- 5 boats sank", "5 boats sank"),
    ("the fleet—5 boats—sank", "5 boats"),
    ("4.2 The fee is due", "The fee is due"),
    ("it ended in 2025\n300 boats came", "300 boats came"),
    ("分别为120，135", "分别为120"),
    ("someone often says so", "one often"),
]


@pytest.mark.parametrize(("text", "quote"), CUT)
def test_a_quote_cannot_be_cut_out_of_a_longer_number(text, quote):
    assert find_in_text(quote, text) is None
    assert find_in_text(text, text)


@pytest.mark.parametrize(("text", "quote"), WHOLE)
def test_a_quote_may_start_or_end_beside_a_number(text, quote):
    assert find_in_text(quote, text)


def test_the_true_occurrence_is_found_after_a_cut_one():
    assert find_in_text("5,000 is due", "First 15,000 is due.\nThen 5,000 is due.").line == 2
