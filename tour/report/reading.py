"""Says how much of each source the verifier was shown, for a lot, for a family, and on the first screen."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tour.engine.lots import AttemptRecord, LotState
from tour.schema.excerpts import Coverage
from tour.schema.text import count, one_line

LITTLE = 0.5  # of a source that was too long to show
MOST_LISTED_SOURCES = 200  # of one family


@dataclass
class LotReading:
    """What the rulings that stand for one lot rested on."""

    # Each time that the verifier ruled on a source, the earliest first. None means that it was shown whole.
    showings: dict[str, list[Coverage | None]] = field(default_factory=dict)
    too_long: list[Coverage] = field(default_factory=list)  # left out for lack of room, and not by a scout's choice
    more: int = 0  # further sources that were not shown whole
    has_rulings: bool = False

    @property
    def partial(self) -> dict[str, list[Coverage | None]]:
        return {source: showings for source, showings in self.showings.items() if any(showings)}

    @property
    def barely_read(self) -> list[Coverage]:
        return [coverage for coverage in self.too_long if coverage.read < LITTLE * coverage.size]

    def add(self, attempt: AttemptRecord) -> None:
        outcome = attempt.outcome
        if outcome is None or not (outcome.rulings or outcome.ruled):
            return
        self.has_rulings = True
        showings: dict[str, Coverage | None] = dict.fromkeys(outcome.ruled)
        if outcome.reading:
            showings.update((coverage.source, coverage) for coverage in outcome.reading.partial)
            self.more = max(self.more, outcome.reading.more)
        version = attempt.final_version
        scout_chose = bool(version and version.excerpts) and not outcome.work.table
        for source, coverage in showings.items():
            self.showings.setdefault(source, []).append(coverage)
            if coverage and not coverage.shown and not scout_chose:
                self.too_long.append(coverage)


def reading_of(lot: LotState) -> LotReading:
    reading = LotReading()
    for attempt in _attempts_that_stand(lot):
        reading.add(attempt)
    return reading


def _attempts_that_stand(lot: LotState) -> list[AttemptRecord]:
    """A table's retry is only about its redone cells, so the rulings of the attempts before it still count."""
    attempts: list[AttemptRecord] = []
    for attempt in reversed(lot.attempts):
        attempts.insert(0, attempt)
        if not lot.lot.columns or not (attempt.rejected or attempt.decision):
            break
    return attempts


def scout_fault(attempt: AttemptRecord) -> str:
    for version in (attempt.draft, attempt.fixed):
        if version and version.scouting and version.scouting.result.fault:
            return one_line(version.scouting.result.fault).removesuffix(".")
    return ""


def share(part: int, whole: int) -> str:
    """Rounded down, so that it never says more than was seen."""
    if not part:
        return "none"
    percent = 100 * part // whole
    return f"{min(percent, 100)}%" if percent else "under 1%"


def in_brief(showings: list[Coverage | None]) -> str:
    """For a row of a table, such as "verifier saw 7%, then 2%"."""
    shares = [share(seen.shown + seen.read, seen.size) if seen else "all" for seen in showings]
    return f"verifier saw {', then '.join(shares)}"


def _in_full(coverage: Coverage | None) -> str:
    if coverage is None:
        return "shown whole"
    if not coverage.size:
        return "not shown"
    words = f"{share(coverage.shown, coverage.size)} of its {count(coverage.size, 'character')} shown"
    if coverage.shown:
        words += ", as excerpts"
    if coverage.read:
        words += f", and {share(coverage.read, coverage.size)} read with the verifier's tools"
    return words


def _source_lines(reading: LotReading) -> Iterator[str]:
    for source, showings in reading.partial.items():
        yield f"{source}: {'; for redone cells, '.join(map(_in_full, showings))}"
    if reading.more:
        yield f"{count(reading.more, 'more source')}: not shown whole"


@dataclass
class ReadingView:
    """A sentence, and a line for each source that was not shown whole. Both are empty if no verifier has ruled."""

    summary: str = ""
    sources: list[str] = field(default_factory=list)


def lot_view(lot: LotState) -> ReadingView:
    reading = reading_of(lot)
    sources = list(_source_lines(reading))
    if sources:
        return ReadingView("The verifier was shown its sources whole, except:", sources)
    if reading.has_rulings and _has_sources(lot) and not lot.lot.columns:
        return ReadingView("The verifier was shown every source whole.")
    return ReadingView()


def family_view(members: list[LotState]) -> ReadingView:
    readings = {member: reading_of(member) for member in members}
    sources = []
    firsts = []
    for member, reading in readings.items():
        prefix = "" if member.lot.columns else f"{member.id}, "
        sources += [prefix + line for line in _source_lines(reading)]
        firsts += [next(filter(None, showings)) for showings in reading.partial.values()]
    if not sources:
        has_rulings = any(reading.has_rulings and _has_sources(member) for member, reading in readings.items())
        return ReadingView("For each of its rulings, the verifier was shown every source whole." if has_rulings else "")

    sources = list(dict.fromkeys(sources))  # the lots of a table share its materials
    if len(sources) > MOST_LISTED_SOURCES:
        others = len(sources) - MOST_LISTED_SOURCES
        sources[MOST_LISTED_SOURCES:] = [f"{others:,} more, which report.json lists with each attempt"]
    return ReadingView(_total(firsts), sources)


def _has_sources(lot: LotState) -> bool:
    """A lot that edits a project and names no material has none: its verifier looks around with its tools."""
    return bool(lot.lot.materials or lot.lot.needs or not lot.lot.writes)


def _total(coverages: list[Coverage]) -> str:
    size = sum(coverage.size for coverage in coverages)
    shown = sum(coverage.shown for coverage in coverages)
    read = sum(coverage.read for coverage in coverages)
    total = f"Of {count(len(coverages), 'source')} with {count(size, 'character')}, "
    total += f"the verifier was shown {share(shown, size)}"
    if read:
        total += f", and read {share(read, size)} with its tools"
    return f"{total}. Any other source on which it ruled was shown whole."
