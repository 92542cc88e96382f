import io
import re

import pytest

from tests.documents.samples import picture, saved, workbook
from tests.documents.word_samples import (
    SPACES,
    as_strict,
    clause,
    elements,
    in_list,
    level,
    lists,
    paragraph,
    read,
    run,
    style,
    text_of,
    with_part,
    word,
)
from tour.checks.quotes import find_quote
from tour.documents.rendering import render
from tour.documents.splitting.sections import split_sections
from tour.documents.word.numerals import numeral

BOLD = "<w:b/>"
CHANGE = 'w:id="5" w:author="Ada"'
PAGE_END = "<w:r><w:lastRenderedPageBreak/></w:r>"


def field(instruction, result):
    steps = [f'<w:fldChar w:fldCharType="{step}"/>' for step in ("begin", "separate", "end")]
    start = f"<w:r>{steps[0]}</w:r><w:r><w:instrText>{instruction}</w:instrText></w:r><w:r>{steps[1]}</w:r>"
    return f"{start}{run(result)}<w:r>{steps[2]}</w:r>"


def labels(document):
    return [line.split()[0] for line in text_of(document).split("\n") if line]


INLINE = {
    "a **big** fee": ["a", run(" bi", BOLD), run("g ", BOLD), "fee"],
    "***both***": [run("both", "<w:b/><w:i/>")],
    "**strong**": [run("strong", '<w:rStyle w:val="Strong"/>')],
    "plain": [run("plain", '<w:rStyle w:val="Strong"/><w:b w:val="0"/>')],
    "<b>Total:</b>500": [run("Total:", BOLD), "500"],
    "~~500~~650": [run("500", "<w:strike/>"), "650"],
    "<u>not</u>": [run("not", '<w:u w:val="single"/>')],
    "500¹[hidden: or less]": ["500", run("1", '<w:vertAlign w:val="superscript"/>'), run("or less", "<w:vanish/>")],
    "40 m²": ["40 m", run("2", '<w:position w:val="8"/>')],
    "x<sup>n</sup>": ["x", run("n", '<w:vertAlign w:val="superscript"/>')],
    r"2\*3 * 4, a_b, ____": ["2*3 * 4, a_b, ____"],
    r"1\. Typed": ["1. Typed"],
    r"\[page 9]": ["[page 9]"],
    "one  \ntwo": ["one", "<w:r><w:br/></w:r>", "two"],
    "[terms](https://example.org/a%20b)": [field('HYPERLINK "https://example.org/a b"', "terms")],
    "clause 4": ["clause ", field("REF _Ref1", "4")],
    "5 μg ☑": [
        "5 ",
        '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>',
        "g ",
        run("\uf0fe", '<w:rFonts w:ascii="Wingdings"/>'),
    ],
    "chosen": [f"<w:sdt><w:sdtPr/><w:sdtContent>{run('chosen')}</w:sdtContent></w:sdt>"],
    "☒": [
        '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData></w:fldChar>'
        '<w:fldChar w:fldCharType="end"/></w:r>'
    ],
    "Anchor\n\nBoxed": [
        "Anchor",
        f"<w:r><w:pict><v:shape><w:txbxContent>{paragraph('Boxed')}</w:txbxContent></v:shape></w:pict></w:r>",
    ],
}


@pytest.mark.parametrize("expected", INLINE)
def test_a_paragraph(expected):
    assert text_of(word(paragraph(*INLINE[expected]))) == expected


def test_headings_go_by_their_style_or_their_outline_level():
    blocks = [paragraph(text, style=name) for text, name in [("T", "Title"), ("A", "Heading1"), ("B", "Mine")]]
    blocks.append(paragraph("C", settings='<w:outlineLvl w:val="2"/>'))
    document = word(*blocks, styles=style("Mine", '<w:basedOn w:val="Heading2"/>'))
    assert text_of(document) == "T\n===\n\n# A\n\n## B\n\n### C"


def test_clauses_are_nested_with_the_labels_that_word_shows():
    numbering = lists(level(0, "%1."), level(1, "%1.%2"), level(2, "(%3)", "lowerRoman"))
    document = word(*(clause("x", depth) for depth in (0, 1, 2, 2, 0, 1)), numbering=numbering)
    assert text_of(document) == "1. x\n\n   1.1\tx\n\n     (i)\tx\n\n     (ii)\tx\n\n2. x\n\n   2.1\tx"


