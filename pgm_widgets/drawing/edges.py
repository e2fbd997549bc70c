"""Edges as curves that stop at the borders of their nodes, with arrowheads."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..models.notes import Point
from .layout.bends import bends_among
from .layout.boxes import Indices
from .scene import EDGE, Curve, Dashes, Polygon, Shape

_HEAD_LENGTH = 10


class Stroke(NamedTuple):
    colour: str = EDGE
    dashes: Dashes = ()
    width: float = 1.5
    opacity: float = 1


def edge_shapes(
    boxes: Floats,
    radius: float,
    ends: Indices,
    arrows: int,
    strokes: Sequence[Stroke],
    bends: Indices | None = None,
    *,
    two_headed: bool = False,
) -> Iterator[Shape]:
    """The first `arrows` edges are directed. `radius` rounds the corners of the boxes."""
    centres = (boxes[:, :2] + boxes[:, 2:]) @ np.array([0.5, 0.5j])
    cores = (boxes[:, 2:] - boxes[:, :2]) / 2 - radius
    tails, heads = centres[ends.T]
    normals = 1j * (heads - tails) / np.maximum(np.abs(heads - tails), 1)
    controls = (tails + heads) / 2 + (
        bends_among(boxes, ends) if bends is None else bends
    ) * normals

    def blossom(s: Floats, t: Floats) -> Floats:
        """The curve's point where s = t; otherwise the control point of its piece from s to t."""
        middle = s * (1 - t) + t * (1 - s)
        return np.asarray((1 - s) * (1 - t) * tails + middle * controls + s * t * heads)

    def border(side: int, margin: Floats | float) -> Floats:
        """Where each curve is `margin` outside its tail's box (side 0) or its head's (side 1)."""
        inside, outside = np.full(len(ends), float(side)), np.full(len(ends), 1.0 - side)
        centre, (across, down) = centres[ends[:, side]], cores[ends[:, side]].T
        for _ in range(16):
            t = (inside + outside) / 2
            away = blossom(t, t) - centre
            beyond = np.maximum([np.abs(away.real) - across, np.abs(away.imag) - down], 0)
            within = np.hypot(*beyond) < radius + margin
            inside, outside = np.where(within, t, inside), np.where(within, outside, t)
        return outside

    def under_head(t: Floats) -> Floats:
        """The share of each curve that an arrowhead at t covers."""
        speed = 2 * np.abs((1 - t) * (controls - tails) + t * (heads - controls))
        return np.asarray(0.7 * _HEAD_LENGTH / np.maximum(speed, 1))

    directed = np.arange(len(ends)) < arrows
    leave, arrive = border(0, 1.5 * two_headed), border(1, np.where(directed, 1.5, 0.0))
    begin = leave + two_headed * under_head(leave)
    stop = np.maximum(begin, arrive - directed * under_head(arrive))
    pieces = [(leave, leave), (begin, begin), (begin, stop), (stop, stop), (arrive, arrive)]
    points = zip(*(blossom(s, t).tolist() for s, t in pieces), strict=True)
    for number, (stroke, (back_tip, start, control, end, tip)) in enumerate(
        zip(strokes, points, strict=True)
    ):
        yield line(start, control, end, stroke)
        if number < arrows and tip != end:
            yield arrowhead(tip, tip - end, stroke)
        if back_tip != start:
            yield arrowhead(back_tip, back_tip - start, stroke)


def line(start: complex, control: complex, end: complex, stroke: Stroke) -> Curve:
    colour, dashes, width, opacity = stroke
    return Curve(_point(start), _point(control), _point(end), colour, width, dashes, opacity)


def arrowhead(tip: complex, direction: complex, stroke: Stroke) -> Polygon:
    back = -_HEAD_LENGTH * direction / abs(direction)
    outline = (0, 1 + 0.42j, 0.78, 1 - 0.42j)
    points = tuple(_point(tip + back * corner) for corner in outline)
    return Polygon(points, stroke.colour, stroke.opacity)


def _point(number: complex) -> Point:
    return number.real, number.imag
