"""Renders report.html: one file, with no script and nothing remote."""

from collections.abc import Iterator

from tour.engine.state import State
from tour.files.workspace import Library
from tour.journal.record import Record
from tour.report import outcome, pictures
from tour.report.excerpts import Excerpts
from tour.report.statuses import LOT_STATUSES, TONES
from tour.report.summary import Json
from tour.schema.markup import templates

MOST_LOTS = 2_000  # beyond this, the lots that passed at once are left to report.md


def html_report(report: Json, state: State, record: Record) -> Iterator[str]:
    lots = report["lots"]
    template = templates("tour.report", html=True).get_template("report.html")
    return template.generate(
        report=report,
        cost=outcome.cost_line(state),
        detailed_lots=_lots_to_detail(lots),
        timeline=pictures.timeline(lots),
        graph=pictures.graph(lots),
        excerpts=Excerpts(state, Library(record)),
        lot_statuses=LOT_STATUSES,
        statuses_by_tone=_statuses_by_tone(),
    )


def _lots_to_detail(lots: list[Json]) -> list[Json]:
    if len(lots) > MOST_LOTS:
        troubled = [lot for lot in lots if not _passed_at_once(lot)]
        lots = troubled[:MOST_LOTS]
    return sorted(lots, key=lambda lot: LOT_STATUSES[lot["status"]].html_rank)


def _passed_at_once(lot: Json) -> bool:
    return lot["status"] == "verified" and len(lot["attempts"]) <= 1


def _statuses_by_tone() -> dict[str, list[str]]:
    """Each status is a CSS class, to which report.css gives the colours of its tone."""
    statuses: dict[str, list[str]] = {}
    for status, tone in TONES.items():
        statuses.setdefault(tone.name, []).append(status)
    return statuses
