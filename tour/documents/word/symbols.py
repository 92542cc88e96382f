"""The characters of the Symbol and Wingdings fonts, which Word stores by their place in the font."""

_FONT_PAGE = 0xF000  # Word may add this to the place
_LATIN = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_GREEK = "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ"
_SYMBOL = str.maketrans(_LATIN, _GREEK) | str.maketrans(
    "-\xa2\xa3\xa5\xab\xac\xad\xae\xaf\xb0\xb1\xb3\xb4\xb6\xb7\xb8\xb9\xba\xbb\xd2\xd3\xd4\xd6\xd7\xde\xe5",
    "−′≤∞↔←↑→↓°±≥×∂•÷≠≡≈®©™√⋅⇒∑",
)
_SYMBOL |= {ord(same): ord(same) for same in " !#%&()+,./0123456789:;<=>?[]_{|}"}
_WINGDINGS = str.maketrans(" JLlnoqx\x9f\xa7\xa8\xdf\xe0\xe8\xfb\xfc\xfd\xfe", " ☺☹●■☐☐☒•▪☐←→➔✗✓☒☑")
_FONTS = {"symbol": _SYMBOL, "wingdings": _WINGDINGS}


def symbol(font: str, code: int) -> str:
    known = _FONTS.get(font.lower(), {}).get(code % _FONT_PAGE)
    if known:
        return chr(known)
    if font.lower().startswith(("symbol", "wingdings", "webdings")) or _is_in_font_page(code):
        return "[symbol]"
    return chr(code)


def with_symbols(text: str, font: str) -> str:
    """Text that was typed in one of these fonts."""
    if font.lower() not in _FONTS:
        return text
    return "".join(symbol(font, ord(letter)) if _is_in_font_page(ord(letter)) else letter for letter in text)


def _is_in_font_page(code: int) -> bool:
    return _FONT_PAGE <= code <= _FONT_PAGE + 0xFF
