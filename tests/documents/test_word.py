import io

import docx

from tests.documents.samples import picture, saved
from tour.documents.rendering import render


def test_word_keeps_clause_numbers_and_sets_note_marks_and_hidden_text_apart():
    word = docx.Document()
    word.add_paragraph("The term.", "List Number")
    fee = word.add_paragraph("EUR 500", "List Number")
    fee.add_run("1").font.superscript = True
    fee.add_run("or less").font.hidden = True
    assert render(saved(word.save), ".docx").text == "[page 1]\n1. The term.\n2. EUR 500¹(hidden: or less)\n"


def test_a_file_of_pictures_is_said_to_have_no_text():
    scan = docx.Document()
    scan.add_picture(io.BytesIO(picture("PNG")))
    assert "no text" in render(saved(scan.save), ".docx").warning
