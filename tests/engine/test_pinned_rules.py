"""Rules that are easy to lose in a change to the engine, seen only from outside: the wire and the reports."""

import asyncio
from contextlib import suppress

import pytest

from tests.project import RIGHT, WRONG, honest, lot, ruling, using, working
from tests.server import Say, refuse


class CrowdedBudget:
    """A script in which a worker is already waiting for money when a verifier asks for some.

    The lot `slow` keeps its reservation until `quick` has been put before the verifier. The lot `hungry` spends so
    much in its first turn that its second does not fit beside that reservation, though a verification does.
    """

    SECONDS_TO_JOIN_THE_QUEUE = 0.5
    SECONDS_OF_PATIENCE = 20

    def __init__(self):
        self.happenings = []
        self._hungry_has_spent = asyncio.Event()
        self._quick_is_judged = asyncio.Event()

    async def __call__(self, request):
        match (request.role, request.lot, request.turn):
            case ("worker", "hungry", 0):
                self._hungry_has_spent.set()
                return Say(tools=[("list_files", {"glob": "**"})], usage={"output_tokens": 16_000})
            case ("worker", "hungry", 1):
                self.happenings.append("the waiting worker is called")
            case ("worker", "quick", _):
                await self._wait_for(self._hungry_has_spent)
                await asyncio.sleep(self.SECONDS_TO_JOIN_THE_QUEUE)
            case ("verifier", "quick", _):
                self.happenings.append("the verifier is called")
                self._quick_is_judged.set()
            case ("worker", "slow", _):
                await self._wait_for(self._quick_is_judged)
                self.happenings.append("money is released")
        return honest(request)

    async def _wait_for(self, event):
        with suppress(TimeoutError):
            await asyncio.wait_for(event.wait(), self.SECONDS_OF_PATIENCE)


def test_a_verifier_goes_ahead_of_a_worker_that_waits_for_money(project):
    # A call to the top tier reserves about $1.60, and a verification about $0.20.
    project.grid(models={"large": {"output": 100}})
    project.task(lot("slow", tier="opus"), lot("hungry", tier="opus"), lot("quick", tier="haiku"), budget=4.5)
    script = CrowdedBudget()

    run = project.run(script=script)

    assert script.happenings == ["the verifier is called", "money is released", "the waiting worker is called"]
    assert run.code == 0


@pytest.mark.parametrize(("criterion", "status"), [("c1", "verified"), ("mission", "unverified")])
def test_a_tools_result_may_prove_a_criterion_but_not_the_mission(project, criterion, status):
    def verifier(request):
        if request.turn == 0:
            return Say(tools=[("grep", {"pattern": "banana"})])
        verdict = ruling(request)
        rulings = {given["id"]: given for given in verdict["criteria"]}
        rulings[criterion]["evidence"] = [{"file": "tool", "quote": "No match for banana"}]
        return verdict

    project.task(lot("a"))

    run = project.run(script=working(honest, verifier))

    assert run.lots == {"a": status}


@pytest.mark.parametrize("faulty_lot", ["a", "b", "c"])
def test_a_done_check_that_names_no_file_covers_every_final_output(project, faulty_lot):
    def worker(request):
        if request.lot == faulty_lot:
            return f"{RIGHT} Have a banana."
        return RIGHT

    project.task(lot("a"), lot("b"), lot("c"), done={"lacks": "banana"})

    run = project.run(script=working(worker))

    assert run.report["done"]["status"] == "failed"
    assert f"{faulty_lot}.md" in run.report["done"]["reason"]
    assert run.code == 1


def rejecting_each_draft(request):
    """Each attempt has a draft and a rejection of its own, so that a prompt shows which of them it was given."""
    if request.role == "worker":
        return f"{WRONG} Draft {request.attempt}."
    return ruling(request, WRONG, passed=False, fix=f"Mend draft {request.attempt}.")


@pytest.mark.parametrize("attempt", [2, 3])
def test_a_retry_that_was_stopped_before_its_first_reply_resumes_with_the_rejection(project, server, attempt):
    def stopping(request):
        if request.attempt == attempt:
            return refuse(402, "billing_error")
        return rejecting_each_draft(request)

    project.task(lot("a"))
    assert project.run(script=stopping).code == 3
    stopped = server.requests[-1]
    server.requests.clear()

    assert project.resume(script=honest).code == 0

    (resumed,) = server.of("worker")
    assert resumed.attempt == attempt
    assert f"Mend draft {attempt - 1}." in resumed.last
    assert f"Draft {attempt - 1}." in resumed.text
    assert resumed.messages == stopped.messages


@pytest.mark.parametrize(("verify", "verifications"), [("checks", 0), ("always", 1)])
def test_a_lot_that_only_checks_passed_is_not_reused_without_the_verifier_that_a_task_asks_for(
    project, server, verify, verifications
):
    mechanical = lot("a", criteria={"min_words": 3})
    project.task(mechanical, verify="checks")
    assert project.run().code == 0
    assert server.of("verifier") == []
    project.task(mechanical, verify=verify)

    run = project.run("--reuse", project.out, out=project.base / "again")

    assert len(server.of("verifier", "a")) == verifications
    assert run.lots == {"a": "verified"}


@pytest.mark.parametrize(
    "done", [["Is polite."], ["Is polite.", {"contains": "1,250"}]], ids=["judged alone", "with a check that passes"]
)
def test_a_repair_is_held_to_the_goal_when_only_the_mission_of_the_whole_failed(project, server, done):
    thanking = using(("edit_file", {"path": "a.md", "old": "passengers.", "new": "passengers. Thanks."}))

    def worker(request):
        if request.lot == "repair":
            return thanking(request)
        return RIGHT

    def verifier(request):
        verdict = ruling(request, file="a.md")
        if request.lot == "done" and not server.of("worker", "repair"):
            rulings = {given["id"]: given for given in verdict["criteria"]}
            rulings["mission"].update(passed=False, reason="It thanks nobody.")
        return verdict

    project.task(lot("a"), done=done)

    run = project.run(script=working(worker, verifier))

    assert run.lots == {"a": "verified", "repair": "verified"}
    (repair,) = [reported for reported in run.report["lots"] if reported["id"] == "repair"]
    criteria = {given["id"]: given["criterion"] for given in repair["attempts"][0]["rulings"]}
    assert "the task's goal" in criteria.get("c1", "")
    assert "It thanks nobody." in server.of("worker", "repair")[0].text
    assert run.code == 0
