"""The routes that give bytes. All of them come from the run's store, and none from a path."""

import io
import stat
import time
import zipfile
from pathlib import PurePosixPath

from flask import Response, abort, request, send_file

from tour.documents.images import render_image
from tour.page.jobs import lot_named
from tour.page.lot_view import LotDetail
from tour.page.pdf_pages import page_picture
from tour.page.reader import RunReader
from tour.schema.attempt import Changes
from tour.schema.text import one_line, printable


class Downloads:
    def __init__(self, reader: RunReader) -> None:
        self._reader = reader

    def download(self) -> Response:
        """The deliverables, or the files of one lot, which may be drafts. Several come as a zip."""
        with self._reader.reading() as state:
            changes = state.deliverables
            name = state.started.run_id
            if "lot" in request.args:
                lot = lot_named(request.args["lot"], state)
                changes = LotDetail(lot, state, self._reader.library, self._reader.folder).changes
                name = lot.id
            files = {path: entry for path, entry in changes.items() if entry}
            if not files:
                abort(404)
            if len(files) > 1:
                return _attachment(f"{name}.zip", self._zipped(changes))
            [(path, entry)] = files.items()
            return _attachment(PurePosixPath(path).name, self._reader.record.get(entry.hash))

    def picture(self) -> Response:
        """An image among the sources, or a page of a PDF."""
        with self._reader.reading():
            if not self._reader.record.has(request.args["hash"]):
                abort(404)
            content = self._reader.record.get(request.args["hash"])
        image = render_image(content)
        if image and image.media_type:
            return Response(content, mimetype=image.media_type)
        number = request.args.get("page", 1, type=int)
        png = page_picture(content, number, request.args.get("quote", ""), only_near=bool(request.args.get("near")))
        return Response(png, mimetype="image/png")

    def _zipped(self, changes: Changes) -> bytes:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for path, entry in changes.items():
                if entry:
                    member = zipfile.ZipInfo(path, time.localtime()[:6])
                    member.external_attr = (stat.S_IFREG | entry.mode) << 16
                    archive.writestr(member, self._reader.record.get(entry.hash), zipfile.ZIP_DEFLATED)
        return content.getvalue()


def _attachment(name: str, content: bytes) -> Response:
    """Never with its own type, so that a browser cannot run a model's HTML as a part of this page."""
    safe_name = printable(one_line(name))
    return send_file(io.BytesIO(content), "application/octet-stream", as_attachment=True, download_name=safe_name)
