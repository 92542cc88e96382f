"""Each row is a source, a right restatement of it, and wrong ones that differ as little as they can."""

import pytest

from tests.checks.figures.reading import missing

WITHOUT_SPACES = [
    (
        "今年收入为4210元。",
        "今年收入为4210元。",
        "今年收入为9999元。",
        "收入为421元",
        "收入为4210美元",
        "收入为4210万元",
    ),
    ("売上は4210円でした。", "Sales were 4,210 yen.", "Sales were 4,201 yen.", "Sales were $4,210."),
    ("売上は４，２１０円", "4210 yen", "210 yen"),
    ("分别为120，135。", "120 and 135", "120,135"),
    ("收入4210万元", "42.1 million yuan", "4,210 yuan", "421 million yuan"),
    ("利润1.2亿", "120 million", "1.2 million", "1.2 billion"),
    ("1億2000万円", "120 million yen", "100 million yen", "20 million yen"),
    ("35,000人", "3万5千人", "3万6千人", "3万人"),
    ("2.5万亿元", "2.5 trillion yuan", "25,000 yuan"),
    ("四十五天内付款", "45 days", "40 days", "5 days"),
    ("45 days", "四十五天", "五十四天"),
    ("三百零五万円", "3,050,000 yen", "3,500,000 yen"),
    ("增长百分之十二点五", "12.5%", "12%", "5%"),
    ("一般来说十分好", "千万不要，万一五十嵐", "1", "10"),
    ("重量5千克", "5 kg", "5,000 kg"),
    ("2026年3月31日", "31 March 2026", "30 March 2026", "31 ships", "2026年4月"),
    ("二〇二六年", "2026", "2025"),
    ("ราคา4210บาท", "4,210 baht", "ราคา4211บาท"),
    ("المبلغ ٤٢١٠", "4,210", "4,211"),
    ("△1,200百万円", "-1.2 billion yen", "-1,200 yen"),
]
NOT_PIECED_TOGETHER = [
    ("Nous avons 12 boutiques et 450 salariés.", "12 et 450", "12 450 €", "12,450", "12.450"),
    ("12 and 450", "**12** **450**", "**12 450**"),
    ("1 boat, 2 cars and 3 vans", "1,2,3", "version 1.2.3", "1.2.3", "2/3"),
    ("14 boats and 30 cars", "14 or 30", "14:30", "14h30", "2:30 pm"),
    ("36 boats and 15 cars", "36 and 15", "36:15"),
    ("2026 boats and 1 car", "2026", "2026-01"),
    ("4 shops serve millions of people", "4 shops", "4 million"),
    ("See Exhibit B: 4 shops and thousands of people", "4 shops", "4 billion", "4 thousand", "4,000"),
    ("4 shops, resulting in millions of dollars lost", "4 shops", "$4 million"),
    ("4 shops and 5 million people", "5 million", "4-5 million", "4 to 5 million", "between 4 and 5 million"),
    ("id 123e4567-e89b-12d3-a456-426614174000", "123e4567-e89b-12d3-a456-426614174000", "456", "4567"),
    ("12\n450", "12 and 450", "12,450"),
]
COLUMNS = [
    ("Region 2024 2025 2026\nNorth 120 135 150", "135 boats in 2025", "120,135", "120,135,150", "136"),
    ("Region 2024 2025 2026\nNorth 120 135 150", "North 120 135 150", "North 120 135 151"),
    ("North 95 120 80\nSouth 7 8 9", "120", "95,120"),
    ("Region Units Price\nNorth 120 135", "135", "136"),
    ("The units sold and their price:\nNorth 120 135", "120 at 135", "136"),
    ("North $1,200 120 135\nSouth $1,300 140 155", "140 and 155", "140,155"),
    ("Région 2024 2025\nNord 1 234 2 345", "1,234 and 2,345", "234", "345"),
    ("Région 2024 2025\nNord 120 450 135 200", "120,450 and 135,200", "120,450,135,200", "450,135,201"),
    ("Région 2024 2025\nNord 12 050 135", "12,050 and 135", "50"),
    ("Loyer : 12 450\nEau : 3 200", "12,450", "450", "12"),
    ("The rent is 12 450 euros a year.", "€12,450", "450"),
    ("The list\nNorth 12\u202f450 7", "12,450", "450"),
    ("Month Sold Left\nMarch 12 15", "12", "13"),
    ("Delta 73     122.78", "Delta 73 122.78", "73,122.78", "73 122.78 €"),
    ("Item 2024 2025\nOars 12 450", "12 and 450", "12 450 €", "12,450"),
    ("North 120 $135", "€120 and $135", "€135"),
]
HEADINGS = [
    ("Accounts (in thousands)\nCash: 2,400", "$2.4 million", "$2.4 billion", "$24 million", "$2,400 million"),
    ("Accounts (in thousands)\nCash: 2,400", "2,400, 2,400 thousand or 2,400,000", "2.4", "240,000"),
    ("Accounts (in thousands)\nCash: 2,437", "$2.437 million", "$2.4 million"),
    ("($ in millions) 2025 2024\nSales 1,125 980\nMargin 12%", "$1.125 billion", "€980 million", "12 million"),
    ("(in millions) 2025 2024\nSales 1,125 980", "980 million", "2.025 billion"),
    ("Cash 7\n(in thousands)\nDebt 8\n(in millions)\nSales 9", "8,000 and 9 million", "7,000", "8 million", "9,000"),
    ("Cash 7\nAll amounts are in thousands.", "7,000", "7 million"),
    ("Sales (€m): 433\nStaff: 12", "€433 million", "12 million"),
    ("| Item | Units | €m |\n|---|---|---|\n| Oars | 12 | 433 |\n\nStaff: 7", "€433m", "12 million", "7 million"),
    ("| Item | €m | [merged with left] | Staff |\n| Oars | 12 | 433 | 7 |", "€433 million", "7 million"),
    ("| €m | 2024 | 2025 |\n| Oars | 12 | 433 |", "€12 million", "€2,024 million"),
    ("| Item | 2025 |\n| Sales ($bn) | 4 |\n| Staff | 12 |", "$4 billion", "12 billion"),
    ("Sales were €4.2 million.", "| Item | €m |\n|-|-|\n| Sales | 4.2 |", "| Item | €bn |\n|-|-|\n| Sales | 4.2 |"),
    ("单位：万元\n收入 4210", "4210万元", "4210亿元"),
    ("收入为 5 万元\n员工 12", "50,000", "120,000"),
    ("It cost $5 million, or EUR 4 million.\nStaff: 12", "$5m", "12 million"),
]
WORDS = [
    ("within forty-five days", "45 days", "40 days", "5 days", "45%", "$45"),
    ("within 45 days", "Forty-five days", "fifty-four days", "forty days"),
    ("within forty-\nfive days", "45 days", "40 days"),
    ("one hundred and twenty days", "120 days", "100 days", "20 days"),
    ("Two Million Five Hundred Thousand Dollars", "$2.5 million", "$2 million", "€2.5 million"),
    ("five percent", "5%", "€5"),
    ("5%", "five per cent", "six per cent"),
    ("two point five million", "2,500,000", "2.5", "5 million"),
    ("one and a half million", "1.5 million", "1 million"),
    ("half a million euros", "€500,000", "€1 million"),
    ("a hundred boats", "100", "1"),
    ("two and three", "2 and 3", "5", "23"),
    ("quatre-vingt-dix jours", "90 days", "80 days", "20 days"),
    ("un million deux cent mille euros", "€1.2 million", "€1 million"),
    ("vingt et un jours", "21 days", "20 days"),
    ("fünfundvierzig Tage", "45 days", "54 days"),
    ("eine Million Euro", "€1,000,000", "€1"),
    ("They seize 5 per cent of the elf.", "5%", "16", "100", "11"),
    ("the twenty-first day", "the 21st day", "21 days", "20 days"),
    ("4 million", "There are three risks, and millions of users.", "There are thirty risks."),
]
RANGES = [
    ("$510-530 million", "$510 million to $530 million", "$510", "€530 million", "$520 million", "$510 billion"),
    ("$510 million to $530 million", "$510–530 million", "$500–530 million", "$510–530 billion"),
    ("between 4 and 5 million", "4 million", "4 boats"),
    ("10–20%", "10% to 20%", "€10", "-20%"),
    ("from 800 to 2 million", "800", "800 million"),
    ("in 2024 to 900 million", "2024", "2,024 million"),
    ("Shop 3 - 5 million", "3, and 5 million", "4 million"),
    ("from 5 to 12 March 2026", "5 March 2026 and March 12, 2026", "6 March 2026"),
    ("March 3-5, 2026", "3–5 March 2026", "3–6 March 2026", "2–5 March 2026"),
    ("$500 to 31 December 2026", "$500, 2026-12-31", "$31"),
    ("the 2024-25 season", "2024–2025", "2024-26", "2023-25"),
    ("10~20万元", "100,000 yuan", "10 yuan"),
]
TIMES = [
    ("La séance ouvre à 14h30.", "14:30, or 2:30 p.m.", "14:35", "2:30 a.m.", "02:30", "30 boats"),
    ("um 14.30 Uhr", "14 h 30", "14.3", "15:30"),
    ("at 5:00 P.M.", "17:00, 5pm or 17h", "5 am", "5 boats"),
    ("at 9:30", "9.30am", "9:30 pm"),
    ("12 a.m.", "00:00", "12:00"),
    ("at noon", "12:00", "00:00"),
    ("2-4 pm", "14:00 to 16:00", "2 am"),
    ("11-1 pm", "11:00 to 13:00", "23:00"),
    ("2026-01-03T14:30:15Z", "3 January 2026 at 14:30", "14:30:16", "4 January 2026"),
    ("14時30分", "下午2点半", "上午2点半"),
    ("within 24 h", "24 hours", "25 hours"),
    ("a ratio of 3:1", "3 to 1", "4:1"),
]
MONTHS = [
    ("2026-01", "January 2026, Jan-26, Jan '26, 01/2026, 2026年1月", "February 2026", "1 January 2026", "1 boat"),
    ("janvier 2026", "2026-01", "2026-02", "2025-01"),
    ("2011-12", "December 2011, or 2012", "November 2011"),
    ("the 3rd day of March, 1999", "3/3/99, on the 3rd", "3 March 2099", "the 4th"),
    ("The plan for FY2026", "fiscal 2026, or FY26", "FY2027", "FY27", "26 boats"),
    ("in March 2026", "2026", "$2026"),
]
CODES = [
    ("v1.2.3", "version 1.2.3", "1.2.4", "v1.2", "1.2"),
    ("Version 1.10", "v1.10, or 1.10", "v1.1", "1.1"),
    ("Python 3.10", "version 3.10", "version 3.100"),
    ("Section 4.10", "clause 4.10", "Section 4.1"),
    ("invoice INV20391", "invoice 20391", "INV20392"),
    ("In Q3, CO2 fell", "Q3 and B2B", "3 boats", "2 boats"),
    ("3 out of 4", "3/4", "3/5"),
    ("1½ days", "1.5 days, or 1 1/2", "11 days", "1 day"),
    ("12,34,567", "1,234,567", "34"),
]
SHORT = [
    ("4.2 million", "**4.2** million, *4.2 million*, `4.2`M, 4.2m, 4.2 mn", "**4.2** billion", "**4.2**", "4.2 m"),
    ("EUR 4.2m", "€**4.2** million, or 4,2 M€", "€4.2", "$4.2 million"),
    ("a wall 4.2m high", "4.2 metres", "4.2 million"),
    ("a 5-million deal", "5,000,000", "5"),
    ("1,125 Mrd. €", "€1.125 billion", "€1125 billion"),
    ("a loss of $(1,200)", "-$1,200", "-€1,200"),
    ("1 boat and a share of 0.5", "50%", "100%"),
    ("4,210² euros", "4,210", "42,102"),
]
LABELS = [
    ("40", "It was 40. Step 2: act. Table 3 shows it.", "It was 40. Issue 25 refunds."),
    ("4,210", "## Finding 1: sales\n\nAs Finding 1 shows, 4,210.", "## Finding 1: 4,211", "Finding 12 errors is slow."),
    (
        "none",
        "- **Step 7.** Row, as in Table 2",
        "Clause 7: rowing",
        "under Chapter 39 of it",
        "Total 45.",
        "Risk 45%",
        "The Risk 45% of it",
    ),
    ("none", "Week 1: row\nWeek 2: sail\nWeek 3: rest", "Week 1: row\nWeek 2: sail\nWeek 9: rest"),
    ("none", "| # | Risk |\n|-|-|\n| 1 | Fog |\n| 2 | Ice |", "| # | Risk |\n|-|-|\n| 1 | Fog |\n| 7 | Ice |"),
    ("none", "1、划船\n（2）航行\n发现3：休息", "发现3个问题"),
    ("none", "见https://example.org/2024。", "见https://example.org/a，共9999元"),
]
CASES = WITHOUT_SPACES + NOT_PIECED_TOGETHER + COLUMNS + HEADINGS + WORDS + RANGES + TIMES + MONTHS + CODES
CASES += SHORT + LABELS


