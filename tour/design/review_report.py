"""The result of a review, and the files that hold it. It is true only of the bytes whose hash it has."""

from collections import Counter
from pathlib import Path

from tour.design.actions import Action
from tour.design.output import write_report
from tour.design.stages import AUDIT_CODE, STAGES
from tour.files.apply import replace_file
from tour.journal.past import REVIEW_FILE
from tour.review.findings import SEVERITIES, Finding
from tour.schema.fields import Data
from tour.schema.text import count

CONSOLIDATED_REPORT = "consolidated_review_report.md"


class Review(Data):
    """The content of review.json."""

    version: int = 1
    document: str
    hash: str
    request: str = ""
    complete: bool  # every stage that applies read these very bytes, and every reviewer ran
    passed: bool
    findings: list[Finding]
    actions: list[Action]
    not_run: list[str]  # the names of the reviewers that failed
    not_covered: list[str]  # a sentence for each gap
    summaries: dict[str, str]  # by the reviewer's name

    @property
    def tally(self) -> str:
        counts = Counter(finding.severity for finding in self.findings)
        return ", ".join(count(counts[severity], severity) for severity in SEVERITIES)


def write_review(review: Review, folder: Path) -> None:
    replace_file(folder / REVIEW_FILE, review.model_dump_json(indent=1).encode())
    for stage in STAGES:
        write_report(folder / stage.report, "stage.md", review=review, stage=stage)
    codes = [AUDIT_CODE] + [stage.code for stage in STAGES]
    write_report(folder / CONSOLIDATED_REPORT, "consolidated.md", review=review, codes=codes)
