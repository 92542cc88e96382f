"""Moves files and events between a run's journal and the shared store.

A worker finds in the store all that its step can read. All that it leaves there is copied to the journal, so the
run's folder never depends on the store.
"""

import asyncio
from collections.abc import Iterable

from tour.files.workspace import Library
from tour.journal.sqlite import Journal
from tour.llm.turns import Turn
from tour.remote.protocol import AnyStep, Order
from tour.remote.store import SharedStore
from tour.schema.attempt import Changes, Work
from tour.schema.events import CallEnded, Event
from tour.schema.job import Job, VerifyStep, WorkStep
from tour.threads import in_thread


class Transfer:
    def __init__(self, run_id: str, journal: Journal, library: Library, store: SharedStore) -> None:
        self._run_id = run_id
        self._journal = journal
        self._library = library
        self._store = store
        self._in_store = store.hashes(run_id)
        self._uploading = asyncio.Lock()  # Lots that start together would otherwise each upload the snapshot.
        self._fetched_entries: set[str] = set()

    async def send(self, order: Order) -> str:
        """Upload an order with the files that it needs, and give its hash."""
        order_hash = self._journal.save(Order, order)
        hashes = {order_hash} | self._inputs_of(order.step.job) | self._work_given_to(order.step)
        hashes.update(order.renderings.values())
        async with self._uploading:
            unsent = hashes - self._in_store
            await in_thread(lambda: self._upload(unsent))
            self._in_store |= unsent
        return order_hash

    async def fetch(self, hashes: Iterable[str]) -> None:
        missing = {hash for hash in hashes if not self._journal.has(hash)}
        await in_thread(lambda: self._download(missing))
        self._in_store |= missing

    async def fetch_events(self, attempt_key: str) -> list[Event]:
        """What workers have logged for an attempt since the last fetch, with its files. The caller records it.

        Each event has a key, so one that an earlier process recorded is not recorded again.
        """
        entries = await in_thread(lambda: self._store.read_log(self._run_id, attempt_key, self._fetched_entries))
        files = set()
        events = []
        for name, entry in entries.items():
            files.update(entry.files)
            events.append(_with_key(entry.event, f"remote/{name}"))
        await self.fetch(files)
        self._fetched_entries.update(entries)
        # Entries are in the order of the workers' clocks, and a call must never end before it has started.
        return sorted(events, key=lambda event: isinstance(event, CallEnded))

    def _inputs_of(self, job: Job) -> set[str]:
        hashes = {job.snapshot}
        hashes |= {entry.hash for entry in self._library.snapshot(job.snapshot).values()}
        hashes |= _hashes_of(job.inherited)
        if job.unsplit:
            hashes.add(job.unsplit.hash)
        if job.piece and job.piece.rows:
            hashes.add(job.piece.rows)
        for earlier in job.earlier_lots:  # Their checks read the sources that they had.
            hashes |= _hashes_of(earlier.inherited)
            hashes |= {page.entry.hash for page in earlier.fetched.values()}
        return hashes

    def _work_given_to(self, step: AnyStep) -> set[str]:
        if isinstance(step, VerifyStep):
            return step.work.hashes.union(*(share.work.hashes | self._inputs_of(share.job) for share in step.pooled))
        if not isinstance(step, WorkStep):
            return step.work.hashes
        if step.carried:
            return step.carried.hashes
        if step.rejected is None:
            return set()
        return step.rejected.work.hashes | self._transcript_of(step.rejected.work)

    def _transcript_of(self, work: Work) -> set[str]:
        headers = {self._journal.load(Turn, turn).header for turn in work.transcript}
        return set(work.transcript) | headers

    def _upload(self, hashes: set[str]) -> None:
        for hash in hashes:
            self._store.put(self._run_id, self._journal.get(hash))

    def _download(self, hashes: set[str]) -> None:
        for hash in hashes:
            self._journal.put(self._store.get(self._run_id, hash))


def _hashes_of(changes: Changes) -> set[str]:
    return {entry.hash for entry in changes.values() if entry}


def _with_key(event: Event, key: str) -> Event:
    if event.key:
        return event
    return event.model_copy(update={"key": key})
