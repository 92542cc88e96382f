"""The routes that only show something. Each gives a piece of HTML in which every value is escaped."""

import math
from functools import cache
from typing import Any

import jinja2
from flask import Response, abort, jsonify, request

from tour.engine.lots import LotState
from tour.page import sources
from tour.page.cell_view import CellDetail
from tour.page.file_view import MOST_FILES, file_views
from tour.page.jobs import lot_named
from tour.page.lot_view import LotDetail
from tour.page.overview import MOST_QUEUED, Overview, link, view_of_lot
from tour.page.reader import RunReader
from tour.page.runner import Runner
from tour.page.sheets import NOT_STATED, PAGE_ROWS, PageTable, RowSelection, SheetRow, Sheets
from tour.report import outcome, outline
from tour.report.caveats import caveats
from tour.report.formulas import formula_caveats
from tour.report.samples import sample_lines
from tour.report.statuses import LOT_STATUSES
from tour.report.summary import assumptions_of
from tour.schema.errors import InputError
from tour.schema.markup import templates


@cache
def _templates() -> jinja2.Environment:
    environment = templates("tour.page", html=True)
    environment.globals |= {"link": link, "view_of_lot": view_of_lot, "most_files": MOST_FILES}
    return environment


class Views:
    """Each public method is the route of that name, and is called while the run is being read."""

    def __init__(self, reader: RunReader, runner: Runner) -> None:
        self._reader = reader
        self._runner = runner
        self._state = reader.state
        self._library = reader.library
        self._sheets = Sheets(reader.state, reader.library)

    def render(self, template: str, **values: Any) -> str:
        values.setdefault("run", Overview(self._reader, self._runner))
        return _templates().get_template(f"{template}.html").render(state=self._state, **values)

    def index(self) -> str:
        return self.render("index")

    def frame(self) -> Response:
        """The page asks all the time, and gets only the version unless that is new to it."""
        run = Overview(self._reader, self._runner)
        is_busy = run.is_running or bool(self._runner.waiting)
        if request.args.get("known") == run.version:
            return jsonify(version=run.version, isBusy=is_busy)
        parts = {
            "top": self.render("top", run=run, cost=outcome.cost_line(self._state)),
            "notices": self.render("notices", run=run, next=outcome.next_command(self._state, self._reader.folder)),
            "queue": self.render("queue", run=run, most=MOST_QUEUED),
        }
        return jsonify(version=run.version, isBusy=is_busy, parts=parts, tabs=[tab._asdict() for tab in run.tabs])

    def table(self) -> str:
        family = self._lot()
        if not family.lot.columns or not family.joins:
            raise InputError(f'"{family.id}" is no table')
        sheet = self._sheets.of(family)
        selection = _selection_in(sheet)
        rows = sheet.select(selection)
        page, pages = _page_of(len(rows), _page_with(request.args.get("find"), rows))
        shown = rows[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]
        values = {"sheet": sheet, "selection": selection, "rows": shown, "matching": len(rows)}
        return self.render("table", **values, page=page, pages=pages, page_rows=PAGE_ROWS, not_stated=NOT_STATED)

    def cell(self) -> str:
        lot = self._lot()
        row = self._sheets.row(lot, request.args["item"])
        column = request.args["column"]
        if row is None or column not in lot.lot.columns:
            raise InputError("the table has no such cell")
        return self.render("cell", detail=CellDetail(row.row, column, self._state, self._library))

    def files(self) -> str:
        return self.render("files", detail=self._detail())

    def lot(self) -> str:
        return self.render("lot", detail=self._detail())

    def editor(self) -> Response:
        """The text goes as JSON, since HTML could not carry each of its characters as it is."""
        detail = self._detail()
        for file in detail.files:
            if file.path == request.args["path"] and file.after and file.is_editable:
                text = self._reader.record.get(file.after.hash).decode()
                return jsonify(html=self.render("editor", detail=detail, file=file), text=text)
        raise InputError("that file cannot be edited here", "edit a copy, and give that")

    def changes(self) -> str:
        snapshot = self._library.snapshot(self._state.started.snapshot)
        writers = {path: lot for lot in self._state.graph.deliverers() for path in lot.accepted}
        files = file_views(dict(snapshot), self._state.deliverables, self._library)
        return self.render("changes", files=files, writers=writers)

    def lots(self) -> str:
        """A family is one line. Given one, its lots are listed, with those that need a look first."""
        if "lot" in request.args:
            members = sorted(self._detail().members, key=lambda lot: LOT_STATUSES[lot.status].html_rank)
            lines = [outline.Line(member, [member]) for member in members]
        else:
            lines = outline.lines(self._state) if self._state.planned else []
            if self._state.done:
                lines.append(outline.Line(self._state.done, [self._state.done]))
        page, pages = _page_of(len(lines))
        return self.render(
            "lots",
            family=request.args.get("lot"),
            lines=[(line, self._detail_of(line.node)) for line in lines[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]],
            assumptions=assumptions_of(self._state),
            notes=[*sample_lines(self._state), *formula_caveats(self._state, self._library), *caveats(self._state)],
            page=page,
            pages=pages,
        )

    def decisions(self) -> str:
        return self.render("decisions")

    def source(self) -> str:
        source = sources.QuotedSource(
            **{name: request.args[name] for name in ("file", "hash", "whole", "quote", "place")}
        )
        if not self._reader.record.has(source.hash) or not self._reader.record.has(source.whole):
            abort(404)
        view = sources.view_of(source, self._library, sources.FAR)
        asked = request.args.get("page", view.page, type=int)
        return self.render("source", view=view, page=max(min(asked, view.pages), 1))

    def _lot(self) -> LotState:
        return lot_named(request.args["lot"], self._state)

    def _detail(self) -> LotDetail:
        return self._detail_of(self._lot())

    def _detail_of(self, lot: LotState) -> LotDetail:
        return LotDetail(lot, self._state, self._library, self._reader.folder)


def _selection_in(sheet: PageTable) -> RowSelection:
    """Columns go by their numbers, since a name can be any text."""
    filters = {}
    sort = ""
    for number, heading in enumerate(sheet.headings):
        wanted = request.args.get(f"filter{number}", "").strip()
        if wanted:
            filters[heading] = wanted
        if request.args.get("sort") == str(number):
            sort = heading
    search = request.args.get("search", "")
    showing = request.args.get("showing", "")
    return RowSelection(search, showing, filters, sort, is_descending=bool(request.args.get("descending")))


def _page_with(item: str | None, rows: list[SheetRow]) -> int | None:
    for index, row in enumerate(rows):
        if row.row.item.name == item:
            return index // PAGE_ROWS + 1
    return None


def _page_of(rows: int, wanted: int | None = None) -> tuple[int, int]:
    """The page to show, and how many there are."""
    pages = max(math.ceil(rows / PAGE_ROWS), 1)
    page = wanted or request.args.get("page", 1, type=int)
    return min(max(page, 1), pages), pages
