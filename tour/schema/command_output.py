"""What a command printed, made fit to read: without a terminal's codes, and with its error found for a headline."""

import re

from tour.schema.text import distinct, some

_TERMINAL_CODE = re.compile(
    r"""
      \x1b\[ [0-?]* [ -/]* [@-~]                   # a colour, or a move of the cursor
    | \x1b\] [^\x07\x1b\n]* (?: \x07 | \x1b\\ )    # a link or a window's title
    | \x1b [()] [0-9A-Z]                           # a character set, which `tput sgr0` selects
    | \x1b [78=>M]                                 # the cursor saved or restored, and the like
    """,
    re.VERBOSE,
)
# The lines that state an error, the most telling kind first.
_ERROR_LINES = [
    re.compile(pattern)
    for pattern in (
        r"^(?:FAILED|ERROR) \S+.* - \S",  # pytest's summary
        r"^E {3}\s*[\w.]*(?:Error|Exception)\b",  # pytest, when it cannot import a file
        r"^\s*(?:[\w.]*(?:Error|Exception)|panic)(?: \[\w+\])?: \S",  # Python, Node, Java, Go
        r"(?:^|[:\-] )(?:fatal )?error(?:\[\w+\]| TS\d+)?: (?!test failed)",  # compilers and type checkers
        r"^\s*(?:FAILED [^(]|ERROR |FAIL:? |--- FAIL: |not ok |● |test .* FAILED$)",  # a failed test's name
        r"(?i)(?<!\b0 )(?<!\bno )\b(?:errors?|fatal|failed|not found|denied|no such)\b",
    )
]
_ENDING = re.compile(r"exit code -?\d+|timed out after \d+ seconds|stopped after \d+ MB of output")
_MAX_ERRORS = 2
_MAX_LINE_LENGTH = 1000


def without_terminal_codes(output: str) -> str:
    return _TERMINAL_CODE.sub("", output)


def headline(failure: str) -> str:
    """The first line of a command's failure says how it ended. This adds the error in the output below it.

    Output begins with banners and progress, so where no line looks like an error, the last one stands for it.
    If code has said what is wrong above the command's ending, that is the headline. Any other text stays as it is.
    """
    ending, _, output = without_terminal_codes(failure).partition("\n")
    if not _ENDING.search(ending):
        return ending if _ENDING.search(output) else failure
    lines = [line[:_MAX_LINE_LENGTH] for line in output.splitlines() if line.strip()]
    if not lines:
        return ending
    return f"{ending}: {_error_in(lines)}"


def _error_in(lines: list[str]) -> str:
    for pattern in _ERROR_LINES:
        errors = distinct(" ".join(line.split()) for line in lines if pattern.search(line))
        if errors:
            return some(errors, _MAX_ERRORS)
    return lines[-1].strip()
