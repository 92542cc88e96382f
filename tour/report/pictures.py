"""Where each lot and attempt goes in the report's two pictures."""

from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from tour.report.summary import Json
from tour.schema.text import both_ends

WIDTH = 880
MOST_BOXES = 48  # more lots than this are drawn as squares, without their links
BOX_WIDTH, BOX_HEIGHT, GAP_X, GAP_Y = 168, 46, 56, 12
SQUARE = 14


class Shape(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    lot: Json
    status: str
    label: str


@dataclass
class Picture:
    width: float
    height: float
    shapes: list[Shape]
    paths: list[str]
    captions: list[tuple[float, float, str]]


def _layers(lots: list[Json]) -> list[list[Json]]:
    depth: dict[str, int] = {}
    layers: list[list[Json]] = []
    for lot in lots:
        depth[lot["id"]] = level = max((depth[need] + 1 for need in lot["needs"] if need in depth), default=0)
        if level == len(layers):
            layers.append([])
        layers[level].append(lot)
    return layers


def _cut(text: str, letters: float) -> str:
    return text if len(text) <= letters else text[: int(letters) - 1] + "…" if letters >= 5 else ""


def graph(lots: list[Json]) -> Picture:
    layers = _layers(lots)
    if len(lots) > MOST_BOXES:
        return _squares(layers)
    tallest, boxes = max(map(len, layers)), dict[str, Shape]()
    for column, layer in enumerate(layers):
        # Each lot goes near those that it needs, which keeps lines from crossing.
        layer.sort(key=lambda lot: sum(boxes[need].y for need in lot["needs"]) / max(len(lot["needs"]), 1))
        for row, lot in enumerate(layer):
            x, y = 2 + column * (BOX_WIDTH + GAP_X), 2 + (row + (tallest - len(layer)) / 2) * (BOX_HEIGHT + GAP_Y)
            boxes[lot["id"]] = Shape(x, y, BOX_WIDTH, BOX_HEIGHT, lot, lot["status"], both_ends(lot["id"], 19))
    paths = []
    for box in boxes.values():
        for start in (boxes[need] for need in box.lot["needs"]):
            left, top, end = start.x + BOX_WIDTH, start.y + BOX_HEIGHT / 2, box.y + BOX_HEIGHT / 2
            paths.append(f"M{left} {top}C{left + GAP_X / 2} {top} {box.x - GAP_X / 2} {end} {box.x - 3} {end}")
    width, height = len(layers) * (BOX_WIDTH + GAP_X) - GAP_X + 4, tallest * (BOX_HEIGHT + GAP_Y) - GAP_Y + 4
    return Picture(width, height, list(boxes.values()), paths, [])


def _squares(layers: list[list[Json]]) -> Picture:
    picture, across = Picture(WIDTH, 0, [], [], []), WIDTH // (SQUARE + 2)
    named = [(f"Stage {number}: {len(layer):,}", layer) for number, layer in enumerate(layers, 1)]
    for caption, layer in named if len(layers) <= 12 else [("In order", list(chain(*layers)))]:
        picture.captions.append((0, picture.height + 14, caption))
        for at, lot in enumerate(layer):
            x, y = at % across * (SQUARE + 2), picture.height + 22 + at // across * (SQUARE + 2)
            picture.shapes.append(Shape(x, y, SQUARE, SQUARE, lot, lot["status"], ""))
        picture.height = picture.shapes[-1].y + SQUARE + 10
    return picture


def timeline(lots: list[Json]) -> tuple[Picture, float]:
    """Attempts packed into lanes, and the seconds that the picture spans. Time in which none ran is cut out."""
    attempts = sorted(((each, lot) for lot in lots for each in lot["attempts"]), key=lambda pair: pair[0]["began"])
    ends: list[float] = []
    placed, idle = [], 0.0
    for attempt, lot in attempts:
        idle += max(attempt["began"] - idle - max(ends, default=0), 0)
        began = attempt["began"] - idle
        lane = next((at for at, end in enumerate(ends) if end <= began + 0.002), len(ends))
        ends[lane : lane + 1] = [began + attempt["seconds"]]
        placed.append((lane, began, attempt, lot))
    span, row = max([*ends, 0.001]), 26 if len(ends) <= 12 else max(2, 320 // len(ends))
    shapes = []
    for lane, began, attempt, lot in placed:
        width = max(attempt["seconds"] / span * WIDTH - 1, 1)
        label = (
            _cut(f"{lot['id']} · {attempt['tier']}", (width - 10) / 7.8)
            if row > 20 and len(placed) <= 2 * MOST_BOXES
            else ""
        )
        shapes.append(
            Shape(
                round(began / span * WIDTH, 1), lane * row, round(width, 1), row * 0.85, lot, attempt["status"], label
            )
        )
    return Picture(WIDTH, len(ends) * row + 22, shapes, [], []), span