def test_the_instances_of_a_list_count_on_unless_one_restarts():
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    numbering = lists(level(0, "%1."), overrides=["", "", restart])
    document = word(*(clause("x", id=id) for id in (91, 92, 93, 93)), numbering=numbering)
    assert labels(document) == ["1.", "2.", "7.", "8."]


def test_a_level_may_never_restart_and_may_show_only_digits():
    numbering = lists(level(0, "%1.", "upperRoman"), level(1, "%1.%2", more='<w:lvlRestart w:val="0"/><w:isLgl/>'))
    assert labels(word(*(clause("x", depth) for depth in (0, 1, 0, 1)), numbering=numbering)) == [
        "I.",
        "1.1",
        "II.",
        "2.2",
    ]


def test_a_style_inherits_its_list_and_takes_its_level_from_it():
    numbering = lists(level(0, "§%1"), level(1, "%2)", "lowerLetter", '<w:pStyle w:val="Sub"/>'))
    styles = style("Top", '<w:pPr><w:numPr><w:numId w:val="91"/></w:numPr></w:pPr>')
    styles += style("Key", '<w:basedOn w:val="Top"/>') + style("Sub", '<w:basedOn w:val="Top"/>')
    blocks = [paragraph("x", style=name) for name in ("Top", "Key", "Sub")]
    blocks.append(paragraph("x", style="Top", settings=in_list(0)))
    assert labels(word(*blocks, numbering=numbering, styles=styles)) == ["§1", "§2", "a)", "x"]


@pytest.mark.parametrize(
    ("number", "format", "shown"),
    [(28, "lowerLetter", "bb"), (14, "upperRoman", "XIV"), (12, "ordinal", "12th"), (21, "chineseCounting", "二十一")],
)
def test_numerals(number, format, shown):
    assert numeral(number, format) == shown


def test_tracked_changes_are_shown_as_accepted_and_the_user_is_told():
    deleted = f"<w:del {CHANGE}><w:r><w:delText>Gone</w:delText></w:r></w:del>"
    lost_end = f"{in_list()}<w:rPr><w:del {CHANGE}/></w:rPr>"
    blocks = [clause("Scope"), paragraph(deleted, settings=lost_end), paragraph("Pay", deleted, settings=lost_end)]
    document = read(word(*blocks, clause(f"<w:ins {CHANGE}>{run('ment')}</w:ins>"), numbering=lists(level(0, "%1."))))
    assert document.text == "[page 1]\n1. Scope\n2. Payment\n"
    assert "tracked changes" in document.notes[0]


