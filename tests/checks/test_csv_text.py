import pytest

from tour.checks import csv_text


@pytest.mark.parametrize(
    "text",
    [
        "name\nAda\nGrace\n",
        "4210\n17\n",
        "comment\nThe ferry was late.\nNobody said why!\n",
        'What did you think?\n"Late, again."\n',
        "# of boats\n7\n",
        "Order no.\n7\n",
        "id,text\n1,The ferry was late.\n",
        "1,The ferry was late.\n2,Nobody said why.\n",
        "name, units, unit price\nOar, 2, 7\n",
        "a|b\n1|2\n",
        "a,b\n-,-\n",
        "名前\n太郎\n",
        "名前,金額\n太郎,5\n",
    ],
)
def test_a_table_parses(text):
    assert len(csv_text.parse(text)) == text.count("\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("| region | revenue |\n|---|---|\n| North | 4210 |", "Markdown table"),
        ("region | revenue\n:-- | --:\nNorth | 4210", "Markdown table"),
        ("| region |\n| - |\n| North |", "Markdown table"),
        ("The north sold many boats.", "prose"),
        ("I could not find the file.\nPlease send it again.", "prose"),
        ("I could not find the file", "prose"),
        ("Sorry, I cannot do that.", "prose"),
        ("Sales rose, and costs fell.\nStaff left, and nobody came.", "prose"),
        ("Here is the list:\nAda\nGrace", "prose"),
        ("# Report\n\nSales rose", "prose"),
        ("- Ada\n- Grace", "prose"),
        ("```csv\nname\n```", "prose"),
        ("今年的收入增加了。", "prose"),
        ("Sales\n\nThe north sold many boats.\n\nThe south sold few of them.\n", "prose"),
        ("The north sold many boats and\nthe south sold few of them.\n", "prose"),
    ],
)
def test_other_text_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        csv_text.parse(text)


def test_lines_are_whole_across_blocks():
    text = "a\u2028b,c\n" * 50_000 + "end"
    assert list(csv_text.lines(text)) == ["a\u2028b,c\n"] * 50_000 + ["end"]
