"""The `links` check: relative links, anchors and footnotes must resolve, and web links must answer.

Nothing is fetched without --network. A site that is only down for the moment does not fail the worker.
"""

import asyncio

from tour.checks import markdown
from tour.checks.subject import CannotRun, Fails, Subject
from tour.files.workspace import Workspace
from tour.schema.addresses import Address
from tour.schema.paths import is_url
from tour.schema.text import count, distinct, some
from tour.tools import web

MAX_PARALLEL_FETCHES = 8
MAX_LINKS_SHOWN = 3
_SUFFIXES_WITH_ANCHORS = (".md", ".markdown", *markdown.HTML_SUFFIXES)


async def links(subject: Subject, _enabled: bool) -> str:
    spans = markdown.links(subject.text, subject.path)
    distinct_links = distinct(span.text for span in spans)
    dead_links = [link for link in distinct_links if is_dead(link, subject.path, subject.files)]
    dead_links += distinct(markdown.missing_footnotes(subject.text, subject.path))
    if dead_links:
        raise Fails(f"dead links: {some(dead_links)}")

    urls = [link for link in distinct_links if is_url(link)]
    if urls and not subject.network:
        raise CannotRun(f"web links can only be checked with --network: {some(urls, MAX_LINKS_SHOWN)}")
    await _check_urls(urls)
    return f"{count(len(distinct_links), 'link')}, none dead"


def is_dead(link: str, path: str, files: Workspace) -> bool:
    """Whether a relative link in the file at `path` leads nowhere."""
    target = markdown.local_target(link, path)
    if target is None:
        return False
    file = files.find(target.path)
    if not file:
        return not _is_folder(target.path, files)
    if not target.anchor or not file.lower().endswith(_SUFFIXES_WITH_ANCHORS):
        return False
    anchors = markdown.anchors(files.document(file).text, file)
    return target.anchor not in anchors and target.anchor.lower() not in anchors


def _is_folder(path: str, files: Workspace) -> bool:
    pattern = path if path == "." else f"{path}/"
    return bool(files.select(pattern))


async def _check_urls(urls: list[str]) -> None:
    slots = asyncio.Semaphore(MAX_PARALLEL_FETCHES)
    outcomes = await asyncio.gather(*(_fetch_error(url, slots) for url in urls))
    errors = [error for error in outcomes if error is not None]
    if not errors:
        return
    message = some([str(error) for error in errors])
    if all(error.transient for error in errors):
        raise CannotRun(message)
    raise Fails(message)


async def _fetch_error(url: str, slots: asyncio.Semaphore) -> web.FetchError | None:
    try:
        async with slots:
            await web.fetch(url, _may_fetch, read=False)
    except web.FetchError as error:
        return web.FetchError(f"{url} ({error})", error.transient)
    return None


def _may_fetch(_host: str, addresses: list[Address]) -> bool:
    """A link may lead into a private network, but not to a link-local address, where clouds serve credentials."""
    return not any(address.is_link_local for address in addresses)
