"""`apply --branch`: a commit for each lot, on a new branch from HEAD.

Only the run's own changes are committed. Where HEAD differs from what the run began with, they are merged into HEAD's
version, so later commits are kept and edits that the user has not committed stay out.
"""

import os
import stat
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from tour.api import applying
from tour.api.merging import Versions, conflicts_error, version_in
from tour.api.whereabouts import Whereabouts
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.branch import FILE_MODE, PROGRAM_MODE, Blob, BranchBuilder, new_branch
from tour.files.merging import CannotMerge, merge
from tour.files.workspace import Files
from tour.journal.sqlite import Journal
from tour.report.commit_message import lot_message, run_message
from tour.schema.attempt import Changes, Entry
from tour.schema.paths import AnyPath, on_disk
from tour.schema.text import distinct


@dataclass(frozen=True)
class Commit:
    id: str
    subject: str
    paths: list[str]


@dataclass(frozen=True)
class NewBranch:
    commits: list[Commit]  # with none, HEAD has all the changes already, and no branch was made
    differing: list[str]  # the materials that HEAD does not have as the run had them

    @property
    def paths(self) -> list[str]:
        return distinct(path for commit in self.commits for path in commit.paths)


@dataclass
class _PlannedCommit:
    lot: LotState | None  # None for files that code put together
    changes: dict[str, Blob | None] = field(default_factory=dict)
    merged_files: list[str] = field(default_factory=list)


def commit_run(
    folder: Path, journal: Journal, state: State, name: str, *, root: AnyPath | None = None, partial: bool = False
) -> NewBranch:
    whereabouts = Whereabouts(folder, journal, state)
    place = applying.root_to_use(whereabouts, root)
    applying.require_fit_to_apply(folder, journal, state, partial=partial)
    with new_branch(place, name) as branch:
        planner = _CommitPlanner(place, branch, journal, state, applying.applied_versions(place, whereabouts))
        planned = planner.plan()
        commits = []
        for step in planned:
            if step.lot:
                message = lot_message(step.lot, state, step.merged_files, is_last=step is planned[-1])
            else:
                message = run_message(state, step.merged_files)
            subject, _, _ = message.partition("\n")
            commits.append(Commit(branch.commit(step.changes, message), subject, list(step.changes)))
        differing = planner.differing_materials()
        if commits:
            branch.name_the_branch()
    return NewBranch(commits, differing)


class _CommitPlanner:
    def __init__(self, root: Path, branch: BranchBuilder, journal: Journal, state: State, applied: Versions) -> None:
        self._root = root
        self._branch = branch
        self._journal = journal
        self._state = state
        self._snapshot = journal.load(Files, state.started.snapshot)
        self._delivered = state.deliverables
        self._deleted = {path for path, entry in self._delivered.items() if entry is None}
        self._applied = applied

    def plan(self) -> list[_PlannedCommit]:
        """A lot that changes nothing gets no commit. Raises one error that names every conflict."""
        planned = []
        conflicts: dict[str, str] = {}
        committed: dict[str, Blob | None] = {}
        for lot, changes in self._changes_by_lot():
            step = _PlannedCommit(lot)
            for path, entry in changes.items():
                try:
                    blob, was_merged = self._version(path, entry)
                except CannotMerge as reason:
                    conflicts.setdefault(path, str(reason))
                    continue
                if blob != committed.get(path, self._branch.at_start(path)):
                    step.changes[path] = blob
                    if was_merged:
                        step.merged_files.append(path)
            committed |= step.changes
            if step.changes:
                planned.append(step)
        if conflicts:
            hint = "commit the files as the run found them, or take the changes with `tour apply` or `tour diff`"
            raise conflicts_error(conflicts, "no branch was made", hint)
        return planned

    def _changes_by_lot(self) -> list[tuple[LotState | None, Changes]]:
        if self._state.proposed is not None:
            return [(None, self._state.proposed)]
        return [(lot, lot.accepted) for lot in self._state.graph.deliverers()]

    def _version(self, path: str, entry: Entry | None) -> tuple[Blob | None, bool]:
        """What the branch has at a path once a lot has left `entry` there, and whether that took a merge."""
        in_head = self._branch.at_start(path)
        original = self._snapshot.get(path)
        if entry == original or (entry is None and in_head is None):
            return in_head, False
        self._check_path(path, in_head)
        heads = self._branch.read(in_head) if in_head else None

        @cache
        def content_of(version: Entry | None) -> bytes | None:
            if version is None:
                return None
            content = self._journal.get(version.hash)
            if heads and b"\r\n" in heads:  # git leaves the line ends of such a file alone
                return content
            return self._branch.as_committed(path, content)

        final = self._delivered[path]
        is_committed_already = final != original and heads == content_of(final) != content_of(original)
        if is_committed_already:
            entry = final
        base = version_in(heads, original, self._applied.get(path, []), content_of)
        runs = content_of(entry)
        content = merge(content_of(base), heads, runs)
        if entry is None or content is None:
            return None, False
        return Blob(_mode(original, entry, in_head), self._branch.store(content)), content != runs

    def _check_path(self, path: str, in_head: Blob | None) -> None:
        obstacle = self._branch.obstacle(path, self._deleted)
        if obstacle:
            raise CannotMerge(obstacle)
        if in_head is None and path in self._snapshot and os.path.lexists(self._root / on_disk(path)):
            raise CannotMerge("is not in HEAD, so the run's change to it cannot be committed alone")
        filter = self._branch.filter_of(path)
        if filter:
            raise CannotMerge(f'goes through the git filter "{filter}", and tour starts no filter')

    def differing_materials(self) -> list[str]:
        differing = []
        for path, entry in self._snapshot.items():
            if entry.target or path in self._state.started.fetched:
                continue
            if not self._branch.starts_with(path, self._journal.get(entry.hash)):
                differing.append(path)
        return differing


def _mode(original: Entry | None, entry: Entry, in_head: Blob | None) -> str:
    """HEAD's mode stands, unless the run changed it."""
    is_program = bool(entry.mode & stat.S_IXUSR)
    if in_head and original and is_program == bool(original.mode & stat.S_IXUSR):
        return in_head.mode
    return PROGRAM_MODE if is_program else FILE_MODE
