"""Fetching from the web, within limits on where, how long and how much.

A rule decides on each host, after every redirect too, and the connection goes to the very address that it allowed.
"""

import asyncio
import codecs
import mimetypes
from collections.abc import Callable, Collection
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from tour.documents.rendering import WEB_FOLDER
from tour.journal.record import Record
from tour.schema.addresses import Address, host_of, is_public, resolve
from tour.schema.attempt import Fetched
from tour.schema.paths import is_url
from tour.schema.text import digest, slug
from tour.threads import in_thread

MAX_BYTES = 20_000_000
MAX_SECONDS = 30
MAX_REDIRECTS = 5
_HASH_DIGITS_IN_NAME = 6
_MAX_SUFFIX_CHARACTERS = 8

# Servers claim these by default, so they say little about the page.
_VAGUE_MEDIA_TYPES = ("", "application/octet-stream", "text/plain")
_VAGUE_ENCODINGS = ("utf-8", "iso8859-1", "ascii")

Rule = Callable[[str, list[Address]], bool]  # whether a host with these addresses may be reached


class FetchError(Exception):
    """`transient` faults may be the network's, and say nothing of the address."""

    def __init__(self, message: str, transient: bool = False) -> None:
        super().__init__(message)
        self.transient = transient


class Page(NamedTuple):
    data: bytes
    media_type: str
    url: str  # after redirects


class _Redirect(NamedTuple):
    location: str


def public_or_named(named_hosts: Collection[str]) -> Rule:
    """A model must not reach the user's own network, except for hosts that the user's task names."""

    def allowed(host: str, addresses: list[Address]) -> bool:
        return host in named_hosts or all(map(is_public, addresses))

    return allowed


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


async def keep(url: str, allowed: Rule, record: Record) -> tuple[str, Fetched]:
    """Fetch a page into the store, and give it a path in the workspace."""
    page = await fetch(url, allowed)
    path = _workspace_path(url, page.media_type)
    moved_to = page.url if page.url != url else ""
    return path, Fetched(entry=record.put_file(page.data), origin=url, time=now(), moved_to=moved_to)


def _workspace_path(url: str, media_type: str) -> str:
    """A hash of the address keeps apart two pages of the same name."""
    name = PurePosixPath(unquote(urlsplit(url).path))
    folder = slug(host_of(url))
    stem = slug(name.stem) or "index"
    url_hash = digest(url.encode())[:_HASH_DIGITS_IN_NAME]
    return f"{WEB_FOLDER}{folder}/{stem}-{url_hash}{_suffix(name, media_type)}"


def _suffix(name: PurePosixPath, media_type: str) -> str:
    if media_type not in _VAGUE_MEDIA_TYPES:
        suffix = mimetypes.guess_extension(media_type)
        if suffix:
            return suffix
    extension = slug(name.suffix, _MAX_SUFFIX_CHARACTERS) or "txt"
    return f".{extension}"


async def fetch(url: str, allowed: Rule, *, read: bool = True) -> Page:
    """Without `read`, it only finds out that the page answers, and gives no data."""
    import httpx2

    try:
        async with asyncio.timeout(MAX_SECONDS):
            return await _follow_redirects(url, allowed, read)
    except (TimeoutError, httpx2.TimeoutException):
        raise FetchError(f"no complete answer within {MAX_SECONDS} seconds", transient=True) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        cause = str(error) or type(error).__name__  # Some of httpx's errors have no message.
        raise FetchError(f"the request failed: {cause}") from None


async def _follow_redirects(url: str, allowed: Rule, read: bool) -> Page:
    for _ in range(MAX_REDIRECTS + 1):
        address = await _allowed_address(url, allowed)
        answer = await _get(url, address, read)
        if isinstance(answer, Page):
            return answer
        url = urljoin(url, answer.location)
    raise FetchError(f"more than {MAX_REDIRECTS} redirects")


async def _allowed_address(url: str, allowed: Rule) -> Address:
    """The address to connect to, IPv4 if there is one."""
    if not is_url(url) or not host_of(url):
        raise FetchError("only http and https addresses can be fetched")
    host = host_of(url)
    addresses = await in_thread(lambda: resolve(host))
    if not addresses:
        raise FetchError(f"the host {host} is not known")
    if not allowed(host, addresses):
        raise FetchError(f"{host} is not a public address")
    return min(addresses, key=lambda address: address.version)


async def _get(url: str, address: Address, read: bool) -> Page | _Redirect:
    import httpx2

    # Connecting to the address that was checked keeps a second look-up from giving another.
    by_name = httpx2.URL(url)
    by_address = by_name.copy_with(host=str(address))
    headers = {"Host": by_name.netloc.decode(), "User-Agent": "tour-de-controle"}
    tls = {"sni_hostname": by_name.raw_host.decode()}
    may_use_proxy = is_public(address)
    async with (
        httpx2.AsyncClient(timeout=MAX_SECONDS, trust_env=may_use_proxy) as client,
        client.stream("GET", by_address, headers=headers, extensions=tls) as response,
    ):
        if response.has_redirect_location:
            return _Redirect(response.headers["location"])
        if not response.is_success:
            status = response.status_code
            transient = status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR
            raise FetchError(f"the server answered {status}", transient)
        data = await _read_body(response) if read else b""
        media_type = _media_type(response.headers.get("content-type", ""))
        return Page(_as_utf8(data, media_type, response.charset_encoding), media_type, url)


async def _read_body(response: Any) -> bytes:
    data = bytearray()
    async for chunk in response.aiter_bytes():
        data += chunk
        if len(data) > MAX_BYTES:
            raise FetchError(f"the page is larger than the limit of {MAX_BYTES // 10**6} MB")
    return bytes(data)


def _media_type(content_type: str) -> str:
    media_type, _, _ = content_type.partition(";")
    return media_type.strip().lower()


def _as_utf8(data: bytes, media_type: str, charset: str | None) -> bytes:
    """The store keeps no headers, so a declared encoding is applied here. A vague one is left to be guessed."""
    try:
        encoding = codecs.lookup(charset or "utf-8").name
        if encoding in _VAGUE_ENCODINGS or not media_type.startswith("text/"):
            return data
        return data.decode(encoding).encode()
    except (LookupError, UnicodeError):
        return data
