"""Fetching from the web, within limits on where, how long and how much."""

import asyncio
import codecs
import mimetypes
from collections.abc import Callable, Collection
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import NamedTuple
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
Rule = Callable[[str, list[Address]], bool]


class FetchError(Exception):
    """`transient` faults may be the network's, and say nothing of the address."""

    def __init__(self, message: str, transient: bool = False) -> None:
        super().__init__(message)
        self.transient = transient


class Page(NamedTuple):
    data: bytes
    media_type: str
    url: str  # after redirects


def public_or_named(named_hosts: Collection[str]) -> Rule:
    """A model must not reach the user's own network, except for hosts that the user's task names."""
    return lambda host, addresses: host in named_hosts or all(map(is_public, addresses))


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


async def keep(url: str, allowed: Rule, record: Record) -> tuple[str, Fetched]:
    """Fetch a page into the store, and give it a path in the workspace."""
    page = await fetch(url, allowed)
    name = PurePosixPath(unquote(urlsplit(url).path))
    vague = page.media_type in ("", "application/octet-stream", "text/plain")
    suffix = (not vague and mimetypes.guess_extension(page.media_type)) or f".{slug(name.suffix, 8) or 'txt'}"
    path = f"{WEB_FOLDER}{slug(host_of(url))}/{slug(name.stem) or 'index'}-{digest(url.encode())[:6]}{suffix}"
    return path, Fetched(
        entry=record.put_file(page.data), origin=url, time=now(), moved_to=page.url if page.url != url else ""
    )


async def fetch(url: str, allowed: Rule, *, read: bool = True) -> Page:
    import httpx2

    try:
        async with asyncio.timeout(MAX_SECONDS):
            for _ in range(MAX_REDIRECTS + 1):
                if isinstance(answer := await _get(url, allowed, read), Page):
                    return answer
                url = urljoin(url, answer)
    except (TimeoutError, httpx2.TimeoutException):
        raise FetchError(f"no complete answer within {MAX_SECONDS} seconds", transient=True) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise FetchError(f"the request failed: {error or type(error).__name__}") from None
    raise FetchError(f"more than {MAX_REDIRECTS} redirects")


async def _get(url: str, allowed: Rule, read: bool) -> Page | str:
    """The page, or where it redirects."""
    import httpx2

    if not is_url(url) or not (host := host_of(url)):
        raise FetchError("only http and https addresses can be fetched")
    if not (addresses := await in_thread(lambda: resolve(host))):
        raise FetchError(f"the host {host} is not known")
    if not allowed(host, addresses):
        raise FetchError(f"{host} is not a public address")
    # Connecting to the address that was checked keeps a second look-up from giving another.
    address = min(addresses, key=lambda each: each.version)
    named = httpx2.URL(url)
    headers = {"Host": named.netloc.decode(), "User-Agent": "tour-de-controle"}
    target, tls = named.copy_with(host=str(address)), {"sni_hostname": named.raw_host.decode()}
    async with (
        httpx2.AsyncClient(timeout=MAX_SECONDS, trust_env=is_public(address)) as client,
        client.stream("GET", target, headers=headers, extensions=tls) as response,
    ):
        if response.has_redirect_location:
            return str(response.headers["location"])
        if not response.is_success:
            status = response.status_code
            raise FetchError(f"the server answered {status}", transient=status == 429 or status >= 500)
        data = bytearray()
        if read:
            async for chunk in response.aiter_bytes():
                data += chunk
                if len(data) > MAX_BYTES:
                    raise FetchError(f"the page is larger than the limit of {MAX_BYTES // 10**6} MB")
        media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
        return Page(_as_utf8(bytes(data), media_type, response.charset_encoding), media_type, url)


def _as_utf8(data: bytes, media_type: str, charset: str | None) -> bytes:
    """The store keeps no headers, so a declared encoding is applied now."""
    try:
        declared = codecs.lookup(charset or "utf-8").name
        guessed_better = declared in ("utf-8", "iso8859-1", "ascii")  # servers claim these by default
        return data if guessed_better or not media_type.startswith("text/") else data.decode(declared).encode()
    except (LookupError, UnicodeError):
        return data
