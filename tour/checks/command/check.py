"""Judges one `command` criterion: by its exit code or test by test, and by how it fares on the old code.

"Failed before" is said only where the tests that pass now were run on the old code, and failed there.
"""

from typing import Any

from tour.checks.command import junit
from tour.checks.command.changes import changed_tests, lacks_a_script, old_code_with_new_tests
from tour.checks.command.conventions import is_test
from tour.checks.command.junit import SuiteRun
from tour.checks.command.negation import expects_failing_tests
from tour.checks.command.output import has_summary, how_it_fared, ran_no_test
from tour.checks.command.running import CommandRunner
from tour.checks.command.scripts import ends_in_test_runner
from tour.checks.subject import CannotRun, Fails
from tour.files.workspace import Workspace
from tour.sandbox.commands import Commands
from tour.sandbox.process import CommandResult
from tour.schema.attempt import Before, ChangeToTest
from tour.schema.criteria import Criterion
from tour.schema.job import Job
from tour.schema.status import LotKind
from tour.schema.text import some

_PROVES_A_CHANGE = ("failed", "not_loaded")


class CommandCheck:
    """`files` are the lot's `inputs` with its work on top."""

    def __init__(self, criterion: Criterion, job: Job, inputs: Workspace, files: Workspace, commands: Commands) -> None:
        assert criterion.command
        self._criterion = criterion
        self._command = criterion.command
        self._inputs = inputs
        self._files = files
        self._runner = CommandRunner(criterion.command, criterion.junit or "", job, commands)
        overlay = job.piece.overlay if job.piece else {}
        self._untouched = Workspace(inputs.library, job.snapshot, overlay)
        # A repair starts from the merged result, whose faults are no excuse and whose code is not the old code.
        is_about_the_whole = job.kind is LotKind.REPAIR and bool(criterion.junit or criterion.fails_before)
        self._old = self._untouched if is_about_the_whole else inputs
        self.findings: dict[str, Any] = {}  # fields of its CheckResult, which hold even if it fails

    async def run(self) -> str:
        """Gives the detail of a pass. Raises Fails or CannotRun."""
        await self._runner.prepare()
        result = await self._runner.run(self._files)
        baseline = await self._runner.run_baseline(self._old)
        self.findings["passed_before"] = baseline.passed
        self._runner.require_start(result, baseline)
        if self._criterion.junit:
            detail = await self._judge_tests(self._suite(result), self._suite(baseline))
        else:
            detail = await self._judge_exit_code(result, baseline)
        self.findings["changed_tests"] = self._changed_tests()
        return detail

    async def _judge_exit_code(self, result: CommandResult, baseline: CommandResult) -> str:
        if not result.passed:
            is_new = lacks_a_script(self._command, self._old, self._files)
            self.findings["before"] = "not_started" if is_new else how_it_fared(baseline)
            raise Fails(str(result))
        if expects_failing_tests(self._command) and not self._criterion.fails_before:
            return self._judge_failing_tests(result, baseline)
        on_old_code = await self._run_on_old_code(baseline)
        if has_summary(on_old_code) and not has_summary(result) and ends_in_test_runner(self._command):
            raise Fails(f"it ended before its tests did: the runner gave no count of them\n{result}")
        before = how_it_fared(on_old_code)
        if before == "passed" and not baseline.passed:
            before = "passed_with_new_tests"
        self._require_proof(before, on_old_code)
        return str(result)

    def _judge_failing_tests(self, result: CommandResult, baseline: CommandResult) -> str:
        """A runner that finds no test fails too, and `!` would make a pass of that."""
        if ran_no_test(baseline):
            self.findings["before"] = "not_started"
        elif not baseline.passed:
            self.findings["passed_before"] = None  # its tests passed there, so "failed before" would mislead
        if ran_no_test(result):
            raise Fails(f"no test ran, so none failed; write one that does\n{result}")
        return str(result)

    async def _judge_tests(self, now: SuiteRun, baseline: SuiteRun) -> str:
        self.findings["passed_before"] = not junit.faults_of(baseline, before=baseline)
        self._require_reporting(now, baseline)
        if await self._faults_of(now, baseline):
            now = await self._run_again(now, baseline)
        faults = await self._faults_of(now, baseline)
        if faults:
            if baseline.failing or not self.findings["passed_before"]:
                self.findings["before"] = "not_mended"
            raise Fails(f"{'; '.join(faults)}\n{now.result}")
        self.findings["still_failing"] = junit.short_names(now.failing)

        on_old_code = self._suite(await self._run_on_old_code(baseline.result))
        before = junit.how_tests_fared(now, on_old_code, baseline)
        self._require_proof(before, on_old_code.result)
        lines = [now.summary]
        named_tests = {
            "Failed on the old code": junit.short_names(junit.mended(now, on_old_code)),
            "Failed before too, and not counted": self.findings["still_failing"],
            "Flaky, since they passed in one run of two": self.findings.get("flaky"),
        }
        lines += [f"{lead}: {some(names, junit.MOST_NAMES)}" for lead, names in named_tests.items() if names]
        return "\n".join([*lines, str(now.result)])

    def _require_reporting(self, now: SuiteRun, baseline: SuiteRun) -> None:
        """A command that runs and never writes a report is the task's fault, unless the work changed how it runs."""
        if now.result.reports or baseline.result.reports or not now.result.passed:
            return
        if how_it_fared(baseline.result) not in ("passed", "failed"):
            return
        if all(map(is_test, changed_tests(self._command, self._old, self._files))):
            cure = "have the command write one there, and run the task again with --reuse"
            raise CannotRun(f"{now.fault}, before or after the work; {cure}")

    async def _faults_of(self, now: SuiteRun, baseline: SuiteRun) -> list[str]:
        faults = junit.faults_of(now, baseline)
        if faults or self._old is self._inputs:
            return faults
        # Nor may a repair drop the tests that the lots added.
        return junit.losses(now, self._suite(await self._runner.run_baseline(self._inputs)))

    async def _run_again(self, first: SuiteRun, baseline: SuiteRun) -> SuiteRun:
        second = self._suite(await self._runner.run(self._files, again=True))
        best, flaky = junit.best_of(first, second)
        if not flaky and not await self._faults_of(best, baseline):
            flaky = ["the command as a whole"]
        self.findings["flaky"] = junit.short_names(flaky)
        return best

    async def _run_on_old_code(self, baseline: CommandResult) -> CommandResult:
        files = old_code_with_new_tests(self._command, self._old, self._files)
        if files.tree == self._old.tree:
            return baseline
        return await self._runner.run(files)

    def _require_proof(self, before: Before, on_old_code: CommandResult) -> None:
        self.findings["before"] = before
        if not self._criterion.fails_before or before in _PROVES_A_CHANGE:
            return
        if before == "not_started":
            reason = "no test ran on the old code with the new tests, so none failed there"
        else:
            self.findings["before"] = "passed_with_new_tests"
            reason = "no test fails on the old code and passes on the new; write one that fails without the change"
        raise Fails(f"{reason}\nOn the old code with the new tests: {on_old_code}")

    def _changed_tests(self) -> dict[str, ChangeToTest]:
        """Since the run began, so that no lot hides what another did. To alter an earlier lot's test is a change."""
        in_the_run = changed_tests(self._command, self._untouched, self._files)
        in_this_lot = changed_tests(self._command, self._inputs, self._files)
        altered = {path: change for path, change in in_this_lot.items() if change in ("changed", "deleted")}
        return in_the_run | altered

    def _suite(self, result: CommandResult) -> SuiteRun:
        return junit.read_suite(result, self._runner.reports, self._inputs.library.record)
