import pytest

from tour.schema.text import word_count


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("one - two | 3 …", 3),
        ("今年的收入增加了。", 9),
        ("売上は4210円でした。", 9),
        ("新しいiPhone 17を買う", 8),
        ("コーヒー\u3000か\u3099", 5),
        ("매출이 크게 늘었다", 3),
    ],
)
def test_words_are_counted_as_a_word_processor_counts_them(text, words):
    assert word_count(text) == words
