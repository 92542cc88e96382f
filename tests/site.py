"""A web server on loopback."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def site(pages, seen=None):
    """`pages` maps a path to HTML, or to a status, headers and a body. Each request's path and body go to `seen`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sent = self.rfile.read(int(self.headers.get("content-length", 0)))
            (seen if seen is not None else []).append((self.path, sent))
            page = pages.get(self.path, (404, {}, ""))
            status, headers, body = (200, {"content-type": "text/html"}, page) if isinstance(page, str) else page
            body = body.encode() if isinstance(body, str) else body
            self.send_response(status)
            for name, value in (headers | {"content-length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
