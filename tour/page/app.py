"""The page's routes. Only a POST changes anything."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from http import HTTPStatus

from flask import Flask, Response, jsonify, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from tour.files.snapshot import MAX_FILE_BYTES
from tour.page.consent import terms_of
from tour.page.downloads import Downloads
from tour.page.jobs import Upload, budget_from, job_from, uploaded
from tour.page.overview import Overview
from tour.page.reader import RunReader
from tour.page.runner import Runner
from tour.page.views import Views
from tour.report.html import statuses_by_tone
from tour.schema.errors import InputError, TourError
from tour.schema.markup import templates
from tour.schema.text import printable

Route = Callable[[], ResponseReturnValue]


def create_app(reader: RunReader, runner: Runner) -> Flask:
    """It trusts every request, so it must be served behind a Guard."""
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=MAX_FILE_BYTES, MAX_FORM_MEMORY_SIZE=MAX_FILE_BYTES)
    views = Views(reader, runner)
    downloads = Downloads(reader)

    def while_reading(route: Route) -> Route:
        @wraps(route)
        def wrapper() -> ResponseReturnValue:
            with reader.reading():
                return route()

        return wrapper

    app.get("/")(while_reading(views.index))
    results: list[Route] = [views.table, views.files, views.changes, views.lots, views.decisions]
    details: list[Route] = [views.frame, views.cell, views.lot, views.source, views.editor]
    for route in (*results, *details):
        app.get(f"/{route.__name__}")(while_reading(route))
    app.get("/download")(downloads.download)
    app.get("/picture")(downloads.picture)
    app.get("/report.css")(_report_styles)
    app.register_error_handler(TourError, _explained)
    app.register_error_handler(HTTPException, _explained_in_http)

    @app.post("/act")
    @while_reading
    def act() -> ResponseReturnValue:
        """Queues a job. One that spends is only answered with its terms, until it comes back with their token."""
        if Overview(reader, runner).is_running:
            raise InputError("the run is still going", "wait until it ends")
        form = {name: value.replace("\r\n", "\n") for name, value in request.form.items()} | request.args.to_dict()
        job = job_from(form, _upload(), reader.state, reader.record)
        terms = terms_of(job, reader, runner.options)
        if terms and form.get("agreed") != terms.token:
            return jsonify(terms=views.render("terms", terms=terms)), HTTPStatus.PAYMENT_REQUIRED
        if terms and terms.price:
            job = replace(job, may_spend=True, budget=budget_from(form))
        runner.submit(job)
        return jsonify(title=printable(job.title)), HTTPStatus.ACCEPTED

    @app.post("/stop")
    def stop() -> ResponseReturnValue:
        runner.stop()
        return jsonify(title="Stop the run")

    @app.post("/dismiss")
    def dismiss() -> ResponseReturnValue:
        runner.dismiss_refusals()
        return jsonify(title="")

    return app


def _upload() -> Upload | None:
    file = request.files.get("file")
    if file is None or not file.filename:
        return None
    return uploaded(file.filename, file.read())


def _report_styles() -> Response:
    """The page looks as report.html does."""
    sheets = [templates("tour.report", html=True).get_template(name) for name in ("report.css", "result.css")]
    css = "".join(sheet.render(statuses_by_tone=statuses_by_tone()) for sheet in sheets)
    return Response(css, mimetype="text/css")


def _explained(error: TourError) -> ResponseReturnValue:
    problem = error.problems[0]
    status = HTTPStatus.BAD_REQUEST if isinstance(error, InputError) else HTTPStatus.CONFLICT
    return jsonify(message=printable(problem.message), hint=printable(problem.hint)), status


def _explained_in_http(error: HTTPException) -> ResponseReturnValue:
    return jsonify(message=error.name, hint=""), error.code or HTTPStatus.INTERNAL_SERVER_ERROR
