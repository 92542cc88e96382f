"""Turns PyYAML's syntax errors into messages that name the likely mistake and its cure."""

import re

import yaml

from tour.schema.errors import InputError

_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")  # all that YAML counts as one
_TAB_INDENT = re.compile(r"[ -]*\t")
_NO_BREAK_SPACE = re.compile(r"( *|[ -]*\w+:|\s*-)\xa0")  # as an indent, after a key, or after a dash
_SENTENCE_AS_STRUCTURE = re.compile(
    r"""
      :\s .* :(\s|$)            # a second colon on the line
    | [:-]\s+ [*&!%@`"'\[{]     # a value whose first character means something to YAML
    """,
    re.VERBOSE,
)


def syntax_error(error: yaml.MarkedYAMLError, text: str, name: str) -> InputError:
    line = column = 0
    if error.problem_mark:
        line = error.problem_mark.line
        column = error.problem_mark.column
    lines = [*_LINE_BREAK.split(text), "", ""]  # PyYAML may point past the last line

    def place(line_index: int) -> str:
        return f"{name}:{line_index + 1}:{column + 1}"

    if _TAB_INDENT.match(lines[line]):
        return InputError("a tab indents this line", "YAML indents with spaces only", place(line))
    for suspect in (line, line - 1):  # PyYAML often notices a no-break space only on the next line
        if _NO_BREAK_SPACE.match(lines[suspect]):
            return InputError("YAML does not count a no-break space as a space", "type an ordinary one", place(suspect))
    hint = _hint(str(error.problem), lines[line])
    return InputError(f"not valid YAML: {error.problem}", hint, place(line))


def _hint(problem: str, line: str) -> str:
    if "escape" in problem or "hex" in problem:
        return "use single quotes around text with backslashes"
    if _SENTENCE_AS_STRUCTURE.search(line):
        return "quote this sentence: YAML reads colons, stars and brackets as structure"
    return "check the indentation, brackets and quotes up to this line"


def control_character_error(text: str, name: str) -> InputError:
    character = yaml.reader.Reader.NON_PRINTABLE.search(text)
    offset = character.start() if character else 0
    line_number = text.count("\n", 0, offset) + 1
    return InputError("a control character is not allowed here", "delete it", f"{name}:{line_number}")
