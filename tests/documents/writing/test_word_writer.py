import io
import shutil
import subprocess

import docx
import pytest
from docx.shared import Cm
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.documents.samples import picture, saved
from tests.documents.word_samples import (
    as_strict,
    in_list,
    level,
    lists,
    paragraph,
    parts_of,
    read,
    rezipped,
    style,
    word,
)
from tour.documents.rendering import render
from tour.documents.writing.errors import CannotWrite
from tour.documents.writing.replies import ReplyToConvert
from tour.documents.writing.word.document import write_word

# Written as the reader gives it, so it must come back unchanged.
REPORT = """Harbour report
===

# 1.\tTraffic

The ferry carried **1,250** passengers,[^1] *more* than ~~planned~~ <u>feared</u>; see [the log](https://example.org/log).

[^1]: Counted at the *gate*.

## 1.1\tRoutes

- North
  - by night
- South, `S2`[^comment-1]

  [^comment-1]: (comment by Ada) Is it open?

3. Third
4. Fourth

   (a)\tone part

     (i)\tits detail

   (b)\tanother

7. Seventh

Article 2\tIt needs [equation: 3/4] of the votes[hidden: or fewer].[^i]

  [^i]: An endnote.

| Route | [merged with left] | Fare |
| --- | --- | ---: |
| North | day | 4.50 |
| [merged with above] | night<br>late | **6.00** |

> A quotation.

```
total = 2 * 3
  # indented
```

(header) Harbour board

(footer) Page [page number] of [page count]
"""


def written(text, like=None, **inputs):
    return write_word(ReplyToConvert("out/a.docx", text, like, **inputs))


def read_back(text, like=None, **inputs):
    return render(written(text, like, **inputs), ".docx").text.removeprefix("[page 1]\n")


def opened(text, like=None, **inputs):
    return docx.Document(io.BytesIO(written(text, like, **inputs)))


def test_everything_comes_back():
    assert read_back(REPORT) == REPORT


def test_it_is_made_of_words_own_features():
    paragraphs = opened(REPORT).paragraphs
    assert [(each.style.name, each.text) for each in paragraphs[:2]] == [
        ("Title", "Harbour report"),
        ("Heading 1", "Traffic"),
    ]
    assert {"Third", "one part", "its detail", "North"} <= {each.text for each in paragraphs}


@pytest.mark.parametrize("line", ["12 May\tBoard", "2026\t500", "14:30\tCoffee"])
def test_a_date_before_a_tab_is_no_clause_number(line):
    assert opened(line).paragraphs[0].text == line


def test_the_same_reply_gives_the_same_bytes_at_any_time(monkeypatch):
    first = written(REPORT)
    monkeypatch.setattr("time.time", lambda: 2_000_000_000)
    assert written(REPORT) == first


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("1. a\n1. b\n1. c", "1. a\n2. b\n3. c"),
        ("1. a\n  - b", "1. a\n   - b"),
        ("(a) one\n(b) two", "(a)\tone\n\n(b)\ttwo"),
        ("1.5 million came.", "1.5 million came."),
        ("## 2. Costs", "## 2. Costs"),
        ("Ada Lee\n1 Quay Street", "Ada Lee  \n1 Quay Street"),
        (f"{'word ' * 14}\nwraps", f"{'word ' * 14}wraps"),
        ("[page 3]\nIt goes\n[page 4]\non.", "It goes on."),
        ("| a |\n|---|\n[page 2]\n| b | c |", "| a |  |\n| --- | --- |\n| b | c |"),
        ("[1]: https://example.org", r"\[1]: https://example.org"),
        (
            "[a][r], [R][] and [r]\n\n[r]: http://a.org 'A'",
            "[a](http://a.org), [R](http://a.org) and [r](http://a.org)",
        ),
        ("[a][1]\n\n[1]: a.md\n\n[b][1]\n\n[1]: b.md", "[a](a.md)\n\n[b](b.md)"),
        ("x[^1]\n\n[^1]: [a][1]\n[1]: a.md\n\n[b][1]\n\n[1]: b.md", "x[^1]\n\n[^1]: [a](a.md)\n\n[b](b.md)"),
        ("[Ada]: Yes.\n\nAsk [Ada] or [a][none].", "\\[Ada]: Yes.\n\nAsk [Ada] or [a][none]."),
        ("a[^B]\n\n[^b]: A", "a[^1]\n\n[^1]: A"),
        ("<script>x</script>", r"\<script>x\</script>"),
        ("a\x01b", "a\ufffdb"),
        ("x[^9]\n\n[^2]: Unused.", "x\\[^9]\n\n\\[^2]: Unused."),
        ("a[^1]\n\n[^1]: A\n\nb[^1]\n\n[^1]: B", "a[^1]\n\n[^1]: A\n\nb[^2]\n\n[^2]: B"),
        ("これは**「重要」**です", "これは<b>「重要」</b>です"),
        ("![Map](https://example.org/m.png)", "[missing picture: Map, https://example.org/m.png]"),
        ("# Costs\n\n[up](#costs), [lost](#none)", "# Costs\n\nup, [lost](#none)"),
    ],
)
def test_what_a_worker_may_type(typed, shown):
    assert read_back(typed) == f"{shown}\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n[page 1]\n", "no text"), ("> " * 200 + "x", "too deeply"), ("|a" * 64 + "\n" + "|-" * 64, "64 columns")],
    ids=["empty", "deep", "wide"],
)
def test_what_cannot_be_written(text, cause):
    with pytest.raises(CannotWrite, match=cause):
        written(text)


