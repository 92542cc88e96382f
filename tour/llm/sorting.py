"""Finds the true cause of a failed call, and who must act on it.

A status or a code decides wherever there is one. Several causes of a 400 have none, so there the message is read.
"""

import re
import ssl
from collections.abc import Iterator
from functools import cache
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from tour.llm.faults import CallFault, Owner
from tour.llm.keys import key_name, redacted
from tour.llm.pace import retry_after
from tour.llm.turns import Json
from tour.schema.grid import Model

OVERLOADED = 529
_STATUS_BY_ERROR_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
}
_TRANSIENT_STATUSES = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS)
_SPEND_LIMIT_CODES = ("enforced_spend_limit_reached", "contract_spend_limit_reached", "insufficient_quota")


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases), re.IGNORECASE)


_NO_MONEY = _any_of(
    "credit balance", "no credit", "insufficient (credit|funds|quota)", "(spend|usage) limit", "billing"
)
_TOO_LONG = _any_of("(prompt|input) is too long", "exceed.{0,40}context", "context.{0,30}exceed", "maximum context")
_BROKEN_TOOL_CALL = _any_of("pars.{0,30}tool.?(call|param|input|arg)", "tool.?(call|param|input|arg).{0,40}(json|pars)")
_ITS_CONTENT = _any_of(
    "content.filter", "output.{0,10}blocked", "image_dimensions", "media_processing", r"\b(image|pdf)\b"
)
_FORMAT = _any_of(r"output_config\.format", "output.format", "structured.?output", "json.schema")
_TOOLS = _any_of(r"\btools?\b")
_RETENTION = _any_of("retention")
_SETTINGS = _any_of(
    "effort", "max_tokens", "output_config", "(invalid|unknown|unsupported) model", "model.{0,40}not (supp|avail)"
)


def status_fault(error: Any, model: Model) -> CallFault:
    """For an error that the provider sent."""
    status = error.status_code
    if status == HTTPStatus.OK:  # The error came as an event, in a stream that had begun well.
        status = _STATUS_BY_ERROR_TYPE.get(error.type, OVERLOADED)
    fault = _sorted_fault(status, error.type, error.error_code, _message_in(error.body), model)
    fault.retry_after = retry_after(error.response.headers)
    return _with_request_id(fault, _request_id(error), model)


def batched_fault(body: Json, model: Model) -> CallFault:
    """For an error among the results of a batch, where it has no status."""
    error = body.get("error") or {}
    kind = error.get("type", "")
    code = (error.get("details") or {}).get("error_code")
    status = _STATUS_BY_ERROR_TYPE.get(kind, HTTPStatus.INTERNAL_SERVER_ERROR.value)
    fault = _sorted_fault(status, kind, code, _message_in(body), model)
    return _with_request_id(fault, str(body.get("request_id") or ""), model)


def _sorted_fault(status: int, kind: str | None, code: str | None, message: str, model: Model) -> CallFault:
    words = f"{code or ''} {message}"
    owner, hint = _owner_and_cure(status, words, code or kind, model)
    cause = f"{code or kind or 'error'} ({status})"
    if message.strip():
        cause += f": {redacted(message, model)}"
    return CallFault(
        cause,
        hint,
        status,
        owner,
        is_too_long=owner is Owner.REQUEST and bool(_TOO_LONG.search(words)),
        names_tools=bool(_TOOLS.search(words)) and not _BROKEN_TOOL_CALL.search(words),
        is_reported=True,
    )


