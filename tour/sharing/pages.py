"""Renders the shared report. It is given nothing but what the archive holds, so it can leak nothing else."""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from tour.report.safe_markdown import render_markdown
from tour.report.statuses import TONES
from tour.schema.markup import templates
from tour.sharing.archive import DELIVERABLES, REPORT_JSON
from tour.sharing.deliverables import SharedFiles
from tour.sharing.model import SharedFile, SharedLot, SharedReport

MOST_CHARACTERS = 150_000  # of one document
MOST_LOTS = 200  # report.json has them all
_MARKDOWN_SUFFIXES = (".md", ".markdown")


class ShownDocument(NamedTuple):
    file: SharedFile
    text: str
    html: str | None  # None unless it is Markdown
    is_cut: bool


def report_files(report: SharedReport, files: SharedFiles) -> dict[str, bytes]:
    described = [lot for lot in report.lots if lot.criteria or lot.status not in ("verified", "screened", "accepted")]
    described.sort(key=_is_unremarkable)
    values = {"report": report, "lots": described[:MOST_LOTS], "more_lots": max(len(described) - MOST_LOTS, 0)}
    page = templates("tour.sharing", html=True).get_template("report.html")
    html = page.render(values, documents=list(_documents(report, files)), tones=TONES, url_of=_url_of)
    markdown = templates("tour.sharing").get_template("report.md").render(values)
    texts = {"report.html": html, "report.md": markdown, REPORT_JSON: report.model_dump_json(indent=1) + "\n"}
    return {name: text.encode(errors="backslashreplace") for name, text in texts.items()}


def _is_unremarkable(lot: SharedLot) -> bool:
    return lot.status == "verified" and not any(criterion.is_close for criterion in lot.criteria)


def _documents(report: SharedReport, files: SharedFiles) -> Iterator[ShownDocument]:
    by_path = {file.path: file for file in report.produced}
    for path in report.shown:
        whole = files.document(path).text
        text = whole[:MOST_CHARACTERS]
        html = render_markdown(text) if path.lower().endswith(_MARKDOWN_SUFFIXES) else None
        yield ShownDocument(by_path[path], text, html, is_cut=len(whole) > len(text))


def _url_of(path: str) -> str:
    return DELIVERABLES + quote(path)
