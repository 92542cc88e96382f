import textwrap

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.documents.samples import pdf, picture, saved, workbook
from tour.checks.quotes import find_quote
from tour.documents.document import Document
from tour.documents.rendering import format_of, render
from tour.documents.splitting.errors import CannotSplit
from tour.documents.splitting.sections import split_sections


def words(number):
    return " ".join(["word"] * number) + "."


def paragraphs(*blocks):
    return "\n\n".join(blocks) + "\n"


def pieces(path, text, max_words):
    return [section.data.decode() for section in split_sections(path, Document("text", text), max_words)]


def first_lines(path, text, max_words):
    return [piece.partition("\n")[0] for piece in pieces(path, text, max_words)]


@pytest.mark.parametrize("path", ["a.md", "a.txt"])
def test_higher_headings_are_preferred_and_small_sections_are_packed(path):
    text = paragraphs("# A", words(3), "# B", words(8), "# C", words(3), "## C1", words(12))
    assert first_lines(path, text, 20) == ["# A", "# C"]


@pytest.mark.parametrize(
    "heading", ["Terms\n=====", "ARTICLE IV", "7.1 Fees and Costs", "PAYMENT", "Payment Terms", "第二章 付款"]
)
def test_plain_text_is_cut_at_what_looks_like_a_heading(heading):
    text = paragraphs(words(8), heading, words(5), words(8))
    assert pieces("a.txt", text, 20)[1].startswith(heading)


@pytest.mark.parametrize("path", ["a.md", "a.txt"])
def test_a_heading_stays_with_a_block_that_is_too_long(path):
    text = paragraphs(words(5), "# A", "## B", "---", words(30), words(5))
    assert pieces(path, text, 20)[1] == paragraphs("# A", "## B", "---", words(30)) + "\n"


@pytest.mark.parametrize("path", ["a.md", "a.txt"])
def test_a_heading_leaves_its_block_only_if_the_two_would_pass_the_limit(path):
    fitting = paragraphs(words(10), "Terms\n=====", words(19))
    too_long = paragraphs(words(10), "Terms\n=====", words(20))
    assert first_lines(path, fitting, 20) == [words(10), "Terms"]
    assert first_lines(path, too_long, 20) == [words(10), words(20)]


def test_a_title_page_is_not_a_piece_of_its_own():
    text = paragraphs(words(3), "# A", words(9), words(9), words(9))
    assert len(pieces("a.md", text, 20)) == 2


@pytest.mark.parametrize(
    ("path", "block"),
    [
        ("a.md", "| a | b |\n|---|---|\n" + "| one. | two. |\n" * 20),
        ("a.md", "~~~\n" + "# one two.\n\n" * 20 + "~~~\n"),
        ("a.md", "    one two.\n\n" * 20),
        ("a.md", "<table>\n\n" + "<tr><td>one two</td></tr>\n\n" * 20 + "</table>\n"),
        ("a.md", textwrap.fill("Some words make a sentence here. " * 20, 72)),
        ("a.txt", textwrap.fill("Some words make a sentence here. " * 20, 72)),
        ("a.txt", "```\n" + "# one two.\n\n" * 20 + "```\n"),
        ("a.txt", "+---+---+\n| one | two |\n" * 20),
        ("a.txt", "one    two    three.\n" * 20),
    ],
)
def test_a_block_is_never_cut(path, block):
    _, middle, _ = pieces(path, paragraphs(words(5), block, words(5)), 10)
    assert middle.strip() == block.strip()


def test_front_matter_is_one_block():
    front_matter = "---\ntitle: one two\n\n# a comment\nby: three four\n---\n"
    assert pieces("a.md", front_matter + words(4), 4) == [front_matter, words(4)]


def test_a_long_list_is_cut_between_its_outer_items():
    item = "- one two\n  - three four\n"
    assert pieces("a.md", item * 3, 7) == [item] * 3


@pytest.mark.parametrize("path", ["a.md", "a.txt"])
@pytest.mark.parametrize("title", ["", "a title\n\n"])
def test_a_file_with_a_paragraph_to_a_line_is_cut_at_lines(path, title):
    assert len(pieces(path, title + f"{words(9)}\n" * 10, 20)) == 5


