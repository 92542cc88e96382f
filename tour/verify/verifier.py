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
from tour.schema.attempt import CheckResult, Verdict, Work
from tour.schema.events import Account
from tour.schema.excerpts import Excerpt
from tour.schema.grid import Route
from tour.schema.job import Job
from tour.schema.text import fingerprint
from tour.tools.editor import Editor
from tour.tools.environment import Environment
from tour.tools.external import ExternalTools
from tour.verify.evidence import EvidenceFinder
from tour.verify.source_view import SourceView
from tour.verify.verdict import VerdictReply, VerdictValidator, required_ids

_TEST_OR_ITS_SETTINGS = re.compile(
    r"""
    # A word for tests, anywhere in the path.
    (?i: (^|[/_.-]) (tests?|specs?|testing|testdata|fixtures?|snapshots?|conftest|sitecustomize) ([/_.-]|$) )
    | Tests?\.\w+$
    # A file that says how tests are run, or that could stand in for their runner.
    | (^|/) (
        pytest\.ini | tox\.ini | setup\.(cfg|py) | pyproject\.toml | noxfile\.py | \.coveragerc
        | package\.json | \.mocharc.* | (jest|vitest|karma|playwright)\.conf.*
        | Makefile | Cargo\.toml | pom\.xml | build\.gradle.* | \.github/.* | \.ci/.*
        | (pytest|unittest)(\.py|/.*)
    )$
    """,
    re.VERBOSE,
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
    role: str = "verifier"  # or "screen", which does the same job on a cheaper model
    charged_to: str = ""  # if not to its role
    route: Route | None = None  # if not the grid's
    shares_system: bool = False  # later verifications have its system prompt, though not its task

    async def judge(
        self, key: str, work: Work, checks: tuple[CheckResult, ...], excerpts: tuple[Excerpt, ...] | None = None
    ) -> Verdict:
        """`excerpts` are what a scout brought, if one went first. Raises Unfinished if no valid verdict comes."""
        job = self.job
        files = self.inputs.with_changes(work.changes)
        # Its commands change the throwaway copy, never what it reads or quotes.
        async with Editor(job.task, job.lot, files, self.environment.commands, {}) as throwaway:
            external = ExternalTools(files, work.fetched)
            toolbox = self._toolbox(external, throwaway)
            conversation = Conversation(
                self.client,
                key,
                Account(
                    role=self.charged_to or self.role, lot=job.lot.id, attempt=job.attempt.number, tier=job.attempt.tier
                ),
                self.route or self.client.grid.judge_of(self.role, job.attempt.tier),
                fixed("verify/system"),
                toolbox,
                schema_of(VerdictReply),
                header_role=self.role,
                shares_system=self.shares_system,
            )

            def accept(reply: VerdictReply) -> Verdict:
                with_own_fetches = work.model_copy(update={"fetched": external.fetched})
                finder = EvidenceFinder(with_own_fetches, self.inputs, external.files, toolbox.results, job.piece)
                return VerdictValidator(job.lot, finder).accept(reply)

            view = SourceView(job, work, self.inputs, excerpts)
            budget = PromptBudget.for_window(conversation.model.context)
            verdict = await ask_for(conversation, self._message(work, checks, view, budget), VerdictReply, accept)
            return verdict.model_copy(update={"reading": view.reading(budget, toolbox)})

    def _toolbox(self, external: ExternalTools, throwaway: Editor) -> Toolbox:
        lot = self.job.lot
        read_only = [tool for tool in self.environment.mcp if tool.read_only and tool.is_named_by(lot.tools)]
        tools = [external.mcp_tool(tool) for tool in read_only]
        if lot.writes:
            tools.append(throwaway.run_tool)
        return Toolbox(external.files, tools, lot.id)

    def _message(
        self, work: Work, checks: tuple[CheckResult, ...], view: SourceView, budget: PromptBudget
    ) -> list[Block]:
        job = self.job
        view.withhold_long_sources(budget)
        # The shared sources may not take all the tokens, so that the deliverable always has some.
        set_aside = budget.tokens_left // 3
        budget.tokens_left -= set_aside
        shared = briefing.shared_blocks(job, self.inputs, budget, is_cached=job.has_verified_peers)
        budget.tokens_left += set_aside
        text = render(
            "verify/lot",
            job=job,
            lot=job.lot,
            deliverable=briefing.deliverable(job, self.inputs, work.changes, budget),
            excerpts=view.excerpts_text(budget),
            sources=view.materials(budget),
            fetched=view.fetched(budget),
            origins=work.fetched,
            checks=checks,
            tests=self._changed_tests(work),
            earlier=briefing.earlier_criteria(job),
            ids=required_ids(job.lot),
        )
        return shared + budget.blocks(text)

    def _changed_tests(self, work: Work) -> list[str]:
        if not self.job.lot.writes:
            return []
        return [path for path in work.changes if self._is_part_of_testing(path)]

    def _is_part_of_testing(self, path: str) -> bool:
        is_run_by_a_check = any(path in command for command in self.job.lot.commands)
        return is_run_by_a_check or bool(_TEST_OR_ITS_SETTINGS.search(path))
