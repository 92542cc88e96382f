"""The conversation with the planner."""

from collections.abc import Callable, Iterator

from tour.files.workspace import Workspace
from tour.journal.questions import Question, User
from tour.llm.client import Client
from tour.llm.conversation import Conversation, Unfinished
from tour.llm.prompts import Block, PromptBudget, fixed, listing, render, text_block
from tour.llm.structured import FaultyReply, read, schema_of
from tour.llm.toolbox import Toolbox
from tour.plan.rules import CheckedPlan
from tour.plan.wire import PlanReply
from tour.schema import paths
from tour.schema.errors import Failed
from tour.schema.events import Account, Plan
from tour.schema.grid import PLANNER_TIER
from tour.schema.task import Lot, Task

MAX_LOTS = 50
SEND_BACKS = 2
CRITERIA = range(2, 5)


class Planner:
    def __init__(
        self, client: Client, key: str, task: Task, files: Workspace, check: Callable[[list[Lot]], CheckedPlan]
    ) -> None:
        self.task, self.grid, self.files, self.check = task, client.grid, files, check
        self.addressed: list[str] = []
        self._talk = Conversation(
            client,
            key,
            Account(role="planner"),
            self.grid.planner,
            fixed("plan/system"),
            Toolbox(files),
            schema_of(PlanReply),
        )
        self._advised = False
        self._tools: list[str] = []

    async def propose(self, user: User, *, network: bool, tools: dict[str, str]) -> Plan:
        """`tools` describes the MCP tools on offer, by name."""
        budget = PromptBudget.for_window(self._talk.model.context)
        names = list(self.files.all())
        text = render(
            "plan/task",
            task=self.task,
            grid=self.grid,
            files=listing(self.files, names),
            design=budget.show(self.files, filter(None, [self.task.design])),
            network=network,
            tools=tools,
        )
        self._tools = list(tools)
        return await self._settle(budget.blocks(text), user)

    async def revise(self, findings: list[str]) -> Plan:
        return await self._settle([text_block(render("plan/reviewed", findings=findings))], None)

    async def _settle(self, content: list[Block], user: User | None) -> Plan:
        """With a `user`, one round of questions is allowed."""
        usable: Plan | None = None
        faults: list[str] = []
        for _ in range(1 + SEND_BACKS):
            try:
                reply = read(await self._talk.ask(content), PlanReply)
                if user and (questions := _meant(reply.questions)) and not (user.yes and reply.lots):
                    asked = [Question(str(number), text) for number, text in enumerate(questions, 1)]
                    answers, user = await user.answer_all(f"{self._talk.key}/questions", asked), None
                    reply = read(await self._talk.ask([text_block(render("plan/answers", answers=answers))]), PlanReply)
                usable, self.addressed = self._accept(reply), reply.addressed
                faults = [] if self._advised else list(self._advice(usable.lots))
                if not faults:
                    break
                self._advised = True
            except FaultyReply as faulty:
                faults = faulty.faults
            except Unfinished as cause:
                faults = [str(cause)]
                break
            content = [text_block(render("llm/send_back", faults=faults))]
        if not usable:
            hint = "make the goal more precise or write `lots` yourself; `tour resume --retry-failed` plans again"
            raise Failed("no valid plan came: " + "; ".join(faults[:10]), hint, flags="--retry-failed")
        return self._enforced(usable)

    def _accept(self, reply: PlanReply) -> Plan:
        lots, faults = [], []
        for planned in reply.lots[:MAX_LOTS]:
            try:
                lots.append(lot := planned.as_lot())
            except FaultyReply as faulty:
                faults += faulty.faults
                continue
            if len(lot.criteria) not in CRITERIA:
                faults.append(f'lot "{lot.id}" has {len(lot.criteria)} criteria; give two to four')
            if lot.tier == PLANNER_TIER:
                faults.append(f'lot "{lot.id}": unknown tier "{lot.tier}"')
            faults += [f'lot "{lot.id}": unknown tool "{tool}"' for tool in lot.tools if tool not in self._tools]
        if not 0 < len(reply.lots) <= MAX_LOTS:
            faults.append(f"the plan has {len(reply.lots)} lots; give 1 to {MAX_LOTS} (use for_each), and no questions")
        faults += ["; ".join(filter(None, fault[1:])) for fault in self.check(lots).faults]
        if faults:
            raise FaultyReply(faults)
        return Plan(lots=lots, assumptions=_meant(reply.assumptions), risks=_meant(reply.risks))

    def _top_heavy(self, lots: list[Lot]) -> bool:
        names = self.grid.tier_names
        on_top = sum((lot.tier or self.grid.default) == names[-1] for lot in lots if not lot.script)
        return len(names) > 1 and len(lots) >= 3 and on_top * 2 > len(lots)

    def _overpaid(self, lot: Lot) -> bool:
        return lot.mechanical and not lot.script and (lot.tier or self.grid.default) != self.grid.tier_names[0]

    def _advice(self, lots: list[Lot]) -> Iterator[str]:
        if self._top_heavy(lots):
            yield "most lots are on the top tier: cut the task again so that cheaper tiers do more, or insist"
        for lot in filter(self._overpaid, lots):
            yield f'lot "{lot.id}" has only mechanical criteria: add a judged one, or it goes to the cheapest tier'
        made = [pattern for lot in self.check(lots).lots for pattern in lot.writable]
        for file in dict.fromkeys(filter(None, (each.file or each.exists for each in self.task.done))):
            if not self.files.select(file) and not any(paths.may_overlap(file, pattern) for pattern in made):
                yield f'the criteria for the whole result name "{file}", which no lot makes'

    def _enforced(self, plan: Plan) -> Plan:
        cheapest = self.grid.tier_names[0]
        lowered = [lot.id for lot in plan.lots if self._overpaid(lot)]
        lots = [lot.model_copy(update={"tier": cheapest}) if lot.id in lowered else lot for lot in plan.lots]
        warnings = [f'lot "{id}" was lowered to {cheapest}, since all its criteria are mechanical' for id in lowered]
        if self._top_heavy(lots):
            warnings.append(f"the planner insists on the top tier, {self.grid.tier_names[-1]}, for most lots")
        return plan.model_copy(update={"lots": lots, "warnings": warnings})


def _meant(texts: list[str]) -> list[str]:
    return [text.strip() for text in texts if text.strip(" .").lower() not in ("", "none")]