def characters_of(document):
    runs = [run for each in document.paragraphs for run in each.runs]
    return [
        (letter, bool(run.bold), bool(run.italic), bool(run.font.strike))
        for run in runs
        for letter in run.text
        if letter != " "
    ]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.text("ab1 .:*_~`[]()<>&#\\|-!^;", min_size=1, max_size=5), *[st.booleans()] * 3), max_size=5)
)
def test_any_text_keeps_its_characters_and_emphasis(runs):
    source = opened("x")
    for text, bold, italic, struck in runs:
        run = source.paragraphs[0].add_run(text)
        run.bold = bold
        run.italic = italic
        run.font.strike = struck
    assert characters_of(opened(read(source).text)) == characters_of(source)


def test_a_picture_file_is_put_in():
    files = {"out/map.png": picture("PNG")}
    assert len(opened("![Map](map.png)", read_input=files.get).inline_shapes) == 1


def test_a_picture_of_a_word_file_keeps_its_size():
    source = word()
    source.add_picture(io.BytesIO(picture("PNG")), width=Cm(5))
    [shape] = opened(read(source).text, word_inputs=lambda: [b"broken", saved(source.save)]).inline_shapes
    assert shape.width == Cm(5)


def letterhead():
    like = word(paragraph("The secret terms of another client."))
    like.add_comment(like.paragraphs[0].runs, "A secret remark.")
    like.add_picture(io.BytesIO(picture("PNG")))
    like.core_properties.title = "A secret title"
    like.styles["Heading 1"].font.name = "Georgia"
    like.sections[0].left_margin = Cm(5)
    like.sections[0].header.paragraphs[0].text = "Harbour board, quay 77"
    return saved(like.save)


FORMS = {
    "usual": lambda data: data,
    "strict": as_strict,
    "template": lambda data: rezipped(data, b"document.main+xml", b"template.main+xml"),
    "French": lambda data: rezipped(data, b'"Heading1"', b'"Titre1"'),
}


@pytest.mark.parametrize("form", FORMS)
def test_like_gives_styles_headers_and_page_set_up(form):
    made = opened("# Costs\n\n(header) Another", FORMS[form](letterhead()))
    assert made.paragraphs[0].style.font.name == "Georgia"
    assert made.sections[0].left_margin.cm == pytest.approx(5, abs=0.01)
    assert made.sections[0].header.paragraphs[0].text == "Harbour board, quay 77"


def test_like_gives_nothing_of_its_content():
    parts = parts_of(written("Text.", letterhead()))
    assert [name for name, part in parts.items() if b"secret" in part or "media" in name] == []


def test_everything_comes_back_from_a_like_file_too():
    assert read_back(REPORT, saved(word().save)) == REPORT


def test_like_is_its_longest_section_with_the_header_that_it_inherits():
    like = word(paragraph("Cover"))
    like.sections[0].header.paragraphs[0].text = "Board"
    like.add_section().left_margin = Cm(4)
    for _ in range(5):
        like.add_paragraph("Text")
    like.add_section().left_margin = Cm(1)
    [section] = opened("Text.", saved(like.save)).sections
    assert (round(section.left_margin.cm), section.header.paragraphs[0].text) == (4, "Board")


@pytest.mark.parametrize(
    ("typed", "shown"), [("# A\n\n# B", "# 1.\tA\n\n# 2.\tB\n"), ("# A\n\n# 4. B", "# A\n\n# 4.\tB\n")]
)
def test_a_heading_never_has_two_numbers(typed, shown):
    numbered = style("heading 1", f"<w:pPr>{in_list()}</w:pPr>")
    assert read_back(typed, saved(word(numbering=lists(level(0, "%1.")), styles=numbered).save)) == shown


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_shows_the_same_labels(tmp_path):
    (tmp_path / "a.docx").write_bytes(written(REPORT))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--convert-to", "pdf", "a.docx"], cwd=tmp_path, check=True, capture_output=True)
    shown = render((tmp_path / "a.pdf").read_bytes(), ".pdf").text
    lines = [
        "1.1 Routes",
        "4. Fourth",
        "(i) its detail",
        "(b) another",
        "7. Seventh",
        "Article 2 It needs",
        "Page 1 of",
    ]
    assert [line for line in lines if line not in shown] == []