def test_text_without_spaces_is_measured_by_its_characters():
    assert len(pieces("a.txt", ("合同双方同意按期付款" * 10 + "。\n") * 20, 202)) == 10


def test_marks_are_not_words():
    assert len(pieces("a.txt", paragraphs("one - two - three.", "four — five."), 5)) == 1


FRAGMENTS = ["\n", "\n\n", "# ", "one two", "End.", "```", "---", "- ", "> ", "    ", "a | b", "TERMS", "\f", "\u2028"]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=60), st.sampled_from(["a.md", "a.txt"]), st.integers(1, 12))
def test_the_pieces_give_back_the_text_and_know_their_lines(fragments, path, max_words):
    text = "".join(fragments) + "word"
    joined = ""
    for section in split_sections(path, Document("text", text), max_words):
        assert section.first_line == joined.count("\n") + 1
        assert section.data.strip()
        joined += render(section.data, format_of(path)).text
    assert joined == text


@given(st.lists(st.one_of(st.integers(1, 20).map(words), st.just("TERMS\n\nword.")), min_size=1, max_size=30))
def test_no_piece_passes_the_limit_if_no_block_does(blocks):
    assert max(len(piece.split()) for piece in pieces("a.txt", paragraphs(*blocks), 20)) <= 20


def test_a_piece_of_a_pdf_starts_with_the_marker_in_force():
    document = Document("rendered", "[page 1]\nOne two.\n[page 2]\nThree four.\nFive six.\n")
    sections = split_sections("a.pdf", document, 2)
    assert [section.data for section in sections] == [
        b"[page 1]\nOne two.\n",
        b"[page 2]\nThree four.\n",
        b"[page 2]\nFive six.\n",
    ]
    assert [section.first_line for section in sections] == [1, 3, 4]


def test_a_quote_from_a_piece_of_a_pdf_has_its_own_page():
    _, second = split_sections("a.pdf", render(pdf("The fee is fixed.", "It is revised in July."), ".pdf"), 5)
    assert find_quote("revised in July", render(second.data, ".pdf")).place == "page 2"


def test_a_word_file_is_cut_at_headings_and_not_in_a_table():
    word = docx.Document()
    word.add_paragraph(words(6))
    word.add_heading("Notice Periods")
    for row in word.add_table(8, 2).rows:
        for cell in row.cells:
            cell.text = "three months"
    word.add_paragraph(words(6))
    sections = split_sections("a.docx", render(saved(word.save), ".docx"), 12)
    texts = [render(section.data, ".docx").text for section in sections]
    row = "| three months | three months |\n"
    assert texts[1] == f"[page 1]\n# Notice Periods\n\n{row}| --- | --- |\n{row * 7}\n"


def test_a_piece_of_a_web_page_is_read_back_as_its_text():
    document = render(b"<p>One &lt;b&gt; two.</p><p>Three.</p><p>Four five six.</p>", ".html")
    sections = split_sections("_web/a.html", document, 4)
    assert [render(section.data, ".html").text for section in sections] == [
        "One <b> two.\nThree.\n",
        "Four five six.\n",
    ]


@pytest.mark.parametrize(
    ("path", "data", "cause"),
    [
        ("a.txt", b" \n", "it is empty"),
        ("a.bin", b"\0\1\2" * 9, "it is not text"),
        ("a.png", picture("PNG"), "it is an image"),
        ("a.pdf", pdf(""), "it is a scan"),
        ("a.docx", b"PK\x03\x04", "it is broken"),
        ("a.docx", saved(docx.Document().save), "it is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_file_without_text_is_refused(path, data, cause):
    with pytest.raises(CannotSplit, match=f"^{path}: {cause}"):
        split_sections(path, render(data, format_of(path)), 10)


def test_a_workbook_is_pointed_to_rows():
    with pytest.raises(CannotSplit) as caught:
        split_sections("a.xlsx", render(workbook(["a"]), ".xlsx"), 10)
    assert "split: rows" in caught.value.hint
