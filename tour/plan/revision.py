"""Asks the planner which lots a revision of the whole run changes, and which it adds."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from tour.llm.conversation import Conversation
from tour.llm.faults import Unfinished
from tour.llm.prompts import Block
from tour.llm.structured import FaultyReply, ask_for
from tour.plan.acceptance import CheckLots, accept_plan
from tour.plan.wire import PlanReply
from tour.schema.errors import Failed
from tour.schema.task import Lot


@dataclass(frozen=True)
class Revision:
    changes: dict[str, str]  # what is to change in each lot that is revised
    new_lots: list[Lot]


@dataclass
class Reviser:
    conversation: Conversation
    existing: Collection[str]  # the ids of all lots and families
    obstacle: Callable[[str], str]  # why such a lot cannot be revised; empty if it can
    check: CheckLots  # the new lots, together with those that there are
    tool_names: Collection[str]

    async def propose(self, message: list[Block]) -> Revision:
        """Raises Failed if no valid revision comes."""
        try:
            return await ask_for(self.conversation, message, PlanReply, self._accept)
        except Unfinished as cause:
            hint = "name the lot, as in `tour revise RUN LOT TEXT`"
            raise Failed(f"no valid revision came from the planner: {cause}", hint) from None

    def _accept(self, reply: PlanReply) -> Revision:
        if not reply.lots:
            raise FaultyReply(["give at least one lot to revise or to add"])
        changes = {lot.id: lot.mission.strip() for lot in reply.lots if lot.id in self.existing}
        faults = [obstacle for obstacle in map(self.obstacle, changes) if obstacle]
        if faults:
            raise FaultyReply(faults)
        new = [lot for lot in reply.lots if lot.id not in self.existing]
        if not new:
            return Revision(changes, [])
        plan = accept_plan(reply.model_copy(update={"lots": new}), self.tool_names, self.check)
        return Revision(changes, plan.lots)