def _owner_and_cure(status: int, words: str, code: str | None, model: Model) -> tuple[Owner, str]:
    is_bad_request = status == HTTPStatus.BAD_REQUEST
    if (
        status == HTTPStatus.PAYMENT_REQUIRED
        or code in _SPEND_LIMIT_CODES
        or (is_bad_request and _NO_MONEY.search(words))
    ):
        return Owner.ACCOUNT, "the account has no credit, or has reached its spend limit: raise it, then resume"
    if status == HTTPStatus.UNAUTHORIZED:
        return Owner.ACCOUNT, f"the key was refused: check {key_name(model) or 'the api_key_env of this model'}"
    if status == HTTPStatus.FORBIDDEN:
        return Owner.ACCOUNT, f"the account behind {key_name(model) or 'this server'} may not make this call"
    if status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
        return Owner.ACCOUNT, "a proxy wants a name and a password: put them in the address in HTTPS_PROXY"
    if status == HTTPStatus.NOT_FOUND:
        return Owner.GRID, "the name is mistyped, or your organisation may not use this model"
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or _BROKEN_TOOL_CALL.search(words):  # llama.cpp says 500 to that
        return Owner.REQUEST, ""
    if status in _TRANSIENT_STATUSES or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return Owner.NOBODY, ""
    if status not in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY):
        return Owner.GRID, "check that this model's address is that of a server which speaks the Messages API"
    return _owner_of_bad_request(words)


def _owner_of_bad_request(words: str) -> tuple[Owner, str]:
    """One that nothing explains is taken to be the request's. If every lot meets it, the run stops all the same."""
    if _TOO_LONG.search(words) or _ITS_CONTENT.search(words):
        return Owner.REQUEST, ""
    if _RETENTION.search(words):
        return Owner.GRID, "with zero data retention this model is refused: use claude-opus-5-5"
    if _FORMAT.search(words):
        return Owner.GRID, "if the provider has no structured output, give this model `structured: false` in the grid"
    if _SETTINGS.search(words):
        return Owner.GRID, "check this model's settings in the grid, such as `effort`, `context` and `max_output`"
    return Owner.REQUEST, ""


@cache
def blames_content(cause: str) -> bool:
    """Whether the cause of a refusal names what one request or its reply held, which says nothing of the others."""
    is_too_large = f"({HTTPStatus.REQUEST_ENTITY_TOO_LARGE.value})" in cause
    return is_too_large or bool(_ITS_CONTENT.search(cause) or _BROKEN_TOOL_CALL.search(cause))


def _with_request_id(fault: CallFault, request_id: str, model: Model) -> CallFault:
    if request_id:
        fault.cause += f" [request {redacted(request_id, model)}]"
    return fault


def _message_in(body: object) -> str:
    """The clouds have shapes of their own, and Vertex may put its error in a list."""
    if isinstance(body, list):
        return " ".join(map(_message_in, body))
    if not isinstance(body, dict):
        return body if isinstance(body, str) else ""
    return _message_in(body.get("error") or body.get("message") or body.get("Message"))


def _request_id(error: Any) -> str:
    in_body = error.body.get("request_id") if isinstance(error.body, dict) else None
    headers = error.response.headers
    return str(error.request_id or in_body or headers.get("x-amzn-requestid") or headers.get("x-request-id") or "")


def connection_fault(error: BaseException, url: str, *, was_accepted: bool) -> CallFault:
    """For a call that got no answer, or only a part of one."""
    import httpx2

    server = urlsplit(url).netloc.rpartition("@")[2]
    if was_accepted:
        return CallFault(f"the connection to {server} was cut")
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            hint = "if a proxy or a gateway of yours signs it, name its authority's certificate in SSL_CERT_FILE"
            message = f"the certificate of {server} is not trusted: {cause.verify_message}"
            return CallFault(message, hint, owner=Owner.ACCOUNT)
        if isinstance(cause, httpx2.ProxyError) and re.match(r"40\d\b", str(cause)):
            hint = "check the address, the name and the password in HTTPS_PROXY"
            return CallFault(f"the proxy refused to connect to {server}: {cause}", hint, owner=Owner.ACCOUNT)
    proxy = _proxy_for(url)
    return CallFault(f"the connection to {server} failed" + (f", by way of the proxy {proxy}" if proxy else ""))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _proxy_for(url: str) -> str:
    """Without its name and password. Empty if the environment names none."""
    address = urlsplit(url)
    proxies = getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(address.hostname or ""):
        return ""
    return proxy.rpartition("@")[2].rpartition("//")[2].rstrip("/")
