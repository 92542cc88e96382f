"""One verification: a new conversation that holds nothing which the worker said or thought."""

import re
from dataclasses import dataclass

from tour.files.workspace import Workspace
from tour.llm import briefing
from tour.llm.client import Client
from tour.llm.conversation import Conversation
from tour.llm.prompts import Block, PromptBudget, fixed, render, template_source
from tour.llm.structured import ask_for, schema_of
from tour.llm.toolbox import Toolbox
from tour.schema.attempt import CheckResult, Job, Work
from tour.schema.events import Account
from tour.schema.text import fingerprint
from tour.tools.editor import Editor
from tour.tools.environment import Environment
from tour.tools.external import ExternalTools
from tour.verify.verdict import Verdict, VerdictReply, VerdictValidator, required_ids

LARGE_SOURCE = 30_000  # characters; a source that lots share is cached, so it may be larger
_TESTING = re.compile(
    r"(?i:(^|[/_.-])(tests?|specs?|testing|testdata|fixtures?|snapshots?|conftest|sitecustomize)([/_.-]|$))|Tests?\.\w+$"
    r"|(^|/)(pytest\.ini|tox\.ini|setup\.(cfg|py)|pyproject\.toml|noxfile\.py|package\.json|Makefile|Cargo\.toml|pom\.xml"
    r"|build\.gradle.*|\.mocharc.*|\.coveragerc|(jest|vitest|karma|playwright)\.conf.*|\.github/.*|\.ci/.*"
    r"|(pytest|unittest)(\.py|/.*))$"
)


def prompt_version() -> str:
    """A calibration holds for one model and one prompt."""
    return fingerprint(template_source("verify/system"), template_source("verify/lot"))[:12]


@dataclass
class Verifier:
    job: Job
    inputs: Workspace
    client: Client
    environment: Environment
    charged_to: str = "verifier"

    async def judge(self, key: str, work: Work, checks: tuple[CheckResult, ...]) -> Verdict:
        """Raises Unfinished if no valid verdict comes."""
        job, lot = self.job, self.job.lot
        async with Editor(
            job.task, lot, self.inputs.with_changes(work.changes), self.environment.commands, {}
        ) as throwaway:
            # Its commands change the throwaway copy, never what it reads or quotes.
            external = ExternalTools(self.inputs.with_changes(work.changes), work.fetched)
            tools = [
                external.mcp_tool(tool)
                for tool in self.environment.mcp
                if tool.read_only and tool.is_named_by(lot.tools)
            ]
            toolbox = Toolbox(external.files, tools + ([throwaway.run_tool] if lot.writes else []), lot.id)
            talk = Conversation(
                self.client,
                key,
                Account(role=self.charged_to, lot=lot.id, attempt=job.attempt.number, tier=job.attempt.tier),
                self.client.grid.verifier_of(job.attempt.tier),
                fixed("verify/system"),
                toolbox,
                schema_of(VerdictReply),
                header_role="verifier",
            )

            def accept(reply: VerdictReply) -> Verdict:
                seen = work.model_copy(update={"fetched": external.fetched})
                return VerdictValidator(lot, seen, self.inputs, external.files, toolbox.results).accept(reply)

            return await ask_for(talk, self._message(work, checks, external.files, talk), VerdictReply, accept)

    def _message(
        self, work: Work, checks: tuple[CheckResult, ...], files: Workspace, talk: Conversation
    ) -> list[Block]:
        job, budget = self.job, PromptBudget.for_window(talk.model.context)
        # The shared sources get at most part of the room, so that the deliverable always has some.
        kept, budget.tokens_left = budget.tokens_left // 3, budget.tokens_left - budget.tokens_left // 3
        shared = briefing.shared_blocks(job, self.inputs, budget)
        budget.tokens_left += kept
        text = render(
            "verify/lot",
            job=job,
            lot=job.lot,
            deliverable=briefing.deliverable(job, self.inputs, work.changes, budget),
            sources=briefing.own_materials(job, self.inputs, budget, LARGE_SOURCE),
            fetched=budget.show(files, work.fetched, LARGE_SOURCE),
            origins=work.fetched,
            checks=checks,
            tests=[path for path in work.changes if job.lot.writes and self._is_testing(path)],
            ids=required_ids(job.lot),
        )
        return shared + budget.blocks(text)

    def _is_testing(self, path: str) -> bool:
        return bool(_TESTING.search(path)) or any(path in command for command in self.job.lot.commands)
