"""One verification: a new conversation that holds nothing which the worker said or thought."""

import re
from dataclasses import dataclass

from tour.llm import briefing
from tour.llm.client import Client
from tour.llm.conversation import Conversation
from tour.llm.prompts import Block, Showcase, fixed, render, template_source
from tour.llm.structured import ask_for, schema_of
from tour.llm.toolbox import Toolbox
from tour.spec.attempt import CheckResult, Job, Work
from tour.spec.events import Account
from tour.spec.text import fingerprint
from tour.verify.verdict import Clerk, Verdict, VerdictReply, required_ids
from tour.workspace.editor import Editor
from tour.workspace.files import Workspace
from tour.workspace.outside import Outside
from tour.workspace.workshop import Workshop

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
    shop: Workshop
    charged_to: str = "verifier"

    async def judge(self, key: str, work: Work, checks: tuple[CheckResult, ...]) -> Verdict:
        """Raises Unfinished if no valid verdict comes."""
        job, lot = self.job, self.job.lot
        async with Editor(job.task, lot, self.inputs.under(work.changes), self.shop.commands, {}) as throwaway:
            # Its commands change the throwaway copy, never what it reads or quotes.
            outside = Outside(self.inputs.under(work.changes), work.fetched)
            tools = [outside.mcp_tool(tool) for tool in self.shop.mcp if tool.read_only and tool.is_named_by(lot.tools)]
            toolbox = Toolbox(outside.files, tools + ([throwaway.run_tool] if lot.writes else []), lot.id)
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
                seen = work.model_copy(update={"fetched": outside.fetched})
                return Clerk(lot, seen, self.inputs, outside.files, toolbox.results).accept(reply)

            return await ask_for(talk, self._message(work, checks, outside.files, talk), VerdictReply, accept)

    def _message(
        self, work: Work, checks: tuple[CheckResult, ...], files: Workspace, talk: Conversation
    ) -> list[Block]:
        job, showcase = self.job, Showcase.for_window(talk.model.context)
        # The shared sources get at most part of the room, so that the deliverable always has some.
        kept, showcase.room = showcase.room // 3, showcase.room - showcase.room // 3
        shared = briefing.shared_blocks(job, self.inputs, showcase)
        showcase.room += kept
        text = render(
            "verify/lot",
            job=job,
            lot=job.lot,
            deliverable=briefing.deliverable(job, self.inputs, work.changes, showcase),
            sources=briefing.own_materials(job, self.inputs, showcase, LARGE_SOURCE),
            fetched=showcase.show(files, work.fetched, LARGE_SOURCE),
            origins=work.fetched,
            checks=checks,
            tests=[path for path in work.changes if job.lot.writes and self._is_testing(path)],
            ids=required_ids(job.lot),
        )
        return shared + showcase.blocks(text)

    def _is_testing(self, path: str) -> bool:
        return bool(_TESTING.search(path)) or any(path in command for command in self.job.lot.commands)
