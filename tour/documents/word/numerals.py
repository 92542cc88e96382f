"""Spells the number of a clause or a note in each of Word's formats. One that is unknown gives digits."""

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_LARGEST_SPELLED = 3999
_ALPHABETS = {
    "lowerLetter": "abcdefghijklmnopqrstuvwxyz",
    "upperLetter": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "russianUpper": "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
    "chicago": "*†‡§",
}
_UNITS = "One Two Three Four Five Six Seven Eight Nine Ten"
_TEENS = "Eleven Twelve Thirteen Fourteen Fifteen Sixteen Seventeen Eighteen Nineteen Twenty"
_FIRST_TEN = "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth"
_NEXT_TEN = "Eleventh Twelfth Thirteenth Fourteenth Fifteenth Sixteenth Seventeenth Eighteenth Nineteenth Twentieth"
_SERIES = {
    "cardinalText": f"{_UNITS} {_TEENS}".split(),
    "ordinalText": f"{_FIRST_TEN} {_NEXT_TEN}".split(),
    "decimalEnclosedCircle": list("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
    "decimalEnclosedCircleChinese": list("①②③④⑤⑥⑦⑧⑨⑩"),
    "ideographTraditional": list("甲乙丙丁戊己庚辛壬癸"),
    "aiueoFullWidth": list("アイウエオカキクケコサシスセソタチツテト"),
    "irohaFullWidth": list("イロハニホヘトチリヌルヲワカヨタレソツネ"),
    "ganada": list("가나다라마바사아자차카타파하"),
    "hebrew2": list("אבגדהוזחטיכלמנסעפצקרשת"),
}
_HAN_FORMATS = ("chineseCounting", "japaneseCounting", "taiwaneseCounting")
_HAN_DIGITS = ["", *"一二三四五六七八九"]
_FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")


def numeral(number: int, format: str) -> str:
    if format == "none":
        return ""
    if format == "decimalZero":
        return f"{number:02}"
    if not 0 < number <= _LARGEST_SPELLED:
        return str(number)
    if format in _ALPHABETS:
        rounds, index = divmod(number - 1, len(_ALPHABETS[format]))
        return _ALPHABETS[format][index] * (rounds + 1)  # after z comes aa, then bb
    if number <= len(_SERIES.get(format, ())):
        return _SERIES[format][number - 1]
    if format.startswith(_HAN_FORMATS) and number < 100:
        return _han(number)
    match format:
        case "lowerRoman":
            return _roman(number)
        case "upperRoman":
            return _roman(number).upper()
        case "ordinal":
            return _ordinal(number)
        case "decimalFullWidth":
            return str(number).translate(_FULL_WIDTH)
    return str(number)


def _roman(number: int) -> str:
    text = ""
    for letters, value in _ROMAN.items():
        times, number = divmod(number, value)
        text += letters * times
    return text


def _ordinal(number: int) -> str:
    if number % 100 in (11, 12, 13):
        return f"{number}th"
    return str(number) + {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")


def _han(number: int) -> str:
    tens, units = divmod(number, 10)
    if tens == 0:
        return _HAN_DIGITS[units]
    if tens == 1:
        return f"十{_HAN_DIGITS[units]}"
    return f"{_HAN_DIGITS[tens]}十{_HAN_DIGITS[units]}"
