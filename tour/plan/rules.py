"""Checks a plan, whoever wrote it, and gives its lots in the order and form in which they run."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import networkx as nx
from pydantic import ValidationError

from tour.checks.mechanical.data import schema_validator
from tour.checks.subject import CannotRun
from tour.files.workspace import Workspace
from tour.plan.expand import unroll
from tour.schema import paths
from tour.schema.errors import suggest
from tour.schema.grid import PLANNER_TIER, Grid
from tour.schema.reader import Location, explain
from tour.schema.task import DONE, REPAIR, Criterion, Lot, Task

MAX_LOTS = 20_000


class PlanFault(NamedTuple):
    location: Location  # in a task file
    message: str
    hint: str = ""


def graph_of(lots: list[Lot]) -> "nx.DiGraph[str]":
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(lot.id for lot in lots)
    graph.add_edges_from((need, lot.id) for lot in lots for need in lot.needs if need in graph)
    return graph


@dataclass
class CheckedPlan:
    """With no `faults`, `lots` are unrolled, and each comes after those that it needs."""

    written: list[Lot]
    task: Task
    grid: Grid
    files: Workspace
    urls: dict[str, str]  # the path in the snapshot of each URL material
    lots: list[Lot] = field(init=False, default_factory=list)
    groups: dict[str, list[str]] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        self._index: dict[str, int] = {}
        faults = [*self._ids(), *self._unroll()]
        self.lots = [self._completed(lot) for lot in self.lots]
        self._by_id = {lot.id: lot for lot in self.lots}
        self._graph = graph_of(self.lots)
        self._ancestors = cache(lambda id: nx.ancestors(self._graph, id))
        for lot in self.lots:
            for (key, *rest), message, hint in self._faults_of(lot):
                faults.append(PlanFault(("lots", self._index[lot.id], key, *rest), f'lot "{lot.id}": {message}', hint))
        faults += [*self._cycles(), *self._overlaps()]
        faults += self._done()
        self.faults = list({fault.location: fault for fault in reversed(faults)}.values())[::-1]
        if not self.faults:
            order = {lot.id: at for at, lot in enumerate(self.lots)}
            self.lots = [self._by_id[id] for id in nx.lexicographical_topological_sort(self._graph, order.__getitem__)]

    def hopeless_checks(self) -> Iterator[str]:
        for lot in self.lots:
            for file in filter(None, (criterion.file or criterion.exists for criterion in lot.criteria)):
                if not any(paths.may_overlap(file, own) for own in lot.writable) and not self._available(file, lot):
                    yield f'lot "{lot.id}" checks {file}, which is no input and which it may not write, so it will fail'

    def _ids(self) -> Iterator[PlanFault]:
        seen = set()
        for index, lot in enumerate(self.written):
            if lot.id.lower() in (DONE, REPAIR):
                yield PlanFault(("lots", index, "id"), f'the id "{lot.id}" is reserved', "choose another")
            elif lot.id in seen:
                yield PlanFault(("lots", index, "id"), f'the id "{lot.id}" is repeated')
            seen.add(lot.id)

    def _unroll(self) -> Iterator[PlanFault]:
        taken = {lot.id for lot in self.written}
        for index, lot in enumerate(self.written):
            made, files = [lot], self.files.select(lot.for_each) if lot.for_each else []
            if len(self.lots) + max(len(files), 1) > MAX_LOTS:
                yield PlanFault(("lots", index), f"the plan passes the limit of {MAX_LOTS:,} lots", "split the task")
                return
            if lot.for_each:
                try:
                    made = unroll(lot, files, taken)
                except ValidationError as error:
                    made = []
                    yield PlanFault(("lots", index, "for_each"), *explain(error.errors()[0]))
                self.groups[lot.id] = [each.id for each in made]
                if not files:
                    yield PlanFault(("lots", index, "for_each"), f'for_each: no material matches "{lot.for_each}"')
            self.lots += made
            self._index |= {each.id: index for each in made}

    def _completed(self, lot: Lot) -> Lot:
        def folder(pattern: str) -> str:
            return f"{pattern}/" if not paths.is_glob(pattern) and self.files.select(f"{pattern}/") else pattern

        materials = [self.urls.get(material, material) for material in lot.materials]
        return lot.model_copy(
            update={
                "tier": lot.tier or self.grid.default,
                "needs": list(dict.fromkeys(id for need in lot.needs for id in self.groups.get(need, [need]))),
                "materials": list(dict.fromkeys([*filter(None, [self.task.design]), *materials])),
                "writes": list(map(folder, lot.writes)),
                "criteria": [with_paths(criterion, self.urls) for criterion in lot.criteria],
            }
        )

    def _faults_of(self, lot: Lot) -> Iterator[PlanFault]:
        if lot.tier not in (*self.grid.tier_names, PLANNER_TIER):
            yield PlanFault(("tier",), f'unknown tier "{lot.tier}"', suggest(lot.tier, self.grid.tier_names))
        elif lot.web and "bedrock" in self._providers(lot):
            yield PlanFault(
                ("web",), "Bedrock has no web search", "route its tier, and those that a retry would use, elsewhere"
            )
        if lot.web and self.task.local_only:
            yield PlanFault(("web",), "a local_only task cannot use the web")
        if lot.script and (lot.web or lot.tools):
            yield PlanFault(("script",), "a script has no worker to use `web` or `tools`")
        for need in lot.needs:
            if need not in self._by_id:
                yield PlanFault(("needs",), f'it needs "{need}", which is no lot', suggest(need, self._by_id))
        for at, material in enumerate(lot.materials, -bool(self.task.design)):
            if not self._available(material, lot):
                yield PlanFault(("materials", at), *self._missing(material))
        for pattern in lot.writable:
            key = "writes" if pattern in lot.writes else "output"
            if self.task.forbids(pattern):
                yield PlanFault((key,), f'"{pattern}" is protected, and no lot may change it')
            elif target := self.files.target_of(pattern):
                yield PlanFault(
                    (key,), f'"{pattern}" is a link, and nothing is written through one', f'name "{target}"'
                )
            elif key == "output" and (obstacle := self.files.obstacle(pattern)):
                yield PlanFault((key,), f'"{pattern}" cannot be a file, because of "{obstacle}"')
            elif key == "output" and not lot.script and pattern.lower().endswith((".pdf", ".docx", ".xlsx")):
                yield PlanFault((key,), f'a reply is text, and cannot be saved as "{pattern}"', "use .md or .csv")
        for at, criterion in enumerate(lot.criteria):
            if criterion.takes_file and not (criterion.file or lot.checked_file):
                yield PlanFault(("criteria", at), f"`{criterion.check}` needs a `file`, since the lot has no `output`")
            yield from self._source_faults(criterion, ("criteria", at), lot)

    def _providers(self, lot: Lot) -> set[str]:
        tiers = [lot.tier, *([self.grid.above(lot.tier)] if self.grid.retries == 2 else [])]
        if self.task.on_exhausted == "takeover":
            tiers.append(PLANNER_TIER)
        return {self.grid.models[self.grid.worker_of(tier).model].provider for tier in tiers}

    def _source_faults(self, criterion: Criterion, location: Location, lot: Lot | None) -> Iterator[PlanFault]:
        for source in criterion.sources:
            if not self._available(source, lot) and not (lot and (lot.web or lot.tools)):
                yield PlanFault(location, *self._missing(source))
        if criterion.schema_ and self.files.find(criterion.schema_):
            try:
                schema_validator(self.files, criterion.schema_)
            except CannotRun as cause:
                yield PlanFault(location, str(cause))

    def _available(self, pattern: str, lot: Lot | None) -> bool:
        """Whether it is in the snapshot or may be made before `lot`; without a lot, by any."""
        if self.files.find(pattern) or self.files.select(pattern):
            return True
        makers = (self._by_id[id] for id in self._ancestors(lot.id)) if lot else self.lots
        return any(paths.may_overlap(pattern, made) for maker in makers for made in maker.writable)

    def _missing(self, pattern: str) -> tuple[str, str]:
        maker = next((lot.id for lot in self.lots if pattern in lot.writable), None)
        hint = f'add "{maker}" to `needs`' if maker else suggest(pattern, self.files.all())
        return f'"{pattern}" is neither among the materials nor made by a lot that comes before', hint

    def _done(self) -> Iterator[PlanFault]:
        for at, criterion in enumerate(self.task.done):
            yield from self._source_faults(with_paths(criterion, self.urls), ("done", at), None)

    def _cycles(self) -> Iterator[PlanFault]:
        if not nx.is_directed_acyclic_graph(self._graph):
            ids = [edge[0] for edge in nx.find_cycle(self._graph)]
            message = f"lots need each other in a cycle: {' → '.join([*ids, ids[0]])}"
            yield PlanFault(("lots", self._index[ids[0]], "needs"), message, "remove one of these `needs`")

    def _overlaps(self) -> Iterator[PlanFault]:
        """Two patterns can only overlap if the fixed start of one begins the other's, so sorting finds the pairs."""
        claims = sorted((paths.fixed_start(each), each, lot.id) for lot in self.lots for each in lot.writable)
        blamed = set()
        for at, (start, pattern, id) in enumerate(claims):
            later = at + 1
            while id not in blamed and later < len(claims) and claims[later][0].startswith(start):
                _, other_pattern, other = claims[later]
                later += 1
                if id != other and paths.may_overlap(pattern, other_pattern) and not self._ordered(id, other):
                    blamed |= {id, other}
                    last = self._by_id[max(id, other, key=self._index.__getitem__)]
                    message = f'lots "{id}" and "{other}" may both write "{other_pattern}"'
                    location = ("lots", self._index[last.id], "writes" if last.writes else "output")
                    yield PlanFault(location, message, "give each its own files, or order them with `needs`")

    def _ordered(self, one: str, other: str) -> bool:
        return one in self._ancestors(other) or other in self._ancestors(one)


def with_paths(criterion: Criterion, urls: dict[str, str]) -> Criterion:
    if not urls or not criterion.figures_from:
        return criterion
    return criterion.model_copy(update={"figures_from": [urls.get(each, each) for each in criterion.figures_from]})
