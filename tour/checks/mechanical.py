"""The checks that read files. Each returns what it found, or raises."""

import asyncio
import re
import unicodedata
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from typing import Any

import regex

from tour.checks import formats, markdown, symbols
from tour.checks.figures import Sources
from tour.checks.quotes import find_in_file
from tour.files.workspace import Workspace
from tour.schema.paths import is_url
from tour.schema.text import count, one_line, some
from tour.threads import in_thread
from tour.tools import web

REGEX_SECONDS = 3
_CITATION = re.compile(r"`([^`\n]+?\.\w+)::([^`\s(]+)(?:\([^`]*\))?`")


class Fails(Exception):
    """The deliverable does not meet the criterion."""


class CannotRun(Exception):
    """The check could not tell, which is neither a pass nor a rejection."""


@dataclass(frozen=True)
class Subject:
    path: str
    text: str
    files: Workspace  # with the lot's changes
    sources: Workspace  # without them
    network: bool


def word_count(text: str) -> int:
    return sum(any(map(str.isalnum, word)) for word in text.split())


def _offset(needle: str, text: str) -> tuple[int, str]:
    text = unicodedata.normalize("NFC", text)
    return text.find(unicodedata.normalize("NFC", needle)), text


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


async def contains(subject: Subject, needle: str) -> str:
    at, text = _offset(needle, subject.text)
    if at < 0:
        raise Fails(f"{needle!r} is not in it")
    return f"found on line {_line(text, at)}"


async def lacks(subject: Subject, needle: str) -> str:
    at, text = _offset(needle, subject.text)
    if at >= 0:
        raise Fails(f"{needle!r} is on line {_line(text, at)}")
    return "not found"


async def matches(subject: Subject, pattern: str) -> str:
    def search() -> regex.Match[str] | None:
        # A saved reply ends with a line break that its writer did not type.
        texts = dict.fromkeys([subject.text, subject.text.removesuffix("\n")])
        return next(
            filter(None, (regex.search(pattern, t, timeout=REGEX_SECONDS, concurrent=True) for t in texts)), None
        )

    try:
        match = await in_thread(search)
    except TimeoutError:
        raise CannotRun(f"the search took more than {REGEX_SECONDS} seconds; simplify the pattern") from None
    if not match:
        raise Fails("no match")
    return f"matched on line {_line(subject.text, match.start())}"


async def min_words(subject: Subject, least: int) -> str:
    if (words := word_count(subject.text)) < least:
        raise Fails(f"{count(words, 'word')}, fewer than {least}")
    return count(words, "word")


async def max_words(subject: Subject, most: int) -> str:
    if (words := word_count(subject.text)) > most:
        raise Fails(f"{count(words, 'word')}, more than {most}")
    return count(words, "word")


def _parsed(subject: Subject, kind: str) -> Any:
    try:
        return formats.parse(subject.text, kind)
    except ValueError as error:
        raise Fails(f"not valid {kind.upper()}: {error}") from None


async def parses(subject: Subject, kind: str) -> str:
    _parsed(subject, kind)
    return f"valid {kind.upper()}"


def schema_validator(files: Workspace, path: str) -> Any:
    """Raises CannotRun if the schema is missing or not valid."""
    import jsonschema
    from referencing import Registry, Resource
    from referencing.jsonschema import DRAFT202012

    def read(name: str) -> Any:
        if not (found := files.find(name)):
            raise CannotRun(f"the schema {name} is not among the lot's inputs")
        return formats.parse(files.document(found).text, formats.kind_of(name))

    def beside(reference: str) -> Resource[Any]:
        """A $ref may name another of the inputs, and never anything remote."""
        target, _ = markdown.local_target(reference, path) or (reference, "")
        return Resource.from_contents(read(target), DRAFT202012)

    try:
        schema = read(path)
        kind = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
        kind.check_schema(schema)
    except (ValueError, TypeError, jsonschema.SchemaError) as error:
        raise CannotRun(f"{path} is not a valid JSON Schema: {one_line(str(error), 120)}") from None

    def pattern(validator: Any, pattern: str, value: object, _: object) -> Iterator[jsonschema.ValidationError]:
        if isinstance(value, str) and not regex.search(pattern, value, timeout=REGEX_SECONDS, concurrent=True):
            yield jsonschema.ValidationError(f"{value!r} does not match {pattern!r}")

    extend: Any = jsonschema.validators.extend
    return extend(kind, {"pattern": pattern})(schema, registry=Registry(retrieve=beside))  # type: ignore[call-arg]


async def schema(subject: Subject, path: str) -> str:
    from referencing.exceptions import Unresolvable

    validator, data = schema_validator(subject.sources, path), _parsed(subject, formats.kind_of(subject.path))
    try:
        errors = await in_thread(lambda: [f"{e.json_path}: {one_line(e.message)}" for e in validator.iter_errors(data)])
    except (Unresolvable, RecursionError, TimeoutError) as error:
        raise CannotRun(f"the schema {path} cannot be applied: {one_line(str(error), 120)}") from None
    if errors:
        raise Fails(some(errors, 5))
    return f"fits {path}"


