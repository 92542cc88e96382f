"""Groups the lots of report.json by family, for report.md and report.html. Both stay short however large one is."""

from dataclasses import dataclass, field

from tour.engine.state import State
from tour.report import outline
from tour.report.reading import ReadingView, family_view, lot_view
from tour.report.samples import sample_line
from tour.report.statuses import LOT_STATUSES
from tour.report.summary import Json
from tour.schema.status import LotStatus
from tour.schema.text import count

MOST_MEMBERS = 100  # a larger family shows only the lots that needed rework or did not pass
MOST_TROUBLED_MEMBERS = 30


@dataclass
class Section:
    """One lot, or a family with those of its lots that are shown."""

    lots: list[Json]
    family: Json | None = None
    omitted: int = 0
    sample: str = ""  # what came of its family's sample
    is_sampled: bool = False
    reading: ReadingView = field(default_factory=ReadingView)  # of its family

    @property
    def status(self) -> LotStatus:
        subject = self.family or self.lots[0]
        status: LotStatus = subject["status"]
        return status

    @property
    def size(self) -> str:
        """Of its family, such as "100 items in 4 lots: 3 verified, 1 accepted"."""
        assert self.family
        size = count(self.family["lots"], "lot")
        if self.family["items"] != self.family["lots"]:
            size = f"{count(self.family['items'], 'item')} in {size}"
        counts = [f"{number:,} {status}" for status, number in self.family["statuses"].items()]
        return f"{size}: {', '.join(counts)}" if counts else size

    @property
    def omission(self) -> str:
        rule = f"Only lots that needed rework or did not pass are shown, {MOST_TROUBLED_MEMBERS} at most"
        return f"{rule}. That leaves out {count(self.omitted, 'lot')}; report.json has them all."


def sections_of(report: Json, state: State) -> list[Section]:
    lots = _by_id(report["lots"])
    families = _by_id(report["families"])
    sections = []
    for line in outline.lines(state):
        own_lots = [lots[lot.id] for lot in line.lots]
        if line.is_family:
            section = _family_section(families[line.node.id], own_lots)
            section.sample = sample_line(line.node, state)
            section.is_sampled = line.node.sample is not None
            if _knows_readings(state):
                section.reading = family_view(line.lots)
            sections.append(section)
        else:
            sections.append(Section(own_lots))
    return sections


def _family_section(family: Json, members: list[Json]) -> Section:
    """A table's lot that passed at once has nothing to show beyond its rows of the table."""
    if len(members) <= MOST_MEMBERS and not family["columns"]:
        return Section(members, family)
    troubled = [lot for lot in members if lot["attempts"] and not passed_at_once(lot)]
    troubled.sort(key=lambda lot: LOT_STATUSES[lot["status"]].html_rank)
    shown = troubled[:MOST_TROUBLED_MEMBERS]
    return Section(shown, family, omitted=len(members) - len(shown))


def passed_at_once(lot: Json) -> bool:
    return lot["status"] in ("verified", "screened") and len(lot["attempts"]) <= 1


def reading_of_lot(lot: Json, state: State) -> ReadingView:
    return lot_view(state.graph[lot["id"]]) if _knows_readings(state) else ReadingView()


def _knows_readings(state: State) -> bool:
    """An earlier release recorded no seed, and nothing of what its verifiers were shown."""
    return bool(state.started.seed)


def nodes_of(report: Json, state: State) -> list[Json]:
    """What the pictures draw, each after those that it needs. A family has the attempts of all its lots."""
    lots = _by_id(report["lots"])
    nodes: dict[str, Json] = {}
    for line in outline.lines(state):
        attempts = [attempt for lot in line.lots for attempt in lots[lot.id]["attempts"]]
        attempts = [attempt for attempt in attempts if "decision" not in attempt]  # the user's are no work
        nodes[line.node.id] = {
            "id": line.node.id,
            "is_family": line.is_family,
            "status": line.node.status,
            "note": _note(line, attempts),
            "needs": [need for need in outline.needs_of(line, state) if need in nodes],
            "attempts": attempts,
        }
    return list(nodes.values())


def _note(line: outline.Line, attempts: list[Json]) -> str:
    if line.is_family:
        return count(len(line.lots), "lot")
    if not attempts:
        return line.node.lot.tier
    return str(attempts[-1]["tier"])


def _by_id(entries: list[Json]) -> dict[str, Json]:
    return {entry["id"]: entry for entry in entries}
