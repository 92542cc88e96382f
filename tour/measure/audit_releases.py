"""Tells what fails only under today's rules from what was altered, in a run that the first release made.

That release stored its text of each PDF, Word and Excel file. It stored none of a text file, whose encoding it may
have guessed otherwise.
"""

from typing import Any

from tour.documents.document import MARKER
from tour.documents.passages.exact import normal_form
from tour.documents.rendering import format_of
from tour.engine.lots import LotState
from tour.files.workspace import Library, Workspace
from tour.schema.attempt import CheckResult, Outcome
from tour.schema.criteria import Criterion
from tour.schema.encoding import decode
from tour.schema.job import Job

# On the same text, these decide as they did. All other checks have new rules.
_UNCHANGED_CHECKS = ("contains", "lacks", "matches", "schema")
_CHECKS_WITHOUT_TEXT = ("command", "exists")


def quote_may_have_passed(evidence: dict[str, Any], lot: LotState, library: Library) -> bool:
    """Whether the journal has this very quote at this line, and the file could have shown it."""
    path, hash, quote = evidence["file"], evidence["hash"], evidence["quote"]
    cited = lot.outcome.evidence if lot.outcome else ()
    recorded = {(found.file, found.hash, found.kind, found.quote, found.line) for found in cited}
    if (path, hash, evidence["kind"], quote, evidence["line"]) not in recorded:
        return False
    if _may_read_otherwise(path, hash, library):
        return True
    document = library.document(path, hash)
    if normal_form(quote) in normal_form(document.text):
        return True
    return normal_form(MARKER.sub("", quote)) in normal_form(document.plain)


def check_may_have_passed(check: CheckResult, job: Job, outcome: Outcome, inputs: Workspace) -> bool:
    """Whether the journal says that it passed, and either its rule or the text of its file may have changed since."""
    has_passed = any(then.id == check.id and then.status == "passed" for then in outcome.checks)
    criterion = _criterion_of(check, job)
    if check.status != "failed" or not has_passed or criterion is None or criterion.check in _CHECKS_WITHOUT_TEXT:
        return False
    if criterion.check not in _UNCHANGED_CHECKS:
        return True
    files = inputs.with_changes(outcome.work.changes)
    hashes = files.hashes(criterion.file or job.lot.checked_file or "")
    return any(_may_read_otherwise(path, hash, files.library) for path, hash in hashes.items())


def _criterion_of(check: CheckResult, job: Job) -> Criterion | None:
    criteria = dict(job.lot.numbered)
    for earlier in job.earlier_lots:
        criteria |= {f"{earlier.lot.id}.{id}": criterion for id, criterion in earlier.lot.numbered.items()}
    return criteria.get(check.id)


def _may_read_otherwise(path: str, hash: str, library: Library) -> bool:
    if format_of(path) in (".pdf", ".docx", ".xlsx", ".xlsm"):
        return False
    decoded = decode(library.record.get(hash))
    return decoded is None or bool(decoded.notes)