async def figures_from(subject: Subject, patterns: list[str]) -> str:
    names = subject.sources.select(*patterns)
    documents = {name: subject.sources.document(name) for name in names}
    if not names:
        raise CannotRun(f"no input of the lot matches {', '.join(patterns)}")
    text = formats.cells_apart(subject.path, subject.text)
    for name in {*names, *(name.rpartition("/")[2] for name in names)}:
        text = text.replace(name, " ") if "." in name else text  # the digits in a source's name are no figure
    texts = (formats.cells_apart(name, document.plain) for name, document in documents.items())
    missing, figures = await in_thread(lambda: Sources(texts).missing_from(text))
    if not missing:
        return f"{count(figures, 'figure')}, all in {some(names, 3)}"
    finding = f"not in {some(names, 3)}: {'; '.join(missing[:100])}" + ("; and more" if missing[100:] else "")
    unread = [name for name, document in documents.items() if document.media_type or document.kind == "binary"]
    if len(unread) == len(names):
        raise CannotRun(f"code cannot read {some(unread, 3)}; use a judged criterion for a scan")
    raise Fails(finding + (f" (code cannot read {some(unread, 3)})" if unread else ""))


async def links(subject: Subject, _: bool) -> str:
    found = list(dict.fromkeys(link.text for link in markdown.links(subject.text)))
    if dead := [link for link in found if is_dead(link, subject.path, subject.files)]:
        raise Fails(f"dead links: {some(dead)}")
    remote = [link for link in found if is_url(link)]
    if remote and not subject.network:
        raise CannotRun(f"web links can only be checked with --network: {some(remote, 3)}")
    slots = asyncio.Semaphore(8)

    async def fault_of(link: str) -> web.FetchError | None:
        try:
            async with slots:
                await web.fetch(link, lambda _, found: not any(each.is_link_local for each in found), read=False)
        except web.FetchError as error:
            return web.FetchError(f"{link} ({error})", error.transient)
        return None

    if faults := list(filter(None, await asyncio.gather(*map(fault_of, remote)))):
        raise (CannotRun if all(fault.transient for fault in faults) else Fails)(some(list(map(str, faults))))
    return f"{count(len(found), 'link')}, none dead"


def is_dead(link: str, path: str, files: Workspace) -> bool:
    """Whether a relative link in the file at `path` leads nowhere."""
    if not (target := markdown.local_target(link, path)):
        return False
    file, anchor = files.find(target[0]), target[1]
    if not file:
        return not files.select(target[0] if target[0] == "." else f"{target[0]}/")
    has_anchors = anchor and file.lower().endswith((".md", ".markdown", ".html"))
    return bool(has_anchors) and markdown.anchors(files.document(file).text).isdisjoint({anchor, anchor.lower()})


async def cites(subject: Subject, _: bool) -> str:
    """Each `path::symbol` must be defined there, and each item of a list must cite one."""
    cited = list(dict.fromkeys(_CITATION.findall(subject.text)))
    faults = []
    for path, symbol in cited:
        text = subject.sources.document(path).text if subject.sources.entry(path) else ""
        known = symbols.defined_in(path, text)
        if not (symbol.replace("::", ".") in known if known is not None else symbol in text):
            faults.append(f"{path}::{symbol} does not exist")
    items = re.findall(r"^(?:[-*+]|\d+[.)]) .*(?:\n[ \t]+\S.*)*", subject.text, re.MULTILINE)
    faults += [f'"{one_line(item, 50)}" cites nothing' for item in items if not _CITATION.search(item)]
    if faults or not cited:
        raise Fails(some(faults) or "it cites nothing as `path::symbol`")
    return f"{count(len(cited), 'citation')}, all found"


async def quotes(subject: Subject, _: bool) -> str:
    """Each {"file", "quote"} object in a JSON file must be found in that input."""

    def pairs(value: Any) -> Iterator[tuple[str, str]]:
        if isinstance(value, dict) and "quote" in value:
            yield str(value.get("file")), str(value["quote"])
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                yield from pairs(item)

    given, faults = list(pairs(_parsed(subject, "json"))), []
    for file, quote in given:
        found = find_in_file(quote, file, subject.sources)
        if not found or not found.substantial:
            faults.append(f'"{one_line(quote, 60)}" is {"too short a quote from" if found else "not in"} {file}')
    if faults:
        raise Fails(some(faults))
    return f"{count(len(given), 'quote')}, all found"


Check = Callable[[Subject, Any], Awaitable[str]]
_ALL: list[Check] = [contains, lacks, matches, min_words, max_words, parses, schema, figures_from, links, cites, quotes]
BY_NAME = {check.__name__: check for check in _ALL}
