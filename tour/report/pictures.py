"""Lays out the two pictures of report.html: the graph of the lots, and the timeline of the attempts.

Both draw the nodes of `sections.nodes_of`, in which a family is one. Lengths are in SVG units.
The templates only draw what is placed here.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from tour.report.summary import Json
from tour.schema.text import both_ends

WIDTH = 880

# A few lots are drawn as labelled boxes, with arrows between them.
MOST_BOXES = 48
BOX_WIDTH = 168
BOX_HEIGHT = 46
BOX_LABEL_CHARACTERS = 19
COLUMN_GAP = 56
ROW_GAP = 12
COLUMN_STEP = BOX_WIDTH + COLUMN_GAP
ROW_STEP = BOX_HEIGHT + ROW_GAP
MARGIN = 2
STACK_HEIGHT = 3  # of the line under a family's box
ARROW_GAP = 3  # between an arrow's tip and its box
ARROW_HEAD = "m-5 -4l5 4l-5 4"

# Many lots are drawn as small squares, in a block for each stage.
MOST_STAGES = 12
SQUARE = 14
SQUARE_STEP = SQUARE + 2
SQUARES_PER_ROW = WIDTH // SQUARE_STEP
CAPTION_BASELINE = 14
CAPTION_HEIGHT = 22
STAGE_GAP = 10

# Attempts are drawn as bars, in as few lanes as will hold them.
MOST_FULL_LANES = 12
FULL_LANE_HEIGHT = 26
LEAST_LANE_HEIGHT = 2
THIN_LANES_HEIGHT = 320  # of all lanes together, when there are too many for their full height
BAR_SHARE = 0.85  # of its lane's height
MOST_LABELLED_BARS = 96
LABEL_HEIGHT = 20
LABEL_PADDING = 10
CHARACTER_WIDTH = 7.8
SHORTEST_LABEL = 5
ROUNDING_SECONDS = 0.002  # report.json rounds times, so attempts that follow each other may seem to overlap by this
SHORTEST_SECONDS = 0.001


class Shape(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    lot: Json
    status: str
    label: str = ""


class Caption(NamedTuple):
    x: float
    y: float
    text: str


@dataclass
class LotGraph:
    """It has either boxes and arrows, or squares and captions."""

    width: float
    height: float
    boxes: list[Shape] = field(default_factory=list)
    arrows: list[str] = field(default_factory=list)  # as SVG paths
    squares: list[Shape] = field(default_factory=list)
    captions: list[Caption] = field(default_factory=list)


@dataclass
class Timeline:
    width: float
    height: float
    seconds: float
    bars: list[Shape]
    is_dense: bool  # its bars are too thin or too many for an outline


def graph(lots: list[Json]) -> LotGraph | None:
    if not lots:
        return None
    stages = _stages(lots)
    if len(lots) > MOST_BOXES:
        return _graph_of_squares(stages)
    return _graph_of_boxes(stages)


def _stages(lots: list[Json]) -> list[list[Json]]:
    """A lot goes one stage after the latest of those that it needs, all of which come before it in `lots`."""
    stage_of: dict[str, int] = {}
    stages: list[list[Json]] = []
    for lot in lots:
        earlier = [stage_of[need] for need in lot["needs"] if need in stage_of]
        stage = max(earlier) + 1 if earlier else 0
        stage_of[lot["id"]] = stage
        if stage == len(stages):
            stages.append([])
        stages[stage].append(lot)
    return stages


def _graph_of_boxes(stages: list[list[Json]]) -> LotGraph:
    rows = max(map(len, stages))
    boxes: dict[str, Shape] = {}
    for column, stage in enumerate(stages):
        x = MARGIN + column * COLUMN_STEP
        empty_rows_above = (rows - len(stage)) / 2
        # Each lot goes near those that it needs, which keeps arrows from crossing.
        in_order = sorted(stage, key=lambda lot: _mean_y(lot["needs"], boxes))
        for row, lot in enumerate(in_order):
            y = MARGIN + (row + empty_rows_above) * ROW_STEP
            label = both_ends(lot["id"], BOX_LABEL_CHARACTERS)
            boxes[lot["id"]] = Shape(x, y, BOX_WIDTH, BOX_HEIGHT, lot, lot["status"], label)

    arrows = []
    for box in boxes.values():
        for need in box.lot["needs"]:
            arrows.append(_arrow(boxes[need], box))

    width = len(stages) * COLUMN_STEP - COLUMN_GAP + 2 * MARGIN
    height = rows * ROW_STEP - ROW_GAP + 2 * MARGIN + STACK_HEIGHT
    return LotGraph(width, height, boxes=list(boxes.values()), arrows=arrows)


def _mean_y(ids: list[str], boxes: dict[str, Shape]) -> float:
    if not ids:
        return 0
    return sum(boxes[id].y for id in ids) / len(ids)


def _arrow(source: Shape, target: Shape) -> str:
    """A curve from the right side of one box to the left side of another."""
    start_x = source.x + BOX_WIDTH
    start_y = source.y + BOX_HEIGHT / 2
    end_y = target.y + BOX_HEIGHT / 2
    bend = COLUMN_GAP / 2
    curve = f"C{start_x + bend} {start_y} {target.x - bend} {end_y} {target.x - ARROW_GAP} {end_y}"
    return f"M{start_x} {start_y}{curve}{ARROW_HEAD}"


def _graph_of_squares(stages: list[list[Json]]) -> LotGraph:
    picture = LotGraph(WIDTH, height=0)
    if len(stages) > MOST_STAGES:
        _add_block(picture, "In order", chain.from_iterable(stages))
        return picture
    for number, stage in enumerate(stages, 1):
        _add_block(picture, f"Stage {number}: {len(stage):,}", stage)
    return picture


def _add_block(picture: LotGraph, caption: str, lots: Iterable[Json]) -> None:
    top = picture.height
    picture.captions.append(Caption(0, top + CAPTION_BASELINE, caption))
    for index, lot in enumerate(lots):
        row, column = divmod(index, SQUARES_PER_ROW)
        x = column * SQUARE_STEP
        y = top + CAPTION_HEIGHT + row * SQUARE_STEP
        picture.squares.append(Shape(x, y, SQUARE, SQUARE, lot, lot["status"]))
    picture.height = picture.squares[-1].y + SQUARE + STAGE_GAP


class _Span(NamedTuple):
    """What one bar stands for: an attempt, or all the attempts of a family."""

    node: Json
    status: str
    note: str
    began: float  # in seconds, without the time in which no attempt ran
    ended: float


def timeline(nodes: list[Json]) -> Timeline:
    spans = _spans(nodes)
    lanes, lane_ends = _pack_into_lanes(spans)
    seconds = max([*lane_ends, SHORTEST_SECONDS])
    lane_height = _lane_height(len(lane_ends))
    bar_height = lane_height * BAR_SHARE
    is_crowded = len(spans) > MOST_LABELLED_BARS
    has_labels = lane_height > LABEL_HEIGHT and not is_crowded

    bars = []
    for span, lane in zip(spans, lanes, strict=True):
        x = round(span.began / seconds * WIDTH, 1)
        width = max((span.ended - span.began) / seconds * WIDTH - 1, 1)  # one unit parts it from the next bar
        label = _bar_label(span, width) if has_labels else ""
        bars.append(Shape(x, lane * lane_height, round(width, 1), bar_height, span.node, span.status, label))

    height = len(lane_ends) * lane_height + CAPTION_HEIGHT
    return Timeline(WIDTH, height, seconds, bars, is_dense=is_crowded or bar_height < LABEL_HEIGHT)


def _spans(nodes: list[Json]) -> list[_Span]:
    """The earliest first. Time in which no attempt ran is cut out."""
    spans: list[_Span] = []
    index_of_family: dict[str, int] = {}
    idle_seconds = 0.0
    busy_until = 0.0
    for node, attempt in _attempts_in_order(nodes):
        idle_seconds += max(attempt["began"] - idle_seconds - busy_until, 0)
        began = attempt["began"] - idle_seconds
        ended = began + attempt["seconds"]
        busy_until = max(busy_until, ended)
        if not node["is_family"]:
            spans.append(_Span(node, attempt["status"], attempt["tier"], began, ended))
        elif node["id"] in index_of_family:
            index = index_of_family[node["id"]]
            spans[index] = spans[index]._replace(ended=max(spans[index].ended, ended))
        else:
            index_of_family[node["id"]] = len(spans)
            spans.append(_Span(node, node["status"], f"{node['status']} · {node['note']}", began, ended))
    return spans


def _pack_into_lanes(spans: list[_Span]) -> tuple[list[int], list[float]]:
    """The lane of each span, and when each lane ends."""
    lanes = []
    lane_ends: list[float] = []
    for span in spans:
        lane = _first_free_lane(lane_ends, span.began)
        if lane == len(lane_ends):
            lane_ends.append(0)
        lane_ends[lane] = span.ended
        lanes.append(lane)
    return lanes, lane_ends


def _attempts_in_order(lots: list[Json]) -> list[tuple[Json, Json]]:
    """Pairs of a lot and one of its attempts, the earliest attempt first."""
    pairs = []
    for lot in lots:
        for attempt in lot["attempts"]:
            pairs.append((lot, attempt))
    pairs.sort(key=lambda pair: pair[1]["began"])
    return pairs


def _first_free_lane(lane_ends: list[float], began: float) -> int:
    """A new lane, if none is free."""
    for lane, end in enumerate(lane_ends):
        if end <= began + ROUNDING_SECONDS:
            return lane
    return len(lane_ends)


def _lane_height(lanes: int) -> int:
    if lanes <= MOST_FULL_LANES:
        return FULL_LANE_HEIGHT
    return max(THIN_LANES_HEIGHT // lanes, LEAST_LANE_HEIGHT)


def _bar_label(span: _Span, width: float) -> str:
    label = f"{span.node['id']} · {span.note}"
    characters = int((width - LABEL_PADDING) / CHARACTER_WIDTH)
    if len(label) <= characters:
        return label
    if characters < SHORTEST_LABEL:
        return ""
    return label[: characters - 1] + "…"
