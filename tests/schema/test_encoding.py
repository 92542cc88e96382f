"""Text in any encoding, read and edited."""

import pytest

from tour.schema.encoding import decode

FRENCH = "Chiffre d’affaires élevé à Besançon : 4 210 €, grâce aux réparations.\nÉté très doux.\n"
UNICODE = [(FRENCH, encoding) for encoding in ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"]]
GUESSED = [
    (FRENCH, "cp1252"),
    ("café\n", "cp1252"),
    ("It’s £40 for a chair\n", "cp1252"),
    ("Račun za plaćanje\n", "cp1250"),
    ("Sąskaita už būstą, mokėti iki rugsėjo\n", "cp1257"),
    ("Цена: 500 руб.\n", "cp1251"),
    ("Zażółć gęślą jaźń, proszę państwa.\n", "cp1250"),
    ("Sprzedaż na Śląsku wzrosła, a koszty są niższe.\n", "iso8859-2"),
    ("Příliš žluťoučký kůň úpěl ďábelské ódy.\n", "cp1250"),
    ("Выручка северного региона выросла за год благодаря ремонту велосипедов.\n", "cp1251"),
    ("北部地域の売上は修理のおかげで一年間に大きく伸びました。\n", "cp932"),
]
SAVED = UNICODE + GUESSED
MISREAD = [
    (FRENCH, "mac-roman"),
    ("Größe;Straße\nMüller;Köln\n", "cp850"),
    ("Müller, Besançon, Málaga: 20 m², 5 °C\n", "cp1252"),
]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("text", "encoding"), SAVED, ids=[encoding for _, encoding in SAVED])
def test_text_reads_the_same_however_it_was_saved(text, encoding, end):
    data = text.replace("\n", end).encode(encoding)
    decoded = decode(data)
    assert decoded.text == text
    assert decoded.rewritten(text) == data


@pytest.mark.parametrize(("text", "encoding"), GUESSED + MISREAD)
def test_a_guess_names_the_encoding_that_was_taken(text, encoding):
    decoded = decode(text.encode(encoding))
    assert decoded.notes == (f"is not Unicode, and was read as {decoded.encoding}",)


@pytest.mark.parametrize(("text", "encoding"), MISREAD)
def test_a_named_encoding_settles_it(text, encoding):
    decoded = decode(text.encode(encoding), encoding)
    assert (decoded.text, decoded.notes) == (text, ())


@pytest.mark.parametrize(("text", "encoding"), UNICODE)
def test_unicode_is_not_touched_by_a_named_encoding(text, encoding):
    decoded = decode(text.encode(encoding), "cp850")
    assert (decoded.text, decoded.notes) == (text, ())


def test_all_of_the_bytes_are_looked_at():
    text = "item,price\n" * 30_000 + FRENCH
    assert decode(text.encode()).text == text


@pytest.mark.parametrize("text", ["", "x = 1\n", "a +ADw- b", '<meta charset="shift_jis">', "\x1b[31mfailed\x1b[0m\n"])
def test_ascii_is_unicode_and_an_edit_keeps_it_so(text):
    decoded = decode(text.encode())
    assert (decoded.text, decoded.notes) == (text, ())
    assert decoded.rewritten("é") == "é".encode()


def test_a_big_endian_file_stays_so():
    data = "\ufeffÉté\n".encode("utf-16-be")
    assert decode(data).edited("Été", "Hiver") == "\ufeffHiver\n".encode("utf-16-be")


def test_bytes_that_are_no_text_are_binary_whatever_is_named():
    assert decode(bytes(range(256)), "cp1252") is None


def test_a_stray_byte_is_noted_and_an_edit_never_changes_one():
    mixed = decode("Été à Besançon, ".encode() + b"caf\xe9 noir", "utf-8")
    assert mixed.text == "Été à Besançon, caf\ufffd noir"
    assert mixed.notes == ("has bytes that are not valid utf-8, which are shown as \ufffd",)
    with pytest.raises(ValueError):
        mixed.edited("Été", "Hiver")
    twice_coded = "北部地域の売上は修理のおかげで伸びました。".encode("cp932") + b"\xfa\x5c x"
    assert decode(twice_coded).edited("x", "y") == twice_coded[:-1] + b"y"
