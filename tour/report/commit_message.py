"""The message of a lot's commit: what it was to do, and the evidence that it did.

A commit may be published, so it quotes the delivered files only. Of a source it gives the place.
"""

import re
import textwrap
from collections.abc import Iterator

from tour.engine.lots import LotState
from tour.engine.state import State
from tour.report.decisions import who_decided
from tour.schema.attempt import MISSION, CheckResult, Evidence, Outcome, Ruling
from tour.schema.text import count, one_line, printable, some

WIDTH = 72
MOST_CHARACTERS = 400  # of a criterion, a quote or a reason
MOST_MISSION_CHARACTERS = 2_000
_MIN_SUBJECT = 30  # characters; an earlier clause, such as "In calc.py", says too little
_SENTENCE_END = re.compile(r"(?<!\.\w)\.(?: +(?=[A-Z])|$)|\n")  # but not the point of "e.g."
_CLAUSE_END = re.compile(r"[,;:] | \(| (?:so that|because|without|while) ")
_CHECK_WORDS = {"passed": "passed", "failed": "FAILED", "not_run": "COULD NOT RUN"}


def lot_message(lot: LotState, state: State, merged_files: list[str], *, is_last: bool) -> str:
    """`merged_files` were merged with HEAD's version. The last commit also says how the whole was checked."""
    paragraphs = [
        _wrapped(f"Mission: {lot.lot.mission}", most=MOST_MISSION_CHARACTERS),
        "\n".join(map(_wrapped, _standing(lot))),
    ]
    if lot.outcome:
        paragraphs.append("\n".join(_findings(lot.outcome)))
    if is_last and state.done and state.done.outcome:
        heading = f"The merged result of all lots is {state.done.status}."
        paragraphs.append("\n".join([heading, *_findings(state.done.outcome)]))
    paragraphs.append(_merge_notice(merged_files))
    paragraphs.append(f"Tour-Run: {state.started.run_id}\nTour-Lot: {lot.id}\nTour-Status: {lot.status}")
    return _message(f"{lot.id}: {lot.lot.mission.strip()}", paragraphs)


def run_message(state: State, merged_files: list[str]) -> str:
    """For files that code put together from the lots' replies, as a design command does."""
    lots = [f"- {lot.id}: {lot.status}" for lot in state.lots.values()]
    paragraphs = ["\n".join(lots), _merge_notice(merged_files), f"Tour-Run: {state.started.run_id}"]
    return _message(state.task.goal, paragraphs)


def _message(purpose: str, paragraphs: list[str]) -> str:
    return printable("\n\n".join([subject_of(purpose), *filter(None, paragraphs)])) + "\n"


def subject_of(purpose: str) -> str:
    """Its first sentence if that fits, or else as many of that sentence's clauses as do."""
    first_sentence, *_ = _SENTENCE_END.split(purpose.strip())
    sentence = " ".join(first_sentence.split())
    if len(sentence) <= WIDTH:
        return sentence
    cuts = [match.start() for match in _CLAUSE_END.finditer(sentence) if _MIN_SUBJECT <= match.start() <= WIDTH]
    if cuts:
        return sentence[: cuts[-1]]
    return one_line(sentence, WIDTH)


def _standing(lot: LotState) -> Iterator[str]:
    yield f"It is {lot.status}: {lot.reason}" if lot.reason else f"It is {lot.status}."
    if lot.joins:
        yield f"Code joined the work of {count(len(lot.members), 'lot')}."
    elif lot.lot.script:
        yield f"A script did it: {lot.lot.script}"
    elif lot.worker_attempts:
        last = lot.worker_attempts[-1]
        yield f"{last.model} wrote it, in {count(len(lot.worker_attempts), 'attempt')}."
        if lot.outcome and lot.outcome.rulings:
            yield f"The verifier was {last.verifier.model}."
    for attempt in lot.attempts:
        for complaint in attempt.complaints:
            yield f"The user asked for a revision: {complaint.text}"
        if attempt.decision and attempt.decision.files:
            yield f"{who_decided(attempt.decision)} supplied {some(list(attempt.decision.files))}."


def _findings(outcome: Outcome) -> Iterator[str]:
    for check in outcome.checks:
        yield from _check_lines(check, _CHECK_WORDS[check.status])
    for check in outcome.waived:
        yield from _check_lines(check, "FAILED, and waived")
    for ruling in outcome.rulings:
        yield from _ruling_lines(ruling)


def _check_lines(check: CheckResult, result: str) -> Iterator[str]:
    yield _wrapped(f"{check.id}, checked by code, {result}: {check.criterion}", "- ")
    yield _wrapped(_gist(check), "  ")
    if check.history:
        yield _wrapped(f"({check.history})", "  ")
    notes = {
        "Tests or settings that the run changed": [f"{path} ({how})" for path, how in check.changed_tests.items()],
        "Failed before too, and not counted": list(check.still_failing),
        "Flaky": list(check.flaky),
    }
    for lead, names in notes.items():
        if names:
            yield _wrapped(f"{lead}: {some(names)}", "  ")


def _gist(check: CheckResult) -> str:
    """A command that passes tends to sum up in its last line."""
    first_line, *others = check.detail.strip().split("\n")
    if check.status == "passed" and others:
        return f"{first_line}: {others[-1]}"
    return check.headline


def _ruling_lines(ruling: Ruling) -> Iterator[str]:
    result = "passed" if ruling.passed else "FAILED"
    if ruling.is_close:
        result += " on a close call"
    heading = f"{ruling.id}, judged by a model, {result}"
    if ruling.id != MISSION:
        heading += f": {ruling.criterion}"
    yield _wrapped(heading, "- ")
    if ruling.reason:
        yield _wrapped(ruling.reason, "  ")
    for evidence in ruling.evidence:
        yield _wrapped(_citation(evidence), "  ")


def _citation(evidence: Evidence) -> str:
    if evidence.kind == "tool":
        return "A result of the verifier's own tools."
    place = f"{evidence.file}:{evidence.line}" if evidence.line else evidence.file
    if evidence.kind == "deliverable":
        return f'{place}: "{evidence.quote}"'
    if evidence.kind == "removed":
        return f'{place}, removed: "{evidence.quote}"'
    return f"See {place}."


def _merge_notice(files: list[str]) -> str:
    if not files:
        return ""
    return _wrapped(f"Merged with changes that the run did not see, and not verified in this form: {some(files)}.")


def _wrapped(text: str, bullet: str = "", most: int = MOST_CHARACTERS) -> str:
    """Later lines are indented, so that no text can pass for a trailer or another finding."""
    return textwrap.fill(
        one_line(text, most),
        WIDTH,
        initial_indent=bullet,
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
