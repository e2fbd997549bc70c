"""What a dynamic network adds to a picture: bands on its cards, and its lagged arrows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..document.answers import Answers
from ..document.document import Document
from ..document.settings import Column
from ..models.dynamic.template import lagged_edges
from .edges import Stroke, arrowhead, edge_shapes, line
from .layout.bends import edge_bends
from .layout.boxes import edge_ends
from .layout.cards import BAND_HEIGHT, CARD_WIDTH, CORNER_RADIUS
from .scene import (
    AMBER,
    INK,
    PURPLE,
    STATE_COLOURS,
    TRACK,
    WHITE,
    Box,
    Curve,
    Polygon,
    Shape,
    Text,
    paler,
)
from .text_fitting import text_length

BAND_COLUMNS = 156
"""More steps than this are drawn as the means of runs of steps."""
FORECAST_STRENGTH = 0.55
LAGGED = Stroke(PURPLE)


class Band(NamedTuple):
    """A node's beliefs, with a row for each step. `seen` counts the steps before the forecast."""

    values: Floats | None
    findings: Column
    steps: int
    step: int
    seen: int

    @classmethod
    def of(cls, document: Document, answers: Answers, name: str) -> "Band":
        time, beliefs = document.time, answers.timeline
        values = None if beliefs is None else beliefs[name].values
        return cls(values, time.findings.get(name, ()), time.steps, time.step, time.seen)

    def shapes(self, x: float, y: float, inset: float) -> Iterator[Shape]:
        width, height = CARD_WIDTH - 2 * inset, BAND_HEIGHT - 10
        pitch = width / self.steps
        yield Box(x, y, width, height, 0, TRACK)
        if self.values is not None:
            seen = self.seen or self.steps
            for first, end, strength in (0, seen, 1), (seen, self.steps, FORECAST_STRENGTH):
                count = min(end - first, -(-BAND_COLUMNS * (end - first) // self.steps))
                if not count:
                    continue
                starts = np.arange(count + 1) * (end - first) // count
                sums = np.add.reduceat(self.values[first:end], starts[:-1])
                depths = (sums / np.diff(starts)[:, None]).cumsum(axis=1)
                across = (x + pitch * (first + starts)).repeat(2)[1:-1].tolist()
                # Each state covers those after it, from the top down, so no seam shows.
                for state in reversed(range(depths.shape[1])):
                    lower = zip(
                        across, (y + height * depths[:, state]).repeat(2).tolist(), strict=True
                    )
                    outline = (across[0], y), *lower, (across[-1], y)
                    yield Polygon(outline, paler(state_colour(state), strength))
        marks = np.diff([0, *(finding is not None for finding in self.findings), 0])
        for first, end in np.flatnonzero(marks).reshape(-1, 2).tolist():
            yield Box(x + pitch * first, y + height + 1, max(1, pitch * (end - first)), 3, 0, AMBER)
        yield Box(x + pitch * (self.step + 0.5) - 0.75, y - 2, 1.5, height + 6, 0, INK)


def state_colour(state: int) -> str:
    return STATE_COLOURS[state % len(STATE_COLOURS)]


def lagged_shapes(document: Document, boxes: Floats) -> tuple[list[Shape], Floats]:
    """Each lagged arrow with its lag on it, and the boxes of those labels."""
    model, shapes, labels = document.model, list[Shape](), []
    if not (edges := lagged_edges(model)):
        return shapes, np.empty((0, 4))
    placed = model.with_notes(positions=dict(zip(model.variables, boxes[:, :2], strict=True)))
    bends = edge_bends(placed, document.collapsed)[len(model.edges) :]
    for (parent, child, lag), bend in zip(edges, bends, strict=True):
        if parent == child:
            own = [*_loop(boxes[model.domain.index(child)].tolist(), bend)]
        else:
            ends = edge_ends(model.variables, [(parent, child)])
            own = [*edge_shapes(boxes, CORNER_RADIUS, ends, 1, [LAGGED], np.array([bend]))]
        curve = own[0]
        assert isinstance(curve, Curve)
        x, y = curve.end if parent == child else np.array([0.25, 0.5, 0.25]) @ curve[:3]
        text = f"t−{lag}"  # verbatim
        half = text_length(text, 10.5, bold=True) / 2 + 5
        pill = Box(x - half, y - 8, 2 * half, 16, 8, WHITE, PURPLE)
        shapes += [*own, pill, Text(x, y + 3.7, text, 10.5, PURPLE, "middle", bold=True)]
        labels.append((x - half, y - 8, x + half, y + 8))
    return shapes, np.array(labels, float)


def _loop(box: Sequence[float], reach: float) -> Iterator[Shape]:
    """An arrow from a card back to it, on the left if `reach` is negative. See the page's twin."""
    side, size = complex(box[2 if reach > 0 else 0], (box[1] + box[3]) / 2), abs(reach)
    gap, rise = 1j * min(0.4 * size, (box[3] - box[1]) / 2 - 4), 0.9j * size
    apex, tip = side + reach, side - gap + 1.5 * reach / size
    heading = (tip - apex + rise) / abs(tip - apex + rise)
    yield line(side + gap, apex + rise, apex, LAGGED)
    yield line(apex, apex - rise, tip - 8 * heading, LAGGED)
    yield arrowhead(tip, heading, LAGGED)
