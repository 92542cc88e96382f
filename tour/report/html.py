"""Renders report.html: one file, with no script and nothing remote."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tour.engine.state import State
from tour.files.workspace import Library
from tour.journal.record import Record
from tour.report import outcome, pictures
from tour.report.document_view import document_views
from tour.report.excerpts import Excerpts
from tour.report.first_screen import FirstScreen, deliverable_url
from tour.report.sections import Section, nodes_of, passed_at_once, reading_of_lot, sections_of
from tour.report.statuses import LOT_STATUSES, TONES
from tour.report.summary import Json
from tour.report.table_view import table_views
from tour.schema.markup import templates

MOST_LOTS = 2_000  # beyond this, the lots that passed at once are left to report.md


def html_report(report: Json, state: State, record: Record, first: FirstScreen, folder: Path) -> Iterator[str]:
    library = Library(record, started=state.started)
    nodes = nodes_of(report, state)
    sections = sections_of(report, state)
    shown_sections = _sections_to_show(sections)
    template = templates("tour.report", html=True).get_template("report.html")
    return template.generate(
        report=report,
        first=first,
        cost=outcome.cost_line(state),
        tables=list(table_views(state, library)),
        documents=document_views(state, library),
        sections=shown_sections,
        omits_lots=len(shown_sections) < len(sections),
        shown_under=_families_of_omitted_lots(report, sections),
        timeline=pictures.timeline(nodes),
        graph=pictures.graph(nodes),
        excerpts=Excerpts(state, library),
        reading_of=partial(reading_of_lot, state=state),
        deliverable_url=partial(deliverable_url, folder),
        lot_statuses=LOT_STATUSES,
        statuses_by_tone=statuses_by_tone(),
    )


def _sections_to_show(sections: list[Section]) -> list[Section]:
    if len(sections) > MOST_LOTS:
        notable = [section for section in sections if section.family or not passed_at_once(section.lots[0])]
        sections = notable[:MOST_LOTS]
    return sorted(sections, key=lambda section: LOT_STATUSES[section.status].html_rank)


def _families_of_omitted_lots(report: Json, sections: list[Section]) -> dict[str, str]:
    """A link to a lot that is not shown leads to its family."""
    shown = {lot["id"] for section in sections for lot in section.lots}
    return {lot["id"]: lot["family"] for lot in report["lots"] if lot["id"] not in shown}


def statuses_by_tone() -> dict[str, list[str]]:
    """Each status is a CSS class, to which report.css gives the colours of its tone."""
    statuses: dict[str, list[str]] = {}
    for status, tone in TONES.items():
        statuses.setdefault(tone.name, []).append(status)
    return statuses
