"""The errors of one verifier on labelled cases."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from tour.measure.case_judge import CaseResult, JudgedCase
from tour.measure.rates import interval, worded
from tour.schema.cases import Case
from tour.schema.text import count


class ErrorRate(NamedTuple):
    key: str  # in calibration.json
    errors: int
    cases: int

    @property
    def name(self) -> str:
        return self.key.replace("_", " ")

    def __str__(self) -> str:
        return f"{self.name} {worded(self.errors, self.cases)}"

    def as_json(self) -> dict[str, Any]:
        return {"count": self.errors, "of": self.cases, "interval": interval(self.errors, self.cases)}


@dataclass
class Score:
    cases: list[JudgedCase]

    @property
    def reached(self) -> list[JudgedCase]:
        return [judged for judged in self.cases if judged.result is not CaseResult.SKIPPED]

    @property
    def rates(self) -> list[ErrorRate]:
        """A case with no verdict is neither a false accept nor a false reject, so it has a rate of its own."""
        reached = self.reached
        with_verdict = [judged for judged in reached if judged.has_verdict]
        faulty = [judged.result for judged in with_verdict if judged.expected is CaseResult.FAILED]
        sound = [judged.result for judged in with_verdict if judged.expected is CaseResult.PASSED]
        return [
            ErrorRate("false_accepts", faulty.count(CaseResult.PASSED), len(faulty)),
            ErrorRate("false_rejects", sound.count(CaseResult.FAILED), len(sound)),
            ErrorRate("unverified", len(reached) - len(with_verdict), len(reached)),
        ]

    @property
    def summary(self) -> str:
        return ", ".join(map(str, self.rates))

    def rates_json(self) -> dict[str, Any]:
        return {rate.key: rate.as_json() for rate in self.rates}

    def cases_json(self) -> list[dict[str, str]]:
        return [
            {
                "id": judged.case.id,
                "right": judged.case.verdict,
                "said": judged.result.value,
                "fault": judged.case.fault,
            }
            for judged in self.cases
        ]

    def left_out_lines(self) -> list[str]:
        skipped = len(self.cases) - len(self.reached)
        if not skipped:
            return []
        return [f"{count(skipped, 'case')} left out: a mechanical check stops them before the verifier"]

    def mistake_lines(self, who: str = "") -> list[str]:
        said = f"{who} said".lstrip()
        return [
            f"{judged.case.id}: {said} {judged.result.value} ({_label_of(judged.case)})"
            for judged in self.cases
            if judged.is_misjudged
        ]


def _label_of(case: Case) -> str:
    if case.verdict == "pass":
        return "sound"
    return case.fault or "faulty"
