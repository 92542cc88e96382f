"""Merges the findings of a review into actions, the gravest first.

A model groups them. Whatever it says, each finding is in some action, and an action is as severe as its worst finding.
"""

from tour.design.stages import AUDIT_CODE
from tour.files.workspace import Workspace
from tour.llm.client import Client
from tour.llm.conversation import Conversation
from tour.llm.faults import Unfinished
from tour.llm.prompts import fixed, render, text_block
from tour.llm.structured import as_it_is, ask_for, schema_of
from tour.llm.toolbox import Toolbox
from tour.review.findings import Finding, Severity, severity_rank
from tour.schema.events import Account
from tour.schema.fields import Data
from tour.schema.text import distinct

_TRIES = 2


class ActionReply(Data):
    title: str
    findings: list[str]  # their ids


class ActionsReply(Data):
    actions: list[ActionReply]


class Action(ActionReply):
    id: str
    severity: Severity


async def merge_into_actions(client: Client, key: str, files: Workspace, findings: list[Finding]) -> list[Action]:
    proposals = await _ask_synthesizer(client, key, files, findings)
    groups = _covering_groups(proposals, findings)
    severities = {finding.id: finding.severity for finding in findings}

    def worst_severity(group: ActionReply) -> Severity:
        return min((severities[finding_id] for finding_id in group.findings), key=severity_rank)

    groups.sort(key=lambda group: severity_rank(worst_severity(group)))
    return [
        Action(id=f"A{number}", severity=worst_severity(group), title=group.title, findings=group.findings)
        for number, group in enumerate(groups, 1)
    ]


async def _ask_synthesizer(client: Client, key: str, files: Workspace, findings: list[Finding]) -> list[ActionReply]:
    """Empty if it fails, or if no reviewer found anything: then each finding is an action of its own."""
    if all(finding.id.startswith(AUDIT_CODE) for finding in findings):
        return []
    conversation = Conversation(
        client,
        key,
        Account(role="synthesizer"),
        client.grid.synthesizer or client.grid.planner,
        fixed("design/synthesizer"),
        Toolbox(files),
        schema_of(ActionsReply),
    )
    message = [text_block(render("design/findings", findings=findings))]
    try:
        reply = await ask_for(conversation, message, ActionsReply, as_it_is, _TRIES)
    except Unfinished:
        return []
    return reply.actions


def _covering_groups(proposals: list[ActionReply], findings: list[Finding]) -> list[ActionReply]:
    """The proposed groups without the ids that the model made up, and a group for each finding that it left out."""
    known_ids = {finding.id for finding in findings}
    grouped_ids = set()
    groups = []
    for proposal in proposals:
        ids = [finding_id for finding_id in distinct(proposal.findings) if finding_id in known_ids]
        if ids:
            groups.append(ActionReply(title=proposal.title, findings=ids))
            grouped_ids.update(ids)
    for finding in findings:
        if finding.id not in grouped_ids:
            groups.append(ActionReply(title=finding.title, findings=[finding.id]))
    return groups
