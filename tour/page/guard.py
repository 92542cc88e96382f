"""Lets in only the browser that was given the address, and forbids the page to load or send anything elsewhere."""

import hmac
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    ("Content-Security-Policy", _POLICY),
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Cache-Control", "no-store"),
]


@dataclass
class Guard:
    """WSGI middleware. The secret is the first part of every path, so no cookie carries it to other local ports."""

    app: WSGIApplication
    secret: str
    host: str  # with its port

    @property
    def address(self) -> str:
        return f"http://{self.host}/{self.secret}/"

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        def start_with_headers(status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
            kept = [(name, value) for name, value in headers if name != "Cache-Control"]
            return start_response(status, kept + _HEADERS, exc_info)

        secret, slash, rest = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        if not self._admits(environ, secret):
            start_with_headers("403 Forbidden", [("Content-Type", "text/plain")])
            return [b"Use the whole address that `tour open` printed.\n"]
        environ["SCRIPT_NAME"] = f"/{secret}"
        environ["PATH_INFO"] = slash + rest
        return self.app(environ, start_with_headers)

    def _admits(self, environ: WSGIEnvironment, secret: str) -> bool:
        origin = f"http://{self.host}"
        if environ.get("HTTP_HOST") != self.host or environ.get("HTTP_ORIGIN", origin) != origin:
            return False
        return hmac.compare_digest(secret.encode(), self.secret.encode())