@pytest.mark.parametrize(("source", "right"), [case[:2] for case in CASES])
def test_a_right_figure_is_found(source, right):
    assert missing(source, right) == []


@pytest.mark.parametrize(("source", "wrong"), [(case[0], wrong) for case in CASES for wrong in case[2:]])
def test_a_wrong_figure_is_not(source, wrong):
    assert missing(source, wrong)


@pytest.mark.parametrize("source", [case[0] for case in CASES])
def test_a_source_can_be_quoted_whole(source):
    assert missing(source, source) == []


@pytest.mark.parametrize(
    ("heading", "right"),
    [
        *[(heading, "€433 million") for heading in ("€m", "M€", "EUR m", "Mio. €", "MEUR", "Sales (€ million)")],
        *[(heading, "€433 million") for heading in ("en millions d'euros", "in Mio. EUR", "sales_millions")],
        *[(heading, "433,000") for heading in ("k€", "TEUR", "£'000", "$000s", "(000)", "Sales in thousands", "千円")],
        *[(heading, "$433 billion") for heading in ("US$bn", "USD (billions)", "$B", "sales_usd_bn")],
    ],
)
def test_a_heading_gives_its_scale_to_its_own_column(heading, right):
    table = f"Item;Units;{heading}\nRepairs;12;433\n"
    assert missing(table, right, "t.csv") == []
    assert missing(table, right.replace("433", "12"), "t.csv")
    assert missing(table, "4.33 million", "t.csv")


@pytest.mark.parametrize("heading", ["Length (m)", "Plan B", "K", "Price (€)", "Mill", "EUR/kg", "R&D $"])
def test_other_headings_give_no_scale(heading):
    wrong = ["433,000", "433 million", "433 billion"]
    assert missing(f"Item;{heading}\nRepairs;433\n", "; ".join(wrong), "t.csv") == wrong


def test_a_heading_holds_for_its_column_of_its_own_sheet():
    book = "[sheet A]\n[A1] Item | [B1] Units | [C1:D1] €m\n[A2] Oars | [D2] 433\n[B3] 12\n[sheet B]\n[C1] 7\n"
    found = missing(book, "€433 million, 12 million, 7 million", "b.xlsx", kind="rendered")
    assert found == ["12 million", "7 million"]


def test_a_page_marker_is_no_figure():
    assert missing("[page 7]\nCalm seas.\n", "7 boats", "a.pdf", kind="rendered") == ["7"]


def test_json_is_read_by_its_values():
    source = '{"sales_millions":4.2,"n":[210,124],"note":"x\\n450 \\u20ac"}'
    assert missing(source, "4.2 million; €450; 210,124; 210 million; $450", "a.json") == [
        "210,124",
        "210 million",
        "$450",
    ]
