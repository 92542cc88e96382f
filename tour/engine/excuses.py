"""What the user has accepted cannot fail the merged result. A check that it fails is reported, and no more."""

from tour.engine.basis import differences
from tour.engine.decisions import accepted_files
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.schema import paths
from tour.schema.attempt import CheckResult, Checks, Ruling, Verdict, Work
from tour.schema.status import LotKind


class Excuses:
    """For one version of a lot. Only the merged result has any."""

    def __init__(self, lot: LotState, work: Work, state: State) -> None:
        self._lot = lot
        self._work = work
        self._state = state
        self._accepted = set(accepted_files(state.graph)) if lot.kind is LotKind.MERGE else set()

    def in_checks(self, checks: Checks) -> Checks:
        if not self._accepted:
            return checks
        excused = [check for check in checks.having("failed") if self._is_excused(check)]
        others = tuple(check for check in checks.results if check not in excused)
        return Checks(results=others, waived=(*checks.waived, *excused))

    def in_verdict(self, checks: Checks, verdict: Verdict | None) -> tuple[Checks, Verdict | None]:
        """A ruling that is excused is reported among the checks that are."""
        if not self._accepted or verdict is None:
            return checks, verdict
        excused = [ruling for ruling in verdict.rulings if not ruling.passed and self._is_about_accepted(ruling)]
        others = tuple(ruling for ruling in verdict.rulings if ruling not in excused)
        waived = (*checks.waived, *map(_as_check, excused))
        return checks.model_copy(update={"waived": waived}), verdict.model_copy(update={"rulings": others})

    def _is_excused(self, check: CheckResult) -> bool:
        criterion = self._lot.lot.numbered[check.id]
        if criterion.named_file:
            checked = [path for path in self._work.changes if paths.matches(criterion.named_file, path)]
            is_named = any(path in check.detail for path in self._accepted.intersection(checked))
            return bool(checked) and (is_named or self._accepted.issuperset(checked))
        command = criterion.command or ""
        if self._accepted.issuperset(self._work.changes) or any(path in command for path in self._accepted):
            return True
        return self._failed_when_accepted(command) or self._passed_without_them(check)

    def _failed_when_accepted(self, command: str) -> bool:
        for lot in self._state.lots.values():
            outcome = lot.acceptance.outcome if lot.acceptance else None
            failed = [id for id, criterion in lot.lot.numbered.items() if outcome and id in outcome.failures]
            if any(lot.lot.numbered[id].command == command for id in failed):
                return True
        return False

    def _passed_without_them(self, check: CheckResult) -> bool:
        """Whether it passed on an earlier merged result that differs from this one in the user's files alone."""
        for attempt in self._lot.attempts:
            draft = attempt.draft
            if draft is None or draft.checks is None:
                continue
            had_passed = any(passed.criterion == check.criterion for passed in draft.checks.result.having("passed"))
            changed = differences(draft.work.changes, self._work.changes)
            if had_passed and changed and self._accepted.issuperset(changed):
                return True
        return False

    def _is_about_accepted(self, ruling: Ruling) -> bool:
        quoted = {evidence.file for evidence in ruling.evidence if evidence.file in self._work.changes}
        return self._accepted.issuperset(quoted or self._work.changes)


def _as_check(ruling: Ruling) -> CheckResult:
    return CheckResult(id=ruling.id, criterion=ruling.criterion, status="failed", detail=ruling.reason)