def test_merged_cells_keep_the_others_in_their_columns():
    document = word()
    table = document.add_table(3, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Wide"
    table.cell(1, 0).merge(table.cell(2, 0)).text = "Tall"
    table.cell(2, 2).text = "a|b"
    table.cell(2, 2).add_paragraph("c")
    assert text_of(document).split("\n") == [
        "| Wide | [merged with left] |  |",
        "| --- | --- | --- |",
        "| Tall |  |  |",
        r"| [merged with above] |  | a\|b<br>c |",
    ]


def test_a_page_break_in_each_cell_of_a_row_is_one_break():
    cell = f"<w:tc>{paragraph(PAGE_END, 'x')}</w:tc>"
    assert read(word(paragraph("One."), f"<w:tbl><w:tr>{cell * 3}</w:tr></w:tbl>")).text.count("[page") == 2


def math(tag, **arguments):
    inside = "".join(f"<m:{name}>{part if '<' in part else term(part)}</m:{name}>" for name, part in arguments.items())
    return f"<m:{tag}>{inside}</m:{tag}>"


def term(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


EQUATIONS = {
    "1 3/4": term("1") + math("f", num="3", den="4"),
    "(a+b)/(2c)": math("f", num="a+b", den="2c"),
    "10^2 5": math("sSup", e="10", sup="2") + term("5"),
    "√(x^2)": math("rad", deg="", e=math("sSup", e="x", sup="2")),
    "∫_0^1 x": math("nary", sub="0", sup="1", e="x"),
    "(x)": math("d", e="x"),
}


@pytest.mark.parametrize("expected", EQUATIONS)
def test_an_equation(expected):
    assert text_of(word(paragraph(f"<m:oMath>{EQUATIONS[expected]}</m:oMath>"))) == f"[equation: {expected}]"


def with_note():
    document = word(paragraph("Heating is included", '<w:r><w:footnoteReference w:id="7"/></w:r>', " in the rent."))
    note = f'<w:footnote w:id="7">{paragraph("Except in winter.")}</w:footnote>'
    with_part(document, "footnotes", f"<w:footnotes {SPACES}>{note}</w:footnotes>")
    return document


def test_a_note_follows_the_paragraph_that_has_its_mark():
    document = with_note()
    document.add_paragraph("Next.")
    assert text_of(document) == "Heating is included[^1] in the rent.\n\n[^1]: Except in winter.\n\nNext."


def test_a_comment_has_its_author_and_what_it_is_about():
    document = word(paragraph("Ten days."))
    document.add_comment(document.paragraphs[0].runs, "Make it twenty.", author="Ada")
    assert text_of(document) == 'Ten days.[^comment-1]\n\n[^comment-1]: (comment by Ada on "Ten days.") Make it twenty.'


def test_a_picture_is_marked_with_its_description():
    document = word(paragraph("The prices for next year are below."))
    document.add_picture(io.BytesIO(picture("PNG")))._inline.docPr.set("descr", "Prices")
    assert re.search(r"\n!\[Prices\]\(picture:[a-p]+\)$", text_of(document))


def test_a_file_of_pictures_is_said_to_have_no_text():
    scan = word()
    scan.add_picture(io.BytesIO(picture("PNG")))
    assert "no text" in read(scan).warning


def test_a_chart_gives_its_values():
    document = word()
    series = "<tx><v>Boats</v></tx><cat><pt idx='0'><v>May</v></pt></cat><val><pt idx='0'><v>62</v></pt></val>"
    id = with_part(document, "chart", f"<chartSpace><ser>{series}</ser></chartSpace>")
    document.element.body.insert(0, *elements(paragraph(f'<w:r><w:drawing><chart r:id="{id}"/></w:drawing></w:r>')))
    assert text_of(document) == "[chart: Boats: May = 62]"


def test_an_embedded_file_is_marked_and_named():
    document = read(word("<w:altChunk/>"))
    assert "[embedded file, not shown]" in document.text
    assert "embedded" in document.notes[0]


def test_the_page_number_of_a_footer_is_no_figure():
    document = word(paragraph("Text."))
    document.sections[0].footer._element.extend(elements(paragraph("Page ", field(" PAGE ", "7"))))
    assert text_of(document) == "Text.\n\n(footer) Page [page number]"


def test_a_strict_file_reads_as_the_usual_one_does():
    assert render(as_strict(saved(with_note().save)), ".docx") == read(with_note())


def test_another_kind_of_file_is_called_broken():
    assert "holds no Word document" in render(workbook(["x"]), ".docx").warning


QUOTED = word(
    paragraph(
        "The ",
        run("un", BOLD),
        "paid fee* is ",
        run("due:", BOLD),
        "now, see ",
        field("HYPERLINK x.org", "terms"),
        " today.",
    ),
    paragraph(run("It goes ", BOLD), PAGE_END, run("on and on.", BOLD)),
    paragraph("The price is ", run("500 ", "<w:strike/>"), "650 euros."),
)


@pytest.mark.parametrize(
    "quote",
    [
        "The unpaid fee* is due:now, see terms today.",
        r"The **un**paid fee\* is due:now",
        "see [terms](x.org) today.",
        "It goes on and on.",
        "**It goes on and on.**",
        "The price is ~~500~~ 650 euros.",
    ],
)
def test_a_quote_is_found_with_or_without_the_marks(quote):
    assert find_quote(quote, read(QUOTED)).substantial


def test_a_quote_may_leave_out_the_mark_of_a_note():
    assert find_quote("Heating is included in the rent.", read(with_note()))


def test_a_quote_may_not_make_struck_out_text_current():
    assert find_quote("The price is 500", read(QUOTED)) is None


def sections_of(document, max_words):
    return [render(section.data, ".docx").text for section in split_sections("a.docx", read(document), max_words)]


@pytest.mark.parametrize(
    ("heading", "line"),
    [(paragraph("all the rest.", style="Heading2"), "## all the rest."), (paragraph(run("TERMS", BOLD)), "**TERMS**")],
)
def test_it_is_split_at_its_headings(heading, line):
    text = paragraph("Four words stand here.")
    _, second = sections_of(word(text, text, heading, text, text), 15 if "#" in line else 13)
    assert second.split("\n")[1] == line


def test_a_note_is_not_split_from_its_paragraph():
    assert len(sections_of(with_note(), 6)) == 1
