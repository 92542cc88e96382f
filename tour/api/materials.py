"""Gathers all that a task names for reading: files from the root, and pages from the web."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tour.concurrency import gather_limited
from tour.files.snapshot import MaterialPicker
from tour.journal.record import Record
from tour.plan.families import waits_for_files
from tour.plan.placeholders import as_glob, fill_text, has_placeholder, names_its_piece, values_for
from tour.schema import paths
from tour.schema.addresses import host_of
from tour.schema.attempt import Fetched
from tour.schema.errors import InputError, Problem
from tour.schema.reader import Location, Source
from tour.schema.task import Lot, Task
from tour.tools import web

MAX_URLS = 500
PARALLEL_FETCHES = 8


@dataclass
class Wanted:
    """Files go into the picker as they are named. URLs wait, since none is fetched for a task with a fault."""

    picker: MaterialPicker
    source: Source
    urls: dict[str, str] = field(default_factory=dict)  # each with its place in the task file
    problems: list[Problem] = field(default_factory=list)
    _seen: set[str] = field(default_factory=set)

    def add_task(self, task: Task) -> None:
        for index, material in enumerate(task.materials):
            self._add(material, ("materials", index), must_match=material != ".")
        if task.design:
            self._add(task.design, ("design",), must_match=True)
        # What follows may be missing here, since a lot may make it.
        for index, criterion in enumerate(task.done):
            for pattern in criterion.sources:
                self._add(pattern, ("done", index))
        for index, lot in enumerate(task.lots):
            if lot.for_each:
                self._add(lot.for_each, ("lots", index))
            for pattern in self._read_by(lot, task):
                self._add(pattern, ("lots", index))

    def _read_by(self, lot: Lot, task: Task) -> Iterator[str]:
        patterns = list(lot.materials)
        if lot.like:
            patterns.append(lot.like)
        for criterion in lot.criteria:
            patterns += criterion.sources
        if not lot.for_each:
            yield from patterns
            return
        matched = [path for path in self.picker.picked if paths.matches(lot.for_each, path)]
        for pattern in patterns:
            if not has_placeholder(pattern, with_part=bool(lot.split)):
                yield pattern
            elif pattern in ("$file", "${file}"):
                continue
            elif not paths.is_url(pattern) and (names_its_piece(pattern) or waits_for_files(lot, task.lots)):
                yield as_glob(pattern)
            else:
                yield from (fill_text(pattern, values_for(path)) for path in matched)

    def _add(self, pattern: str, location: Location, *, must_match: bool = False) -> None:
        if pattern in self._seen:
            return
        self._seen.add(pattern)
        where = self.source.where(*location)
        if paths.is_url(pattern):
            self.urls[pattern] = where
            return
        has_match = self.picker.add(pattern, where)
        if must_match and not has_match:
            self.problems.append(Problem(f'no file matches "{pattern}"', self.picker.hint_for(pattern), where))


async def fetch_all(urls: dict[str, str], record: Record) -> dict[str, Fetched]:
    """By their paths in the snapshot. Raises InputError with every URL that cannot be fetched."""
    if len(urls) > MAX_URLS:
        raise InputError(f"the materials pass the limit of {MAX_URLS} URLs")
    is_allowed = web.public_or_named(frozenset(map(host_of, urls)))
    pages = {}
    problems = []

    async def fetch(url: str) -> None:
        try:
            path, page = await web.keep(url, is_allowed, record)
        except web.FetchError as error:
            problems.append(Problem(f"cannot fetch {url}: {error}", "", urls[url]))
        else:
            pages[path] = page

    await gather_limited(map(fetch, urls), PARALLEL_FETCHES)
    if problems:
        raise InputError.of(problems)
    return dict(sorted(pages.items()))
