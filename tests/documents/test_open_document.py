import pytest

from tests.documents.samples import open_document
from tour.documents import limits
from tour.documents.rendering import render

STYLES = """
<style:style style:name="Struck"><style:text-properties style:text-line-through-style="solid"/></style:style>
<style:style style:name="Old" style:parent-style-name="Struck"/>
<style:style style:name="Up"><style:text-properties style:text-position="super 58%"/></style:style>
<text:list-style style:name="Clauses">
  <text:list-level-style-number text:level="1" style:num-prefix="Article " style:num-format="I" text:start-value="4"/>
  <text:list-level-style-number text:level="2" style:num-format="a" style:num-suffix=")" text:display-levels="2"/>
</text:list-style>
"""


def read(body):
    return render(open_document(f"<office:text>{body}</office:text>", STYLES), ".odt")


def paragraph(text):
    return f"<text:p>{text}</text:p>"


def items(*contents, more=""):
    listed = "".join(f"<text:list-item>{content}</text:list-item>" for content in contents)
    return f"<text:list {more}>{listed}</text:list>"


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        ('Fee <text:span text:style-name="Old">500</text:span>650', "Fee ~~500~~650"),
        ('20 m<text:span text:style-name="Up">2</text:span>', "20 m²"),
        ("one<text:s/>two<text:tab/>three", "one two\tthree"),
        ('<text:a href="https://example.org">Terms</text:a>', "Terms (link: https://example.org)"),
        (
            "950<text:note><text:note-citation>1</text:note-citation>"
            f"<text:note-body>{paragraph('In winter.')}</text:note-body></text:note>",
            "950 (note: In winter.)",
        ),
        (f"Ten days<office:annotation>{paragraph('Twenty!')}</office:annotation>", "Ten days (comment: Twenty!)"),
        (
            f"<drawing:frame><drawing:text-box>{paragraph('Boxed')}</drawing:text-box></drawing:frame>",
            "(text box: Boxed)",
        ),
        ("One<text:soft-page-break/>Two", "One\n[page 2]\nTwo"),
    ],
)
def test_what_changes_the_meaning_of_a_paragraph_is_shown(content, shown):
    assert read(paragraph(content)).text == f"[page 1]\n{shown}\n"


def test_clauses_have_their_numbers_also_in_a_list_that_goes_on():
    style = 'text:style-name="Clauses"'
    first = items(paragraph("Scope") + items(paragraph("Goods"), paragraph("Services")), more=style)
    second = items(paragraph("Price"), more=f'{style} text:continue-numbering="true"')
    restarted = items(paragraph("Annex"), more=style)
    lines = read(first + second + restarted + items(paragraph("Point"))).text.splitlines()[1:]
    assert lines == [
        "Article IV Scope",
        "  IV.a) Goods",
        "  IV.b) Services",
        "Article V Price",
        "Article IV Annex",
        "- Point",
    ]


def test_deleted_text_is_left_out_and_a_merged_cell_keeps_the_columns():
    deleted = f"<text:tracked-changes><text:deletion>{paragraph('ninety')}</text:deletion></text:tracked-changes>"
    cells = f"<table:table-cell>{paragraph('Total')}</table:table-cell><table:covered-table-cell/>"
    cells += f'<table:table-cell table:number-columns-repeated="2">{paragraph("800")}</table:table-cell>'
    table = f"<table:table><table:table-row>{cells}</table:table-row></table:table>"
    text = read(f'{deleted}<text:h text:outline-level="2">Sums</text:h>{table}').text
    assert text == "[page 1]\n## Sums\n| Total | [merged with left] | 800 | 800 |\n"


def test_a_picture_is_marked_and_announced():
    document = read(paragraph("<drawing:frame><drawing:image/></drawing:frame>"))
    assert "(picture)" in document.text
    assert "has pictures" in document.notes[0]


def test_a_file_with_a_password_is_named():
    assert "encrypted" in render(open_document("", manifest="<manifest:encryption-data/>"), ".odt").warning


def test_a_repeated_cell_counts_against_the_limit():
    with pytest.raises(limits.TooLarge):
        read('<table:table-row><table:table-cell table:number-columns-repeated="9000000000"/></table:table-row>')


def test_a_covered_cell_says_with_which_it_is_merged():
    wide = '<table:table-cell table:number-columns-spanned="2" table:number-rows-spanned="2"/>'
    first = f'{wide}<table:covered-table-cell/><table:table-cell table:number-rows-spanned="2"/>'
    second = '<table:covered-table-cell table:number-columns-repeated="3"/>'
    rows = "".join(f"<table:table-row>{cells}</table:table-row>" for cells in (first, second))
    assert read(f"<table:table>{rows}</table:table>").text.splitlines()[1:] == [
        "|  | [merged with left] |  |",
        "| [merged with above] | [merged with left] | [merged with above] |",
    ]
