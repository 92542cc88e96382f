"""The blind review of a plan, before any of its work is paid for."""

from dataclasses import dataclass

from tour.files.workspace import Workspace
from tour.llm.client import Client
from tour.review.findings import Finding, failures_in, numbered_findings
from tour.review.reviewer import Assignment, Panel
from tour.schema.events import Plan
from tour.schema.reader import dump_yaml
from tour.schema.task import Task

PLAN_REVIEWERS = ("plan.architect", "plan.critic", "plan.tech-lead")
_BRIEF = (
    "The document is a plan of work, not a design. Each lot goes to a separate model, which sees only the request, "
    "its own mission, materials and criteria, and the files of its needs; a verifier then checks its criteria."
)


@dataclass(frozen=True)
class PlanFindings:
    serious: list[Finding]
    not_run: list[str]  # a sentence for each reviewer that gave no review


async def review_plan(
    client: Client, key: str, plan: Plan, task: Task, files: Workspace, personas: dict[str, str]
) -> PlanFindings:
    text = _plan_text(plan)
    reading = [task.design] if task.design else []
    panel = Panel(client, files, _request_text(task), personas)
    replies = await panel.review(key, PLAN_REVIEWERS, Assignment("plan.yaml", text, reading, _BRIEF))
    serious = [finding for finding in numbered_findings("P", replies, text) if finding.serious]
    not_run = [str(failure) for failure in failures_in(replies)]
    return PlanFindings(serious, not_run)


def _plan_text(plan: Plan) -> str:
    lots = [lot.written() for lot in plan.lots]
    return dump_yaml({"assumptions": plan.assumptions, "risks": plan.risks, "lots": lots})


def _request_text(task: Task) -> str:
    request = task.model_dump(include={"goal", "constraints", "done", "protect"}, exclude_defaults=True)
    return dump_yaml(request)
