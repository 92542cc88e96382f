"""Text in any encoding, read and edited."""

import pytest

from tour.schema.encoding import decode

FRENCH = "Chiffre d’affaires élevé à Besançon : 4 210 €, grâce aux réparations.\nÉté très doux.\n"
FRENCH_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252", "mac_roman"]
SAVED = [
    *((FRENCH, encoding) for encoding in FRENCH_ENCODINGS),
    ("café\n", "cp1252"),
    ("Račun za plaćanje\n", "cp1250"),
    ("Sąskaita už būstą, mokėti iki rugsėjo\n", "cp1257"),
    ("Цена: 500 руб.\n", "cp1251"),
    ("Größe;Straße\nMüller;Köln\n", "cp850"),
    ("Müller, Besançon, Málaga: 20 m², 5 °C\n", "cp1252"),
    ("Zażółć gęślą jaźń, proszę państwa.\n", "cp1250"),
    ("Příliš žluťoučký kůň úpěl ďábelské ódy.\n", "cp1250"),
    ("Выручка северного региона выросла за год благодаря ремонту велосипедов.\n", "cp1251"),
    ("北部地域の売上は修理のおかげで一年間に大きく伸びました。\n", "cp932"),
]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("text", "encoding"), SAVED, ids=[encoding for _, encoding in SAVED])
def test_text_reads_the_same_however_it_was_saved(text, encoding, end):
    data = text.replace("\n", end).encode(encoding)
    decoded = decode(data)
    assert decoded.text == text
    assert decoded.rewritten(text) == data


def test_a_stray_byte_spoils_no_other_and_an_edit_never_changes_one():
    mixed = decode("Été à Besançon, ".encode() + b"caf\xe9")
    assert mixed.text == "Été à Besançon, café"
    with pytest.raises(ValueError):
        mixed.edited("Été", "Hiver")
    twice_coded = "北部地域の売上は修理のおかげで伸びました。".encode("cp932") + b"\xfa\x5c x"
    assert decode(twice_coded).edited("x", "y") == twice_coded[:-1] + b"y"
