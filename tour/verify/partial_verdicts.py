"""A table's items are ruled on in several calls, and a call may hold several lots. This sorts the rulings by lot."""

from tour.schema.attempt import Verdict
from tour.schema.excerpts import Reading
from tour.schema.job import TableShare


def by_lot(verdict: Verdict, shares: tuple[TableShare, ...]) -> dict[str, Verdict]:
    return {share.job.lot.id: _part_of(verdict, share, shares) for share in shares}


def _part_of(verdict: Verdict, share: TableShare, shares: tuple[TableShare, ...]) -> Verdict:
    """The part of a pooled verdict that is about one lot. It does not depend on the items of the others."""
    own = set(share.items)
    others = [other for other in shares if other is not share]
    other_items = {item for other in others for item in other.items}
    other_files = {_file_of(other) for other in others}
    missed = tuple(item for item in verdict.missed if item in own)
    return Verdict(
        ruled={item: verifier for item, verifier in verdict.ruled.items() if item in own},
        missed=missed,
        disputes=tuple(dispute for dispute in verdict.disputes if dispute.item in own),
        close_passes=tuple((item, column) for item, column in verdict.close_passes if item in own),
        fault=verdict.fault if missed else "",
        looked_at=tuple(sorted(set(verdict.looked_at) - other_files | {_file_of(share)})),
        reading=_without(verdict.reading, other_items),
    )


def _file_of(share: TableShare) -> str:
    assert share.job.piece
    return share.job.piece.file


def _without(reading: Reading | None, items: set[str]) -> Reading | None:
    if reading is None:
        return None
    partial = tuple(coverage for coverage in reading.partial if coverage.source not in items)
    return Reading(partial=partial, more=reading.more) if partial else None


def added_to(earlier: Verdict, later: Verdict) -> Verdict:
    """Both are about the same cells of one lot, and `later` is about items on which `earlier` has no ruling."""
    still_missed = tuple(item for item in earlier.missed if item not in later.ruled and item not in later.missed)
    readings = [reading for reading in (earlier.reading, later.reading) if reading]
    return Verdict(
        ruled=earlier.ruled | later.ruled,
        missed=still_missed + later.missed,
        disputes=earlier.disputes + later.disputes,
        close_passes=earlier.close_passes + later.close_passes,
        fault=later.fault or (earlier.fault if still_missed else ""),
        looked_at=tuple(sorted({*earlier.looked_at, *later.looked_at})),
        reading=sum(readings, Reading()) if readings else None,
    )
