"""The conversation with the planner.

Whatever the model replies, the conversation is bounded: the user is asked one round of questions at most, advice is
given once, and a plan goes back twice at most. Only a plan that code has accepted comes out of it.
"""

from collections.abc import Callable
from dataclasses import dataclass

from tour.files.workspace import Workspace
from tour.journal.questions import Question, User
from tour.llm import briefing
from tour.llm.client import Client
from tour.llm.conversation import Conversation
from tour.llm.faults import Unfinished
from tour.llm.prompts import Block, PromptBudget, fixed, render, text_block
from tour.llm.structured import FaultyReply, read, schema_of
from tour.llm.toolbox import Toolbox
from tour.plan.acceptance import CheckLots, accept_plan
from tour.plan.advice import missing_file_advice, tier_advice, with_tiers_enforced
from tour.plan.overview import overview, short_files
from tour.plan.rules import CheckedPlan
from tour.plan.tier_prices import relative_prices
from tour.plan.wire import PlanReply, without_blanks
from tour.sandbox.process import CommandResult
from tour.schema.errors import Failed
from tour.schema.events import Account, Plan
from tour.schema.task import Task
from tour.tools.tool import Tool

MAX_SEND_BACKS = 2
MAX_FAULTS_REPORTED = 10


@dataclass(frozen=True)
class Means:
    """What this run has at its disposal, as the planner is told it."""

    network: bool
    tools: dict[str, str]  # describes the MCP tools on offer, by name
    mounts: list[str]
    baselines: dict[str, CommandResult]  # how the task's own commands end on the untouched files


class Planner:
    def __init__(
        self,
        client: Client,
        key: str,
        task: Task,
        files: Workspace,
        check: CheckLots,
        advise_on_price: Callable[[CheckedPlan], str],
        run_tool: Tool,
    ) -> None:
        self.addressed: list[str] = []  # the review's findings that the last accepted plan claims to address
        self._task = task
        self._grid = client.grid
        self._files = files
        self._check = check
        self._advise_on_price = advise_on_price
        self._conversation = planner_conversation(client, key, files, run_tool)
        self._tool_names: list[str] = []
        self._answers = ""
        self._has_asked_user = False
        self._has_advised = False

    async def propose(self, user: User, means: Means) -> Plan:
        """Raises Failed if no valid plan comes."""
        self._tool_names = list(means.tools)
        message = task_message(self._task, self._files, self._conversation, means)
        return await self._ask_for_plan(message, user)

    async def revise(self, findings: list[str]) -> Plan:
        """Sends the plan back with a review's findings. Raises Failed if no valid plan comes."""
        prompt = render("plan/reviewed", findings=findings)
        return await self._ask_for_plan([text_block(prompt)], user=None)

    async def _ask_for_plan(self, content: list[Block], user: User | None) -> Plan:
        """A valid plan that went back with advice still stands if nothing valid follows it."""
        plan: Plan | None = None
        faults: list[str] = []
        for _ in range(1 + MAX_SEND_BACKS):
            try:
                reply = await self._ask_allowing_questions(content, user)
                plan = accept_plan(reply, self._tool_names, self._check)
            except FaultyReply as faulty:
                faults = faulty.faults
                content = [text_block(render("llm/send_back", faults=faults))]
            except Unfinished as cause:
                faults = [str(cause)]
                break
            else:
                self.addressed = reply.addressed
                if self._has_advised:
                    break
                advice = self._advice_on(plan, is_revision=user is None)
                if not advice:
                    break
                self._has_advised = True
                content = [text_block(render("plan/advice", advice=advice))]

        if plan is None:
            raise _no_valid_plan(faults)
        plan = with_tiers_enforced(plan, self._grid)
        return plan.model_copy(update={"answers": self._answers})

    async def _ask_allowing_questions(self, content: list[Block], user: User | None) -> PlanReply:
        """If the planner has questions and may put them to the user, gives its reply to the answers."""
        reply = await self._ask(content)
        texts = without_blanks(reply.questions)
        if not texts or user is None or self._has_asked_user:
            return reply
        if user.yes and reply.lots:
            return reply  # nobody would answer, and a plan came with the questions

        questions = [Question(str(number), text) for number, text in enumerate(texts, 1)]
        self._answers = await user.answer_all(f"{self._conversation.key}/questions", questions)
        self._has_asked_user = True
        return await self._ask([text_block(render("plan/answers", answers=self._answers))])

    async def _ask(self, content: list[Block]) -> PlanReply:
        return read(await self._conversation.ask(content), PlanReply)

    def _advice_on(self, plan: Plan, *, is_revision: bool) -> list[str]:
        """What a review had the planner add is not sent back for its price."""
        checked = self._check(plan.lots)
        advice = [*tier_advice(plan.lots, self._grid), *missing_file_advice(checked.lots, self._task.done, self._files)]
        if not is_revision:
            advice.append(self._advise_on_price(checked))
        return without_blanks(advice)


def planner_conversation(client: Client, key: str, files: Workspace, run_tool: Tool) -> Conversation:
    route = client.grid.planner
    toolbox = Toolbox(files, [run_tool])
    return Conversation(
        client, key, Account(role="planner"), route, fixed("plan/system"), toolbox, schema_of(PlanReply)
    )


def task_message(task: Task, files: Workspace, conversation: Conversation, means: Means) -> list[Block]:
    grid = conversation.client.grid
    budget = PromptBudget.for_window(conversation.model.context)
    prompt = render(
        "plan/task",
        task=task,
        grid=grid,
        files=overview(files),
        instructions=briefing.project_instructions(files, budget),
        design=budget.show(files, [task.design] if task.design else []),
        short_files=budget.show(files, short_files(files)),
        relative_prices=relative_prices(grid),
        network=means.network,
        tools=means.tools,
        mounts=means.mounts,
        baselines=briefing.baselines(means.baselines),
    )
    return budget.blocks(prompt)


def _no_valid_plan(faults: list[str]) -> Failed:
    message = "no valid plan came: " + "; ".join(faults[:MAX_FAULTS_REPORTED])
    hint = "make the goal more precise or write `lots` yourself; `tour resume --retry-failed` plans again"
    return Failed(message, hint, flags="--retry-failed")
