"""One verification: a new conversation that holds nothing which the worker said or thought."""

from collections.abc import Callable
from dataclasses import dataclass

from tour.checks.command.conventions import may_bear_on_tests
from tour.files.workspace import Workspace
from tour.llm import briefing
from tour.llm.client import Client
from tour.llm.conversation import Conversation
from tour.llm.deliverable import DeliverableView
from tour.llm.faults import Unfinished
from tour.llm.prompts import MAX_NAMES, Block, PromptBudget, fixed, render, template_source, text_block
from tour.llm.structured import NoValidReply, ask_for, schema_of
from tour.llm.toolbox import Toolbox
from tour.schema.attempt import Changes, CheckResult, Verdict, Work
from tour.schema.events import Account
from tour.schema.excerpts import Excerpt, Reading
from tour.schema.grid import Route
from tour.schema.job import Job
from tour.schema.text import fingerprint
from tour.tools.editor import Editor
from tour.tools.environment import Environment
from tour.tools.external import ExternalTools
from tour.verify.evidence import EvidenceFinder
from tour.verify.source_view import SourceView
from tour.verify.unseen import DeliverableReading
from tour.verify.verdict import VerdictReply, VerdictValidator, required_ids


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
            cut_changes: Changes = {}  # known once the message is written
            toolbox = self._toolbox(external, throwaway, cut_changes)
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

            context = conversation.model.context
            budget = PromptBudget.for_window(context)
            sources = SourceView(job, work, self.inputs, excerpts)
            deliverable = DeliverableReading(DeliverableView(job, self.inputs, work.changes), budget, context)
            message = self._message(work, checks, sources, deliverable, budget)
            cut_changes.update(deliverable.cut_changes())
            verdict = await ask_for(conversation, message, VerdictReply, accept)

            unread = [part.source for part in deliverable.unseen(toolbox) if deliverable.can_be_read(part)]
            if not job.lot.writes:  # whoever judges a change to a project need not read all that came before
                unread += sources.unseen_inputs(budget, toolbox, context)
            if verdict.passed and unread:
                verdict = await _after_reading(unread, verdict, conversation, accept)

            reading = (sources.reading(budget, toolbox) or Reading()) + Reading(
                deliverable=tuple(deliverable.unseen(toolbox)),
                unseen_inputs=tuple(sources.unseen_inputs(budget, toolbox, context)),
            )
            return verdict.model_copy(update={"reading": None if reading == Reading() else reading})

    def _toolbox(self, external: ExternalTools, throwaway: Editor, cut_changes: Changes) -> Toolbox:
        lot = self.job.lot
        read_only = [tool for tool in self.environment.mcp if tool.read_only and tool.is_named_by(lot.tools)]
        tools = [external.mcp_tool(tool) for tool in read_only]
        if lot.writes:
            tools.append(throwaway.run_tool)
        return Toolbox(external.files.with_changes(cut_changes), tools, lot.id)

    def _message(
        self,
        work: Work,
        checks: tuple[CheckResult, ...],
        view: SourceView,
        deliverable: DeliverableReading,
        budget: PromptBudget,
    ) -> list[Block]:
        job = self.job
        view.withhold_long_sources(budget)
        # The shared sources may not take all the tokens, so that the deliverable always has some.
        set_aside = budget.tokens_left // 3
        budget.tokens_left -= set_aside
        shared = briefing.shared_blocks(job, self.inputs, budget, is_cached=job.has_verified_peers)
        budget.tokens_left += set_aside
        shown = deliverable.view.show(budget)
        text = render(
            "verify/lot",
            job=job,
            lot=job.lot,
            deliverable=f"{shown}\n\n{deliverable.where_to_read()}".strip(),
            excerpts=view.excerpts_text(budget),
            sources=view.materials(budget),
            fetched=view.fetched(budget),
            origins=work.fetched,
            checks=checks,
            tests=self._changed_tests(work, checks),
            earlier=briefing.earlier_criteria(job),
            ids=required_ids(job.lot),
        )
        return shared + budget.blocks(text)

    def _changed_tests(self, work: Work, checks: tuple[CheckResult, ...]) -> list[str]:
        if not self.job.lot.writes:
            return []
        flagged = {path for check in checks for path in check.changed_tests}
        return [path for path in work.changes if path in flagged or self._is_part_of_testing(path)]

    def _is_part_of_testing(self, path: str) -> bool:
        is_run_by_a_check = any(path in command for command in self.job.lot.commands)
        return is_run_by_a_check or may_bear_on_tests(path)


async def _after_reading(
    unread: list[str], first: Verdict, conversation: Conversation, accept: Callable[[VerdictReply], Verdict]
) -> Verdict:
    """Gives the verifier one chance to read what its pass does not cover."""
    if conversation.is_at_end_of_recording:  # it was made without this step
        return first
    request = render("verify/read_rest", paths=unread[:MAX_NAMES], more=len(unread[MAX_NAMES:]))
    try:
        return await ask_for(conversation, [text_block(request)], VerdictReply, accept)
    except NoValidReply:
        raise  # it may have found a fault, so its first pass no longer stands
    except Unfinished:
        return first  # it reached a limit, and the report says what is still unread
