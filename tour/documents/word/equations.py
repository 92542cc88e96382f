"""An equation on one line, much as Word's own linear format has it: `(a+b)/2`, `x^2`, `√(x)`."""

import re

from tour.documents.word.elements import UNSEEN_TAGS, Element, is_on, outermost, tag_of

_M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_ONE_TERM = re.compile(r"\d+(?:[.,]\d+)?|\w|\([^()]*\)")
_SET_APART = ("f", "nary", "rad", "sSup", "sSub", "sSubSup", "sPre", "func")  # or 1 and 3/4 would read as 13/4
_CIRCUMFLEX = "\u0302"
_OVERLINE = "\u0305"


def linear(element: Element | None) -> str:
    if element is None:
        return ""
    text = ""
    follows_structure = False
    for child in element:
        part = _part(child)
        if not part:
            continue
        is_structure = tag_of(child) in _SET_APART
        would_touch = text[-1:].isalnum() and (part[0].isalnum() or part[0] == "(")
        if would_touch and (is_structure or follows_structure):
            text += " "
        text += part
        follows_structure = is_structure
    return text


def _part(element: Element) -> str:
    tag = tag_of(element)
    if tag == "t":
        return element.text or ""
    if tag in UNSEEN_TAGS or tag.endswith("Pr"):
        return ""
    arguments = _arguments(element)
    base = "".join(arguments)
    match tag:
        case "f":
            bar = "¦" if _option(element, "type", "") == "noBar" else "/"
            return _term(_argument(element, "num")) + bar + _term(_argument(element, "den"))
        case "sSup" | "sSub" | "sSubSup":
            return _term(base) + _scripts(element)
        case "sPre":
            return f"{_scripts(element)} {_term(base)}"
        case "rad":
            degree = _argument(element, "deg")
            return f"√({base})" if degree in ("", "2") else f"({base})^(1/{_term(degree)})"
        case "nary":
            return f"{_option(element, 'chr', '∫')}{_scripts(element)} {base}"
        case "d":
            inside = _option(element, "sepChr", "|").join(arguments)
            return _option(element, "begChr", "(") + inside + _option(element, "endChr", ")")
        case "func":
            return f"{_argument(element, 'fName')} {_term(base)}"
        case "limLow":
            return f"{base}_{_term(_argument(element, 'lim'))}"
        case "limUpp":
            return f"{base}^{_term(_argument(element, 'lim'))}"
        case "acc":
            return _term(base) + _option(element, "chr", _CIRCUMFLEX)
        case "bar":
            return _term(base) + _OVERLINE
        case "m":
            return "; ".join(", ".join(_arguments(row)) for row in outermost(element, "mr"))
        case "eqArr":
            return "; ".join(arguments)
        case "phant" if not is_on(_option(element, "show", "on")):
            return ""
    return base or linear(element)


def _argument(element: Element, name: str) -> str:
    return linear(element.find(_M + name))


def _arguments(element: Element) -> list[str]:
    return [linear(argument) for argument in element.iterchildren(_M + "e")]


def _scripts(element: Element) -> str:
    text = ""
    for sign, name in (("_", "sub"), ("^", "sup")):
        script = _argument(element, name)
        if script:
            text += sign + _term(script)
    return text


def _option(element: Element, name: str, default: str) -> str:
    option = element.find(f"{_M}{tag_of(element)}Pr/{_M}{name}")
    if option is None:
        return default
    return str(option.get(_M + "val", default))


def _term(text: str) -> str:
    text = text.strip()
    if _ONE_TERM.fullmatch(text):
        return text
    return f"({text})"
