"""Takes out of a text the numbers that are its own: those of lists, headings, labels, notes and addresses."""

import re

_LINE_START = r"^ [ \t>*_|#+-]*+ "  # indentation, and the marks of a quote, a bullet, a table, a heading or emphasis
_LIST_NUMBER = re.compile(
    r"""
    ^ [ \t>*|#-]*+
    \(? (?P<number>\d{1,3}) (?:\.\d{1,2})*  # 1 or (1 or 1.2
    (?: [.)] (?= \** [ \t]+ \S | [\u3040-\u9fff] ) | 、 (?!\d) )  # the item's text follows on the same line
    """,
    re.VERBOSE | re.MULTILINE,
)
_WIDE_LIST_NUMBER = re.compile(r"^[ \t]*(?:（\d{1,2}）|\d{1,2}[．）](?!\d))", re.MULTILINE)
_HEADING_NUMBER_OR_REFERENCE = re.compile(
    r"""
      ^ \#+ [ ]+ \d{1,2} (?:\.\d{1,2})* \.? (?=[ ]+[A-ZÀ-Ý\u3040-\u9fff])  # the number of a heading
    | \[ \d{1,2} \] | \[ \^ [\w-]+ \]                         # a footnote, like [1] or [^1]
    | (?<=\]) \( [^)\]\s]*+ \)                                # the target of a Markdown link
    | https?:// (?: (?![,;"|]) [!-~] | ,(?=[a-z]) )+          # a web address
    | \b (?: pp?\. | [Pp]ages? | Seite ) [ ]? \d{1,4} (?:[-–]\d{1,4})? \b (?![.,]\d)  # a page number
    """,
    re.VERBOSE | re.MULTILINE,
)

# What a writer numbers in a text of their own. A clause or an article is the source's, so its number is checked.
_OWN_ITEMS = frozenset(
    """
    Finding Step Option Recommendation Risk Issue Action Item Point Question Answer Example Figure Table Chart Slide
    Observation Scenario Theme Priority Objective Goal Task Tip Lesson Reason Problem Idea
    Constat Étape Recommandation Risque Exemple Tableau Scénario Priorité Objectif
    Befund Feststellung Schritt Empfehlung Risiko Maßnahme Punkt Frage Beispiel Abbildung Tabelle
    发现 步骤 建议 问题 方案 图 表 所見 手順 ステップ 提案 課題 図
    """.split()  # noqa: SIM905
)
# These may be the source's as well, so they are labels only where the text starts a line with them.
_PARTS = ("Part", "Chapter", "Appendix", "Note", "Partie", "Chapitre", "Annexe", "Teil", "Kapitel", "Anhang")
_LABEL = r"(?P<word> [^\W\d_]++ ) [ ]? (?: \# | No\.[ ]? | n°[ ]? )? (?P<number> \d\d? (?:\.\d\d?)? ) (?! [.,:]?\d )"
_LABEL_OF_LINE = re.compile(
    rf"{_LINE_START} {_LABEL} (?= [*_]* (?: [ ]?[:：|] | [.)] | [ ][-–—(] | [ ]*$ ) )", re.VERBOSE | re.M
)
_MENTION = re.compile(
    rf"(?<!\w) {_LABEL} (?! [ ]?[%€$£] | [a-zA-Z] | [ ](?:[mb]illion|thousand|per[ ]?cent|\d{{3}}) )", re.VERBOSE
)
_IN_MID_SENTENCE = re.compile(r"(?<=[a-zà-ÿ,] )|(?<=\()")
_AFTER_A_NAME = re.compile(r"[*_]*(?: ?[:：]| (?:shows|gives|compares|is|has|montre|zeigt)\b)")
_ROW_NUMBERS = re.compile(r"^\| *(?:#|No\.?|Nr\.?|N°|Rank|Step) *\|.*\n(?:\|.*\n?)+", re.MULTILINE | re.IGNORECASE)
_FIRST_CELL = re.compile(r"^\| *(?P<number>\d{1,4})\.? *(?=\|)", re.MULTILINE)


def without_own_numbers(text: str, *, is_table: bool) -> str:
    if not is_table:  # a row's first cell is no number of a list item
        text = _without_list_numbers(text)
        text = _WIDE_LIST_NUMBER.sub(" ", text)
    text = _HEADING_NUMBER_OR_REFERENCE.sub(" ", text)
    text = _ROW_NUMBERS.sub(_without_row_numbers, text)
    return _without_labels(text)


def _without_labels(text: str) -> str:
    """Such as "Finding 1", at the start of its line and wherever the text refers to it."""
    starts = {(match["word"], match["number"]) for match in _LABEL_OF_LINE.finditer(text)}
    labels = {(word, number) for word, number in starts if _is_label(word, number, starts)}

    def remove(match: re.Match[str]) -> str:
        # "Finding 12 errors took a day" starts with a verb, and "as Table 2 shows" has a name.
        reads_as_name = _IN_MID_SENTENCE.match(text, match.start()) or _AFTER_A_NAME.match(text, match.end())
        is_name = match["word"] in _OWN_ITEMS and reads_as_name
        if is_name or (match["word"], match["number"]) in labels:
            return match["word"]
        return match[0]

    return _MENTION.sub(remove, text)


def _is_label(word: str, number: str, starts: set[tuple[str, str]]) -> bool:
    """Any word makes labels if the text counts with it: Week 1, Week 2."""
    if word.capitalize() in _OWN_ITEMS or word.capitalize() in _PARTS:
        return True
    if not number.isdigit():
        return False
    return all((word, str(earlier)) in starts for earlier in range(1, max(int(number), 2) + 1))


def _without_row_numbers(table: re.Match[str]) -> str:
    numbers = [int(number) for number in _FIRST_CELL.findall(table[0])]
    if numbers != list(range(1, len(numbers) + 1)):
        return table[0]
    return _FIRST_CELL.sub("| ", table[0])


def _without_list_numbers(text: str) -> str:
    """A number that ends a sentence wrapped from the line above stays, unless it goes on with a list."""
    list_numbers = {0}  # so that 1 always starts a list

    def remove(match: re.Match[str]) -> str:
        number = int(match["number"])
        continues_list = number - 1 in list_numbers or number in list_numbers
        if not continues_list and _ends_in_mid_sentence(_line_above(match)):
            return match[0]
        list_numbers.add(number)
        return " "

    return _LIST_NUMBER.sub(remove, text)


def _line_above(match: re.Match[str]) -> str:
    """`match` must be at the start of a line."""
    end = max(match.start() - 1, 0)
    start = match.string.rfind("\n", 0, end) + 1
    return match.string[start:end].strip()


def _ends_in_mid_sentence(line: str) -> bool:
    if not line or line.startswith("#"):
        return False
    return line[-1].islower()
